#include "query/recent_use.h"

#include "source/daily_history.h"

/* The positions in a row's `use`. */
enum use_figure {
    USE_SECONDS,
    USE_FIRST_DAY,
    USE_FIRST_DAY_SECONDS,
    USE_ACTIVE_DAYS,
    USE_COUNT
};

struct recent_use_row {
    const char *holder;
    const char *tres;
    const uint64_t *use;
    size_t use_count;
};

static const struct field row_fields[] = {
    FIELD(recent_use_row, holder),
    FIELD(recent_use_row, tres),
    FIELD_NESTED(FIELD_LIST, "use", recent_use_row, use, &schema_count),
};
static const struct schema row_schema = SCHEMA_OF(recent_use_row, row_fields);

static const struct field fields[] = {
    FIELD_AS("starts", recent_use, burns.window.starts),
    FIELD_AS("ends", recent_use, burns.window.ends),
    FIELD_AS("has_users", recent_use, burns.window.has_users),
    FIELD_NESTED(FIELD_LIST, "burns", recent_use, rows, &row_schema),
};
static const struct schema schema = SCHEMA_OF(recent_use, fields);

enum status recent_use_read(struct source *source, const struct snapshot *snapshot,
                            struct burn_window window, struct burn_index *burns,
                            struct error *error)
{
    struct usage_history history = {0};
    const enum status status = daily_history_read(source, snapshot, &window, &history, error);
    if (status == STATUS_OK)
        *burns = burn_index_of(window, &history);
    usage_history_free(&history);
    return status;
}

/* Only these can have a forecast, so the others are left out of recordings. */
static void list_budgeted_tres(const struct priced_snapshot *priced, struct buffer *list)
{
    const struct snapshot *snapshot = priced->snapshot;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        buffer_list_once(list, config_rate(priced->config, snapshot, holder).tres);
        for (size_t j = 0; j < holder->counters.count; j++)
            if (holder->counters.items[j].limit_minutes != UNLIMITED)
                buffer_list_once(list, holder->counters.items[j].tres);
    }
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    const struct priced_snapshot *priced = question;
    struct recent_use *recent = answer->value;
    const enum status status = recent_use_read(
        source, priced->snapshot, burn_window_for(priced->snapshot), &recent->burns, error);
    struct recent_use_row *rows = arena_new(&answer->arena, recent->burns.count, sizeof *rows);
    struct buffer budgeted = {0};
    list_budgeted_tres(priced, &budgeted);
    for (size_t i = 0; i < recent->burns.count; i++) {
        const struct burn *burn = &recent->burns.burns[i];
        const uint64_t use[USE_COUNT] = {burn->seconds, (uint64_t)burn->first_day,
                                         burn->first_day_seconds, burn->active_days};
        if (text_list_has(buffer_text(&budgeted), burn->tres))
            rows[recent->row_count++] = (struct recent_use_row){
                burn->holder, burn->tres, arena_copy(&answer->arena, use, USE_COUNT, sizeof *use),
                USE_COUNT};
    }
    recent->rows = rows;
    buffer_free(&budgeted);
    return status;
}

static bool finish(struct query_answer *answer, const cJSON *json)
{
    (void)json;
    struct recent_use *recent = answer->value;
    for (size_t i = 0; i < recent->row_count; i++) {
        const struct recent_use_row *row = &recent->rows[i];
        if (row->use_count < USE_COUNT || row->use[USE_FIRST_DAY] > UINT32_MAX ||
            row->use[USE_ACTIVE_DAYS] > UINT32_MAX)
            return false;
        burn_index_add(&recent->burns, (struct burn){
                                           .holder = row->holder,
                                           .tres = row->tres,
                                           .seconds = row->use[USE_SECONDS],
                                           .first_day = (int64_t)row->use[USE_FIRST_DAY],
                                           .first_day_seconds = row->use[USE_FIRST_DAY_SECONDS],
                                           .active_days = (uint32_t)row->use[USE_ACTIVE_DAYS],
                                       });
    }
    const struct burn_window *window = &recent->burns.window;
    return (uint64_t)window->starts <= UINT32_MAX && (uint64_t)window->ends <= UINT32_MAX;
}

static void release(void *value)
{
    burn_index_free(&((struct recent_use *)value)->burns);
}

const struct query query_recent_use = {&schema, run, finish, release};

/* Names the parent whose budget runs out before this one; "" if none does. */
static struct short_text earlier_end_above(const struct forecast_inputs *inputs,
                                           const struct holder *holder, const struct forecast *own)
{
    const struct priced_snapshot *priced = inputs->priced;
    struct short_text text = {""};
    int64_t earliest = own->runs_out_at ? own->runs_out_at : forecast_horizon(own);
    while (own->outcome != FORECAST_SPENT && (holder = snapshot_parent(priced->snapshot, holder))) {
        if (!holder_has_limit(holder))
            continue;
        const struct balance balance = balance_of(priced, holder, NULL);
        const struct forecast forecast = forecast_of(priced, &balance, inputs->burns);
        if (balance.masked_by)
            continue;
        if (balance_grants_have_ended(&balance))
            return text_short("the grants of %s, above it, have ended", holder->name);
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

static struct ratio live_spent(const struct forecast_inputs *inputs, const struct balance *balance)
{
    const struct ratio uncounted_minutes = ratio_subtract(live_used_minutes(inputs->live, balance),
                                                          ratio_whole(balance->used_minutes));
    return ratio_add(balance_spent(balance), rate_value(&balance->rate, uncounted_minutes));
}

struct forecast_summary forecast_summary_of(const struct forecast_inputs *inputs,
                                            const struct balance *balance, const struct rate *rate)
{
    const struct forecast forecast = forecast_of(inputs->priced, balance, inputs->burns);
    struct forecast_summary summary = {
        .minutes_per_day = forecast.minutes_per_day,
        .runs_out_at = forecast.runs_out_at,
        .runs_out = forecast_brief_text(&forecast),
        .is_urgent = forecast_is_urgent(&forecast),
        .refills = forecast.outcome == FORECAST_SPENT && forecast.refill.time,
        .verdict = earlier_end_above(inputs, balance->holder, &forecast),
        .pace = forecast.even_share,
        .live_spent = live_spent(inputs, balance),
    };
    if (*summary.verdict.text)
        return summary;
    if (forecast.outcome != FORECAST_TOO_LITTLE_HISTORY || inputs->burns)
        summary.verdict = forecast_verdict_text(&forecast, rate);
    else if (inputs->has_history_failed)
        summary.verdict = text_short("no forecast: the history cannot be read");
    return summary;
}
