#include "rules/enforcement/admission.h"

#include <stdlib.h>

#include "base/counts.h"

#define LONGEST_TIME_MINUTES UINT32_MAX

/* The terms on which Slurm tries an applicant. */
struct hearing {
    const struct snapshot *snapshot;
    const struct claims *rivals;
    struct claims own;     /* of its earlier components or tasks */
    bool is_hopeful;       /* on the cheapest nodes */
    bool takes_time_min;   /* the backfill scheduler asks for no more than --time-min */
    uint64_t time_minutes; /* in place of the job's own; or 0 */
};

struct holds {
    struct hold *items;
    size_t count;
};

struct weighing_of_limits {
    const struct hearing *hearing;
    struct job job;
    struct holds *holds; /* NULL if only the verdict is wanted */
    bool passes;
};

static struct hearing hearing_of(const struct snapshot *snapshot, struct pending_job pending_job)
{
    return (struct hearing){
        .snapshot = snapshot,
        .takes_time_min = pending_job.count == 1 && !snapshot->policy.lacks_backfill,
    };
}

/* A later component needs what the earlier ones did, and more. */
static void add_hold(struct holds *holds, const struct hold *hold)
{
    for (size_t i = 0; i < holds->count; i++) {
        const struct job_limit *known = &holds->items[i].limit;
        if (known->holder == hold->limit.holder &&
            text_equal(known->counter.tres, hold->limit.counter.tres)) {
            holds->items[i] = *hold;
            return;
        }
    }
    *APPEND(holds->items, holds->count) = *hold;
}

static bool weigh_limit(void *context, const struct job_limit *limit)
{
    struct weighing_of_limits *weighing = context;
    const struct hearing *hearing = weighing->hearing;
    const wide_int claimed_seconds =
        claims_on(hearing->rivals, limit->holder, limit->counter.tres) +
        claims_on(&hearing->own, limit->holder, limit->counter.tres);
    struct hold hold;
    if (!enforcement_holds(hearing->snapshot, &weighing->job, limit, claimed_seconds, &hold))
        return true;
    weighing->passes = false;
    if (weighing->holds)
        add_hold(weighing->holds, &hold);
    return weighing->holds != NULL;
}

static bool passes(const struct hearing *hearing, const struct candidate *candidate,
                   struct holds *holds)
{
    struct weighing_of_limits weighing = {hearing, candidate->job, holds, true};
    struct job *job = &weighing.job;
    if (hearing->is_hopeful)
        job->tres = candidate->least_tres;
    if (hearing->time_minutes)
        job->time_limit_minutes = hearing->time_minutes;
    else if (hearing->takes_time_min && job->time_min_minutes)
        job->time_limit_minutes = smaller(job->time_min_minutes, job->time_limit_minutes);
    enforcement_each_limit(hearing->snapshot, job, weigh_limit, &weighing);
    return weighing.passes;
}

static void take_room(struct hearing *hearing, const struct candidate *candidate, uint64_t tasks)
{
    struct job job = candidate_started(candidate);
    if (hearing->is_hopeful)
        job.tres = candidate->least_tres;
    if (hearing->time_minutes)
        job.time_limit_minutes = hearing->time_minutes;
    claims_add_job(&hearing->own, hearing->snapshot, &job, tasks);
}

static const struct candidate *first_passing(const struct hearing *hearing,
                                             const struct component *component)
{
    for (size_t i = 0; i < component->candidate_count; i++)
        if (passes(hearing, &component->candidates[i], NULL))
            return &component->candidates[i];
    return NULL;
}

/* Slurm tries each component as if those before it had started. */
static bool all_pass(struct hearing hearing, struct pending_job pending_job, struct holds *holds)
{
    bool has_passed = true;
    hearing.own = (struct claims){0};
    for (size_t i = 0; i < pending_job.count; i++) {
        const struct component *component = &pending_job.components[i];
        const struct candidate *candidate = first_passing(&hearing, component);
        if (!candidate) {
            candidate = &component->candidates[0];
            has_passed = passes(&hearing, candidate, holds);
        }
        if (i + 1 < pending_job.count)
            take_room(&hearing, candidate, 1);
    }
    claims_free(&hearing.own);
    return has_passed;
}

/* For an applicant with one attempt a component. */
static uint64_t longest_minutes(struct hearing hearing, struct pending_job pending_job)
{
    uint64_t low = 0;
    uint64_t high = LONGEST_TIME_MINUTES;
    while (low < high) {
        hearing.time_minutes = high - ((high - low) / 2);
        if (all_pass(hearing, pending_job, NULL))
            low = hearing.time_minutes;
        else
            high = hearing.time_minutes - 1;
    }
    if (low == LONGEST_TIME_MINUTES)
        return UNLIMITED;
    for (size_t i = 0; i < pending_job.count; i++)
        low = smaller(low, pending_job.components[i].candidates->max_time_minutes);
    return low;
}

/* Of those that pass, or else of all, the attempt that could run the longest. */
static struct component nearest_to_starting(const struct hearing *hearing,
                                            const struct component *component)
{
    struct component best = {component->job, component->candidates, 1};
    bool best_passes = false;
    uint64_t best_minutes = 0;
    for (size_t i = 0; component->candidate_count > 1 && i < component->candidate_count; i++) {
        const struct component one = {component->job, &component->candidates[i], 1};
        const bool one_passes = passes(hearing, one.candidates, NULL);
        const uint64_t minutes = longest_minutes(*hearing, (struct pending_job){&one, 1});
        if (one_passes == best_passes ? minutes > best_minutes : one_passes) {
            best = one;
            best_passes = one_passes;
            best_minutes = minutes;
        }
    }
    return best;
}

struct admission admission_rule(const struct snapshot *snapshot, struct pending_job pending_job,
                                const struct claims *rivals, struct arena *arena)
{
    struct hearing hearing = hearing_of(snapshot, pending_job);
    hearing.rivals = rivals;
    struct component *chosen = arena_new(arena, pending_job.count, sizeof *chosen);
    struct admission admission = {.chosen = {chosen, pending_job.count}, .sees_all = true};
    for (size_t i = 0; i < pending_job.count; i++) {
        chosen[i] = nearest_to_starting(&hearing, &pending_job.components[i]);
        take_room(&hearing, chosen[i].candidates, 1);
        admission.sees_all &= enforcement_sees_all(snapshot, &chosen[i].candidates->job);
    }
    claims_free(&hearing.own);

    struct holds holds = {0};
    const bool may_start = all_pass(hearing, admission.chosen, &holds);
    admission.holds =
        may_start ? NULL : arena_copy(arena, holds.items, holds.count, sizeof *holds.items);
    admission.hold_count = holds.count;
    free(holds.items);
    admission.max_time_minutes = longest_minutes(hearing, admission.chosen);
    hearing.takes_time_min = false;
    admission.needs_time_min = may_start && !all_pass(hearing, admission.chosen, NULL);
    return admission;
}

/* Whether the attempt still passes once `earlier` more tasks have started by it. */
static bool passes_after(const struct hearing *hearing, const struct candidate *candidate,
                         uint64_t earlier)
{
    struct hearing later = *hearing;
    later.own = (struct claims){0};
    claims_add(&later.own, &hearing->own);
    take_room(&later, candidate, earlier);
    const bool has_passed = passes(&later, candidate, NULL);
    claims_free(&later.own);
    return has_passed;
}

/* Each task of an array is admitted alone, and takes room from the next. */
static uint64_t starting_tasks(struct hearing hearing, struct pending_job pending_job,
                               uint64_t tasks)
{
    if (pending_job.count > 1 || tasks == 1)
        return all_pass(hearing, pending_job, NULL);
    uint64_t started = 0;
    for (size_t i = 0; i < pending_job.components->candidate_count; i++) {
        const struct candidate *candidate = &pending_job.components->candidates[i];
        uint64_t low = 0;
        uint64_t high = tasks - started;
        while (low < high) {
            const uint64_t middle = high - ((high - low) / 2);
            if (passes_after(&hearing, candidate, middle - 1))
                low = middle;
            else
                high = middle - 1;
        }
        take_room(&hearing, candidate, low);
        started += low;
    }
    claims_free(&hearing.own);
    return started;
}

/* Which attempt Slurm makes first decides how many tasks fit, so each is tried by itself. */
uint64_t admission_most_tasks(const struct snapshot *snapshot, struct pending_job pending_job,
                              uint64_t tasks)
{
    struct hearing hearing = hearing_of(snapshot, pending_job);
    hearing.is_hopeful = true;
    if (pending_job.count > 1)
        return starting_tasks(hearing, pending_job, 1);
    uint64_t most = 0;
    for (size_t i = 0; i < pending_job.components->candidate_count; i++) {
        const struct component one = {pending_job.components->job,
                                      &pending_job.components->candidates[i], 1};
        most += starting_tasks(hearing, (struct pending_job){&one, 1}, tasks);
    }
    return smaller(most, tasks);
}

uint64_t admission_fewest_tasks(const struct snapshot *snapshot, struct pending_job pending_job,
                                uint64_t tasks, const struct claims *rivals)
{
    struct hearing hearing = hearing_of(snapshot, pending_job);
    hearing.rivals = rivals;
    if (pending_job.count > 1 || pending_job.components->candidate_count == 1)
        return starting_tasks(hearing, pending_job, tasks);
    uint64_t low = 0;
    uint64_t high = tasks;
    while (low < high) {
        const uint64_t middle = high - ((high - low) / 2);
        hearing.own = admission_largest_claims(snapshot, pending_job, middle - 1);
        if (first_passing(&hearing, pending_job.components))
            low = middle;
        else
            high = middle - 1;
        claims_free(&hearing.own);
    }
    return low;
}

bool admission_may_pass(const struct snapshot *snapshot, const struct candidate *candidate)
{
    const struct hearing hearing = {.snapshot = snapshot,
                                    .is_hopeful = true,
                                    .takes_time_min = !snapshot->policy.lacks_backfill};
    return passes(&hearing, candidate, NULL);
}

struct claims admission_largest_claims(const struct snapshot *snapshot,
                                       struct pending_job pending_job, uint64_t tasks)
{
    struct claims total = {0};
    for (size_t i = 0; i < pending_job.count; i++) {
        const struct component *component = &pending_job.components[i];
        struct claims largest = {0};
        for (size_t j = 0; j < component->candidate_count; j++) {
            struct hearing hearing = {.snapshot = snapshot};
            if (admission_may_pass(snapshot, &component->candidates[j]))
                take_room(&hearing, &component->candidates[j], tasks);
            claims_raise_to(&largest, &hearing.own);
            claims_free(&hearing.own);
        }
        claims_add(&total, &largest);
        claims_free(&largest);
    }
    return total;
}
