#include "query/why.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "rules/enforcement/time_to_limit.h"
#include "rules/freeze.h"

struct diagnosis_builder {
    const struct priced_snapshot *priced;
    struct diagnosis *diagnosis;
    struct job_range starting_jobs; /* a pending job's components, as they would be once started */
};

static struct shortfall *add_shortfall(const struct diagnosis_builder *builder,
                                       const struct job_limit *limit)
{
    const struct balance balance = balance_of(builder->priced, limit->holder, limit->counter.tres);
    struct diagnosis *diagnosis = builder->diagnosis;
    struct shortfall *shortfall = APPEND(diagnosis->shortfalls, diagnosis->shortfall_count);
    *shortfall = (struct shortfall){
        .limit = *limit,
        .rate = balance.rate,
        .is_own_tres = balance.is_own_tres,
        .is_spent = balance.used_minutes >= limit->counter.limit_minutes,
    };
    return shortfall;
}

static uint64_t above_limit(const struct job_limit *limit, uint64_t needed_minutes)
{
    if (needed_minutes == UNLIMITED)
        return UNLIMITED;
    const uint64_t limit_minutes = limit->counter.limit_minutes;
    return needed_minutes > limit_minutes ? needed_minutes - limit_minutes : 1;
}

/* Without `safe` one minute more starts the job, only for Slurm to kill it. */
static uint64_t raise_to_finish(const struct diagnosis_builder *builder,
                                const struct shortfall *shortfall)
{
    const struct snapshot *snapshot = builder->priced->snapshot;
    const struct job_limit *limit = &shortfall->limit;
    if (shortfall->missing_minutes == UNLIMITED)
        return UNLIMITED;
    /* Usage and TRESRunMins are truncated separately, so their sum varies by a minute. */
    if (!enforcement_can_kill(snapshot, limit))
        return shortfall->missing_minutes + (limit->counter.running_seconds > 0);
    const uint64_t needed_minutes = time_to_limit_needed_minutes(
        snapshot, limit->holder, limit->counter.tres, builder->starting_jobs);
    if (needed_minutes != UNLIMITED)
        return above_limit(limit, needed_minutes);
    /* Another job on this budget has no time limit, so only this job's own cost is known. */
    const struct job *job = &builder->diagnosis->candidate;
    const int64_t seconds = time_to_limit_job_seconds(snapshot, job);
    uint64_t own_minutes = 0;
    if (seconds == NEVER_ENDS ||
        !ratio_to_count(
            job_cost_minutes(snapshot, job, limit->counter.tres, seconds + MINUTE_SECONDS),
            ROUND_UP, &own_minutes) ||
        own_minutes > LIMIT_MAX_MINUTES)
        return shortfall->missing_minutes;
    return own_minutes + shortfall->missing_minutes;
}

static void add_holding_limit(const struct diagnosis_builder *builder, const struct hold *hold)
{
    struct shortfall *shortfall = add_shortfall(builder, &hold->limit);
    shortfall->asked_minutes = hold->asked_minutes;
    shortfall->missing_minutes = above_limit(&hold->limit, hold->needed_limit_minutes);
    shortfall->raise_minutes = raise_to_finish(builder, shortfall);
}

static bool has_shortfall(const struct diagnosis *diagnosis, const struct job_limit *limit)
{
    for (size_t i = 0; i < diagnosis->shortfall_count; i++)
        if (diagnosis->shortfalls[i].limit.holder == limit->holder &&
            text_equal(diagnosis->shortfalls[i].limit.counter.tres, limit->counter.tres))
            return true;
    return false;
}

/* Adds the limit if it runs out before the job ends. */
static void add_if_killing(const struct diagnosis_builder *builder, const struct job *job,
                           const struct job_limit *limit)
{
    const struct snapshot *snapshot = builder->priced->snapshot;
    const char *tres = limit->counter.tres;
    if (!enforcement_can_kill(snapshot, limit) || limit->holder->usage != KNOWLEDGE_KNOWN ||
        policy_enforcement(&snapshot->policy) == ENFORCEMENT_NOT_COUNTED ||
        has_shortfall(builder->diagnosis, limit))
        return;
    const int64_t seconds =
        time_to_limit_expected_seconds(snapshot, limit->holder, tres, builder->starting_jobs);
    if (seconds >= time_to_limit_capped_job_seconds(snapshot, job))
        return;
    struct shortfall *shortfall = add_shortfall(builder, limit);
    shortfall->seconds_left = seconds;
    shortfall->is_certain =
        snapshot->policy.is_known &&
        ((wide_int)job->elapsed_seconds + seconds) / MINUTE_SECONDS < job->time_limit_minutes;
    shortfall->missing_minutes = above_limit(
        limit, time_to_limit_needed_minutes(snapshot, limit->holder, tres, builder->starting_jobs));
    shortfall->raise_minutes = shortfall->missing_minutes;
}

/* When component 0 of a heterogeneous job is killed, all its components are. */
static void add_killing_limits(struct diagnosis_builder *builder, const struct job *job,
                               const struct job *first)
{
    const struct snapshot *snapshot = builder->priced->snapshot;
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);)
        add_if_killing(builder, job, &walk.limit);
    if (first == job || job_leader_id(first) != first->id)
        return;
    for (struct limit_walk walk = limit_walk_of(snapshot, first); limit_walk_next(&walk);)
        add_if_killing(builder, first, &walk.limit);
}

static int compare_shortfalls(const void *left_item, const void *right_item)
{
    const struct shortfall *left = left_item;
    const struct shortfall *right = right_item;
    if (left->seconds_left != right->seconds_left)
        return left->seconds_left < right->seconds_left ? -1 : 1;
    if (left->is_spent != right->is_spent)
        return left->is_spent ? -1 : 1;
    const double difference =
        job_limit_room_minutes(&left->limit) - job_limit_room_minutes(&right->limit);
    if (difference != 0)
        return difference < 0 ? -1 : 1;
    if (left->limit.holder != right->limit.holder)
        return left->limit.holder > right->limit.holder ? -1 : 1;
    return strcmp(left->rate.tres, right->rate.tres);
}

static void diagnose_pending(struct diagnosis_builder *builder)
{
    const struct snapshot *snapshot = builder->priced->snapshot;
    struct diagnosis *diagnosis = builder->diagnosis;
    struct pending_job_maker maker = {.snapshot = snapshot, .arena = &diagnosis->arena};
    const struct pending_job pending_job = pending_job_of(&maker, diagnosis->job);
    const struct admission admission = admission_of(snapshot, pending_job, NULL, maker.arena);
    const size_t own = (size_t)(diagnosis->job - pending_job.components->job);
    struct job *started = arena_new(maker.arena, pending_job.count, sizeof *started);
    for (size_t i = 0; i < pending_job.count; i++)
        started[i] = candidate_started(admission.chosen.components[i].candidates);
    builder->starting_jobs = (struct job_range){started, pending_job.count};

    diagnosis->candidate = started[own];
    const char *reason = diagnosis->job->reason;
    if (freeze_is_reason(reason) || enforcement_is_queueing_reason(reason) ||
        enforcement_is_budget_reason(reason))
        diagnosis->frozen = freeze_holder_of_job(snapshot, &started[own]);
    diagnosis->max_time_minutes = admission.max_time_minutes;
    diagnosis->needs_time_min = admission.needs_time_min;
    diagnosis->sees_all = admission.sees_all;
    const uint64_t tasks = job_tasks(diagnosis->job).count;
    if (tasks > 1)
        diagnosis->fitting_tasks = admission_fewest_tasks(snapshot, pending_job, tasks, NULL);
    for (size_t i = 0; i < admission.hold_count; i++)
        add_holding_limit(builder, &admission.holds[i]);
    if (admission.hold_count == 0) {
        add_killing_limits(builder, &started[own], started);
        diagnosis->would_be_killed = diagnosis->shortfall_count > 0;
    }
}

static enum wait_cause cause_of(const struct diagnosis *diagnosis)
{
    const char *reason = diagnosis->job->reason;
    const bool is_held = diagnosis->shortfall_count && !diagnosis->would_be_killed;
    if (diagnosis->frozen)
        return CAUSE_FROZEN;
    if (!enforcement_is_budget_reason(reason))
        return is_held && enforcement_is_queueing_reason(reason) ? CAUSE_BUDGET : CAUSE_OTHER;
    if (is_held)
        return CAUSE_BUDGET;
    return diagnosis->sees_all ? CAUSE_CLEARED : CAUSE_UNSEEN_BUDGET;
}

struct diagnosis diagnosis_of(const struct priced_snapshot *priced, const struct job *job)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct job_range components = snapshot_components(snapshot, job);
    struct diagnosis diagnosis = {.job = job,
                                  .candidate = *job,
                                  .component_count = components.count,
                                  .fitting_tasks = UNLIMITED,
                                  .sees_all = enforcement_sees_all(snapshot, job),
                                  .max_time_minutes = UNLIMITED};
    struct diagnosis_builder builder = {.priced = priced, .diagnosis = &diagnosis};
    if (job->phase == PHASE_PENDING)
        diagnose_pending(&builder);
    else
        add_killing_limits(&builder, job, components.first);
    diagnosis.cost = job_cost_of(priced, &diagnosis.candidate);
    const struct holder *row = snapshot_holder_at(snapshot, diagnosis.candidate.holder);
    diagnosis.sees_all &= row && row->key.kind == HOLDER_USER;
    if (job->phase == PHASE_PENDING)
        diagnosis.cause = cause_of(&diagnosis);
    if (diagnosis.shortfall_count)
        qsort(diagnosis.shortfalls, diagnosis.shortfall_count, sizeof *diagnosis.shortfalls,
              compare_shortfalls);
    if (job->phase == PHASE_PENDING && components.count == 1 &&
        (diagnosis.shortfall_count || diagnosis.cause == CAUSE_UNSEEN_BUDGET))
        diagnosis.free_qos = admission_free_qos(snapshot, &diagnosis.candidate);
    if (diagnosis.cause == CAUSE_UNSEEN_BUDGET)
        diagnosis.unseen_tres = enforcement_tres_of_reason(&diagnosis.candidate);
    return diagnosis;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    free(diagnosis->shortfalls);
    arena_free(&diagnosis->arena);
    *diagnosis = (struct diagnosis){0};
}

struct short_text shortfall_amount_text(const struct shortfall *shortfall)
{
    const struct rate *rate = &shortfall->rate;
    if (shortfall->raise_minutes == UNLIMITED)
        return (struct short_text){""};
    const struct ratio money = rate_budget(rate, ratio_whole(shortfall->raise_minutes));
    if (!rate_has_price(rate) || ratio_sign(money) <= 0)
        return text_short("%" PRIu64 "min", shortfall->raise_minutes);
    return money_plain(rate->currency, ratio_round(money, rate->currency->decimals, ROUND_UP));
}

const char *wait_cause_word(enum wait_cause cause)
{
    static const char *const words[] = {
        [CAUSE_NONE] = "none",       [CAUSE_BUDGET] = "budget",
        [CAUSE_CLEARED] = "cleared", [CAUSE_UNSEEN_BUDGET] = "unseen_budget",
        [CAUSE_FROZEN] = "frozen",   [CAUSE_OTHER] = "other",
    };
    return words[cause];
}
