#include "ui/frame/forecast_cache.h"

#include <stdlib.h>

#include "base/clock.h"
#include "money/live_usage.h"
#include "ui/frame/burn_answer.h"

/* The window moves once a day, and the database's last day is summed soon after midnight. */
#define HISTORY_MAX_AGE_SECONDS (2 * HOUR_SECONDS)

struct outlook {
    const struct console *console;
    struct burn_index burns;
    enum answer_state state;
    uint64_t serial;
    struct live_index *live;
};

struct outlook *outlook_new(void)
{
    return memory_new(1, sizeof(struct outlook));
}

void outlook_free(struct outlook *outlook)
{
    if (!outlook)
        return;
    burn_index_free(&outlook->burns);
    live_index_free(outlook->live);
    free(outlook);
}

void outlook_update(struct outlook *outlook, struct console *console)
{
    outlook->console = console;
    live_index_free(outlook->live);
    outlook->live = live_index_new(console_ledger(console)->snapshot);

    const struct answer answer =
        console_fetch(console, "burn", HISTORY_MAX_AGE_SECONDS, burn_answer_work, console);
    if (answer.state == outlook->state && answer.serial == outlook->serial)
        return;
    outlook->state = answer.state;
    outlook->serial = answer.serial;
    burn_index_free(&outlook->burns);
    if (answer.state == ANSWER_READY)
        outlook->burns = burn_answer_parse(answer.text);
}

struct forecast outlook_forecast(const struct outlook *outlook, const struct ledger *ledger,
                                 const struct balance *balance)
{
    return forecast_of(ledger, balance, outlook->state == ANSWER_READY ? &outlook->burns : NULL);
}

/* A budget that lasts is little comfort under a parent that does not. */
static struct short_text earlier_end_above(const struct outlook *outlook,
                                           const struct ledger *ledger, const struct holder *holder,
                                           const struct forecast *own)
{
    struct short_text text = {""};
    int64_t earliest = own->runs_out_at ? own->runs_out_at : forecast_horizon(own);
    while (own->outcome != FORECAST_SPENT && (holder = snapshot_parent(ledger->snapshot, holder))) {
        if (!holder_has_limit(holder))
            continue;
        const struct balance balance = ledger_balance(ledger, holder, NULL);
        const struct forecast forecast = outlook_forecast(outlook, ledger, &balance);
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

struct prospect outlook_prospect(const struct outlook *outlook, const struct ledger *ledger,
                                 const struct balance *balance)
{
    const struct forecast forecast = outlook_forecast(outlook, ledger, balance);
    const struct rate rate = console_rate(outlook->console, balance->rate);
    struct prospect prospect = {
        .minutes_per_day = forecast.minutes_per_day,
        .runs_out_at = forecast.runs_out_at,
        .runs_out = forecast_brief_text(&forecast),
        .is_urgent = forecast_is_urgent(&forecast),
        .verdict = earlier_end_above(outlook, ledger, balance->holder, &forecast),
        .pace = forecast.even_share,
        .live_minutes = live_used_minutes(outlook->live, balance),
    };
    if (*prospect.verdict.text)
        return prospect;
    if (forecast.outcome != FORECAST_TOO_LITTLE_HISTORY || outlook->state == ANSWER_READY)
        prospect.verdict = forecast_verdict_text(&forecast, &rate);
    else if (outlook->state == ANSWER_FAILED)
        prospect.verdict = text_short("no forecast: the history cannot be read");
    return prospect;
}
