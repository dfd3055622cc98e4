#include "query/doctor/setup.h"

#include "base/clock.h"
#include "money/books/figures.h"
#include "money/books/follow.h"
#include "money/priced_snapshot.h"
#include "query/doctor/checks.h"
#include "rules/enforcement/walltime.h"

#define MOST_NAMED_USERS 5

void conf_changes_add(struct conf_changes *changes, struct conf_change change)
{
    *APPEND(changes->items, changes->count) = change;
}

static const char *enforcement_reason(const struct snapshot *snapshot, struct arena *arena)
{
    struct buffer users = {0};
    struct name_index seen = {0};
    size_t count = 0;
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (*job->account || name_index_get(&seen, job->user) != NO_INDEX)
            continue;
        name_index_put(&seen, job->user, 0);
        if (++count <= MOST_NAMED_USERS)
            buffer_format(&users, "%s%s", count == 1 ? " These have jobs and no account: " : ", ",
                          job->user);
    }
    if (count > MOST_NAMED_USERS)
        buffer_format(&users, " and %zu more", count - MOST_NAMED_USERS);
    const char *reason = arena_format(
        arena,
        "Hold a job that its budget cannot pay for; keep any other values. All limits in the "
        "accounting database then bind, users can name only the QOS that they were given, and a "
        "user in no account cannot submit.%s%s",
        buffer_text(&users), count ? "." : "");
    name_index_free(&seen);
    buffer_free(&users);
    return reason;
}

void setup_add_policy_changes(const struct snapshot *snapshot, bool keeps_decay,
                              struct conf_changes *changes, struct arena *arena)
{
    const struct policy *policy = &snapshot->policy;
    if (!policy->is_known)
        return;
    if (!policy->is_multifactor)
        conf_changes_add(changes, (struct conf_change){
                                      "", "PriorityType=priority/multifactor",
                                      "Only this plugin counts usage. It also orders the queue by "
                                      "any PriorityWeight lines; with none, still by submission."});
    if (!policy->is_safe)
        conf_changes_add(changes, (struct conf_change){
                                      "", "AccountingStorageEnforce=associations,limits,qos,safe",
                                      enforcement_reason(snapshot, arena)});
    const bool ends_decay = policy->decay_half_life_seconds && !keeps_decay;
    if (ends_decay)
        conf_changes_add(
            changes,
            (struct conf_change){
                "", "PriorityDecayHalfLife=0",
                arena_format(
                    arena,
                    "Usage halves every %s, which refills spent budgets. This ends that for fair "
                    "share too; "
                    "to keep it, leave this one line out, and doctor leads you to nodecay.",
                    duration_brief_text(policy->decay_half_life_seconds).text)});
    /* With no decay, slurmctld does not start unless the reset period is given. */
    if (ends_decay || policy->reset_period != RESET_NONE)
        conf_changes_add(
            changes, (struct conf_change){
                         "", "PriorityUsageResetPeriod=NONE",
                         "A reset would refill every budget. An allowance can renew one instead."});
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct partition *partition = &snapshot->partitions[i];
        if (walltime_defaults_to_unlimited(partition))
            conf_changes_add(
                changes, (struct conf_change){
                             partition->name, doctor_default_time_setting(partition, arena),
                             "Under safe, a job with no time limit never starts. With DefaultTime "
                             "it is ended after that long, so choose your own figure."});
    }
}

bool setup_changes_fix(const struct finding *finding)
{
    return text_list_has("priority-basic,limits-not-enforced,not-safe,decay,reset-zeroes-grant,"
                         "reset-within-period,unlimited-time",
                         finding->code);
}

struct setup_step setup_restart_step(void)
{
    return (struct setup_step){"change slurm.conf on every node, restart slurmctld, and check",
                               "budgettop doctor"};
}

/* The first account that has a user, unless one has a QOS of its own waiting for a budget. */
static const struct holder *first_account(const struct snapshot *snapshot)
{
    const struct holder *first = NULL;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        const struct holder *parent = snapshot_parent(snapshot, holder);
        if (budget_holder_of(snapshot, holder) != holder)
            return holder;
        if (!first && holder->key.kind == HOLDER_USER && parent && !holder_is_root(parent))
            first = parent;
    }
    return first;
}

static struct setup_step first_budget_step(const struct snapshot *snapshot,
                                           const struct config *config)
{
    const struct holder *account = first_account(snapshot);
    if (!*config->path)
        return (struct setup_step){"say what an hour of a core costs",
                                   "sudo budgettop init --core-price PRICE"};
    if (!account)
        return (struct setup_step){
            "add an account with a user, and run doctor again",
            "sacctmgr add account NAME && sacctmgr add user USER account=NAME"};
    struct error unused;
    if (follow_check_counter(snapshot, config, budget_holder_of(snapshot, account), &unused) ==
        STATUS_OK)
        return (struct setup_step){"give an account a budget",
                                   "budgettop grant add ACCOUNT AMOUNT --name NAME"};
    if (snapshot->policy.is_known && snapshot->policy.reset_period == RESET_NONE)
        return (struct setup_step){"keep an account's usage from decaying, and run doctor again",
                                   "budgettop nodecay ACCOUNT"};
    return (struct setup_step){"give an account a budget", "budgettop set ACCOUNT AMOUNT"};
}

struct setup_step setup_next_step(const struct snapshot *snapshot, const struct config *config,
                                  const struct findings *findings)
{
    bool lacks_weights = false;
    for (size_t i = 0; i < findings->count; i++)
        lacks_weights |= text_equal(findings->items[i].code, "weights-missing");
    bool has_budget = false;
    bool has_books = false;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        has_budget |= holder_has_limit(holder) || holder->limits != KNOWLEDGE_KNOWN;
        has_books |= book_is_open(holder_book(holder)) && holder_book(holder)->is_in_use;
    }
    if (policy_enforcement(&snapshot->policy) == ENFORCEMENT_NOT_COUNTED ||
        (lacks_weights && !has_budget))
        return setup_restart_step();
    if (findings_count(findings, SEVERITY_ERROR) > 0)
        return (struct setup_step){0};
    if (has_books && !books_synced_at(snapshot))
        return (struct setup_step){"start the timer, or have cron run budgettop sync --yes",
                                   "sudo systemctl enable --now budgettop-sync.timer"};
    return has_budget || has_books ? (struct setup_step){0} : first_budget_step(snapshot, config);
}
