/*
 * Which pending jobs a change holds or releases. Slurm's order is unknown, so each job is checked
 * going first and going last. Where the two differ, the result is "may be" held or released.
 */
#include <stdlib.h>

#include "base/counts.h"
#include "rules/enforcement/admission.h"
#include "rules/enforcement/effect_parts.h"

/* The largest MaxArraySize, for an array whose list of tasks is cut short. */
#define MOST_ARRAY_TASKS 4000001

struct queued_job {
    struct pending_job pending_job;
    uint64_t tasks;       /* that only a budget could keep from starting now */
    bool waits_otherwise; /* on a hold, a dependency or another limit: it claims nothing */
};

/* How many of a queued job's tasks start, at worst and at best. */
struct task_range {
    uint64_t fewest;
    uint64_t most;
};

struct queue {
    struct queued_job *jobs;
    size_t count;
};

struct queue_outcome {
    const struct snapshot *snapshot;
    struct task_range *starting; /* by queued job */
    struct claims claims;        /* the most that all of them can claim */
};

static uint64_t started_tasks_of_array(const struct snapshot *snapshot, uint32_t array_id)
{
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->job_count; i++)
        count += snapshot->jobs[i].phase != PHASE_PENDING &&
                 job_array_id(&snapshot->jobs[i]) == array_id;
    return count;
}

static struct queued_job queued_job_of(struct pending_job_maker *maker, const struct job *job)
{
    const struct job_tasks tasks = job_tasks(job);
    struct queued_job queued = {pending_job_of(maker, job),
                                tasks.is_cut ? MOST_ARRAY_TASKS : tasks.count, false};
    if (tasks.most_at_once != UNLIMITED) {
        const uint64_t started = started_tasks_of_array(maker->snapshot, job_array_id(job));
        queued.waits_otherwise = started >= tasks.most_at_once;
        queued.tasks =
            smaller(queued.tasks, queued.waits_otherwise ? 1 : tasks.most_at_once - started);
    }
    for (size_t i = 0; i < queued.pending_job.count; i++) {
        const char *reason = queued.pending_job.components[i].job->reason;
        if (!enforcement_is_queueing_reason(reason) && !enforcement_is_budget_reason(reason))
            queued.waits_otherwise = true;
    }
    return queued;
}

static struct queue queue_of(const struct snapshot *snapshot, struct arena *arena)
{
    struct pending_job_maker maker = {.snapshot = snapshot, .arena = arena};
    struct queue queue = {arena_new(arena, snapshot->job_count + 1, sizeof *queue.jobs), 0};
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (job->phase == PHASE_PENDING && snapshot_components(snapshot, job).first == job)
            queue.jobs[queue.count++] = queued_job_of(&maker, job);
    }
    return queue;
}

/* The caller frees its claims. */
static struct queue_outcome queue_outcome_in(const struct snapshot *snapshot, struct queue queue,
                                             struct arena *arena)
{
    struct queue_outcome outcome = {
        snapshot, arena_new(arena, queue.count + 1, sizeof(struct task_range)), {0}};
    struct claims *own = arena_new(arena, queue.count + 1, sizeof *own);
    for (size_t i = 0; i < queue.count; i++) {
        const struct queued_job *queued = &queue.jobs[i];
        outcome.starting[i].most =
            admission_most_tasks(snapshot, queued->pending_job, queued->tasks);
        if (outcome.starting[i].most > 0 && !queued->waits_otherwise && snapshot->policy.is_safe)
            own[i] =
                admission_largest_claims(snapshot, queued->pending_job, outcome.starting[i].most);
        claims_add(&outcome.claims, &own[i]);
    }
    for (size_t i = 0; i < queue.count; i++) {
        struct task_range *starting = &outcome.starting[i];
        if (starting->most == 0)
            continue;
        claims_remove(&outcome.claims, &own[i]);
        starting->fewest = admission_fewest_tasks(snapshot, queue.jobs[i].pending_job,
                                                  starting->most, &outcome.claims);
        claims_add(&outcome.claims, &own[i]);
        claims_free(&own[i]);
    }
    return outcome;
}

static struct job started_tasks(const struct candidate *candidate, uint64_t tasks,
                                struct arena *arena)
{
    struct job job = candidate_started(candidate);
    struct tres_count *items = arena_new(arena, job.tres.count + 1, sizeof *items);
    for (size_t i = 0; i < job.tres.count; i++)
        items[i] = (struct tres_count){job.tres.items[i].tres, job.tres.items[i].count * tasks};
    job.tres.items = items;
    return job;
}

/* A job that may start in several ways is taken to start in them all. */
static struct job_range starting_jobs_of(const struct queue_outcome *outcome, struct queue queue,
                                         struct arena *arena)
{
    struct job *jobs = NULL;
    size_t count = 0;
    for (size_t i = 0; i < queue.count; i++) {
        const struct pending_job pending_job = queue.jobs[i].pending_job;
        const uint64_t tasks = queue.jobs[i].waits_otherwise ? 0 : outcome->starting[i].most;
        for (size_t j = 0; tasks > 0 && j < pending_job.count; j++) {
            const struct component *component = &pending_job.components[j];
            for (size_t k = 0; k < component->candidate_count; k++)
                if (admission_may_pass(outcome->snapshot, &component->candidates[k]))
                    *APPEND(jobs, count) = started_tasks(&component->candidates[k], tasks, arena);
        }
    }
    const struct job_range starting_jobs = {
        count ? arena_copy(arena, jobs, count, sizeof *jobs) : NULL, count};
    free(jobs);
    return starting_jobs;
}

static wide_int missing_minutes(const struct admission *admission)
{
    wide_int sum = 0;
    for (size_t i = 0; i < admission->hold_count; i++)
        sum += admission->holds[i].needed_limit_minutes -
               admission->holds[i].limit.counter.limit_minutes;
    return sum;
}

/* Slurm may hold a job that fits the cheapest nodes, if it plans on costlier ones. */
static bool is_less_short_than_before(const struct queue_outcome *before,
                                      const struct queue_outcome *after,
                                      struct pending_job pending_job, struct arena *arena)
{
    if (!enforcement_is_budget_reason(pending_job.components->job->reason))
        return false;
    const struct admission then = admission_of(before->snapshot, pending_job, NULL, arena);
    const struct admission now = admission_of(after->snapshot, pending_job, NULL, arena);
    return missing_minutes(&now) < missing_minutes(&then);
}

static bool classify_change(const struct queued_job *queued, struct task_range then,
                            struct task_range now, enum effect_kind *kind)
{
    if (now.most < then.most)
        *kind = EFFECT_HELD;
    else if (!queued->waits_otherwise && now.most > then.most)
        *kind = now.fewest > then.most ? EFFECT_RELEASED : EFFECT_MAY_BE_RELEASED;
    else if (!queued->waits_otherwise && now.fewest < then.fewest)
        *kind = EFFECT_MAY_BE_HELD;
    else
        return false;
    return true;
}

/* What holds the job by itself, or else once the others and its own first tasks have started. */
static struct admission admission_that_holds(const struct queue_outcome *outcome,
                                             struct pending_job pending_job, struct arena *arena)
{
    const struct admission alone = admission_of(outcome->snapshot, pending_job, NULL, arena);
    return alone.hold_count ? alone
                            : admission_of(outcome->snapshot, pending_job, &outcome->claims, arena);
}

static void add_effect_on(struct effect *effect, const struct queue_outcome *before,
                          const struct queue_outcome *after, struct queue queue, size_t position,
                          struct arena *scratch)
{
    const struct queued_job *queued = &queue.jobs[position];
    const struct pending_job pending_job = queued->pending_job;
    struct task_range then = before->starting[position];
    const struct task_range now = after->starting[position];
    if (then.most > 0 && is_less_short_than_before(before, after, pending_job, scratch))
        then = (struct task_range){0, 0};
    enum effect_kind kind = EFFECT_HELD;
    if (!classify_change(queued, then, now, &kind))
        return;
    const struct admission admission =
        admission_that_holds(effect_kind_is_release(kind) ? before : after, pending_job, scratch);
    if (kind == EFFECT_RELEASED && !admission.sees_all)
        kind = EFFECT_MAY_BE_RELEASED;
    for (size_t i = 0; admission.hold_count && i < pending_job.count; i++) {
        const struct job *job = pending_job.components[i].job;
        const struct job_limit *limit = &admission.holds[0].limit;
        *APPEND(effect->jobs, effect->job_count) = (struct job_effect){
            .job = job,
            .kind = kind,
            .holder = snapshot_find_holder(before->snapshot, limit->holder->name),
            .tres = arena_text(&effect->arena, limit->counter.tres),
            .fewest_tasks = smaller(now.fewest, job_tasks(job).count),
            .most_tasks = now.most,
            .needs_time_min =
                effect_kind_is_release(kind) &&
                admission_of(after->snapshot, pending_job, NULL, scratch).needs_time_min,
        };
    }
}

void effect_add_pending_jobs(struct effect *effect, struct scenario *before, struct scenario *after,
                             struct arena *scratch)
{
    const struct queue queue = queue_of(before->snapshot, scratch);
    struct queue_outcome then = queue_outcome_in(before->snapshot, queue, scratch);
    struct queue_outcome now = queue_outcome_in(after->snapshot, queue, scratch);
    for (size_t i = 0; i < queue.count; i++)
        add_effect_on(effect, &then, &now, queue, i, scratch);
    before->starting_jobs = starting_jobs_of(&then, queue, scratch);
    after->starting_jobs = starting_jobs_of(&now, queue, scratch);
    claims_free(&then.claims);
    claims_free(&now.claims);
}
