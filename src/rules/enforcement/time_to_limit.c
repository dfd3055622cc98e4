#include "rules/enforcement/time_to_limit.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "rules/enforcement/enforcement.h"

#define DEFAULT_CALC_PERIOD_SECONDS 300
/* Slurm looks at time limits twice a minute, so a job is charged a little past its own. */
#define OVERRUN_SECONDS 60
#define FAR_FUTURE_SECONDS (DAY_SECONDS * 365 * 100)

struct burner {
    double per_second;
    int64_t seconds_left;
};

struct load {
    struct burner *burners;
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

int64_t time_to_limit_trusted_seconds(const struct snapshot *snapshot, const struct job *job)
{
    const int64_t seconds = time_to_limit_job_seconds(snapshot, job);
    if (seconds != NEVER_ENDS)
        return seconds;
    const int64_t within_limit = seconds_left_of(job, 0);
    return DAY_SECONDS + (within_limit == NEVER_ENDS ? 0 : within_limit);
}

int64_t time_to_limit_calc_period_seconds(const struct snapshot *snapshot)
{
    const struct policy *policy = &snapshot->policy;
    bool is_known = policy->is_known && policy->calc_period_seconds > 0;
    return is_known ? policy->calc_period_seconds : DEFAULT_CALC_PERIOD_SECONDS;
}

/* Gives the job's burn a second, which is 0 if it is no burner. */
static double add_burner(struct load *load, const struct snapshot *snapshot,
                         const struct holder *holder, const char *tres, const struct job *job)
{
    if (!snapshot_job_counts_for(snapshot, job, holder))
        return 0;
    const double per_second =
        (double)tres_list_count(job->tres, tres) * enforcement_usage_factor(snapshot, job);
    if (per_second > 0)
        *APPEND(load->burners, load->count) =
            (struct burner){per_second, time_to_limit_job_seconds(snapshot, job)};
    return per_second;
}

static struct load load_of(const struct snapshot *snapshot, const struct holder *holder,
                           const char *tres, struct job_range starters)
{
    const struct counter counter = holder_counter(holder, tres);
    struct load load = {.used_seconds = (double)counter.used_seconds};
    if (policy_enforcement(&snapshot->policy) == ENFORCEMENT_NOT_COUNTED)
        return load;
    const double period = (double)time_to_limit_calc_period_seconds(snapshot);
    double uncounted = 0;
    double still_to_come = 0;
    bool is_exact = true;
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        const double per_second =
            job->phase == PHASE_PENDING ? 0 : add_burner(&load, snapshot, holder, tres, job);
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
    load.used_seconds += uncounted;
    for (size_t i = 0; i < starters.count; i++)
        add_burner(&load, snapshot, holder, tres, &starters.first[i]);
    return load;
}

static double used_after(const struct load *load, int64_t seconds)
{
    double used = load->used_seconds;
    for (size_t i = 0; i < load->count; i++) {
        const struct burner *burner = &load->burners[i];
        used += burner->per_second * fmin((double)seconds, (double)burner->seconds_left);
    }
    return used;
}

int64_t time_to_limit_seconds(const struct snapshot *snapshot, const struct holder *holder,
                              const char *tres, struct job_range starters)
{
    uint64_t limit_minutes = holder_counter(holder, tres).limit_minutes;
    if (limit_minutes == UNLIMITED)
        return NEVER_ENDS;
    double limit_seconds = (double)limit_minutes * (double)MINUTE_SECONDS;
    struct load load = load_of(snapshot, holder, tres, starters);
    int64_t low = 0;
    int64_t high = FAR_FUTURE_SECONDS;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (used_after(&load, middle) >= limit_seconds)
            high = middle;
        else
            low = middle + 1;
    }
    free(load.burners);
    return low == FAR_FUTURE_SECONDS ? NEVER_ENDS : low;
}

static int compare_burners(const void *left_item, const void *right_item)
{
    const struct burner *left = left_item;
    const struct burner *right = right_item;
    return (left->seconds_left > right->seconds_left) - (left->seconds_left < right->seconds_left);
}

/* A counter on its way, in seconds from now. */
struct course {
    double at;
    double used;
    double limit;
    double burn;
    double decay;
};

/* Goes on at a steady burn. False if the limit comes first, and then stops there. */
static bool run_until(struct course *course, double until)
{
    const double decay = course->decay;
    const double surplus = course->burn - (decay * course->limit);
    const double room = course->limit - course->used;
    double to_limit = room > 0 ? INFINITY : 0;
    if (room > 0 && surplus > 0)
        to_limit = decay > 0 ? log1p(decay * room / surplus) / decay : room / surplus;
    const double span = fmin(to_limit, until - course->at);
    course->at += span;
    course->used += (course->burn - (decay * course->used)) *
                    (decay > 0 ? -expm1(-decay * span) / decay : span);
    return to_limit > span;
}

int64_t time_to_limit_expected_seconds(const struct snapshot *snapshot, const struct holder *holder,
                                       const char *tres, struct job_range starters)
{
    const struct policy *policy = &snapshot->policy;
    const int64_t now = snapshot->cluster.taken_at;
    const int64_t half_life = holder->no_decay ? 0 : policy->decay_half_life_seconds;
    int64_t was_reset_at = 0;
    int64_t resets_at = 0;
    bool resets = policy_reset_window(policy, now, &was_reset_at, &resets_at);
    struct load load = load_of(snapshot, holder, tres, starters);
    struct course course = {
        .used = load.used_seconds,
        .limit = (double)holder_counter(holder, tres).limit_minutes * (double)MINUTE_SECONDS,
        .decay = half_life > 0 ? M_LN2 / (double)half_life : 0,
    };
    if (load.count > 0)
        qsort(load.burners, load.count, sizeof *load.burners, compare_burners);
    for (size_t i = 0; i < load.count; i++)
        course.burn += load.burners[i].per_second;

    bool lasts = run_until(&course, 0);
    for (size_t i = 0; lasts && i < load.count; i++) {
        const double ends = fmin((double)load.burners[i].seconds_left, (double)FAR_FUTURE_SECONDS);
        if (resets && (double)(resets_at - now) < ends) {
            lasts = run_until(&course, (double)(resets_at - now));
            course.used = 0;
            resets = false;
        }
        lasts = lasts && run_until(&course, ends);
        course.burn -= load.burners[i].per_second;
    }
    free(load.burners);
    return lasts ? NEVER_ENDS : (int64_t)ceil(course.at);
}

uint64_t time_to_limit_needed_minutes(const struct snapshot *snapshot, const struct holder *holder,
                                      const char *tres, struct job_range starters)
{
    struct load load = load_of(snapshot, holder, tres, starters);
    double seconds = load.used_seconds;
    for (size_t i = 0; i < load.count; i++) {
        const struct burner *burner = &load.burners[i];
        if (burner->seconds_left == NEVER_ENDS)
            seconds = INFINITY;
        else
            seconds += burner->per_second * (double)(burner->seconds_left + OVERRUN_SECONDS);
    }
    free(load.burners);
    double minutes = floor(seconds / (double)MINUTE_SECONDS) + 1;
    uint64_t most_minutes = LIMIT_MAX_MINUTES;
    return minutes < (double)most_minutes ? (uint64_t)minutes : UNLIMITED;
}
