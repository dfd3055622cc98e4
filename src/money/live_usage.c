#include "money/live_usage.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "rules/enforcement/enforcement.h"
#include "rules/usage.h"

/* Slurm's count can be late, and counters are not read at the same moment as jobs. */
#define SLACK_SECONDS 30

struct charge {
    int32_t holder;
    const struct job *job;
};

/* Sorted by holder, so that the jobs of an account and of those under it are adjacent. */
struct live_index {
    const struct snapshot *snapshot;
    struct charge *charges;
    size_t count;
};

static int compare_charges(const void *left_item, const void *right_item)
{
    const struct charge *left = left_item;
    const struct charge *right = right_item;
    return (left->holder > right->holder) - (left->holder < right->holder);
}

struct live_index *live_index_new(const struct snapshot *snapshot)
{
    struct live_index *index = memory_new(1, sizeof *index);
    index->snapshot = snapshot_retain(snapshot);
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        if (job->phase == PHASE_PENDING)
            continue;
        const struct charged_holders charged = usage_charged_holders(job);
        for (size_t j = 0; j < charged.count; j++)
            *APPEND(index->charges, index->count) = (struct charge){charged.positions[j], job};
    }
    if (index->count)
        qsort(index->charges, index->count, sizeof *index->charges, compare_charges);
    return index;
}

void live_index_free(struct live_index *index)
{
    if (!index)
        return;
    snapshot_release(index->snapshot);
    free(index->charges);
    free(index);
}

static size_t first_charge_from(const struct live_index *index, int32_t holder)
{
    size_t low = 0;
    size_t high = index->count;
    while (low < high) {
        const size_t middle = low + ((high - low) / 2);
        if (index->charges[middle].holder < holder)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* In TRES-seconds. A job with no time limit makes them too large for a double. */
struct outstanding {
    long double to_come;
    long double most_uncounted;
    long double per_second;
};

/* Slurm charges by the clock since the start, for time spent suspended too. */
static void add_job(struct outstanding *sum, const struct snapshot *snapshot, const struct job *job,
                    const char *tres, int64_t longest_wait_seconds)
{
    const long double count =
        (long double)tres_list_count(job->tres, tres) * enforcement_usage_factor(snapshot, job);
    const long double age = fmaxl(0, (long double)snapshot->cluster.taken_at - job->start_time);
    const long double limit_seconds = fminl(job->time_limit_minutes, INFINITE_TIME_MINUTES) * 60;
    sum->to_come += count * fmaxl(0, limit_seconds - age);
    sum->most_uncounted += count * fminl(age, longest_wait_seconds);
    sum->per_second += count;
}

struct ratio live_used_minutes(const struct live_index *index, const struct balance *balance)
{
    const struct snapshot *snapshot = index->snapshot;
    const struct holder *holder = balance->holder;
    if (balance->usage != KNOWLEDGE_KNOWN || !balance->jobs_known)
        return RATIO_NONE;
    int64_t longest_wait_seconds = usage_calc_period_seconds(snapshot);
    if (holder->key.kind == HOLDER_USER && snapshot->cluster.users_taken_at)
        longest_wait_seconds += snapshot->cluster.taken_at - snapshot->cluster.users_taken_at;

    struct outstanding sum = {0};
    for (size_t i = first_charge_from(index, snapshot_position(snapshot, holder));
         i < index->count && index->charges[i].holder < holder->subtree_end; i++)
        add_job(&sum, snapshot, index->charges[i].job, balance->rate.tres, longest_wait_seconds);

    const struct counter counter = holder_counter(holder, balance->rate.tres);
    const long double uncounted = (long double)counter.running_seconds - sum.to_come;
    if (!(uncounted > 0) || uncounted > sum.most_uncounted + (sum.per_second * SLACK_SECONDS))
        return RATIO_NONE;
    const wide_int minutes = (wide_int)(((long double)counter.used_seconds + uncounted) / 60);
    return minutes > balance->used_minutes ? ratio_whole(minutes) : RATIO_NONE;
}
