/* The sandbox's queue: submits, starts, holds, kills and ends jobs. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cluster/schema.h"
#include "rules/billing/formula.h"
#include "rules/enforcement/enforcement.h"
#include "rules/freeze.h"
#include "source/sandbox/sandbox.h"
#include "source/sandbox/simulation.h"

/* Slurm keeps time limits in 32 bits, of which the highest value means none. */
static bool has_time_limit(const struct job *job)
{
    return job->time_limit_minutes < UINT32_MAX;
}

/* A job that lists several partitions runs in the first. */
static const struct partition *partition_of(const struct sandbox *sandbox, const struct job *job)
{
    const struct snapshot *state = sandbox->state;
    const size_t length = strcspn(job->partition, ",");

    for (size_t i = 0; i < state->partition_count; i++) {
        const char *name = state->partitions[i].name;

        if (strncmp(name, job->partition, length) == 0 && name[length] == '\0')
            return &state->partitions[i];
    }
    return NULL;
}

struct tres_list scheduler_bill(struct sandbox *sandbox, const struct job *job)
{
    const struct partition *partition = partition_of(sandbox, job);
    struct arena *arena = &sandbox->state->arena;

    if (!partition)
        return job->tres;

    const uint64_t billing =
        formula_bill_text(sandbox->state->policy.formula, partition->billing_weights, job->tres);

    if (billing == tres_list_count(job->tres, "billing"))
        return job->tres;

    struct tres_count *items = arena_new(arena, job->tres.count + 1, sizeof *items);
    size_t count = 0;

    for (size_t i = 0; i < job->tres.count; i++)
        if (!text_equal(job->tres.items[i].tres, "billing"))
            items[count++] = job->tres.items[i];
    if (billing > 0)
        items[count++] = (struct tres_count){"billing", billing};
    return (struct tres_list){items, count};
}

struct workload *scheduler_add_workload(struct sandbox *sandbox, const struct job *job)
{
    struct workload *workload = arena_new(&sandbox->state->arena, 1, sizeof *workload);
    const struct partition *partition = partition_of(sandbox, job);

    workload->earlier = sandbox->newest_workload;
    sandbox->newest_workload = workload;
    workload->job = *job;
    schema_adopt(&schema_job, &workload->job, &sandbox->state->arena);
    snapshot_link_job(sandbox->state, &workload->job,
                      partition ? partition->name : workload->job.partition);
    return workload;
}

struct queued_job *scheduler_submit(struct sandbox *sandbox, const struct workload *workload,
                                    int64_t submit_time)
{
    struct queued_job *queued = APPEND(sandbox->queue, sandbox->queue_count);

    queued->workload = workload;
    queued->job = workload->job;
    queued->job.submit_time = submit_time;
    if (submit_time <= sandbox->now)
        queued->job.id = sandbox->next_job_id++;
    sandbox->needs_scheduling = true;
    return queued;
}

void scheduler_adopt(struct sandbox *sandbox, const struct job *job)
{
    const struct workload *workload = scheduler_add_workload(sandbox, job);
    struct queued_job *queued = APPEND(sandbox->queue, sandbox->queue_count);

    *queued = (struct queued_job){
        .job = workload->job,
        .workload = workload,
        .finishes_at = job->end_time != 0 ? job->end_time : INT64_MAX,
        .counted_until = sandbox->now,
    };
    if (queued->finishes_at < sandbox->now)
        queued->finishes_at = sandbox->now;
    if (job->id >= sandbox->next_job_id)
        sandbox->next_job_id = job->id + 1;
    if (job->phase != PHASE_PENDING)
        counters_add_run_mins(sandbox, queued);
    sandbox->needs_scheduling = true;
}

void scheduler_start(struct sandbox *sandbox, struct queued_job *queued, int64_t start_time)
{
    const struct workload *workload = queued->workload;
    const struct partition *partition = partition_of(sandbox, &queued->job);
    struct job *job = &queued->job;
    const int64_t run_seconds =
        simulation_vary(sandbox, workload->run_seconds, workload->varies ? 0.3 : 0);

    job->phase = PHASE_RUNNING;
    job->reason = "None";
    job->partition = partition ? partition->name : job->partition;
    job->start_time = start_time;
    job->end_time =
        has_time_limit(job) ? start_time + ((int64_t)job->time_limit_minutes * MINUTE_SECONDS) : 0;
    queued->finishes_at = job->end_time != 0 ? job->end_time : INT64_MAX;
    if (run_seconds > 0 && start_time + run_seconds < queued->finishes_at)
        queued->finishes_at = start_time + run_seconds;
    queued->counted_until = start_time;
    counters_add_run_mins(sandbox, queued);
}

void scheduler_charge(struct sandbox *sandbox, struct queued_job *queued, int64_t until)
{
    const int64_t seconds = until - queued->counted_until;

    counters_remove_run_mins(sandbox, queued);
    counters_charge(sandbox, &queued->job, seconds);
    if (queued->job.phase == PHASE_RUNNING)
        queued->job.elapsed_seconds += seconds;
    queued->counted_until = until;
    counters_add_run_mins(sandbox, queued);
}

/* Removes the job from the queue. If its workload repeats, submits the next one. */
static void end_job(struct sandbox *sandbox, size_t position, int64_t end_time, const char *state)
{
    struct queued_job *queued = &sandbox->queue[position];
    const struct workload *workload = queued->workload;

    scheduler_charge(sandbox, queued, end_time);
    counters_remove_run_mins(sandbox, queued);
    *APPEND(sandbox->runs, sandbox->run_count) = (struct finished_run){
        .workload = workload,
        .label = queued->job.label,
        .allocated = queued->job.tres,
        .id = queued->job.id,
        .start_time = queued->job.start_time,
        .end_time = end_time,
        .state = state,
    };
    sandbox->queue_count--;
    memmove(queued, queued + 1, (sandbox->queue_count - position) * sizeof *queued);
    sandbox->needs_scheduling = true;
    if (workload->repeats) {
        const double spread = workload->varies ? 0.8 : 0;

        scheduler_submit(sandbox, workload,
                         end_time + simulation_vary(sandbox, workload->pause_seconds, spread));
    }
}

void scheduler_end_finished(struct sandbox *sandbox)
{
    for (size_t i = 0; i < sandbox->queue_count;) {
        struct queued_job *queued = &sandbox->queue[i];

        if (queued->job.phase == PHASE_RUNNING && queued->finishes_at <= sandbox->now) {
            end_job(sandbox, i, queued->finishes_at, "COMPLETED");
            continue;
        }
        if (queued->job.id == 0 && queued->job.submit_time <= sandbox->now) {
            queued->job.id = sandbox->next_job_id++;
            sandbox->needs_scheduling = true;
        }
        i++;
    }
}

void scheduler_kill_over_limit(struct sandbox *sandbox)
{
    for (size_t i = 0; i < sandbox->queue_count;) {
        const struct job *job = &sandbox->queue[i].job;

        if (job->phase == PHASE_RUNNING && enforcement_kills(sandbox->state, job, NULL))
            end_job(sandbox, i, sandbox->now, "TIMEOUT");
        else
            i++;
    }
}

/* A partition's nodes as one pool: the sandbox does not place jobs on nodes. */
struct pool {
    uint64_t *taken; /* for each TRES of the partition's total */
    bool has_waiter;
};

static void pool_take(struct pool *pool, struct tres_list total, const struct job *job)
{
    for (size_t i = 0; i < total.count; i++)
        pool->taken[i] += tres_list_count(job->tres, total.items[i].tres);
}

static bool pool_has_room(const struct pool *pool, struct tres_list total, const struct job *job)
{
    for (size_t i = 0; i < total.count; i++) {
        const char *tres = total.items[i].tres;
        const uint64_t wanted = tres_list_count(job->tres, tres);

        /* Jobs share nodes, and billing is no resource. */
        if (wanted > 0 && pool->taken[i] + wanted > total.items[i].count &&
            !text_equal(tres, "node") && !text_equal(tres, "billing"))
            return false;
    }
    return true;
}

static struct pool *measure_pools(const struct sandbox *sandbox, struct arena *arena)
{
    const struct snapshot *state = sandbox->state;
    struct pool *pools = arena_new(arena, state->partition_count, sizeof *pools);

    for (size_t i = 0; i < state->partition_count; i++)
        pools[i].taken = arena_new(arena, state->partitions[i].total.count, sizeof(uint64_t));
    for (size_t i = 0; i < sandbox->queue_count; i++) {
        const struct job *job = &sandbox->queue[i].job;
        const struct partition *partition = partition_of(sandbox, job);

        if (job->phase == PHASE_RUNNING && partition)
            pool_take(&pools[partition - state->partitions], partition->total, job);
    }
    return pools;
}

bool sandbox_may_start(const struct job *job)
{
    return job->phase == PHASE_PENDING && job->id != 0 &&
           (enforcement_is_queueing_reason(job->reason) ||
            enforcement_is_budget_reason(job->reason) || freeze_is_reason(job->reason));
}

static bool is_held_by_max_jobs(const struct sandbox *sandbox, struct job *job)
{
    const struct snapshot *state = sandbox->state;

    for (const struct holder *holder = freeze_next_limit(state, job, NULL); holder;
         holder = freeze_next_limit(state, job, holder)) {
        uint64_t started = 0;

        for (size_t i = 0; i < sandbox->queue_count; i++)
            started += sandbox->queue[i].job.phase != PHASE_PENDING &&
                       snapshot_job_counts_for(state, &sandbox->queue[i].job, holder);
        if (started >= holder->settings.max_jobs) {
            job->reason = freeze_reason(holder);
            return true;
        }
    }
    return false;
}

static bool is_held_by_budget(struct sandbox *sandbox, struct job *job)
{
    struct hold hold;

    if (!enforcement_find_hold(sandbox->state, job, &hold))
        return false;

    const struct short_text reason = enforcement_reason(&hold.limit);

    if (!text_equal(job->reason, reason.text))
        job->reason = arena_text(&sandbox->state->arena, reason.text);
    return true;
}

static bool claim_room(const struct sandbox *sandbox, struct pool *pools, struct job *job)
{
    const struct partition *partition = partition_of(sandbox, job);

    if (!partition)
        return true;

    struct pool *pool = &pools[partition - sandbox->state->partitions];

    if (pool_has_room(pool, partition->total, job)) {
        pool_take(pool, partition->total, job);
        return true;
    }
    job->reason = pool->has_waiter ? "Priority" : "Resources";
    pool->has_waiter = true;
    return false;
}

void scheduler_run(struct sandbox *sandbox)
{
    struct arena scratch = {0};
    struct pool *pools = NULL;

    for (size_t i = 0; i < sandbox->queue_count; i++) {
        struct job *job = &sandbox->queue[i].job;

        if (!sandbox_may_start(job))
            continue;
        job->tres = scheduler_bill(sandbox, job);
        if (is_held_by_max_jobs(sandbox, job) || is_held_by_budget(sandbox, job))
            continue;
        if (!pools)
            pools = measure_pools(sandbox, &scratch);
        if (claim_room(sandbox, pools, job))
            scheduler_start(sandbox, &sandbox->queue[i], sandbox->now);
    }
    arena_free(&scratch);
}
