#include "money/job_cost.h"

#include "base/clock.h"
#include "rules/enforcement/enforcement.h"

struct ratio job_cost_minutes(const struct snapshot *snapshot, const struct job *job,
                              const char *tres, wide_int seconds)
{
    const struct ratio count =
        ratio_multiply(ratio_whole(tres_list_count(job->tres, tres)),
                       ratio_from_double(enforcement_usage_factor(snapshot, job)));
    return ratio_multiply(count, ratio_of(seconds, MINUTE_SECONDS));
}

struct job_cost job_cost_of(const struct priced_snapshot *priced, const struct job *job)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *account = snapshot_find_holder(snapshot, job->account);
    struct job_cost cost = {.rate = config_rate(priced->config, snapshot, account)};
    const char *tres = cost.rate.tres;
    const wide_int suspended = snapshot_suspended_seconds(snapshot, job);
    cost.per_hour = job_cost_minutes(snapshot, job, tres, HOUR_SECONDS);
    if (job->phase != PHASE_PENDING)
        cost.so_far = job_cost_minutes(snapshot, job, tres, suspended + job->elapsed_seconds);
    if (job->time_limit_minutes != UNLIMITED || ratio_sign(cost.per_hour) == 0)
        cost.at_most = job_cost_minutes(snapshot, job, tres,
                                        suspended + ((wide_int)job->time_limit_minutes * 60));
    cost.is_at_least = job_was_resized(job);
    return cost;
}

void job_cost_correct(struct job_cost *cost, const struct snapshot *snapshot, const struct job *job,
                      struct tres_list earlier_seconds)
{
    if (!earlier_seconds.count)
        return;
    struct job as_it_was = *job;
    as_it_was.tres = earlier_seconds;
    const struct ratio more = ratio_subtract(
        job_cost_minutes(snapshot, &as_it_was, cost->rate.tres, 1),
        job_cost_minutes(snapshot, job, cost->rate.tres, job->resize_time - job->start_time));
    cost->so_far = ratio_add(cost->so_far, more);
    cost->at_most = ratio_add(cost->at_most, more);
    cost->is_at_least = false;
}
