#include "ui/frame/forecast_cache.h"

#include <stdlib.h>

#include "base/clock.h"
#include "money/live_usage.h"
#include "query/recent_use.h"

/* The window moves once a day, and the database's last day is summed soon after midnight. */
#define HISTORY_MAX_AGE_SECONDS (2 * HOUR_SECONDS)

struct forecast_cache {
    const struct console *console;
    struct burn_index burns;
    enum answer_state state;
    uint64_t serial;
    struct live_index *live;
};

struct forecast_cache *forecast_cache_new(void)
{
    return memory_new(1, sizeof(struct forecast_cache));
}

void forecast_cache_free(struct forecast_cache *forecasts)
{
    if (!forecasts)
        return;
    burn_index_free(&forecasts->burns);
    live_index_free(forecasts->live);
    free(forecasts);
}

void forecast_cache_update(struct forecast_cache *forecasts, struct console *console)
{
    forecasts->console = console;
    live_index_free(forecasts->live);
    forecasts->live = live_index_new(console_priced_snapshot(console)->snapshot);

    const struct answer answer =
        console_fetch(console, "burn", HISTORY_MAX_AGE_SECONDS, burn_answer_work, console);
    if (answer.state == forecasts->state && answer.serial == forecasts->serial)
        return;
    forecasts->state = answer.state;
    forecasts->serial = answer.serial;
    burn_index_free(&forecasts->burns);
    if (answer.state == ANSWER_READY)
        forecasts->burns = burn_answer_parse(answer.text);
}

struct forecast forecast_cache_forecast(const struct forecast_cache *forecasts,
                                        const struct priced_snapshot *priced,
                                        const struct balance *balance)
{
    return forecast_of(priced, balance,
                       forecasts->state == ANSWER_READY ? &forecasts->burns : NULL);
}

/* A budget that lasts is little comfort under a parent that does not. */
static struct short_text earlier_end_above(const struct forecast_cache *forecasts,
                                           const struct priced_snapshot *priced,
                                           const struct holder *holder, const struct forecast *own)
{
    struct short_text text = {""};
    int64_t earliest = own->runs_out_at ? own->runs_out_at : forecast_horizon(own);
    while (own->outcome != FORECAST_SPENT && (holder = snapshot_parent(priced->snapshot, holder))) {
        if (!holder_has_limit(holder))
            continue;
        const struct balance balance = balance_of(priced, holder, NULL);
        const struct forecast forecast = forecast_cache_forecast(forecasts, priced, &balance);
        if (balance.masked_by)
            continue;
        if (forecast.outcome == FORECAST_SPENT)
            return text_short("%s, above it, is spent", holder->name);
        if (forecast.runs_out_at && (!earliest || forecast.runs_out_at < earliest)) {
            earliest = forecast.runs_out_at;
            text = text_short("%s, above it, runs out first: %s", holder->name,
                              forecast_brief_text(&forecast).text);
        }
    }
    return text;
}

struct prospect forecast_cache_prospect(const struct forecast_cache *forecasts,
                                        const struct priced_snapshot *priced,
                                        const struct balance *balance)
{
    const struct forecast forecast = forecast_cache_forecast(forecasts, priced, balance);
    const struct rate rate = console_rate(forecasts->console, balance->rate);
    struct prospect prospect = {
        .minutes_per_day = forecast.minutes_per_day,
        .runs_out_at = forecast.runs_out_at,
        .runs_out = forecast_brief_text(&forecast),
        .is_urgent = forecast_is_urgent(&forecast),
        .verdict = earlier_end_above(forecasts, priced, balance->holder, &forecast),
        .pace = forecast.even_share,
        .live_minutes = live_used_minutes(forecasts->live, balance),
    };
    if (*prospect.verdict.text)
        return prospect;
    if (forecast.outcome != FORECAST_TOO_LITTLE_HISTORY || forecasts->state == ANSWER_READY)
        prospect.verdict = forecast_verdict_text(&forecast, &rate);
    else if (forecasts->state == ANSWER_FAILED)
        prospect.verdict = text_short("no forecast: the history cannot be read");
    return prospect;
}
