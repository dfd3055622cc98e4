/* The conditions about jobs. */
#include <string.h>

#include "base/clock.h"
#include "cluster/job_of_run.h"
#include "rules/enforcement/enforcement.h"
#include "rules/enforcement/time_to_limit.h"
#include "source/sandbox/sandbox.h"
#include "ui/replay/tasks/checks.h"

struct kills {
    const struct task_scene *scene;
    const struct holder *holder; /* whose jobs count; NULL for all */
    size_t count;
    struct short_text first;
};

/* The sandbox ends a job as TIMEOUT only for a budget. */
static enum status count_kill(void *context, const struct job_run *run, struct error *error)
{
    struct kills *kills = context;
    const struct snapshot *snapshot = kills->scene->now->snapshot;
    struct job job = job_of_run(run);

    (void)error;
    if (!text_equal(run->state, "TIMEOUT"))
        return STATUS_OK;
    snapshot_link_job(snapshot, &job, run->partition);
    if ((!kills->holder || snapshot_job_counts_for(snapshot, &job, kills->holder)) &&
        kills->count++ == 0)
        kills->first = text_short("%s", run->label);
    return STATUS_OK;
}

/* A lowering that kills tomorrow must not pass today. */
static bool will_be_killed(const struct snapshot *snapshot, const struct job *job,
                           struct error *why)
{
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);) {
        const struct job_limit *limit = &walk.limit;

        if (!enforcement_can_kill(snapshot, limit) || job_limit_room_minutes(limit) >= 0)
            continue;

        const int64_t seconds = time_to_limit_expected_seconds(
            snapshot, limit->holder, limit->counter.tres, NO_STARTING_JOBS);

        if (seconds >= time_to_limit_job_seconds(snapshot, job))
            continue;
        if (seconds < MINUTE_SECONDS)
            error_format(why, "job %s is about to be killed, as %s has nothing left", job->label,
                         limit->holder->name);
        else
            error_format(why, "job %s will be killed in %s, when %s runs out", job->label,
                         duration_brief_text(seconds).text, limit->holder->name);
        return true;
    }
    return false;
}

enum truth check_no_kill(const struct task_scene *scene, const struct condition *condition,
                         struct error *why)
{
    const struct snapshot *snapshot = scene->now->snapshot;
    const struct job_run_request since_start = {.starts = scene->start->snapshot->cluster.taken_at,
                                                .ends = INT64_MAX};
    struct kills kills = {.scene = scene};

    if ((condition->kind == CONDITION_NO_KILL_IN &&
         snapshot_resolve_holder(snapshot, condition->parts[CONDITION_HOLDER], &kills.holder,
                                 why) != STATUS_OK) ||
        source_job_runs(scene->sandbox, &since_start, count_kill, &kills, why) != STATUS_OK)
        return TRUTH_UNKNOWN;
    if (kills.count > 1)
        return is_false(why, "job %s and %zu more were killed", kills.first.text, kills.count - 1);
    if (kills.count == 1)
        return is_false(why, "job %s was killed", kills.first.text);
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];

        if (job->phase == PHASE_RUNNING &&
            (!kills.holder || snapshot_job_counts_for(snapshot, job, kills.holder)) &&
            will_be_killed(snapshot, job, why))
            return TRUTH_FALSE;
    }
    return TRUTH_TRUE;
}

enum truth check_job_starts(const struct task_scene *scene, const struct condition *condition,
                            struct error *why)
{
    const char *label = condition->parts[CONDITION_JOB];
    const struct job *job = snapshot_find_job(scene->now->snapshot, label);
    struct hold hold;

    if (!snapshot_find_job(scene->start->snapshot, label))
        return is_unknown(why, "job %s is not in the queue at that moment", label);
    /* A job leaves the sandbox's queue only after it has run. */
    if (!job || job->phase != PHASE_PENDING)
        return TRUTH_TRUE;
    if (!sandbox_may_start(job))
        return is_unknown(why, "job %s waits for %s, which practice cannot change", label,
                          job->reason);
    if (enforcement_find_hold(scene->now->snapshot, job, &hold))
        return is_false(why, "job %s is still held by the budget of %s", label,
                        hold.limit.holder->name);
    return is_false(why, "job %s still waits, for %s", label, job->reason);
}

struct refunds {
    const struct task_scene *scene;
    size_t ended_count;
    size_t refunded_count;
};

static enum status count_refund(void *context, const struct job_run *run, struct error *error)
{
    struct refunds *refunds = context;
    struct ratio share;

    if (run->end_time == 0)
        return STATUS_OK;
    if (journal_job_share(refunds->scene->journal, refunds->scene->now->snapshot->cluster.name,
                          run->label, run->start_time, &share, error) != STATUS_OK)
        return STATUS_FAILED;
    refunds->ended_count++;
    refunds->refunded_count += ratio_compare(share, ratio_whole(1)) >= 0;
    return STATUS_OK;
}

enum truth check_job_refunded(const struct task_scene *scene, const struct condition *condition,
                              struct error *why)
{
    const char *label = condition->parts[CONDITION_JOB];
    struct refunds refunds = {.scene = scene};

    if (source_job_runs(scene->sandbox, &(struct job_run_request){.job_ids = label}, count_refund,
                        &refunds, why) != STATUS_OK)
        return TRUTH_UNKNOWN;
    if (refunds.ended_count == 0)
        return is_unknown(why,
                          "the recording lists no job %s that had ended by then and was not "
                          "refunded; open the ended jobs while you record",
                          label);
    if (refunds.refunded_count == refunds.ended_count)
        return TRUTH_TRUE;
    /* Finding the job may be part of the task. */
    if (scene->task->text[0] != '\0' && !strstr(scene->task->text, label))
        return is_false(why, "the right job has not been refunded");
    return is_false(why, "job %s has not been refunded", label);
}

static bool asks_for_refund(const struct lesson_task *task, const char *label)
{
    for (size_t i = 0; i < task->demand_count; i++) {
        const struct condition *condition = &task->demands[i].condition;

        if (condition->kind == CONDITION_JOB_REFUNDED &&
            job_ids_name_run(condition->parts[CONDITION_JOB], &(struct job_run){.label = label}))
            return true;
    }
    return false;
}

enum truth check_no_other_refund(const struct task_scene *scene, const struct condition *condition,
                                 struct error *why)
{
    const char *cluster = scene->now->snapshot->cluster.name;
    struct arena arena = {0};
    struct job_share *shares = NULL;
    size_t count = 0;
    enum truth truth =
        journal_job_shares(scene->journal, cluster, &shares, &count, &arena, why) == STATUS_OK
            ? TRUTH_TRUE
            : TRUTH_UNKNOWN;

    (void)condition;
    for (size_t i = 0; i < count && truth == TRUTH_TRUE; i++) {
        struct ratio after_undoing;

        if (journal_job_share(scene->journal, cluster, shares[i].job, shares[i].start_time,
                              &after_undoing, why) != STATUS_OK)
            truth = TRUTH_UNKNOWN;
        else if (ratio_sign(after_undoing) > 0 && !asks_for_refund(scene->task, shares[i].job))
            truth = is_false(why, "job %s was refunded, which the task does not ask for",
                             shares[i].job);
    }
    arena_free(&arena);
    return truth;
}
