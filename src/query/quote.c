#include "query/quote.h"

#include <math.h>

#include "base/clock.h"
#include "base/counts.h"
#include "money/job_cost.h"
#include "rules/access.h"
#include "rules/billing/tres_sum.h"
#include "rules/enforcement/admission.h"
#include "rules/enforcement/walltime.h"
#include "rules/freeze.h"

static void run_out_at(struct quote *quote, const struct job_limit *limit, uint64_t minutes)
{
    quote->afforded_minutes = minutes;
    quote->limited_by = limit->holder;
    quote->limiting_tres = limit->counter.tres;
}

/* Lowers `afforded_minutes` to what this limit has left for the jobs, if that is less. */
static void fit_to_limit(struct quote *quote, const struct job_limit *limit)
{
    const struct counter *counter = &limit->counter;
    const double per_minute = (double)limit->job_count * quote->usage_factor * (double)quote->jobs;
    if (per_minute <= 0)
        return;
    const uint64_t taken = (counter->used_seconds / 60) + (counter->running_seconds / 60);
    const uint64_t left = counter->limit_minutes - smaller(taken, counter->limit_minutes);
    const double minutes = floor((double)left / per_minute);
    if (minutes < (double)quote->afforded_minutes)
        run_out_at(quote, limit, (uint64_t)minutes);
}

static const struct holder *holder_with_least_left(const struct snapshot *snapshot,
                                                   const struct job *job, const char *tres)
{
    const struct holder *holder = NULL;
    uint64_t least_minutes = UNLIMITED;
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);) {
        const struct counter *counter = &walk.limit.counter;
        const uint64_t left_minutes =
            counter->limit_minutes - smaller(counter->used_seconds / 60, counter->limit_minutes);
        if (text_equal(counter->tres, tres) && left_minutes < least_minutes) {
            holder = walk.limit.holder;
            least_minutes = left_minutes;
        }
    }
    return holder;
}

static void check_budgets(const struct snapshot *snapshot, const struct job *job,
                          const struct job *asked, struct quote *quote, struct arena *arena)
{
    if (!(snapshot->cluster.parts & PART_ACCOUNTS)) {
        quote->verdict = quote->starts = QUOTE_UNCERTAIN;
        return;
    }
    for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);)
        fit_to_limit(quote, &walk.limit);
    const struct pending_job pending_job = pending_job_as_given(asked, arena);
    const struct admission admission = admission_of(snapshot, pending_job, NULL, arena);
    if (admission.hold_count && quote->afforded_minutes >= quote->time_minutes)
        run_out_at(quote, &admission.holds[0].limit, admission.max_time_minutes);
    /* A job with UsageFactor=0 may start on a spent budget, but is killed like any other. */
    struct job started = *job;
    started.phase = PHASE_RUNNING;
    struct job_limit cause;
    if (!admission.hold_count && enforcement_kills(snapshot, &started, &cause))
        run_out_at(quote, &cause, 0);

    const struct holder *row = snapshot_holder_at(snapshot, job->holder);
    const enum quote_verdict if_clear =
        admission.sees_all && row && !row->settings.are_unknown ? QUOTE_AFFORDED : QUOTE_UNCERTAIN;
    const bool is_short = admission.hold_count || quote->afforded_minutes < quote->time_minutes;
    quote->verdict = is_short ? QUOTE_REFUSED : if_clear;
    quote->starts = admission.hold_count ? QUOTE_REFUSED : if_clear;
    quote->starting_jobs = smaller(admission_fewest_tasks(snapshot, pending_job, quote->jobs, NULL),
                                   walltime_fitting_jobs(snapshot, asked));
    quote->needs_time_min = admission.needs_time_min;
}

struct quote quote_make(const struct snapshot *snapshot, const struct partition *partition,
                        const struct job_request *request, const struct placement *placement,
                        const struct quote_payer *payer, struct arena *arena)
{
    struct quote quote = {
        .placement = *placement,
        .jobs = request->array_tasks > 0 ? request->array_tasks : 1,
        .afforded_minutes = UNLIMITED,
    };
    struct tres_sum tres = {.arena = arena};
    tres_sum_add_list(&tres, placement->allocated, 1);
    tres_sum_add(&tres, "billing", placement->bill.billing);
    struct job job = {
        .label = "",
        .name = "",
        .user = payer->user,
        .account = payer->account,
        .partition = partition->name,
        .qos = payer->qos,
        .phase = PHASE_PENDING,
        .reason = "",
        .time_limit_minutes = request->time_minutes,
        .time_min_minutes = request->time_min_minutes,
        .tres = tres_sum_list(&tres),
    };
    snapshot_link_job(snapshot, &job, partition->name);
    if (!*job.qos) {
        job.qos = access_default_qos_of_job(snapshot, &job);
        snapshot_link_job(snapshot, &job, partition->name);
    }
    struct job asked = job;
    asked.tres = placement->asked;
    asked.time_limit_minutes = walltime_given_minutes(snapshot, partition, &asked);
    quote.is_checked_as_endless = asked.time_limit_minutes == WALLTIME_NOT_SET;
    job.time_limit_minutes = quote.time_minutes =
        quote.is_checked_as_endless ? partition->max_time_minutes : asked.time_limit_minutes;
    quote.qos = job.qos;
    quote.usage_factor = enforcement_usage_factor(snapshot, &job);

    quote.minutes_an_hour = job_cost_minutes(snapshot, &job, payer->rate.tres, HOUR_SECONDS);
    if (quote.time_minutes != UNLIMITED)
        quote.minutes = ratio_multiply(quote.minutes_an_hour,
                                       ratio_of((wide_int)quote.time_minutes * quote.jobs, 60));
    if (rate_has_price(&payer->rate)) {
        quote.per_hour = rate_value(&payer->rate, quote.minutes_an_hour);
        quote.cost = rate_value(&payer->rate, quote.minutes);
    }
    quote.frozen = freeze_holder_of_job(snapshot, &job);
    if (ratio_sign(quote.minutes_an_hour) > 0)
        quote.paid_from = holder_with_least_left(snapshot, &job, payer->rate.tres);
    quote.obstacle = access_obstacle(snapshot, partition, &asked, *payer->qos != '\0', arena);
    if (!*quote.obstacle)
        quote.obstacle = walltime_obstacle(snapshot, partition, &asked, arena);
    if (*payer->account)
        check_budgets(snapshot, &job, &asked, &quote, arena);
    if (quote.verdict == QUOTE_REFUSED && !*quote.obstacle) {
        job.time_limit_minutes = request->time_minutes;
        quote.free_qos = admission_free_qos(snapshot, &job);
    }
    if (*payer->account && *quote.obstacle) {
        quote.verdict = quote.starts = QUOTE_REFUSED;
        quote.starting_jobs = 0;
    }
    return quote;
}

const char *quote_verdict_word(enum quote_verdict verdict)
{
    static const char *const words[] = {[QUOTE_NOT_ASKED] = "",
                                        [QUOTE_AFFORDED] = "yes",
                                        [QUOTE_REFUSED] = "no",
                                        [QUOTE_UNCERTAIN] = "unknown"};
    return words[verdict];
}

struct short_text quote_time_text(uint64_t minutes)
{
    if (minutes > LIMIT_MAX_MINUTES)
        return text_short("no limit");
    return duration_text((int64_t)minutes * MINUTE_SECONDS);
}
