/* A forecast in words. */
#include "base/clock.h"
#include "base/zone.h"
#include "money/forecast.h"

/* Nearer than this, "in 4 d" is more useful than a date. */
#define NEAR_SECONDS (10 * DAY_SECONDS)

struct short_text forecast_run_out_text(const struct forecast *forecast)
{
    const int64_t wait_seconds = forecast->runs_out_at - forecast->now;
    if (wait_seconds < MINUTE_SECONDS)
        return text_short("now");
    if (wait_seconds < NEAR_SECONDS)
        return text_short("in %s", duration_brief_text(wait_seconds).text);
    return date_brief_text(forecast->runs_out_at, forecast->now);
}

/* An end is shown as its last day. */
static struct short_text last_day_text(const struct forecast *forecast, int64_t ends)
{
    const struct zone_scope zone = zone_enter(forecast->timezone);
    const struct short_text text = date_brief_text(ends - 1, forecast->now);
    zone_leave(zone);
    return text;
}

struct short_text forecast_brief_text(const struct forecast *forecast)
{
    if (forecast->money_ends_at)
        return text_short("to %s", last_day_text(forecast, forecast->money_ends_at).text);
    switch (forecast->outcome) {
    case FORECAST_NONE:
    case FORECAST_TOO_LITTLE_HISTORY:
        break;
    case FORECAST_LASTS:
        return text_short("lasts");
    case FORECAST_RUNS_OUT:
        return forecast_run_out_text(forecast);
    case FORECAST_SPENT:
        return text_short("SPENT");
    case FORECAST_ENDED:
        return text_short("ended");
    }
    return (struct short_text){""};
}

/* A period's end is shown as its last day, a reset as the day on which it happens. */
static struct short_text horizon_text(const struct forecast *forecast)
{
    const int64_t horizon = forecast_horizon(forecast);
    if (horizon == forecast->resets_at)
        return text_short("the reset on %s", date_brief_text(horizon, forecast->now).text);
    return text_short("the period's end, %s", date_brief_text(horizon - 1, forecast->now).text);
}

static struct short_text running_out_text(const struct forecast *forecast)
{
    const struct short_text when = forecast_run_out_text(forecast);
    if (forecast->is_by_running_jobs)
        return text_short("running jobs use it up %s", when.text);
    if (forecast->pace != PACE_NONE)
        return text_short("%s pace: runs out %s, before %s",
                          forecast->pace == PACE_OVER ? "over" : "on", when.text,
                          horizon_text(forecast).text);
    if (forecast->mode == MODE_DECAYING)
        return text_short("runs out %s: use outruns the decay", when.text);
    return text_short("runs out %s%s", when.text,
                      forecast->mode == MODE_UNKNOWN ? ", unless usage decays or is reset" : "");
}

static struct short_text lasting_text(const struct forecast *forecast, const struct rate *rate)
{
    if (forecast->pace == PACE_UNDER)
        return text_short("under pace: %s will lapse at %s",
                          rate_text(rate, rate_value(rate, forecast->lapsing_minutes)).text,
                          horizon_text(forecast).text);
    if (forecast_horizon(forecast))
        return text_short("%slasts to %s", forecast->pace == PACE_ON ? "on pace: " : "",
                          horizon_text(forecast).text);
    if (ratio_sign(forecast->minutes_per_day) == 0)
        return text_short("lasts: no use in %s", forecast_basis_text(forecast).text);
    if (forecast->mode == MODE_DECAYING)
        return text_short("lasts: with decay, usage levels off under the limit");
    return text_short("lasts for over ten years");
}

static struct short_text spent_text(const struct forecast *forecast)
{
    if (forecast->mode == MODE_DECAYING)
        return text_short("spent; decay refills it, with a half-life of %s",
                          duration_brief_text(forecast->half_life_seconds).text);
    if (forecast_horizon(forecast))
        return text_short("spent before %s", horizon_text(forecast).text);
    return text_short("spent");
}

static struct short_text refill_text(const struct forecast *forecast)
{
    const struct grant_date *refill = &forecast->refill;
    return text_short("%.24s %s %s", refill->grant.text,
                      refill->kind == TURN_START ? "starts" : "renews",
                      date_brief_text(refill->time, forecast->now).text);
}

struct short_text forecast_lapse_text(const struct forecast *forecast, const struct rate *rate)
{
    const struct grant_date *lapse = &forecast->lapse;
    return text_short("%s of %.24s lapses %s",
                      rate_text(rate, rate_value(rate, forecast->lapsing_minutes)).text,
                      lapse->grant.text, last_day_text(forecast, lapse->time).text);
}

/* In the site's zone. "" where the words for a budget without grants will do. */
static struct short_text grants_text(const struct forecast *forecast, const struct rate *rate)
{
    static const char *const paces[] = {[PACE_NONE] = "",
                                        [PACE_UNDER] = "under pace: ",
                                        [PACE_ON] = "on pace: ",
                                        [PACE_OVER] = "over pace: "};
    const bool runs_out = forecast->outcome == FORECAST_RUNS_OUT;
    const struct short_text when = forecast_run_out_text(forecast);
    if (forecast->outcome == FORECAST_ENDED)
        return text_short("its grants have ended");
    if (forecast->outcome == FORECAST_SPENT && forecast->refill.time)
        return text_short("nothing is left until %s", refill_text(forecast).text);
    if (forecast->is_by_running_jobs)
        return (struct short_text){""};
    if (forecast->lapse.time && runs_out)
        return text_short("%s; the rest runs out %s", forecast_lapse_text(forecast, rate).text,
                          when.text);
    if (forecast->lapse.time)
        return text_short("%s%s", paces[forecast->pace], forecast_lapse_text(forecast, rate).text);
    if (runs_out && forecast->refill.time)
        return text_short("%sruns out %s, before %s", paces[forecast->pace], when.text,
                          refill_text(forecast).text);
    return (struct short_text){""};
}

static struct short_text outcome_text(const struct forecast *forecast, const struct rate *rate)
{
    switch (forecast->outcome) {
    case FORECAST_NONE:
        break;
    case FORECAST_TOO_LITTLE_HISTORY:
        return text_short("too little history for a forecast");
    case FORECAST_LASTS:
        return lasting_text(forecast, rate);
    case FORECAST_RUNS_OUT:
        return running_out_text(forecast);
    case FORECAST_SPENT:
        return spent_text(forecast);
    case FORECAST_ENDED:
        return text_short("ended on %s, and nothing stops its jobs",
                          date_brief_text(forecast->period.ends - 1, forecast->now).text);
    }
    return (struct short_text){""};
}

struct short_text forecast_verdict_text(const struct forecast *forecast, const struct rate *rate)
{
    if (!forecast->has_grants)
        return outcome_text(forecast, rate);
    const struct zone_scope zone = zone_enter(forecast->timezone);
    struct short_text text = grants_text(forecast, rate);
    if (!*text.text)
        text = outcome_text(forecast, rate);
    zone_leave(zone);
    return text;
}

struct short_text forecast_basis_text(const struct forecast *forecast)
{
    if (forecast->basis == BASIS_HISTORY)
        return text_short("the last %d days", forecast->basis_days);
    return text_short("%s", forecast->basis == BASIS_PERIOD ? "the period so far" : "");
}
