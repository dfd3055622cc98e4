/* For how long nothing happens in the sandbox. Too short an answer only costs time. */
#include "base/counts.h"
#include "rules/enforcement/enforcement.h"
#include "rules/usage.h"
#include "source/sandbox/simulation.h"

/* Usage and TRESRunMins are truncated separately, so their sum varies by a minute. */
#define TRUNCATION_MINUTES 2

static double burn_per_second(const struct sandbox *sandbox, const struct job_limit *limit)
{
    double burn = 0;

    for (size_t i = 0; i < sandbox->queue_count; i++) {
        const struct job *job = &sandbox->queue[i].job;

        if (job->phase != PHASE_PENDING &&
            snapshot_job_counts_for(sandbox->state, job, limit->holder))
            burn += (double)tres_list_count(job->tres, limit->counter.tres) *
                    enforcement_usage_factor(sandbox->state, job);
    }
    return burn;
}

static int64_t safe_from_kill_until(const struct sandbox *sandbox, const struct job *job,
                                    int64_t latest)
{
    for (struct limit_walk walk = limit_walk_of(sandbox->state, job); limit_walk_next(&walk);) {
        const struct counter *counter = &walk.limit.counter;

        if (!enforcement_can_kill(sandbox->state, &walk.limit))
            continue;

        const double room_seconds =
            ((double)counter->limit_minutes * 60) - (double)counter->used_seconds - 2;
        const double burn = burn_per_second(sandbox, &walk.limit);

        if (room_seconds <= 0)
            return sandbox->now;
        if (room_seconds < burn * (double)(latest - sandbox->now))
            latest = sandbox->now + (int64_t)(room_seconds / burn);
    }
    return latest;
}

/* Whether a job that a budget holds can only be freed by a write, a reset or another job's end. */
static bool stays_held(const struct sandbox *sandbox, const struct job *job)
{
    const struct snapshot *state = sandbox->state;

    for (struct limit_walk walk = limit_walk_of(state, job); limit_walk_next(&walk);) {
        const struct job_limit *limit = &walk.limit;
        struct hold hold;

        if (usage_half_life_seconds(&state->policy, limit->holder, limit->counter.tres) == 0 &&
            enforcement_holds(state, job, limit, 0, &hold) &&
            (hold.is_spent || limit->counter.running_seconds == 0 ||
             hold.needed_limit_minutes - limit->counter.limit_minutes > TRUNCATION_MINUTES))
            return true;
    }
    return false;
}

static int64_t job_quiet_until(const struct sandbox *sandbox, const struct queued_job *queued,
                               int64_t latest)
{
    const struct job *job = &queued->job;

    if (job->id == 0)
        return signed_smaller(latest, job->submit_time - 1);
    if (job->phase == PHASE_PENDING)
        return !enforcement_is_budget_reason(job->reason) || stays_held(sandbox, job)
                   ? latest
                   : sandbox->now;
    /* Each tick's charge decays on its own, so several do not add up to one. */
    if (sandbox->has_decay)
        return sandbox->now;
    if (job->phase == PHASE_SUSPENDED)
        return latest;
    return safe_from_kill_until(sandbox, job, signed_smaller(latest, queued->finishes_at - 1));
}

int64_t quiet_until(const struct sandbox *sandbox, int64_t latest)
{
    const struct policy *policy = &sandbox->state->policy;
    int64_t starts = 0;
    int64_t ends = 0;

    if (policy_reset_window(policy, sandbox->now, &starts, &ends))
        latest = signed_smaller(latest, ends - 1);
    for (size_t i = 0; i < sandbox->queue_count; i++) {
        if (latest - sandbox->now < policy->calc_period_seconds)
            return sandbox->now;
        latest = job_quiet_until(sandbox, &sandbox->queue[i], latest);
    }
    return latest;
}
