#include "rules/enforcement/admission.h"

#include <stdlib.h>

#include "base/counts.h"
#include "rules/access.h"
#include "rules/enforcement/walltime.h"

#define LONGEST_TIME_MINUTES UINT32_MAX

/* What is assumed when a pending job is checked against its limits. */
struct assumptions {
    const struct snapshot *snapshot;
    const struct claims *other_jobs;
    struct claims own_claims; /* of its earlier components or tasks */
    bool on_cheapest_nodes;
    bool takes_time_min;   /* the backfill scheduler asks for no more than --time-min */
    uint64_t time_minutes; /* in place of the job's own; or 0 */
};

struct holds {
    struct hold *items;
    size_t count;
};

static struct assumptions usual_assumptions(const struct snapshot *snapshot,
                                            struct pending_job pending_job)
{
    return (struct assumptions){
        .snapshot = snapshot,
        .takes_time_min = pending_job.count == 1 && !snapshot->policy.lacks_backfill,
    };
}

/* A later component's hold includes what earlier ones claim, so it replaces theirs. */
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

/* With `holds`, it goes on past the first limit that holds the job and collects them all. */
static bool passes(const struct assumptions *assumed, const struct candidate *candidate,
                   struct holds *holds)
{
    struct job job = candidate->job;
    if (assumed->on_cheapest_nodes)
        job.tres = candidate->least_tres;
    if (assumed->time_minutes)
        job.time_limit_minutes = assumed->time_minutes;
    else if (assumed->takes_time_min && job.time_min_minutes)
        job.time_limit_minutes = smaller(job.time_min_minutes, job.time_limit_minutes);
    bool is_held = false;
    for (struct limit_walk walk = limit_walk_of(assumed->snapshot, &job); limit_walk_next(&walk);) {
        const struct job_limit *limit = &walk.limit;
        const wide_int claimed_seconds =
            claims_on(assumed->other_jobs, limit->holder, limit->counter.tres) +
            claims_on(&assumed->own_claims, limit->holder, limit->counter.tres);
        struct hold hold;
        if (!enforcement_holds(assumed->snapshot, &job, limit, claimed_seconds, &hold))
            continue;
        if (!holds)
            return false;
        add_hold(holds, &hold);
        is_held = true;
    }
    return !is_held;
}

static void add_claims(struct assumptions *assumed, const struct candidate *candidate,
                       uint64_t tasks)
{
    struct job job = candidate_started(candidate);
    if (assumed->on_cheapest_nodes)
        job.tres = candidate->least_tres;
    if (assumed->time_minutes)
        job.time_limit_minutes = assumed->time_minutes;
    claims_add_job(&assumed->own_claims, assumed->snapshot, &job, tasks);
}

/* Its index; `candidate_count` if none passes. */
static size_t first_passing(const struct assumptions *assumed, const struct component *component)
{
    size_t i = 0;
    while (i < component->candidate_count && !passes(assumed, &component->candidates[i], NULL))
        i++;
    return i;
}

/* Slurm tries each component as if those before it had started. */
static bool all_pass(struct assumptions assumed, struct pending_job pending_job,
                     struct holds *holds)
{
    bool has_passed = true;
    assumed.own_claims = (struct claims){0};
    for (size_t i = 0; i < pending_job.count; i++) {
        const struct component *component = &pending_job.components[i];
        size_t chosen = first_passing(&assumed, component);
        if (chosen == component->candidate_count) {
            chosen = 0;
            has_passed = passes(&assumed, &component->candidates[chosen], holds);
        }
        if (i + 1 < pending_job.count)
            add_claims(&assumed, &component->candidates[chosen], 1);
    }
    claims_free(&assumed.own_claims);
    return has_passed;
}

/* The longest --time that passes, for a job with one candidate a component. */
static uint64_t longest_minutes(struct assumptions assumed, struct pending_job pending_job)
{
    uint64_t low = 0;
    uint64_t high = LONGEST_TIME_MINUTES;
    while (low < high) {
        assumed.time_minutes = high - ((high - low) / 2);
        if (all_pass(assumed, pending_job, NULL))
            low = assumed.time_minutes;
        else
            high = assumed.time_minutes - 1;
    }
    if (low == LONGEST_TIME_MINUTES)
        return UNLIMITED;
    for (size_t i = 0; i < pending_job.count; i++)
        low = smaller(low, pending_job.components[i].candidates->max_time_minutes);
    return low;
}

/* The candidate that could run the longest: of those that pass, or else of all. */
static struct component nearest_to_starting(const struct assumptions *assumed,
                                            const struct component *component)
{
    struct component best = {component->job, component->candidates, 1};
    bool best_passes = false;
    uint64_t best_minutes = 0;
    for (size_t i = 0; component->candidate_count > 1 && i < component->candidate_count; i++) {
        const struct component one = {component->job, &component->candidates[i], 1};
        const bool one_passes = passes(assumed, one.candidates, NULL);
        const uint64_t minutes = longest_minutes(*assumed, (struct pending_job){&one, 1});
        if (one_passes == best_passes ? minutes > best_minutes : one_passes) {
            best = one;
            best_passes = one_passes;
            best_minutes = minutes;
        }
    }
    return best;
}

struct admission admission_of(const struct snapshot *snapshot, struct pending_job pending_job,
                              const struct claims *other_jobs, struct arena *arena)
{
    struct assumptions assumed = usual_assumptions(snapshot, pending_job);
    assumed.other_jobs = other_jobs;
    struct component *chosen = arena_new(arena, pending_job.count, sizeof *chosen);
    struct admission admission = {.chosen = {chosen, pending_job.count}, .sees_all = true};
    for (size_t i = 0; i < pending_job.count; i++) {
        chosen[i] = nearest_to_starting(&assumed, &pending_job.components[i]);
        add_claims(&assumed, chosen[i].candidates, 1);
        admission.sees_all &= enforcement_sees_all(snapshot, &chosen[i].candidates->job);
    }
    claims_free(&assumed.own_claims);

    struct holds holds = {0};
    const bool may_start = all_pass(assumed, admission.chosen, &holds);
    admission.holds =
        may_start ? NULL : arena_copy(arena, holds.items, holds.count, sizeof *holds.items);
    admission.hold_count = holds.count;
    free(holds.items);
    admission.max_time_minutes = longest_minutes(assumed, admission.chosen);
    assumed.takes_time_min = false;
    admission.needs_time_min = may_start && !all_pass(assumed, admission.chosen, NULL);
    return admission;
}

/* Whether the candidate still passes once `earlier` more tasks have started the same way. */
static bool passes_after(const struct assumptions *assumed, const struct candidate *candidate,
                         uint64_t earlier)
{
    struct assumptions later = *assumed;
    later.own_claims = (struct claims){0};
    claims_add(&later.own_claims, &assumed->own_claims);
    add_claims(&later, candidate, earlier);
    const bool has_passed = passes(&later, candidate, NULL);
    claims_free(&later.own_claims);
    return has_passed;
}

/* Each task of an array is admitted alone, and takes room from the next. */
static uint64_t starting_tasks(struct assumptions assumed, struct pending_job pending_job,
                               uint64_t tasks)
{
    if (pending_job.count > 1 || tasks == 1)
        return all_pass(assumed, pending_job, NULL);
    uint64_t started = 0;
    for (size_t i = 0; i < pending_job.components->candidate_count; i++) {
        const struct candidate *candidate = &pending_job.components->candidates[i];
        uint64_t low = 0;
        uint64_t high = tasks - started;
        while (low < high) {
            const uint64_t middle = high - ((high - low) / 2);
            if (passes_after(&assumed, candidate, middle - 1))
                low = middle;
            else
                high = middle - 1;
        }
        add_claims(&assumed, candidate, low);
        started += low;
    }
    claims_free(&assumed.own_claims);
    return started;
}

/* The order in which Slurm tries candidates is unknown, so each is counted alone. */
uint64_t admission_most_tasks(const struct snapshot *snapshot, struct pending_job pending_job,
                              uint64_t tasks)
{
    struct assumptions assumed = usual_assumptions(snapshot, pending_job);
    assumed.on_cheapest_nodes = true;
    if (pending_job.count > 1)
        return starting_tasks(assumed, pending_job, 1);
    uint64_t most = 0;
    for (size_t i = 0; i < pending_job.components->candidate_count; i++) {
        const struct component one = {pending_job.components->job,
                                      &pending_job.components->candidates[i], 1};
        most += starting_tasks(assumed, (struct pending_job){&one, 1}, tasks);
    }
    return smaller(most, tasks);
}

uint64_t admission_fewest_tasks(const struct snapshot *snapshot, struct pending_job pending_job,
                                uint64_t tasks, const struct claims *other_jobs)
{
    struct assumptions assumed = usual_assumptions(snapshot, pending_job);
    assumed.other_jobs = other_jobs;
    if (pending_job.count > 1 || pending_job.components->candidate_count == 1)
        return starting_tasks(assumed, pending_job, tasks);
    uint64_t low = 0;
    uint64_t high = tasks;
    while (low < high) {
        const uint64_t middle = high - ((high - low) / 2);
        assumed.own_claims = admission_largest_claims(snapshot, pending_job, middle - 1);
        if (first_passing(&assumed, pending_job.components) <
            pending_job.components->candidate_count)
            low = middle;
        else
            high = middle - 1;
        claims_free(&assumed.own_claims);
    }
    return low;
}

bool admission_may_pass(const struct snapshot *snapshot, const struct candidate *candidate)
{
    const struct assumptions assumed = {.snapshot = snapshot,
                                        .on_cheapest_nodes = true,
                                        .takes_time_min = !snapshot->policy.lacks_backfill};
    return passes(&assumed, candidate, NULL);
}

struct claims admission_largest_claims(const struct snapshot *snapshot,
                                       struct pending_job pending_job, uint64_t tasks)
{
    struct claims total = {0};
    for (size_t i = 0; i < pending_job.count; i++) {
        const struct component *component = &pending_job.components[i];
        struct claims largest = {0};
        for (size_t j = 0; j < component->candidate_count; j++) {
            struct assumptions assumed = {.snapshot = snapshot};
            if (admission_may_pass(snapshot, &component->candidates[j]))
                add_claims(&assumed, &component->candidates[j], tasks);
            claims_keep_larger(&largest, &assumed.own_claims);
            claims_free(&assumed.own_claims);
        }
        claims_add(&total, &largest);
        claims_free(&largest);
    }
    return total;
}

bool admission_is_held_by_hidden_limit(struct pending_job_maker *maker, const struct job *job)
{
    return job->phase == PHASE_PENDING && enforcement_is_budget_reason(job->reason) &&
           text_starts_with(job->reason, "Assoc") && !enforcement_sees_all(maker->snapshot, job) &&
           admission_fewest_tasks(maker->snapshot, pending_job_of(maker, job), 1, NULL) > 0;
}

static bool runs_in_qos(const struct snapshot *snapshot, struct job job, const char *qos)
{
    const struct partition *partition = snapshot_find_partition(snapshot, job.partition);
    const struct holder *row = snapshot_holder_at(snapshot, job.holder);
    if (!partition || !row || row->settings.are_unknown || !access_admits_qos(partition, qos) ||
        !access_allows_qos(snapshot, row, qos))
        return false;
    job.qos = qos;
    snapshot_link_job(snapshot, &job, job.partition);
    if (job.time_limit_minutes == 0)
        job.time_limit_minutes = walltime_default_minutes(snapshot, partition, &job);
    struct arena arena = {0};
    struct hold hold;
    const bool starts = !*walltime_obstacle(snapshot, partition, &job, &arena) &&
                        !enforcement_stops(snapshot, &job, &hold);
    arena_free(&arena);
    return starts;
}

const char *admission_free_qos(const struct snapshot *snapshot, const struct job *job)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *qos = &snapshot->holders[i];
        if (holder_is_free_qos(qos) && (int32_t)i != job->job_qos &&
            runs_in_qos(snapshot, *job, qos->key.qos))
            return qos->key.qos;
    }
    return NULL;
}
