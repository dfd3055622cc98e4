/* Doctor's checks of slurm.conf, and of jobs that got past `safe`. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/counts.h"
#include "money/priced_snapshot.h"
#include "query/doctor/checks.h"
#include "rules/enforcement/enforcement.h"
#include "rules/enforcement/walltime.h"
#include "rules/usage.h"

#define MOST_NAMED_JOBS 5

static const char slurm_conf[] = "slurm.conf";
static const char safe_line[] =
    "AccountingStorageEnforce=associations,limits,qos,safe  # keep others";
static const char no_reset_line[] = "PriorityUsageResetPeriod=NONE";

static void check_counting(const struct policy *policy, struct findings *findings)
{
    if (!policy->is_multifactor)
        findings_add(findings,
                     (struct finding){SEVERITY_ERROR, "priority-basic", "",
                                      "nothing is counted, because PriorityType is priority/basic",
                                      "GrpTRESRaw stays 0, so no budget ever runs out",
                                      "PriorityType=priority/multifactor", slurm_conf});
    if (!policy->enforces_limits)
        findings_add(
            findings,
            (struct finding){SEVERITY_ERROR, "limits-not-enforced", "",
                             "nothing is counted, because AccountingStorageEnforce lacks limits",
                             "GrpTRESRaw stays 0, and jobs run whatever their budget", safe_line,
                             slurm_conf});
    else if (!policy->is_safe)
        findings_add(findings, (struct finding){SEVERITY_WARNING, "not-safe", "",
                                                "AccountingStorageEnforce lacks safe",
                                                "jobs start even if they cannot be paid for, and "
                                                "are killed when the budget runs out",
                                                safe_line, slurm_conf});
}

static bool is_grant(const struct holder *holder)
{
    return holder->key.kind == HOLDER_QOS && holder->no_decay && holder_has_limit(holder) &&
           !holder_is_free_qos(holder);
}

static bool has_decaying_limit(const struct policy *policy, const struct holder *holder)
{
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes != UNLIMITED &&
            usage_half_life_seconds(policy, holder, counter->tres) > 0)
            return true;
    }
    return false;
}

/* A site none of whose budgets decay can leave decay on for fair share. */
static bool has_only_hard_budgets(const struct snapshot *snapshot)
{
    bool has_budget = false;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder_is_free_qos(holder))
            continue;
        if (has_decaying_limit(&snapshot->policy, holder))
            return false;
        has_budget =
            has_budget || holder_has_limit(holder) || budget_holder_of(snapshot, holder) != holder;
    }
    return has_budget;
}

/* The last one has no such account under it, whose limit nodecay would mask. */
static const char *account_for_nodecay(const struct snapshot *snapshot, struct arena *arena)
{
    for (size_t i = snapshot->holder_count; i-- > 0;) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder->key.kind == HOLDER_ACCOUNT && !holder_is_root(holder) &&
            !(holder_book(holder) && *holder_book(holder)->kept_in) &&
            has_decaying_limit(&snapshot->policy, holder))
            return text_shell_word(arena, holder->name);
    }
    return "ACCOUNT";
}

static void check_decay(const struct snapshot *snapshot, struct findings *findings)
{
    const struct policy *policy = &snapshot->policy;
    struct arena *arena = &findings->arena;
    if (!policy->decay_half_life_seconds || has_only_hard_budgets(snapshot))
        return;
    findings_add(
        findings,
        (struct finding){
            SEVERITY_WARNING, "decay", "",
            arena_format(arena, "usage decays, by half every %s",
                         duration_brief_text(policy->decay_half_life_seconds).text),
            "budgets refill by themselves, so far more can be spent than was granted",
            arena_format(arena, "PriorityDecayHalfLife=0%s  # or keep decay: budgettop nodecay %s",
                         policy->reset_period == RESET_NONE ? " PriorityUsageResetPeriod=NONE" : "",
                         account_for_nodecay(snapshot, arena)),
            slurm_conf});
}

static struct short_text next_reset_text(const struct snapshot *snapshot)
{
    int64_t starts = 0;
    int64_t ends = 0;
    if (policy_reset_window(&snapshot->policy, snapshot->cluster.taken_at, &starts, &ends))
        return text_short("on %s", date_text(ends).text);
    return text_short("at every restart and reconfigure");
}

static bool is_reset_within(const struct snapshot *snapshot, struct period period)
{
    int64_t starts = 0;
    int64_t ends = 0;
    if (!policy_reset_window(&snapshot->policy, snapshot->cluster.taken_at, &starts, &ends))
        return period.ends > snapshot->cluster.taken_at;
    return ends < period.ends && ends > period.starts;
}

static void check_resets(const struct snapshot *snapshot, const struct config *config,
                         struct findings *findings)
{
    if (snapshot->policy.reset_period == RESET_NONE)
        return;
    struct arena *arena = &findings->arena;
    const struct short_text when = next_reset_text(snapshot);
    const struct holder *cut_short = NULL;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (is_grant(holder))
            findings_add(
                findings,
                (struct finding){
                    SEVERITY_WARNING, "reset-zeroes-grant", holder->name,
                    arena_format(arena, "it has NoDecay, but Slurm still zeroes its usage %s",
                                 when.text),
                    "the whole grant can then be spent again", no_reset_line, slurm_conf});
        else if (!cut_short && holder_has_limit(holder) &&
                 is_reset_within(snapshot, config_period(config, snapshot, holder)))
            cut_short = holder;
    }
    if (cut_short)
        findings_add(
            findings,
            (struct finding){
                SEVERITY_WARNING, "reset-within-period", cut_short->name,
                arena_format(arena, "Slurm zeroes all usage %s, before this budget's period ends",
                             when.text),
                "it, and every budget like it, can then be spent again", no_reset_line,
                slurm_conf});
}

const char *doctor_default_time_setting(const struct partition *partition, struct arena *arena)
{
    const uint64_t minutes =
        smaller(first_set(partition->max_time_minutes, UNLIMITED), DAY_SECONDS / MINUTE_SECONDS);
    return arena_format(arena, "DefaultTime=%s",
                        duration_text(MINUTE_SECONDS * (int64_t)minutes).text);
}

static void check_time_limits(const struct snapshot *snapshot, struct findings *findings)
{
    for (size_t i = 0; snapshot->policy.is_safe && i < snapshot->partition_count; i++) {
        const struct partition *partition = &snapshot->partitions[i];
        if (walltime_defaults_to_unlimited(partition))
            findings_add(
                findings,
                (struct finding){
                    SEVERITY_WARNING, "unlimited-time", partition->name,
                    "this partition gives a job without --time no time limit until it starts",
                    "under safe such a job waits for ever, even on a full budget",
                    arena_format(&findings->arena, "PartitionName=%s %s", partition->name,
                                 doctor_default_time_setting(partition, &findings->arena)),
                    slurm_conf});
    }
}

void doctor_check_jobs(const struct snapshot *snapshot, struct findings *findings)
{
    const struct job *first = NULL;
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        const struct holder *overdrawn = enforcement_overdrawn_by_time_min(snapshot, job);
        if (!overdrawn || ++count > MOST_NAMED_JOBS)
            continue;
        first = first ? first : job;
        buffer_separate(&names, ", ");
        buffer_format(&names, "%s (%s, on %s)", job->label, job->user, overdrawn->name);
    }
    if (count > MOST_NAMED_JOBS)
        buffer_format(&names, " and %zu more", count - MOST_NAMED_JOBS);
    struct arena *arena = &findings->arena;
    if (first)
        findings_add(
            findings,
            (struct finding){
                SEVERITY_WARNING, "time-min", "",
                arena_format(arena,
                             "started with --time-min, and may run over the budget: job%s %s",
                             text_plural(count), buffer_text(&names)),
                "safe checks only a job's --time-min, then gives it all of its --time and never "
                "kills it; only a job_submit plugin that refuses time_min closes this",
                arena_format(arena, "scontrol update JobId=%" PRIu32 " TimeLimit=%" PRIu64,
                             first->id,
                             ((uint64_t)first->elapsed_seconds / 60) + first->time_min_minutes),
                ""});
    buffer_free(&names);
}

void doctor_check_policy(const struct snapshot *snapshot, const struct config *config,
                         struct findings *findings)
{
    if (!snapshot->policy.is_known) {
        findings_add(findings,
                     (struct finding){SEVERITY_WARNING, "policy-unknown", "",
                                      arena_format(&findings->arena,
                                                   "%s does not tell how limits are enforced",
                                                   snapshot->cluster.source),
                                      "enforcement, decay and resets go unchecked, and every plan "
                                      "assumes that jobs are killed",
                                      "budgettop --source libslurm doctor", ""});
        return;
    }
    check_counting(&snapshot->policy, findings);
    check_decay(snapshot, findings);
    check_resets(snapshot, config, findings);
    check_time_limits(snapshot, findings);
}
