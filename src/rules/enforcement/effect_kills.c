/* Which started jobs a change kills, where Slurm kills at the limit. */
#include <math.h>

#include "base/clock.h"
#include "rules/enforcement/effect_parts.h"
#include "rules/enforcement/enforcement.h"
#include "rules/enforcement/time_to_limit.h"
#include "rules/usage.h"

/* Slurm checks every 30 s, so a job this near its time limit may get there first. */
#define NEARLY_OVER_SECONDS 60

struct cached_time {
    const char *tres;
    int64_t seconds;
    struct cached_time *next;
};

/* For one scenario, the seconds until each limit is reached. They are cached. */
struct limit_times {
    struct scenario scenario;
    struct cached_time **cached; /* by holder */
    struct arena *arena;
};

static struct limit_times limit_times_of(const struct snapshot *snapshot,
                                         struct job_range starting_jobs, struct arena *arena)
{
    struct limit_times times = {{snapshot, starting_jobs}, NULL, arena};
    times.cached = arena_new(arena, snapshot->holder_count + 1, sizeof *times.cached);
    return times;
}

static int64_t seconds_to_limit(const struct limit_times *times, const struct job_limit *limit)
{
    const struct scenario *scenario = &times->scenario;
    struct cached_time **first =
        &times->cached[snapshot_position(scenario->snapshot, limit->holder)];
    for (const struct cached_time *cached = *first; cached; cached = cached->next) {
        if (text_equal(cached->tres, limit->counter.tres))
            return cached->seconds;
    }
    struct cached_time *cached = arena_new(times->arena, 1, sizeof *cached);
    cached->tres = limit->counter.tres;
    cached->seconds = time_to_limit_seconds(scenario->snapshot, limit->holder, cached->tres,
                                            scenario->starting_jobs);
    cached->next = *first;
    *first = cached;
    return cached->seconds;
}

static int64_t headroom_minutes(const struct counter *counter)
{
    uint64_t limit = counter->limit_minutes > INT64_MAX ? INT64_MAX : counter->limit_minutes;
    return (int64_t)limit - (int64_t)(counter->used_seconds / MINUTE_SECONDS);
}

/* -1 if `limit` leaves the job less room than it did, or did not apply to it; 1 if more. */
static int compare_with_before(const struct job_limit *limit, const struct snapshot *before,
                               const struct job *job)
{
    for (struct limit_walk walk = limit_walk_of(before, job); limit_walk_next(&walk);) {
        const struct job_limit *old = &walk.limit;
        if (text_equal(old->holder->name, limit->holder->name) &&
            text_equal(old->counter.tres, limit->counter.tres)) {
            int64_t now = headroom_minutes(&limit->counter);
            int64_t then = headroom_minutes(&old->counter);
            return (now > then) - (now < then);
        }
    }
    return -1;
}

/* Whether the limit is spent now, and will still be after the next decay. */
static bool is_surely_spent(const struct snapshot *snapshot, const struct job_limit *limit)
{
    if (!snapshot->policy.is_known || limit->holder->usage != KNOWLEDGE_KNOWN)
        return false;
    double used_seconds = (double)limit->counter.used_seconds;
    const double half_life =
        (double)usage_half_life_seconds(&snapshot->policy, limit->holder, limit->counter.tres);
    if (half_life > 0)
        used_seconds *= exp2(-(double)usage_calc_period_seconds(snapshot) / half_life);
    return used_seconds >= (double)limit->counter.limit_minutes * (double)MINUTE_SECONDS;
}

/* A limit, and the seconds until usage reaches it. */
struct limit_reached {
    struct job_limit limit;
    int64_t seconds;
};

static struct limit_reached first_reached(const struct limit_times *times, const struct job *job)
{
    const struct snapshot *snapshot = times->scenario.snapshot;
    struct limit_reached first = {.seconds = NEVER_ENDS};
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);) {
        if (!enforcement_can_kill(snapshot, &walk.limit) ||
            walk.limit.holder->usage != KNOWLEDGE_KNOWN)
            continue;
        const int64_t seconds = seconds_to_limit(times, &walk.limit);
        if (seconds < first.seconds)
            first = (struct limit_reached){walk.limit, seconds};
    }
    return first;
}

/* A job with no end reaches any limit eventually, so the change counts only if that is soon. */
static enum effect_kind effect_of_lower_limit(const struct snapshot *snapshot,
                                              const struct job *job, const struct job_limit *limit,
                                              int64_t seconds, int64_t seconds_before)
{
    if (is_surely_spent(snapshot, limit) && job->phase == PHASE_RUNNING &&
        time_to_limit_job_seconds(snapshot, job) > NEARLY_OVER_SECONDS)
        return EFFECT_KILLED;
    if (seconds <= usage_calc_period_seconds(snapshot))
        return EFFECT_AT_RISK;
    const bool is_soon = seconds <= time_to_limit_capped_job_seconds(snapshot, job);
    return seconds < seconds_before && is_soon ? EFFECT_AT_RISK : EFFECT_CUT_SHORT;
}

/* An effect that points into `snapshot`, for a limit of a copy of it. */
static struct job_effect effect_by(const struct snapshot *snapshot, const struct job *job,
                                   enum effect_kind kind, struct limit_reached reached,
                                   struct arena *arena)
{
    return (struct job_effect){
        .job = job,
        .kind = kind,
        .holder = snapshot_find_holder(snapshot, reached.limit.holder->name),
        .tres = arena_text(arena, reached.limit.counter.tres),
        .seconds_left = reached.seconds,
    };
}

static bool is_worse(const struct job_effect *effect, const struct job_effect *other)
{
    return effect->job &&
           (!other->job || effect->kind < other->kind ||
            (effect->kind == other->kind && effect->seconds_left < other->seconds_left));
}

/* The worst effect of the new limits on a started job; `job` is NULL if there is none. */
static struct job_effect effect_of_new_limits(const struct limit_times *before,
                                              const struct limit_times *after,
                                              const struct job *job, struct arena *arena)
{
    const struct snapshot *changed = after->scenario.snapshot;
    struct job_effect worst = {0};
    for (struct limit_walk walk = limit_walk_of(changed, job); limit_walk_next(&walk);) {
        const struct job_limit *limit = &walk.limit;
        if (!enforcement_can_kill(changed, limit))
            continue;
        const int room = compare_with_before(limit, before->scenario.snapshot, job);
        const bool is_seen = limit->holder->usage == KNOWLEDGE_KNOWN;
        if (room == 0 || (room > 0 && !is_seen))
            continue;
        const int64_t seconds = is_seen ? seconds_to_limit(after, limit) : 0;
        if (seconds > 0 && seconds >= time_to_limit_job_seconds(changed, job))
            continue;
        const enum effect_kind kind =
            room > 0 ? EFFECT_CUT_SHORT
                     : effect_of_lower_limit(changed, job, limit, seconds,
                                             first_reached(before, job).seconds);
        const struct job_effect found = effect_by(before->scenario.snapshot, job, kind,
                                                  (struct limit_reached){*limit, seconds}, arena);
        if (is_worse(&found, &worst))
            worst = found;
    }
    return worst;
}

/* Before and after the change, each as it is now and with its waiting jobs started. */
struct scenario_set {
    struct limit_times before;
    struct limit_times before_reset;
    struct limit_times after;
    struct limit_times before_with_queue;
    struct limit_times after_with_queue;
};

static struct job_effect effect_of_starting_jobs(const struct scenario_set *scenarios,
                                                 const struct job *job, struct arena *arena)
{
    const struct snapshot *snapshot = scenarios->before.scenario.snapshot;
    if (scenarios->after_with_queue.scenario.starting_jobs.count == 0)
        return (struct job_effect){0};
    const struct limit_reached reached = first_reached(&scenarios->after_with_queue, job);
    if (reached.seconds >= time_to_limit_capped_job_seconds(snapshot, job) ||
        reached.seconds >= first_reached(&scenarios->before_with_queue, job).seconds)
        return (struct job_effect){0};
    return effect_by(snapshot, job, EFFECT_CROWDED_OUT, reached, arena);
}

static struct job_effect effect_on_started_job(const struct scenario_set *scenarios,
                                               const struct job *job, struct arena *arena)
{
    const struct job_effect found =
        effect_of_new_limits(&scenarios->before, &scenarios->after, job, arena);
    if (found.job && effect_kind_is_deadly(found.kind))
        return found;
    if (scenarios->before_reset.scenario.snapshot != scenarios->after.scenario.snapshot) {
        struct job_effect transient =
            effect_of_new_limits(&scenarios->before, &scenarios->before_reset, job, arena);
        if (transient.job && effect_kind_is_deadly(transient.kind) && transient.seconds_left == 0) {
            transient.kind = EFFECT_AT_RISK;
            return transient;
        }
    }
    return found.job ? found : effect_of_starting_jobs(scenarios, job, arena);
}

/* `starting_jobs` and the effects so far are both sorted by job id, so one pass pairs them. */
static void mark_released_at_risk(struct effect *effect, const struct limit_times *with_queue)
{
    const struct job_range starting_jobs = with_queue->scenario.starting_jobs;
    const struct job_effect *leader = NULL;
    size_t next = 0;
    for (size_t i = 0; i < effect->job_count; i++) {
        struct job_effect *released = &effect->jobs[i];
        for (; next < starting_jobs.count && starting_jobs.first[next].id <= released->job->id;
             next++) {
            const struct job *job = &starting_jobs.first[next];
            if (job->id == released->job->id && effect_kind_is_release(released->kind) &&
                first_reached(with_queue, job).seconds <
                    time_to_limit_capped_job_seconds(with_queue->scenario.snapshot, job))
                released->may_not_finish = true;
        }
        if (job_leader_id(released->job) == released->job->id)
            leader = released;
        else if (leader && job_leader_id(released->job) == leader->job->id)
            released->may_not_finish |= leader->may_not_finish;
    }
}

void effect_add_started_jobs(struct effect *effect, struct scenario before,
                             const struct snapshot *before_reset, struct scenario after)
{
    struct arena scratch = {0};
    const struct scenario_set scenarios = {
        limit_times_of(before.snapshot, NO_STARTING_JOBS, &scratch),
        limit_times_of(before_reset, NO_STARTING_JOBS, &scratch),
        limit_times_of(after.snapshot, NO_STARTING_JOBS, &scratch),
        limit_times_of(before.snapshot, before.starting_jobs, &scratch),
        limit_times_of(after.snapshot, after.starting_jobs, &scratch),
    };
    mark_released_at_risk(effect, &scenarios.after_with_queue);
    struct job_effect of_leader = {0};
    for (size_t i = 0; i < before.snapshot->job_count; i++) {
        const struct job *job = &before.snapshot->jobs[i];
        if (job->phase == PHASE_PENDING)
            continue;
        struct job_effect found = effect_on_started_job(&scenarios, job, &effect->arena);
        /* When component 0 of a heterogeneous job dies, Slurm ends the others. */
        if (job_leader_id(job) == job->id) {
            of_leader = found;
        } else if (is_worse(&of_leader, &found) && job_leader_id(job) == of_leader.job->id) {
            found = of_leader;
            found.job = job;
            found.dies_with = of_leader.job;
        }
        if (found.job)
            *APPEND(effect->jobs, effect->job_count) = found;
    }
    arena_free(&scratch);
}
