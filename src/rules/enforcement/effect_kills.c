/* Which started jobs a change kills, where Slurm kills at the limit. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "rules/enforcement/effect_parts.h"
#include "rules/enforcement/enforcement.h"
#include "rules/enforcement/time_to_limit.h"

/* Slurm checks every 30 s, so a job this near its time limit may get there first. */
#define NEARLY_OVER_SECONDS 60

struct known_runway {
    const char *tres;
    int64_t seconds;
    struct known_runway *next;
};

/* A world's runways, each worked out once. */
struct runways {
    struct world world;
    struct known_runway **known; /* by holder */
    struct arena *arena;
};

struct limits {
    struct job_limit *items;
    size_t count;
};

static struct runways runways_of(const struct snapshot *snapshot, struct job_range starters,
                                 struct arena *arena)
{
    struct runways runways = {{snapshot, starters}, NULL, arena};
    runways.known = arena_new(arena, snapshot->holder_count + 1, sizeof *runways.known);
    return runways;
}

static int64_t runway_of(const struct runways *runways, const struct job_limit *limit)
{
    const struct world *world = &runways->world;
    struct known_runway **first =
        &runways->known[snapshot_position(world->snapshot, limit->holder)];
    for (const struct known_runway *known = *first; known; known = known->next) {
        if (text_equal(known->tres, limit->counter.tres))
            return known->seconds;
    }
    struct known_runway *known = arena_new(runways->arena, 1, sizeof *known);
    known->tres = limit->counter.tres;
    known->seconds =
        time_to_limit_seconds(world->snapshot, limit->holder, known->tres, world->starters);
    known->next = *first;
    *first = known;
    return known->seconds;
}

static bool collect_limit(void *context, const struct job_limit *limit)
{
    struct limits *limits = context;
    *APPEND(limits->items, limits->count) = *limit;
    return true;
}

static struct limits killing_limits(const struct snapshot *snapshot, const struct job *job)
{
    struct limits limits = {0};
    enforcement_each_limit(snapshot, job, collect_limit, &limits);
    size_t kept = 0;
    for (size_t i = 0; i < limits.count; i++) {
        if (limits.items[i].job_count > 0 && enforcement_can_kill(snapshot, &limits.items[i]))
            limits.items[kept++] = limits.items[i];
    }
    limits.count = kept;
    return limits;
}

static int64_t headroom_minutes(const struct counter *counter)
{
    uint64_t limit = counter->limit_minutes > INT64_MAX ? INT64_MAX : counter->limit_minutes;
    return (int64_t)limit - (int64_t)(counter->used_seconds / MINUTE_SECONDS);
}

/* -1 if `limit` leaves the job less room than it did, or did not apply to it; 1 if more. */
static int compare_with_before(const struct job_limit *limit, const struct limits *before)
{
    for (size_t i = 0; i < before->count; i++) {
        const struct job_limit *old = &before->items[i];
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
    double half_life = (double)snapshot->policy.decay_half_life_seconds;
    if (half_life > 0 && !limit->holder->no_decay)
        used_seconds *= exp2(-(double)time_to_limit_calc_period_seconds(snapshot) / half_life);
    return used_seconds >= (double)limit->counter.limit_minutes * (double)MINUTE_SECONDS;
}

/* The limit in view that ends first. */
struct ending {
    struct job_limit limit;
    int64_t seconds;
};

static struct ending first_ending(const struct runways *runways, const struct job *job)
{
    struct limits limits = killing_limits(runways->world.snapshot, job);
    struct ending first = {.seconds = NEVER_ENDS};
    for (size_t i = 0; i < limits.count; i++) {
        if (limits.items[i].holder->usage != KNOWLEDGE_KNOWN)
            continue;
        const int64_t seconds = runway_of(runways, &limits.items[i]);
        if (seconds < first.seconds)
            first = (struct ending){limits.items[i], seconds};
    }
    free(limits.items);
    return first;
}

/* Any limit ends a job that may be charged without end. The change is to blame if that is soon. */
static enum fate fate_under_tighter(const struct snapshot *snapshot, const struct job *job,
                                    const struct job_limit *limit, int64_t runway,
                                    int64_t runway_before)
{
    if (is_surely_spent(snapshot, limit) && job->phase == PHASE_RUNNING &&
        time_to_limit_job_seconds(snapshot, job) > NEARLY_OVER_SECONDS)
        return FATE_KILLED;
    if (runway <= time_to_limit_calc_period_seconds(snapshot))
        return FATE_AT_RISK;
    const bool is_soon = runway <= time_to_limit_trusted_seconds(snapshot, job);
    return runway < runway_before && is_soon ? FATE_AT_RISK : FATE_CUT_SHORT;
}

/* An effect that points into `snapshot`, for a limit of a copy of it. */
static struct job_effect effect_by(const struct snapshot *snapshot, const struct job *job,
                                   enum fate fate, struct ending ending, struct arena *arena)
{
    return (struct job_effect){
        .job = job,
        .fate = fate,
        .holder = snapshot_find_holder(snapshot, ending.limit.holder->name),
        .tres = arena_text(arena, ending.limit.counter.tres),
        .seconds_left = ending.seconds,
    };
}

static bool is_graver(const struct job_effect *effect, const struct job_effect *other)
{
    return effect->job &&
           (!other->job || effect->fate < other->fate ||
            (effect->fate == other->fate && effect->seconds_left < other->seconds_left));
}

/* The gravest thing that the altered limits do to a job that has started; no `job` if nothing. */
static struct job_effect judge_running(const struct runways *before, const struct runways *after,
                                       const struct job *job, struct arena *arena)
{
    const struct snapshot *altered = after->world.snapshot;
    struct limits old_limits = killing_limits(before->world.snapshot, job);
    struct limits new_limits = killing_limits(altered, job);
    struct job_effect worst = {0};
    for (size_t i = 0; i < new_limits.count; i++) {
        const struct job_limit *limit = &new_limits.items[i];
        const int room = compare_with_before(limit, &old_limits);
        const bool is_seen = limit->holder->usage == KNOWLEDGE_KNOWN;
        if (room == 0 || (room > 0 && !is_seen))
            continue;
        const int64_t runway = is_seen ? runway_of(after, limit) : 0;
        if (runway > 0 && runway >= time_to_limit_job_seconds(altered, job))
            continue;
        const enum fate fate = room > 0 ? FATE_CUT_SHORT
                                        : fate_under_tighter(altered, job, limit, runway,
                                                             first_ending(before, job).seconds);
        const struct job_effect found =
            effect_by(before->world.snapshot, job, fate, (struct ending){*limit, runway}, arena);
        if (is_graver(&found, &worst))
            worst = found;
    }
    free(old_limits.items);
    free(new_limits.items);
    return worst;
}

/* The same two worlds, each as it is and once its waiting jobs have started. */
struct comparison {
    struct runways before;
    struct runways midway;
    struct runways after;
    struct runways busy_before;
    struct runways busy_after;
};

static struct job_effect judge_crowding(const struct comparison *worlds, const struct job *job,
                                        struct arena *arena)
{
    const struct snapshot *snapshot = worlds->before.world.snapshot;
    if (worlds->busy_after.world.starters.count == 0)
        return (struct job_effect){0};
    const struct ending ending = first_ending(&worlds->busy_after, job);
    if (ending.seconds >= time_to_limit_trusted_seconds(snapshot, job) ||
        ending.seconds >= first_ending(&worlds->busy_before, job).seconds)
        return (struct job_effect){0};
    return effect_by(snapshot, job, FATE_CROWDED_OUT, ending, arena);
}

static struct job_effect judge_started(const struct comparison *worlds, const struct job *job,
                                       struct arena *arena)
{
    const struct job_effect found = judge_running(&worlds->before, &worlds->after, job, arena);
    if (found.job && fate_is_deadly(found.fate))
        return found;
    if (worlds->midway.world.snapshot != worlds->after.world.snapshot) {
        struct job_effect passing = judge_running(&worlds->before, &worlds->midway, job, arena);
        if (passing.job && fate_is_deadly(passing.fate) && passing.seconds_left == 0) {
            passing.fate = FATE_AT_RISK;
            return passing;
        }
    }
    return found.job ? found : judge_crowding(worlds, job, arena);
}

/* Starters are in the order of their ids, as the effects of pending jobs are so far. */
static void mark_released(struct effect *effect, const struct runways *busy)
{
    const struct job_range starters = busy->world.starters;
    const struct job_effect *leader = NULL;
    size_t next = 0;
    for (size_t i = 0; i < effect->job_count; i++) {
        struct job_effect *released = &effect->jobs[i];
        for (; next < starters.count && starters.first[next].id <= released->job->id; next++) {
            const struct job *job = &starters.first[next];
            if (job->id == released->job->id && fate_is_release(released->fate) &&
                first_ending(busy, job).seconds <
                    time_to_limit_trusted_seconds(busy->world.snapshot, job))
                released->may_not_finish = true;
        }
        if (job_leader_id(released->job) == released->job->id)
            leader = released;
        else if (leader && job_leader_id(released->job) == leader->job->id)
            released->may_not_finish |= leader->may_not_finish;
    }
}

void effect_judge_kills(struct effect *effect, struct world before, const struct snapshot *midway,
                        struct world after)
{
    struct arena scratch = {0};
    const struct comparison worlds = {
        runways_of(before.snapshot, NO_STARTERS, &scratch),
        runways_of(midway, NO_STARTERS, &scratch),
        runways_of(after.snapshot, NO_STARTERS, &scratch),
        runways_of(before.snapshot, before.starters, &scratch),
        runways_of(after.snapshot, after.starters, &scratch),
    };
    mark_released(effect, &worlds.busy_after);
    struct job_effect of_leader = {0};
    for (size_t i = 0; i < before.snapshot->job_count; i++) {
        const struct job *job = &before.snapshot->jobs[i];
        if (job->phase == PHASE_PENDING)
            continue;
        struct job_effect found = judge_started(&worlds, job, &effect->arena);
        /* When component 0 of a heterogeneous job dies, Slurm ends the others. */
        if (job_leader_id(job) == job->id) {
            of_leader = found;
        } else if (is_graver(&of_leader, &found) && job_leader_id(job) == of_leader.job->id) {
            found = of_leader;
            found.job = job;
            found.dies_with = of_leader.job;
        }
        if (found.job)
            *APPEND(effect->jobs, effect->job_count) = found;
    }
    arena_free(&scratch);
}
