#include "rules/enforcement/walltime.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "rules/enforcement/enforcement.h"

enum limit_kind {
    LIMIT_WALL,
    LIMIT_JOB_MINUTES,
    LIMIT_RUNNING_MINUTES,
    LIMIT_BUDGET, /* only under DenyOnLimit, where sbatch refuses a job that exceeds all of it */
};

struct time_limit {
    enum limit_kind kind;
    const struct holder *holder;
    const char *tres; /* "" for LIMIT_WALL */
    uint64_t limit_minutes;
    uint64_t job_count; /* of that TRES, so at least 1 */
};

struct limit_list {
    const struct job *job;
    struct time_limit *items;
    size_t count;
    bool has_deny_on_limit; /* one of the job's QOS has DenyOnLimit */
};

/* As with budgets, the first QOS that has a limit masks all later ones of its kind and TRES. */
static void add_limit(struct limit_list *list, enum limit_kind kind, const struct holder *holder,
                      struct tres_count limit)
{
    const uint64_t job_count = *limit.tres ? tres_list_count(list->job->tres, limit.tres) : 1;
    if (job_count == 0 || limit.count == UNLIMITED)
        return;
    for (size_t i = 0; i < list->count; i++) {
        const struct time_limit *earlier = &list->items[i];
        if (earlier->kind == kind && earlier->holder->key.kind == HOLDER_QOS &&
            text_equal(earlier->tres, limit.tres))
            return;
    }
    *APPEND(list->items, list->count) =
        (struct time_limit){kind, holder, limit.tres, limit.count, job_count};
}

static void add_limits_of(struct limit_list *list, const struct holder *holder, bool is_ancestor)
{
    const struct holder_settings *settings = &holder->settings;
    for (size_t i = 0; i < settings->max_running_minutes.count; i++)
        add_limit(list, LIMIT_RUNNING_MINUTES, holder, settings->max_running_minutes.items[i]);
    for (size_t i = 0; list->has_deny_on_limit && i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        add_limit(list, LIMIT_BUDGET, holder,
                  (struct tres_count){counter->tres, counter->limit_minutes});
    }
    /* The association's own settings already include the Max limits that it inherits. */
    if (is_ancestor)
        return;
    add_limit(list, LIMIT_WALL, holder, (struct tres_count){"", settings->max_wall_minutes});
    for (size_t i = 0; i < settings->max_job_minutes.count; i++)
        add_limit(list, LIMIT_JOB_MINUTES, holder, settings->max_job_minutes.items[i]);
}

/* The caller frees the items. */
static struct limit_list limits_on(const struct snapshot *snapshot, const struct job *job)
{
    struct limit_list list = {.job = job};
    if (snapshot->policy.is_known && !snapshot->policy.enforces_limits)
        return list;
    const struct holder *qos[2];
    enforcement_qos_in_order(snapshot, job, &qos[0], &qos[1]);
    list.has_deny_on_limit = (qos[0] && qos[0]->deny_on_limit) || (qos[1] && qos[1]->deny_on_limit);
    for (size_t i = 0; i < COUNT_OF(qos) && qos[i]; i++)
        add_limits_of(&list, qos[i], false);
    const struct holder *own = snapshot_holder_at(snapshot, job->holder);
    for (const struct holder *holder = own; holder; holder = snapshot_parent(snapshot, holder))
        add_limits_of(&list, holder, holder != own);
    return list;
}

static uint64_t longest_minutes(const struct time_limit *limit)
{
    return limit->limit_minutes / limit->job_count;
}

static uint64_t partition_max_minutes(const struct snapshot *snapshot,
                                      const struct partition *partition, const struct job *job)
{
    const struct holder *qos = snapshot_holder_at(snapshot, job->job_qos);
    return qos && qos->over_partition_time ? UNLIMITED
                                           : first_set(partition->max_time_minutes, UNLIMITED);
}

uint64_t walltime_default_minutes(const struct snapshot *snapshot,
                                  const struct partition *partition, const struct job *job)
{
    if (partition->default_time_minutes > 0)
        return partition->default_time_minutes;
    struct limit_list list = limits_on(snapshot, job);
    uint64_t minutes = UNLIMITED;
    for (size_t i = 0; i < list.count; i++) {
        if (list.has_deny_on_limit || list.items[i].kind == LIMIT_WALL)
            minutes = smaller(minutes, first_set(longest_minutes(&list.items[i]), UNLIMITED));
    }
    free(list.items);
    if (minutes < WALLTIME_NOT_SET)
        return minutes;
    return first_set(partition->max_time_minutes, UNLIMITED) == UNLIMITED ? UNLIMITED
                                                                          : WALLTIME_NOT_SET;
}

uint64_t walltime_given_minutes(const struct snapshot *snapshot, const struct partition *partition,
                                const struct job *job)
{
    const uint64_t most = partition_max_minutes(snapshot, partition, job);
    const uint64_t minutes = job->time_limit_minutes > 0
                                 ? job->time_limit_minutes
                                 : walltime_default_minutes(snapshot, partition, job);
    /* With --time-min, Slurm cuts a time that the partition does not allow to its MaxTime. */
    return job->time_min_minutes > 0 && job->time_min_minutes <= most ? smaller(minutes, most)
                                                                      : minutes;
}

bool walltime_defaults_to_unlimited(const struct partition *partition)
{
    return first_set(partition->default_time_minutes, UNLIMITED) == UNLIMITED;
}

/* For a job with UsageFactor=0, Slurm ignores the running jobs. */
static uint64_t room_minutes(const struct snapshot *snapshot, const struct job *job,
                             const struct time_limit *limit)
{
    if (limit->kind != LIMIT_RUNNING_MINUTES || enforcement_usage_factor(snapshot, job) == 0)
        return limit->limit_minutes;
    const uint64_t running = holder_counter(limit->holder, limit->tres).running_seconds / 60;
    return limit->limit_minutes - smaller(running, limit->limit_minutes);
}

static const char *limit_text(const struct time_limit *limit, uint64_t room, double factor,
                              struct arena *arena)
{
    static const char *const names[] = {[LIMIT_WALL] = "MaxWall",
                                        [LIMIT_JOB_MINUTES] = "MaxTRESMins",
                                        [LIMIT_RUNNING_MINUTES] = "GrpTRESRunMins",
                                        [LIMIT_BUDGET] = "GrpTRESMins"};
    const uint64_t checked = smaller(room / limit->job_count, UINT32_MAX);
    const int64_t minutes = (int64_t)((double)checked / (factor > 1 ? factor : 1));
    return arena_format(arena, "the %s%s%s of %s allows it %s%s", limit->tres,
                        *limit->tres ? " " : "", names[limit->kind], limit->holder->name,
                        minutes > 0 ? duration_text(minutes * MINUTE_SECONDS).text : "no time",
                        room < limit->limit_minutes ? " beside the running jobs" : "");
}

/* The backfill scheduler asks for no more than --time-min, except of MaxWall. */
static struct job with_time_min(const struct snapshot *snapshot, struct job job)
{
    if (job.time_min_minutes > 0 && !snapshot->policy.lacks_backfill)
        job.time_limit_minutes = smaller(job.time_min_minutes, job.time_limit_minutes);
    return job;
}

const char *walltime_obstacle(const struct snapshot *snapshot, const struct partition *partition,
                              const struct job *job, struct arena *arena)
{
    const uint64_t most = partition_max_minutes(snapshot, partition, job);
    if (job->time_limit_minutes > most && job->time_limit_minutes != WALLTIME_NOT_SET)
        return arena_format(arena, "the partition's MaxTime is %s",
                            duration_text((int64_t)most * MINUTE_SECONDS).text);
    const struct job shortest = with_time_min(snapshot, *job);
    struct limit_list list = limits_on(snapshot, job);
    const struct time_limit *tightest = NULL;
    uint64_t tightest_room = 0;
    for (size_t i = 0; i < list.count; i++) {
        const struct time_limit *limit = &list.items[i];
        const uint64_t room = room_minutes(snapshot, job, limit);
        const bool is_refused = list.has_deny_on_limit &&
                                job->time_limit_minutes > longest_minutes(limit) &&
                                longest_minutes(limit) < UINT32_MAX;
        const uint64_t checked_minutes =
            enforcement_checked_minutes(snapshot, limit->kind == LIMIT_WALL ? job : &shortest);
        const bool is_held =
            limit->kind != LIMIT_BUDGET && checked_minutes > room / limit->job_count;
        if ((is_refused || is_held) &&
            (!tightest || room / limit->job_count < tightest_room / tightest->job_count)) {
            tightest = limit;
            tightest_room = room;
        }
    }
    const char *text = tightest ? limit_text(tightest, tightest_room,
                                             enforcement_checked_factor(snapshot, job), arena)
                                : "";
    free(list.items);
    return text;
}

uint64_t walltime_fitting_jobs(const struct snapshot *snapshot, const struct job *job)
{
    const struct job shortest = with_time_min(snapshot, *job);
    const double claimed_minutes = enforcement_claimed_seconds(snapshot, job) / 60;
    struct limit_list list = limits_on(snapshot, job);
    uint64_t fitting = UNLIMITED;
    for (size_t i = 0; claimed_minutes > 0 && i < list.count; i++) {
        const struct time_limit *limit = &list.items[i];
        const double spare_minutes =
            ((double)room_minutes(snapshot, job, limit) / (double)limit->job_count) -
            (double)enforcement_checked_minutes(snapshot, &shortest);
        if (limit->kind == LIMIT_RUNNING_MINUTES && spare_minutes / claimed_minutes < UINT32_MAX)
            fitting = smaller(
                fitting, spare_minutes < 0 ? 0 : 1 + (uint64_t)(spare_minutes / claimed_minutes));
    }
    free(list.items);
    return fitting;
}
