#include "money/forecast.h"

#include <math.h>

#include "base/clock.h"
#include "base/counts.h"
#include "money/budget_row.h"
#include "rules/enforcement/time_to_limit.h"
#include "rules/usage.h"
#include "rules/visibility.h"

#define MIN_HISTORY_DAYS 3
#define URGENT_SECONDS (7 * DAY_SECONDS)
#define FOR_YEARS_SECONDS (3653 * DAY_SECONDS)

static const double pace_tolerance = 0.05;

static double days_between(int64_t from, int64_t to)
{
    return (double)(to - from) / (double)DAY_SECONDS;
}

static void find_mode(struct forecast *forecast, const struct policy *policy,
                      const struct balance *balance)
{
    const enum enforcement enforcement = policy_enforcement(policy);
    if (enforcement == ENFORCEMENT_UNKNOWN || enforcement == ENFORCEMENT_NOT_COUNTED) {
        forecast->mode = enforcement == ENFORCEMENT_UNKNOWN ? MODE_UNKNOWN : MODE_NOT_COUNTED;
        return;
    }
    const bool resets =
        policy_reset_window(policy, forecast->now, &forecast->was_reset_at, &forecast->resets_at);
    forecast->half_life_seconds =
        usage_half_life_seconds(policy, balance->holder, balance->rate.tres);
    if (forecast->half_life_seconds > 0)
        forecast->mode = MODE_DECAYING;
    else
        forecast->mode = resets ? MODE_RESETTING : MODE_CUMULATIVE;
}

/* The database knows nothing of UsageFactor. The default QOS is the best guess at it. */
static double usual_usage_factor(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct short_text name = text_short("qos:%s", holder->settings.default_qos);
    return usage_factor_of_qos(snapshot_find_holder(snapshot, name.text));
}

static void set_burn(struct forecast *forecast, enum burn_basis basis, double days,
                     double minutes_per_day)
{
    forecast->basis = basis;
    forecast->basis_days = (int)lround(days);
    forecast->minutes_per_day = ratio_from_double(minutes_per_day);
}

/* Whether the counter holds more than the window and today can account for. */
static bool was_used_earlier(const struct balance *balance, const struct burn *burn)
{
    const double today_minutes = balance->burn_per_minute * 24 * 60;
    return (double)balance->used_minutes > (2 * (double)burn->seconds / 60) + today_minutes;
}

/*
 * Idle days at the start of the window count only for a holder that works in bursts. For one that
 * has just started, they would understate the burn and put the date too late.
 */
static void burn_from_history(struct forecast *forecast, const struct snapshot *snapshot,
                              const struct balance *balance, const struct burn_index *burns)
{
    const struct holder *owner = budget_owner_of(snapshot, balance->holder);
    const struct burn_window window = burns->window;
    const double window_days = days_between(window.starts, window.ends);
    const struct burn *burn = burn_index_find(burns, owner->name, balance->rate.tres);
    if (!burn) {
        const bool others_have_history =
            burns->first_day &&
            round(days_between(burns->first_day, window.ends)) >= MIN_HISTORY_DAYS;
        const bool may_be_withheld =
            balance->used_minutes > 0 && !visibility_includes_history(snapshot, owner);
        if (others_have_history && !may_be_withheld && !(balance->burn_per_minute > 0))
            set_burn(forecast, BASIS_HISTORY, window_days, 0);
        return;
    }
    const double factor = usual_usage_factor(snapshot, owner);
    const double minutes = factor * (double)burn->seconds / 60;
    const double days = days_between(burn->first_day, window.ends);
    const bool is_long_enough = round(days) >= MIN_HISTORY_DAYS;
    const bool is_daily = is_long_enough && burn->active_days >= round(days);
    if (burn->first_day == window.starts || (!is_daily && was_used_earlier(balance, burn))) {
        set_burn(forecast, BASIS_HISTORY, window_days, minutes / window_days);
    } else if (is_long_enough) {
        /* Its first day may have been only part of a day. */
        const double later_minutes = minutes - (factor * (double)burn->first_day_seconds / 60);
        set_burn(forecast, BASIS_HISTORY, days, fmax(minutes / days, later_minutes / (days - 1)));
    }
}

int64_t forecast_origin(const struct forecast *forecast)
{
    return forecast->was_reset_at ? forecast->was_reset_at : forecast->period.starts;
}

static void burn_from_period(struct forecast *forecast, const struct balance *balance,
                             const struct burn_index *burns)
{
    if (forecast->mode != MODE_CUMULATIVE && forecast->mode != MODE_RESETTING)
        return;
    const int64_t origin = forecast_origin(forecast);
    const int64_t starts = origin && burns ? burn_window_moment(&burns->window, origin) : origin;
    const double days = starts ? days_between(starts, forecast->now) : 0;
    if (days >= MIN_HISTORY_DAYS)
        set_burn(forecast, BASIS_PERIOD, days, balance_spent_minutes(balance) / days);
}

int64_t forecast_horizon(const struct forecast *forecast)
{
    const int64_t ends = forecast->period.ends > forecast->now ? forecast->period.ends : 0;
    return forecast->resets_at && (!ends || forecast->resets_at < ends) ? forecast->resets_at
                                                                        : ends;
}

double forecast_minutes_per_second(const struct forecast *forecast)
{
    return forecast->basis == BASIS_NONE
               ? 0
               : ratio_to_double(forecast->minutes_per_day) / (double)DAY_SECONDS;
}

static struct usage_curve curve_of(const struct forecast *forecast, const struct balance *balance,
                                   double per_second)
{
    return (struct usage_curve){(double)balance->used_minutes, per_second,
                                usage_decay_per_second(forecast->half_life_seconds)};
}

double forecast_used_minutes_at(const struct forecast *forecast, const struct balance *balance,
                                int64_t moment)
{
    return usage_after(curve_of(forecast, balance, forecast_minutes_per_second(forecast)),
                       (double)(moment - forecast->now));
}

/* INFINITY if a steady burn never reaches the limit. */
static double seconds_to_limit(const struct forecast *forecast, const struct balance *balance,
                               double per_second)
{
    return usage_time_to_reach(curve_of(forecast, balance, per_second),
                               (double)balance->limit_minutes);
}

/* A job with no time limit is assumed to run for one more day. */
static double seconds_under_running_jobs(const struct forecast *forecast,
                                         const struct priced_snapshot *priced,
                                         const struct balance *balance)
{
    if (balance->promised_minutes < balance->limit_minutes - balance->used_minutes)
        return INFINITY;
    const double soonest = seconds_to_limit(forecast, balance, balance->burn_per_minute / 60);
    const double horizon_seconds =
        (double)(balance->promised_minutes == UNLIMITED ? DAY_SECONDS : FOR_YEARS_SECONDS);
    if (soonest > horizon_seconds)
        return INFINITY;
    double seconds = (double)time_to_limit_seconds(priced->snapshot, balance->holder,
                                                   balance->rate.tres, NO_STARTING_JOBS);
    if (forecast->mode == MODE_DECAYING)
        seconds = fmax(seconds, soonest);
    return seconds > horizon_seconds ? INFINITY : seconds;
}

static void find_outcome(struct forecast *forecast, const struct priced_snapshot *priced,
                         const struct balance *balance)
{
    if (balance->used_minutes >= balance->limit_minutes) {
        forecast->outcome = FORECAST_SPENT;
        return;
    }
    if (forecast->period.ends && forecast->period.ends <= forecast->now) {
        forecast->outcome = FORECAST_ENDED;
        return;
    }
    const double by_burn =
        seconds_to_limit(forecast, balance, forecast_minutes_per_second(forecast));
    const double by_jobs = seconds_under_running_jobs(forecast, priced, balance);
    const int64_t horizon = forecast_horizon(forecast);
    const double seconds = fmin(by_burn, by_jobs);
    if (seconds < (double)(horizon ? horizon - forecast->now : FOR_YEARS_SECONDS)) {
        forecast->outcome = FORECAST_RUNS_OUT;
        forecast->runs_out_at = forecast->now + llround(seconds);
        forecast->is_by_running_jobs = by_jobs < by_burn;
    } else {
        forecast->outcome =
            forecast->basis == BASIS_NONE ? FORECAST_TOO_LITTLE_HISTORY : FORECAST_LASTS;
    }
}

/* `left_minutes` at the end: negative for what the burn would have needed on top. */
static enum pace pace_of(const struct forecast *forecast, const struct balance *balance,
                         double left_minutes)
{
    const double tolerated_minutes = pace_tolerance * balance_whole_minutes(balance);
    if (forecast->is_by_running_jobs || left_minutes < -tolerated_minutes)
        return PACE_OVER;
    return left_minutes > tolerated_minutes ? PACE_UNDER : PACE_ON;
}

/* A budget that decays refills, so it has no pace and nothing lapses. */
static void find_pace(struct forecast *forecast, const struct balance *balance)
{
    const int64_t horizon = forecast_horizon(forecast);
    if (!horizon || forecast->mode == MODE_DECAYING)
        return;
    const int64_t starts = forecast_origin(forecast);
    if (starts && starts < forecast->now)
        forecast->even_share = (double)(forecast->now - starts) / (double)(horizon - starts);
    if (forecast->outcome != FORECAST_LASTS && forecast->outcome != FORECAST_RUNS_OUT)
        return;

    const double limit = (double)balance->limit_minutes;
    const double left = limit - forecast_used_minutes_at(forecast, balance, horizon);
    if (forecast->outcome == FORECAST_LASTS)
        forecast->lapsing_minutes = ratio_whole((wide_int)fmax(0, round(left)));
    forecast->pace = pace_of(forecast, balance, left);
}

/* Money with no end of its own keeps the configured period, if that is not over. */
static struct period period_with_grants(const struct book *book, struct period configured,
                                        int64_t now)
{
    struct period period = grants_period(book);
    if (configured.ends <= now)
        return period;
    if (!period.ends)
        return configured;
    if (ratio_sign(book->grants.items->left) > 0) {
        period.starts =
            configured.starts ? signed_smaller(period.starts, configured.starts) : period.starts;
        period.ends = signed_larger(period.ends, configured.ends);
    }
    return period;
}

static struct grant_date date_of(const struct turn *turn)
{
    return (struct grant_date){turn->time, turn->kind, text_short("%s", turn->grant)};
}

static struct grant_date first_refill(const struct outlook *outlook, int64_t from)
{
    for (size_t i = 0; i < outlook->turn_count; i++) {
        const struct turn *turn = &outlook->turns[i];
        if (turn->kind != TURN_END && turn->time >= from && turn->left_minutes >= 1)
            return date_of(turn);
    }
    return (struct grant_date){0};
}

/* Running jobs count only up to the next date, which moves the limit that they run against. */
static void find_outcome_of_grants(struct forecast *forecast, const struct priced_snapshot *priced,
                                   const struct balance *balance, const struct outlook *outlook)
{
    if (balance_is_spent(balance)) {
        forecast->outcome = FORECAST_SPENT;
        forecast->refill = first_refill(outlook, 0);
        return;
    }
    const int64_t event = book_next_event(outlook->book);
    const double by_jobs = seconds_under_running_jobs(forecast, priced, balance);
    const int64_t jobs_end_it_at = isfinite(by_jobs) ? forecast->now + llround(by_jobs) : 0;
    forecast->is_by_running_jobs = jobs_end_it_at && (!event || jobs_end_it_at < event) &&
                                   (!outlook->runs_out_at || jobs_end_it_at < outlook->runs_out_at);
    forecast->runs_out_at = forecast->is_by_running_jobs ? jobs_end_it_at : outlook->runs_out_at;

    if (forecast->runs_out_at) {
        forecast->outcome = FORECAST_RUNS_OUT;
        forecast->refill = first_refill(outlook, forecast->runs_out_at);
    } else {
        forecast->outcome =
            forecast->basis == BASIS_NONE ? FORECAST_TOO_LITTLE_HISTORY : FORECAST_LASTS;
        forecast->money_ends_at = outlook->ends_at;
    }
}

static void find_pace_of_grants(struct forecast *forecast, const struct balance *balance,
                                const struct outlook *outlook)
{
    const struct turn *lapse = outlook_chief_lapse(outlook, forecast->runs_out_at);
    const int64_t horizon = forecast_horizon(forecast);
    if (forecast->outcome != FORECAST_LASTS && forecast->outcome != FORECAST_RUNS_OUT)
        return;
    if (lapse) {
        forecast->lapse = date_of(lapse);
        forecast->lapsing_minutes = ratio_whole((wide_int)round(lapse->lapsing_minutes));
    }
    if (forecast->runs_out_at && forecast->runs_out_at < horizon) {
        const int64_t dry_until =
            forecast->refill.time ? signed_smaller(forecast->refill.time, horizon) : horizon;
        forecast->pace = pace_of(forecast, balance,
                                 forecast_minutes_per_second(forecast) *
                                     (double)(forecast->runs_out_at - dry_until));
    } else if (horizon && !forecast->runs_out_at) {
        forecast->pace = pace_of(forecast, balance, lapse ? lapse->lapsing_minutes : 0);
    }
}

static void follow_grants(struct forecast *forecast, const struct priced_snapshot *priced,
                          const struct balance *balance, struct period configured)
{
    const int64_t until = signed_larger(forecast->period.ends, book_next_event(balance->book));
    struct outlook outlook =
        outlook_of(priced, balance, forecast_minutes_per_second(forecast), until);
    find_outcome_of_grants(forecast, priced, balance, &outlook);
    find_pace_of_grants(forecast, balance, &outlook);
    if (forecast_horizon(forecast))
        forecast->even_share = grants_even_share(outlook.book, configured, forecast->now);
    outlook_free(&outlook);
}

struct forecast forecast_of(const struct priced_snapshot *priced, const struct balance *balance,
                            const struct burn_index *burns)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *holder = balance->holder;
    const struct holder *owner = budget_owner_of(snapshot, holder);
    const struct period configured = config_period(priced->config, snapshot, owner);
    struct forecast forecast = {
        .now = snapshot->cluster.taken_at,
        .period = configured,
        .has_grants = balance_has_grants(balance) || balance_grants_have_ended(balance),
    };
    if (forecast.has_grants) {
        forecast.timezone = priced->config->timezone;
        forecast.period = period_with_grants(balance->book, configured, forecast.now);
    }
    find_mode(&forecast, &snapshot->policy, balance);
    if (balance->usage != KNOWLEDGE_KNOWN)
        return forecast;
    if (burns && burn_index_covers(burns, owner))
        burn_from_history(&forecast, snapshot, balance, burns);
    else if (burns || owner->key.kind == HOLDER_QOS)
        burn_from_period(&forecast, balance, burns);
    if (balance->limit_state != LIMIT_SET || forecast.mode == MODE_NOT_COUNTED ||
        balance->budget_state == BUDGET_UNSEEN || balance->masked_by)
        return forecast;

    if (balance_grants_have_ended(balance)) {
        forecast.outcome = FORECAST_ENDED;
    } else if (forecast.has_grants) {
        follow_grants(&forecast, priced, balance, configured);
    } else {
        find_outcome(&forecast, priced, balance);
        find_pace(&forecast, balance);
    }
    return forecast;
}

bool forecast_is_urgent(const struct forecast *forecast)
{
    return forecast->outcome == FORECAST_RUNS_OUT &&
           (forecast->pace == PACE_OVER || forecast->runs_out_at - forecast->now < URGENT_SECONDS);
}
