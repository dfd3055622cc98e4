#include "money/burndown.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "money/job_cost.h"
#include "rules/usage.h"

/* The database sums an hour some time after its end. */
#define ROLLUP_LAG_MINUTES 90
#define LEVEL_DAYS 7

static const double tolerance = 0.01;

static int64_t last_reset(const struct policy *policy, const struct forecast *forecast,
                          int64_t moment)
{
    int64_t starts = 0;
    int64_t ends = 0;
    return forecast->resets_at && policy_reset_window(policy, moment, &starts, &ends) ? starts : 0;
}

/* The level at which a decaying counter settles, if usage was always as in the first week. */
static double opening_level(struct daily_use use, double decay_per_day)
{
    const size_t days = use.day_count < LEVEL_DAYS ? use.day_count : LEVEL_DAYS;
    double minutes = 0;
    for (size_t i = 0; i < days; i++)
        minutes += (double)use.seconds[i] / 60;
    return use.seconds[0] ? minutes / (double)days / decay_per_day : 0;
}

/* Replays the daily usage with Slurm's decay and resets. Returns the day of the last reset. */
static size_t replay_days(struct burndown *burndown, const struct policy *policy,
                          const struct forecast *forecast, struct daily_use use)
{
    const double decay = usage_decay_per_second(forecast->half_life_seconds);
    double minutes = decay > 0 ? opening_level(use, decay * (double)DAY_SECONDS) : 0;
    size_t since = 0;
    for (int64_t starts = use.starts; !burndown->count || starts < forecast->now;) {
        const size_t position = burndown->count;
        const int64_t midnight = date_midnight(starts, 1);
        const int64_t ends = signed_smaller(midnight, forecast->now);
        const double added = position < use.day_count ? (double)use.seconds[position] / 60 : 0;
        if (last_reset(policy, forecast, starts) == starts) {
            since = position;
            minutes = 0;
            burndown->history_minutes = 0;
        }
        const struct usage_curve by_day = {minutes, added, decay * (double)(ends - starts)};
        const double closing = usage_after(by_day, 1);
        *APPEND(burndown->days, burndown->count) =
            (struct burndown_day){starts, ends, minutes, closing};
        burndown->history_minutes += added;
        minutes = closing;
        starts = midnight;
    }
    return since;
}

/* What the counter held when the range began is not known, if it has been reset since. */
static void blank_days_before_first_reset(struct burndown *burndown, const struct policy *policy,
                                          const struct forecast *forecast, size_t since)
{
    for (size_t i = 0; i < since; i++) {
        struct burndown_day *day = &burndown->days[i];
        if (last_reset(policy, forecast, day->starts) == day->starts)
            return;
        day->opening_minutes = day->closing_minutes = NAN;
    }
}

/* The database lacks the current hour: estimate it from running jobs, up to the counter. */
static void add_current_hour(struct burndown_day *today, const struct snapshot *snapshot,
                             const struct balance *balance)
{
    const int64_t hour_starts = date_hour_start(today->ends);
    double minutes = 0;
    for (size_t i = 0; i < snapshot->job_count; i++) {
        const struct job *job = &snapshot->jobs[i];
        const int64_t since = signed_larger(job->start_time, hour_starts);
        if (job->phase != PHASE_PENDING && since < today->ends &&
            snapshot_job_counts_for(snapshot, job, balance->holder))
            minutes += ratio_to_double(
                job_cost_minutes(snapshot, job, balance->rate.tres, today->ends - since));
    }
    const double unexplained = (double)balance->used_minutes - today->closing_minutes;
    today->closing_minutes += fmax(0, fmin(minutes, unexplained));
}

static void fit_to_counter(struct burndown *burndown, size_t since, double used, bool scales)
{
    const double replayed = burndown->days[burndown->count - 1].closing_minutes;
    const double scale = scales && replayed > 0 ? used / replayed : 1;
    const double shift = used - (replayed * scale);
    for (size_t i = since; i < burndown->count; i++) {
        struct burndown_day *day = &burndown->days[i];
        day->opening_minutes = (day->opening_minutes * scale) + shift;
        day->closing_minutes = (day->closing_minutes * scale) + shift;
    }
}

/* Either may lag: the history by its hourly roll-up, the counter by a PriorityCalcPeriod. */
static enum mismatch mismatch_of(const struct burndown *burndown, const struct snapshot *snapshot,
                                 const struct balance *balance, const struct forecast *forecast,
                                 bool began_at_zero)
{
    const double used = (double)balance->used_minutes;
    const int64_t tick_seconds = usage_calc_period_seconds(snapshot);
    const double lag_minutes =
        burndown->history_minutes > used ? (double)tick_seconds / 60 : ROLLUP_LAG_MINUTES;
    const double slack = 1 + (tolerance * used) + (balance->burn_per_minute * lag_minutes);
    if (fabs(burndown->history_minutes - used) <= slack)
        return MISMATCH_NONE;
    if (forecast->mode == MODE_DECAYING)
        return MISMATCH_DECAY;
    if (burndown->history_minutes > used)
        return MISMATCH_HISTORY_MORE;
    return began_at_zero ? MISMATCH_COUNTER_MORE : MISMATCH_NONE;
}

struct burndown burndown_of(const struct snapshot *snapshot, const struct balance *balance,
                            const struct forecast *forecast, struct daily_use use)
{
    const struct policy *policy = &snapshot->policy;
    struct burndown burndown = {0};
    if (!use.day_count || use.starts > forecast->now)
        return burndown;
    const size_t since = replay_days(&burndown, policy, forecast, use);
    burndown.compared_since = burndown.days[since].starts;
    const bool was_reset = last_reset(policy, forecast, forecast->now) == burndown.compared_since;
    const bool decays = forecast->mode == MODE_DECAYING;
    if (!decays)
        blank_days_before_first_reset(&burndown, policy, forecast, since);
    if (forecast->mode == MODE_NOT_COUNTED)
        return burndown;
    /* A counter runs on through a grant's periods, and a kept budget's began after its history. */
    const bool began_at_zero =
        was_reset || (!forecast->has_grants && use.starts <= forecast->period.starts);
    const bool is_kept = budget_owner_of(snapshot, balance->holder) != balance->holder;
    if (!is_kept)
        burndown.mismatch = mismatch_of(&burndown, snapshot, balance, forecast, began_at_zero);
    const double used = (double)balance->used_minutes;
    /* A shift would start the counter below 0, and chart more left than the budget has. */
    const bool counter_lags =
        !is_kept && burndown.mismatch == MISMATCH_NONE && burndown.history_minutes > used;
    add_current_hour(&burndown.days[burndown.count - 1], snapshot, balance);
    fit_to_counter(&burndown, since, used, decays || was_reset || counter_lags);
    return burndown;
}

void burndown_free(struct burndown *burndown)
{
    free(burndown->days);
    *burndown = (struct burndown){0};
}

double burndown_used_minutes_at(const struct burndown *burndown, int64_t moment)
{
    for (size_t i = burndown->count; i-- > 0;) {
        const struct burndown_day *day = &burndown->days[i];
        if (moment < day->starts)
            continue;
        if (moment >= day->ends)
            return day->closing_minutes;
        const double share = (double)(moment - day->starts) / (double)(day->ends - day->starts);
        return day->opening_minutes + (share * (day->closing_minutes - day->opening_minutes));
    }
    return NAN;
}
