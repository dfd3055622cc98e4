#include "rules/enforcement/time_to_limit.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "rules/enforcement/enforcement.h"
#include "rules/usage.h"

/* Slurm looks at time limits twice a minute, so a job is charged a little past its own. */
#define OVERRUN_SECONDS 60
#define FAR_FUTURE_SECONDS (DAY_SECONDS * 365 * 100)

struct charged_job {
    double per_second;
    int64_t seconds_left;
};

struct spending {
    struct charged_job *jobs;
    size_t count;
    double used_seconds; /* with what Slurm has yet to count */
};

uint64_t time_to_limit_over_time_minutes(const struct snapshot *snapshot, const struct job *job)
{
    const struct partition *partition = snapshot_find_partition(snapshot, job->partition);
    if (partition && partition->has_over_time)
        return partition->over_time_minutes;
    return snapshot->policy.is_known ? snapshot->policy.over_time_minutes : 0;
}

static int64_t seconds_left_of(const struct job *job, uint64_t more_minutes)
{
    const uint64_t far_minutes = FAR_FUTURE_SECONDS / MINUTE_SECONDS;
    if (job->time_limit_minutes > far_minutes || more_minutes > far_minutes)
        return NEVER_ENDS;
    const int64_t seconds = (int64_t)(job->time_limit_minutes + more_minutes) * MINUTE_SECONDS;
    if (job->elapsed_seconds <= 0)
        return seconds;
    return job->elapsed_seconds < seconds ? seconds - job->elapsed_seconds : 0;
}

int64_t time_to_limit_job_seconds(const struct snapshot *snapshot, const struct job *job)
{
    if (job->phase == PHASE_SUSPENDED)
        return NEVER_ENDS;
    return seconds_left_of(job, time_to_limit_over_time_minutes(snapshot, job));
}

int64_t time_to_limit_capped_job_seconds(const struct snapshot *snapshot, const struct job *job)
{
    const int64_t seconds = time_to_limit_job_seconds(snapshot, job);
    if (seconds != NEVER_ENDS)
        return seconds;
    const int64_t within_limit = seconds_left_of(job, 0);
    return DAY_SECONDS + (within_limit == NEVER_ENDS ? 0 : within_limit);
}

/*
 * Returns the TRES-seconds that the job adds each second; 0 if it is not charged to this counter.
 */
static double add_charged_job(struct spending *spending, const struct snapshot *snapshot,
                              const struct holder *holder, const char *tres, const struct job *job)
{
    if (!snapshot_job_counts_for(snapshot, job, holder))
        return 0;
    const double per_second =
        (double)tres_list_count(job->tres, tres) * enforcement_usage_factor(snapshot, job);
    if (per_second > 0)
        *APPEND(spending->jobs, spending->count) =
            (struct charged_job){per_second, time_to_limit_job_seconds(snapshot, job)};
    return per_second;
}

static struct spending spending_of(const struct snapshot *snapshot, const struct holder *holder,
                                   const char *tres, struct job_range starting_jobs)
{
    const struct counter counter = holder_counter(holder, tres);
    struct spending spending = {.used_seconds = (double)counter.used_seconds};
    if (policy_enforcement(&snapshot->policy) == ENFORCEMENT_NOT_COUNTED)
        return spending;
    const double period = (double)usage_calc_period_seconds(snapshot);
    double uncounted = 0;
    double still_to_come = 0;
    bool is_exact = true;
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        const double per_second = job->phase == PHASE_PENDING
                                      ? 0
                                      : add_charged_job(&spending, snapshot, holder, tres, job);
        if (per_second == 0)
            continue;
        const int64_t suspended_seconds = snapshot_suspended_seconds(snapshot, job);
        const int64_t seconds_left = seconds_left_of(job, 0);
        uncounted += per_second * fmin((double)(job->elapsed_seconds + suspended_seconds), period);
        still_to_come += per_second * (double)seconds_left;
        is_exact = is_exact && job->phase == PHASE_RUNNING && suspended_seconds == 0 &&
                   seconds_left > 0 && seconds_left != NEVER_ENDS;
    }
    /*
     * TRESRunMins falls only as usage is counted, so its excess is what has not been counted. That
     * does not hold for a job that was ever suspended, or is past its time limit.
     */
    if (is_exact && (double)counter.running_seconds >= still_to_come)
        uncounted = fmin(uncounted, (double)counter.running_seconds - still_to_come);
    spending.used_seconds += uncounted;
    for (size_t i = 0; i < starting_jobs.count; i++)
        add_charged_job(&spending, snapshot, holder, tres, &starting_jobs.first[i]);
    return spending;
}

static double used_after(const struct spending *spending, int64_t seconds)
{
    double used = spending->used_seconds;
    for (size_t i = 0; i < spending->count; i++) {
        const struct charged_job *job = &spending->jobs[i];
        used += job->per_second * fmin((double)seconds, (double)job->seconds_left);
    }
    return used;
}

int64_t time_to_limit_seconds(const struct snapshot *snapshot, const struct holder *holder,
                              const char *tres, struct job_range starting_jobs)
{
    uint64_t limit_minutes = holder_counter(holder, tres).limit_minutes;
    if (limit_minutes == UNLIMITED)
        return NEVER_ENDS;
    double limit_seconds = (double)limit_minutes * (double)MINUTE_SECONDS;
    struct spending spending = spending_of(snapshot, holder, tres, starting_jobs);
    int64_t low = 0;
    int64_t high = FAR_FUTURE_SECONDS;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (used_after(&spending, middle) >= limit_seconds)
            high = middle;
        else
            low = middle + 1;
    }
    free(spending.jobs);
    return low == FAR_FUTURE_SECONDS ? NEVER_ENDS : low;
}

static int compare_by_time_left(const void *left_item, const void *right_item)
{
    const struct charged_job *left = left_item;
    const struct charged_job *right = right_item;
    return (left->seconds_left > right->seconds_left) - (left->seconds_left < right->seconds_left);
}

/* A counter, in TRES-seconds, as it will be `at_seconds` from now. */
struct projection {
    double at_seconds;
    struct usage_curve curve;
    double limit;
};

/* Advances at a steady burn. If the limit is reached first, stops there and returns false. */
static bool run_until(struct projection *projection, double until_seconds)
{
    struct usage_curve *curve = &projection->curve;
    const double to_limit =
        curve->used < projection->limit ? usage_time_to_reach(*curve, projection->limit) : 0;
    const double span = fmin(to_limit, until_seconds - projection->at_seconds);
    projection->at_seconds += span;
    curve->used = usage_after(*curve, span);
    return to_limit > span;
}

int64_t time_to_limit_expected_seconds(const struct snapshot *snapshot, const struct holder *holder,
                                       const char *tres, struct job_range starting_jobs)
{
    const struct policy *policy = &snapshot->policy;
    const int64_t now = snapshot->cluster.taken_at;
    const int64_t half_life = usage_half_life_seconds(policy, holder, tres);
    int64_t was_reset_at = 0;
    int64_t resets_at = 0;
    bool resets = policy_reset_window(policy, now, &was_reset_at, &resets_at);
    struct spending spending = spending_of(snapshot, holder, tres, starting_jobs);
    struct projection projection = {
        .curve.used = spending.used_seconds,
        .curve.decay = half_life > 0 ? M_LN2 / (double)half_life : 0,
        .limit = (double)holder_counter(holder, tres).limit_minutes * (double)MINUTE_SECONDS,
    };
    if (spending.count > 0)
        qsort(spending.jobs, spending.count, sizeof *spending.jobs, compare_by_time_left);
    for (size_t i = 0; i < spending.count; i++)
        projection.curve.burn += spending.jobs[i].per_second;

    bool lasts = run_until(&projection, 0);
    for (size_t i = 0; lasts && i < spending.count; i++) {
        const double ends = fmin((double)spending.jobs[i].seconds_left, (double)FAR_FUTURE_SECONDS);
        if (resets && (double)(resets_at - now) < ends) {
            lasts = run_until(&projection, (double)(resets_at - now));
            projection.curve.used = 0;
            resets = false;
        }
        lasts = lasts && run_until(&projection, ends);
        projection.curve.burn -= spending.jobs[i].per_second;
    }
    free(spending.jobs);
    return lasts ? NEVER_ENDS : (int64_t)ceil(projection.at_seconds);
}

uint64_t time_to_limit_needed_minutes(const struct snapshot *snapshot, const struct holder *holder,
                                      const char *tres, struct job_range starting_jobs)
{
    struct spending spending = spending_of(snapshot, holder, tres, starting_jobs);
    double seconds = spending.used_seconds;
    for (size_t i = 0; i < spending.count; i++) {
        const struct charged_job *job = &spending.jobs[i];
        if (job->seconds_left == NEVER_ENDS)
            seconds = INFINITY;
        else
            seconds += job->per_second * (double)(job->seconds_left + OVERRUN_SECONDS);
    }
    free(spending.jobs);
    double minutes = floor(seconds / (double)MINUTE_SECONDS) + 1;
    uint64_t most_minutes = LIMIT_MAX_MINUTES;
    return minutes < (double)most_minutes ? (uint64_t)minutes : UNLIMITED;
}
