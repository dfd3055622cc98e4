/*
 * Which pending jobs a change holds or releases. Slurm's order is not known, so each job is judged
 * at best, going first, and at worst, going last; where the two differ, the fate says "may".
 */
#include <stdlib.h>

#include "base/counts.h"
#include "rules/enforcement/admission.h"
#include "rules/enforcement/effect_parts.h"

/* The largest MaxArraySize, for an array whose list of tasks is cut short. */
#define MOST_ARRAY_TASKS 4000001

struct waiter {
    struct pending_job pending_job;
    uint64_t tasks; /* that only a budget could keep from starting now */
    bool is_parked; /* by a hold, a dependency or another limit, so it takes no room */
};

/* How many of a waiter's tasks start. */
struct odds {
    uint64_t fewest;
    uint64_t most;
};

struct queue {
    struct waiter *waiters;
    size_t count;
};

struct contest {
    const struct snapshot *snapshot;
    struct odds *odds;    /* by waiter */
    struct claims claims; /* of them all, at the most */
};

static uint64_t started_tasks_of_array(const struct snapshot *snapshot, uint32_t array_id)
{
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->job_count; i++)
        count += snapshot->jobs[i].phase != PHASE_PENDING &&
                 job_array_id(&snapshot->jobs[i]) == array_id;
    return count;
}

static struct waiter waiter_of(struct pending_job_maker *maker, const struct job *job)
{
    const struct job_tasks tasks = job_tasks(job);
    struct waiter waiter = {pending_job_of(maker, job),
                            tasks.is_cut ? MOST_ARRAY_TASKS : tasks.count, false};
    if (tasks.most_at_once != UNLIMITED) {
        const uint64_t started = started_tasks_of_array(maker->snapshot, job_array_id(job));
        waiter.is_parked = started >= tasks.most_at_once;
        waiter.tasks = smaller(waiter.tasks, waiter.is_parked ? 1 : tasks.most_at_once - started);
    }
    for (size_t i = 0; i < waiter.pending_job.count; i++) {
        const char *reason = waiter.pending_job.components[i].job->reason;
        if (!enforcement_is_mere_queueing(reason) && !enforcement_is_budget_reason(reason))
            waiter.is_parked = true;
    }
    return waiter;
}

static struct queue queue_of(const struct snapshot *snapshot, struct arena *arena)
{
    struct pending_job_maker maker = {.snapshot = snapshot, .arena = arena};
    struct queue queue = {arena_new(arena, snapshot->job_count + 1, sizeof *queue.waiters), 0};
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (job->phase == PHASE_PENDING && snapshot_components(snapshot, job).first == job)
            queue.waiters[queue.count++] = waiter_of(&maker, job);
    }
    return queue;
}

/* The caller frees its claims. */
static struct contest contest_in(const struct snapshot *snapshot, struct queue queue,
                                 struct arena *arena)
{
    struct contest contest = {
        snapshot, arena_new(arena, queue.count + 1, sizeof(struct odds)), {0}};
    struct claims *own = arena_new(arena, queue.count + 1, sizeof *own);
    for (size_t i = 0; i < queue.count; i++) {
        const struct waiter *waiter = &queue.waiters[i];
        contest.odds[i].most = admission_most_tasks(snapshot, waiter->pending_job, waiter->tasks);
        if (contest.odds[i].most > 0 && !waiter->is_parked && snapshot->policy.is_safe)
            own[i] = admission_largest_claims(snapshot, waiter->pending_job, contest.odds[i].most);
        claims_add(&contest.claims, &own[i]);
    }
    for (size_t i = 0; i < queue.count; i++) {
        struct odds *odds = &contest.odds[i];
        if (odds->most == 0)
            continue;
        claims_remove(&contest.claims, &own[i]);
        odds->fewest = admission_fewest_tasks(snapshot, queue.waiters[i].pending_job, odds->most,
                                              &contest.claims);
        claims_add(&contest.claims, &own[i]);
        claims_free(&own[i]);
    }
    return contest;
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
static struct job_range starters_of(const struct contest *contest, struct queue queue,
                                    struct arena *arena)
{
    struct job *jobs = NULL;
    size_t count = 0;
    for (size_t i = 0; i < queue.count; i++) {
        const struct pending_job pending_job = queue.waiters[i].pending_job;
        const uint64_t tasks = queue.waiters[i].is_parked ? 0 : contest->odds[i].most;
        for (size_t j = 0; tasks > 0 && j < pending_job.count; j++) {
            const struct component *component = &pending_job.components[j];
            for (size_t k = 0; k < component->candidate_count; k++)
                if (admission_may_pass(contest->snapshot, &component->candidates[k]))
                    *APPEND(jobs, count) = started_tasks(&component->candidates[k], tasks, arena);
        }
    }
    const struct job_range starters = {count ? arena_copy(arena, jobs, count, sizeof *jobs) : NULL,
                                       count};
    free(jobs);
    return starters;
}

static wide_int missing_minutes(const struct admission *admission)
{
    wide_int sum = 0;
    for (size_t i = 0; i < admission->hold_count; i++)
        sum += admission->holds[i].needed_limit_minutes -
               admission->holds[i].limit.counter.limit_minutes;
    return sum;
}

/* Slurm holds a job that would fit on the cheapest nodes: it has dearer ones in mind. */
static bool is_eased_on_dear_nodes(const struct contest *before, const struct contest *after,
                                   struct pending_job pending_job, struct arena *arena)
{
    if (!enforcement_is_budget_reason(pending_job.components->job->reason))
        return false;
    const struct admission then = admission_rule(before->snapshot, pending_job, NULL, arena);
    const struct admission now = admission_rule(after->snapshot, pending_job, NULL, arena);
    return missing_minutes(&now) < missing_minutes(&then);
}

static bool find_fate(const struct waiter *waiter, struct odds then, struct odds now,
                      enum fate *fate)
{
    if (now.most < then.most)
        *fate = FATE_HELD;
    else if (!waiter->is_parked && now.most > then.most)
        *fate = now.fewest > then.most ? FATE_RELEASED : FATE_MAY_BE_RELEASED;
    else if (!waiter->is_parked && now.fewest < then.fewest)
        *fate = FATE_MAY_BE_HELD;
    else
        return false;
    return true;
}

/* What holds the job by itself, or else once the others and its own first tasks have started. */
static struct admission ruling_against(const struct contest *contest,
                                       struct pending_job pending_job, struct arena *arena)
{
    const struct admission alone = admission_rule(contest->snapshot, pending_job, NULL, arena);
    return alone.hold_count
               ? alone
               : admission_rule(contest->snapshot, pending_job, &contest->claims, arena);
}

static void judge_waiter(struct effect *effect, const struct contest *before,
                         const struct contest *after, struct queue queue, size_t position,
                         struct arena *scratch)
{
    const struct waiter *waiter = &queue.waiters[position];
    const struct pending_job pending_job = waiter->pending_job;
    struct odds then = before->odds[position];
    const struct odds now = after->odds[position];
    if (then.most > 0 && is_eased_on_dear_nodes(before, after, pending_job, scratch))
        then = (struct odds){0, 0};
    enum fate fate = FATE_HELD;
    if (!find_fate(waiter, then, now, &fate))
        return;
    const struct admission admission =
        ruling_against(fate_is_release(fate) ? before : after, pending_job, scratch);
    if (fate == FATE_RELEASED && !admission.sees_all)
        fate = FATE_MAY_BE_RELEASED;
    for (size_t i = 0; admission.hold_count && i < pending_job.count; i++) {
        const struct job *job = pending_job.components[i].job;
        const struct job_limit *limit = &admission.holds[0].limit;
        *APPEND(effect->jobs, effect->job_count) = (struct job_effect){
            .job = job,
            .fate = fate,
            .holder = snapshot_find_holder(before->snapshot, limit->holder->name),
            .tres = arena_text(&effect->arena, limit->counter.tres),
            .fewest_tasks = smaller(now.fewest, job_tasks(job).count),
            .most_tasks = now.most,
            .needs_time_min =
                fate_is_release(fate) &&
                admission_rule(after->snapshot, pending_job, NULL, scratch).needs_time_min,
        };
    }
}

void effect_judge_pending(struct effect *effect, struct world *before, struct world *after,
                          struct arena *scratch)
{
    const struct queue queue = queue_of(before->snapshot, scratch);
    struct contest then = contest_in(before->snapshot, queue, scratch);
    struct contest now = contest_in(after->snapshot, queue, scratch);
    for (size_t i = 0; i < queue.count; i++)
        judge_waiter(effect, &then, &now, queue, i, scratch);
    before->starters = starters_of(&then, queue, scratch);
    after->starters = starters_of(&now, queue, scratch);
    claims_free(&then.claims);
    claims_free(&now.claims);
}
