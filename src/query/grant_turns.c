#include "query/grant_turns.h"

#include <math.h>
#include <stdlib.h>

#include "base/counts.h"
#include "base/zone.h"

static void add_turn(struct grant_turns *turns, const struct grant *grant, enum turn_kind kind,
                     int64_t time)
{
    *APPEND(turns->items, turns->count) =
        (struct turn){.kind = kind, .time = time, .grant = grant->name};
}

static void add_past(struct grant_turns *turns, const struct grant *grant, int64_t since)
{
    /* One that was ended before its start never was. */
    if (grant->state == GRANT_FUTURE ||
        (grant->state == GRANT_ENDED && grant->period_ends <= grant->terms.starts))
        return;
    add_turn(turns, grant, TURN_START, grant->terms.starts);
    for (int64_t at = signed_larger(since - 1, grant->terms.starts);
         grant->terms.every != RENEWS_NEVER;) {
        const int64_t next = grant_period_at(&grant->terms, at).ends;
        if (next <= at || next > grant->period_starts)
            break;
        add_turn(turns, grant, TURN_RENEWAL, next);
        at = next;
    }
    if (grant->state == GRANT_ENDED)
        add_turn(turns, grant, TURN_END, grant->period_ends);
}

struct grant_turns grant_turns_of(const struct priced_snapshot *priced,
                                  const struct balance *balance, const struct forecast *forecast,
                                  struct time_range range)
{
    struct grant_turns turns = {0};
    if (!balance->book)
        return turns;
    turns.outlook = outlook_of(priced, balance, forecast_minutes_per_second(forecast), range.ends);

    const struct grant_list grants = turns.outlook.book->grants;
    const struct zone_scope zone = zone_enter(priced->config->timezone);
    for (size_t i = 1; i < grants.count; i++)
        add_past(&turns, &grants.items[i], range.starts);
    zone_leave(zone);
    for (size_t i = 0; i < turns.outlook.turn_count; i++)
        *APPEND(turns.items, turns.count) = turns.outlook.turns[i];
    return turns;
}

void grant_turns_free(struct grant_turns *turns)
{
    free(turns->items);
    outlook_free(&turns->outlook);
    *turns = (struct grant_turns){0};
}

double grant_turns_left_minutes(const struct grant_turns *turns, const struct balance *balance,
                                const struct forecast *forecast, int64_t moment)
{
    double left = (double)balance->limit_minutes - (double)balance->used_minutes;
    double per_second = forecast_minutes_per_second(forecast);
    int64_t since = forecast->now;
    if (forecast->is_by_running_jobs && forecast->runs_out_at > since)
        per_second = left / (double)(forecast->runs_out_at - since);
    for (size_t i = 0; i < turns->outlook.turn_count; i++) {
        const struct turn *turn = &turns->outlook.turns[i];
        if (turn->time > moment)
            break;
        left = turn->left_minutes;
        per_second = forecast_minutes_per_second(forecast);
        since = signed_larger(since, turn->time);
    }
    return fmax(0, left - (per_second * (double)(moment - since)));
}
