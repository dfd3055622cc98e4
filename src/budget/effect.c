#include "budget/effect.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "budget/effect_promises.h"
#include "budget/enforcement.h"
#include "budget/runway.h"

/* Slurm checks every 30 s, so a job this near its time limit may get there first. */
#define NEARLY_OVER_SECONDS 60
/* Any limit ends a job that has no time limit. The change is to blame if that comes this soon. */
#define ENDLESS_JOB_HORIZON_SECONDS DAY_SECONDS

struct known_runway {
    const char *tres;
    int64_t seconds;
    struct known_runway *next;
};

/* The cluster before or after the change. Holders and jobs have the same positions in each. */
struct world {
    const struct snapshot *snapshot;
    struct known_runway **runways; /* by holder */
    struct arena arena;
};

struct limits {
    struct job_limit *items;
    size_t count;
};

static struct world world_of(const struct snapshot *snapshot)
{
    struct world world = {.snapshot = snapshot};
    world.runways = arena_new(&world.arena, snapshot->holder_count + 1, sizeof *world.runways);
    return world;
}

static int64_t world_runway(struct world *world, const struct job_limit *limit)
{
    struct known_runway **first =
        &world->runways[snapshot_position(world->snapshot, limit->holder)];
    for (const struct known_runway *known = *first; known; known = known->next) {
        if (text_equal(known->tres, limit->counter.tres))
            return known->seconds;
    }
    struct known_runway *known = arena_new(&world->arena, 1, sizeof *known);
    known->tres = limit->counter.tres;
    known->seconds = runway_seconds(world->snapshot, limit->holder, known->tres);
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

static struct limits killing_limits(const struct snapshot *snapshot, size_t job)
{
    struct limits limits = {0};
    enforcement_each_limit(snapshot, &snapshot->jobs[job], collect_limit, &limits);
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
        used_seconds *= exp2(-(double)runway_calc_period_seconds(snapshot) / half_life);
    return used_seconds >= (double)limit->counter.limit_minutes * (double)MINUTE_SECONDS;
}

static int64_t shortest_runway(struct world *world, const struct limits *limits)
{
    int64_t shortest = RUNWAY_ENDLESS;
    for (size_t i = 0; i < limits->count; i++) {
        if (limits->items[i].holder->usage != KNOWLEDGE_KNOWN)
            continue;
        int64_t seconds = world_runway(world, &limits->items[i]);
        shortest = seconds < shortest ? seconds : shortest;
    }
    return shortest;
}

static enum fate fate_under_tighter(const struct snapshot *snapshot, const struct job *job,
                                    const struct job_limit *limit, int64_t runway,
                                    int64_t runway_before)
{
    int64_t job_seconds = runway_job_seconds(job);
    if (is_surely_spent(snapshot, limit) && job->phase == PHASE_RUNNING &&
        job_seconds > NEARLY_OVER_SECONDS)
        return FATE_KILLED;
    if (runway <= runway_calc_period_seconds(snapshot))
        return FATE_AT_RISK;
    bool is_too_far = job_seconds == RUNWAY_ENDLESS && runway > ENDLESS_JOB_HORIZON_SECONDS;
    return runway < runway_before && !is_too_far ? FATE_AT_RISK : FATE_CUT_SHORT;
}

/* An effect that points into `snapshot`, for a limit of a copy of it. */
static struct job_effect effect_by(const struct snapshot *snapshot, size_t job, enum fate fate,
                                   const struct job_limit *limit, struct arena *arena)
{
    return (struct job_effect){
        .job = &snapshot->jobs[job],
        .fate = fate,
        .holder = snapshot_find_holder(snapshot, limit->holder->name),
        .tres = arena_text(arena, limit->counter.tres),
    };
}

/* The gravest thing that the altered limits do to a job that has started; no `job` if nothing. */
static struct job_effect judge_running(struct world *before, struct world *after, size_t position,
                                       struct arena *arena)
{
    const struct job *job = &before->snapshot->jobs[position];
    struct limits old_limits = killing_limits(before->snapshot, position);
    struct limits new_limits = killing_limits(after->snapshot, position);
    struct job_effect worst = {0};
    for (size_t i = 0; i < new_limits.count; i++) {
        const struct job_limit *limit = &new_limits.items[i];
        int room = compare_with_before(limit, &old_limits);
        bool is_seen = limit->holder->usage == KNOWLEDGE_KNOWN;
        if (room == 0 || (room > 0 && !is_seen))
            continue;
        int64_t runway = is_seen ? world_runway(after, limit) : 0;
        if (runway > 0 && runway >= runway_job_seconds(job))
            continue;
        enum fate fate = room > 0 ? FATE_CUT_SHORT
                                  : fate_under_tighter(after->snapshot, job, limit, runway,
                                                       shortest_runway(before, &old_limits));
        if (!worst.job || fate < worst.fate ||
            (fate == worst.fate && runway < worst.seconds_left)) {
            worst = effect_by(before->snapshot, position, fate, limit, arena);
            worst.seconds_left = runway;
        }
    }
    free(old_limits.items);
    free(new_limits.items);
    return worst;
}

static bool is_held(const struct admission *admission)
{
    return admission->verdict == ADMISSION_SPENT || admission->verdict == ADMISSION_TOO_LARGE;
}

/* Under `safe` a released job takes room from the next; the oldest are taken to go first. */
static struct job_effect judge_pending(const struct snapshot *before, struct snapshot *after,
                                       size_t position, struct arena *arena)
{
    struct admission then = enforcement_admit(before, &before->jobs[position]);
    struct admission now = enforcement_admit(after, &after->jobs[position]);
    if (is_held(&now) && !is_held(&then))
        return effect_by(before, position, FATE_HELD, &now.binding, arena);
    if (!is_held(&then) || is_held(&now))
        return (struct job_effect){0};
    enforcement_reserve(after, &after->jobs[position]);
    return effect_by(before, position, FATE_RELEASED, &then.binding, arena);
}

/* Takes `taken`'s usage off one holder of a copy; or, if that is NULL, all of its own. */
static void remove_usage(struct snapshot *copy, int32_t position, const struct holder *taken)
{
    struct counter_list *list = &copy->holders[position].counters;
    struct counter *counters = arena_copy(&copy->arena, list->items, list->count, sizeof *counters);
    for (size_t i = 0; i < list->count; i++) {
        uint64_t seconds =
            taken ? holder_counter(taken, counters[i].tres).used_seconds : UINT64_MAX;
        counters[i].used_seconds -=
            seconds < counters[i].used_seconds ? seconds : counters[i].used_seconds;
    }
    list->items = counters;
}

static void reset_usage(struct snapshot *copy, int32_t position)
{
    const struct holder *holder = &copy->holders[position];
    for (int32_t above = holder->parent; above != NO_INDEX; above = copy->holders[above].parent)
        remove_usage(copy, above, holder);
    for (int32_t below = position; below < holder->subtree_end; below++)
        remove_usage(copy, below, NULL);
}

static struct snapshot *altered_copy(const struct snapshot *snapshot,
                                     const struct alteration *alterations, size_t count,
                                     bool with_resets)
{
    struct snapshot *copy = snapshot_copy(snapshot);
    for (size_t i = 0; i < count; i++) {
        int32_t position = snapshot_position(snapshot, alterations[i].holder);
        if (alterations[i].tres)
            enforcement_set_limit(copy, position, alterations[i].tres,
                                  alterations[i].limit_minutes);
        else if (with_resets)
            reset_usage(copy, position);
    }
    return copy;
}

static int compare_job_effects(const void *left_item, const void *right_item)
{
    const struct job_effect *left = left_item;
    const struct job_effect *right = right_item;
    if (left->fate != right->fate)
        return left->fate < right->fate ? -1 : 1;
    return (left->job > right->job) - (left->job < right->job);
}

/* `midway` has the new limits and the old usage, as Slurm may see them before a reset follows. */
static void judge_jobs(struct effect *effect, const struct snapshot *snapshot,
                       const struct snapshot *midway, struct snapshot *altered)
{
    struct world before = world_of(snapshot);
    struct world between = world_of(midway);
    struct world after = world_of(altered);
    for (size_t i = 0; i < snapshot->job_count; i++) {
        bool is_pending = snapshot->jobs[i].phase == PHASE_PENDING;
        struct job_effect found = is_pending ? judge_pending(snapshot, altered, i, &effect->arena)
                                             : judge_running(&before, &after, i, &effect->arena);
        if (!is_pending && midway != altered && !(found.job && fate_is_deadly(found.fate))) {
            struct job_effect passing = judge_running(&before, &between, i, &effect->arena);
            if (passing.job && fate_is_deadly(passing.fate) && passing.seconds_left == 0) {
                found = passing;
                found.fate = FATE_AT_RISK;
            }
        }
        if (found.job)
            *APPEND(effect->jobs, effect->job_count) = found;
    }
    if (effect->job_count > 0)
        qsort(effect->jobs, effect->job_count, sizeof *effect->jobs, compare_job_effects);
    arena_free(&before.arena);
    arena_free(&between.arena);
    arena_free(&after.arena);
}

static bool may_kill_unseen(const struct snapshot *snapshot, const struct alteration *alterations,
                            size_t count)
{
    enum enforcement enforcement = policy_enforcement(&snapshot->policy);
    bool sees_jobs = (snapshot->cluster.parts & PART_JOBS) &&
                     !(snapshot->policy.private_jobs && snapshot->viewer.role <= ROLE_USER);
    if (sees_jobs || enforcement == ENFORCEMENT_HOLDS || enforcement == ENFORCEMENT_NOT_COUNTED)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct alteration *alteration = &alterations[i];
        if (!alteration->tres)
            continue;
        uint64_t old_minutes = holder_counter(alteration->holder, alteration->tres).limit_minutes;
        bool unmasks =
            alteration->holder->key.kind == HOLDER_QOS && alteration->limit_minutes == UNLIMITED;
        if (alteration->limit_minutes < old_minutes || unmasks)
            return true;
    }
    return false;
}

struct effect effect_of(const struct snapshot *snapshot, const struct alteration *alterations,
                        size_t count)
{
    struct effect effect = {0};
    if (count == 0)
        return effect;
    bool has_resets = false;
    for (size_t i = 0; i < count; i++)
        has_resets = has_resets || !alterations[i].tres;
    struct snapshot *midway = altered_copy(snapshot, alterations, count, false);
    struct snapshot *reset = has_resets ? altered_copy(snapshot, alterations, count, true) : NULL;
    judge_jobs(&effect, snapshot, midway, reset ? reset : midway);
    effect_find_overcommitments(&effect, snapshot, midway, alterations, count);
    effect.is_blind = may_kill_unseen(snapshot, alterations, count);
    snapshot_release(midway);
    snapshot_release(reset);
    return effect;
}

void effect_free(struct effect *effect)
{
    free(effect->jobs);
    free(effect->overcommitments);
    arena_free(&effect->arena);
    *effect = (struct effect){0};
}

size_t effect_count(const struct effect *effect, enum fate fate)
{
    size_t count = 0;
    for (size_t i = 0; i < effect->job_count; i++)
        count += effect->jobs[i].fate == fate;
    return count;
}

bool fate_is_deadly(enum fate fate)
{
    return fate == FATE_KILLED || fate == FATE_AT_RISK;
}

bool effect_is_deadly(const struct effect *effect)
{
    return effect->is_blind || (effect->job_count > 0 && fate_is_deadly(effect->jobs[0].fate));
}

const char *fate_word(enum fate fate)
{
    static const char *const words[] = {"killed", "at_risk", "cut_short", "held", "released"};
    return words[fate];
}

uint64_t effect_lowest_safe_minutes(const struct snapshot *snapshot, const struct holder *holder,
                                    const char *tres)
{
    return holder->usage == KNOWLEDGE_KNOWN ? runway_needed_minutes(snapshot, holder, tres)
                                            : UNLIMITED;
}
