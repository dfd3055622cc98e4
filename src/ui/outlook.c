#include "ui/outlook.h"

#include <stdlib.h>

#include "base/clock.h"
#include "budget/live.h"
#include "cluster/json.h"

/* The window moves once a day, and the database's last day is summed soon after midnight. */
#define HISTORY_MAX_AGE_SECONDS (2 * HOUR_SECONDS)

/* The places in the array "use" of an answer's row. */
enum use_figure {
    USE_SECONDS,
    USE_FIRST_DAY,
    USE_FIRST_DAY_SECONDS,
    USE_ACTIVE_DAYS,
    USE_COUNT
};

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

static void list_once(struct buffer *list, const char *tres)
{
    if (text_list_has(buffer_text(list), tres))
        return;
    buffer_separate(list, ",");
    buffer_add_text(list, tres);
}

/* Only these can have a forecast; recordings are spared the rest. */
static void list_budgeted_tres(const struct ledger *ledger, struct buffer *list)
{
    const struct snapshot *snapshot = ledger->snapshot;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        list_once(list, config_rate(ledger->config, snapshot, holder).tres);
        for (size_t j = 0; j < holder->counters.count; j++)
            if (holder->counters.items[j].limit_minutes != UNLIMITED)
                list_once(list, holder->counters.items[j].tres);
    }
}

static cJSON *burn_to_json(const struct burn *burn)
{
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "holder", burn->holder);
    cJSON_AddStringToObject(row, "tres", burn->tres);
    cJSON *use = cJSON_AddArrayToObject(row, "use");
    const uint64_t figures[USE_COUNT] = {burn->seconds, (uint64_t)burn->first_day,
                                         burn->first_day_seconds, burn->active_days};
    for (size_t i = 0; i < USE_COUNT; i++)
        cJSON_AddItemToArray(use, json_from_uint64(figures[i]));
    return row;
}

static void write_burns(const struct ledger *ledger, const struct burn_index *burns,
                        struct buffer *answer)
{
    struct buffer budgeted = {0};
    list_budgeted_tres(ledger, &budgeted);
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "starts", (double)burns->window.starts);
    cJSON_AddNumberToObject(object, "ends", (double)burns->window.ends);
    cJSON_AddBoolToObject(object, "has_users", burns->window.has_users);
    cJSON *rows = cJSON_AddArrayToObject(object, "burns");
    for (size_t i = 0; i < burns->count; i++)
        if (text_list_has(buffer_text(&budgeted), burns->burns[i].tres))
            cJSON_AddItemToArray(rows, burn_to_json(&burns->burns[i]));
    char *text = memory_require(cJSON_PrintUnformatted(object));
    buffer_add_text(answer, text);
    cJSON_free(text);
    cJSON_Delete(object);
    buffer_free(&budgeted);
}

static enum status fetch_burns(struct source *source, void *context, struct buffer *answer,
                               struct error *error)
{
    const struct ledger *ledger = console_ledger(context);
    const struct burn_window window = burn_window_for(ledger->snapshot);
    const struct history_request request = {window.starts, window.ends, NULL, window.has_users};
    struct usage_history history = {0};
    const enum status status = source_history(source, &request, &history, error);
    if (status == STATUS_OK) {
        struct burn_index burns = burn_index_of(window, &history);
        write_burns(ledger, &burns, answer);
        burn_index_free(&burns);
    }
    usage_history_free(&history);
    return status;
}

/* 0 for whatever is not a count of 32 bits, as a damaged recording may hold. */
static uint32_t small_count(const cJSON *item)
{
    uint64_t count = 0;
    return json_to_uint64(item, &count) && count <= UINT32_MAX ? (uint32_t)count : 0;
}

static struct burn_index read_burns(const char *text)
{
    cJSON *object = cJSON_Parse(text);
    struct burn_index burns = {
        .window = {
            .starts = small_count(cJSON_GetObjectItem(object, "starts")),
            .ends = small_count(cJSON_GetObjectItem(object, "ends")),
            .has_users = cJSON_IsTrue(cJSON_GetObjectItem(object, "has_users")),
        }};
    const cJSON *rows = cJSON_GetObjectItem(object, "burns");
    for (const cJSON *row = rows ? rows->child : NULL; row; row = row->next) {
        const cJSON *use = cJSON_GetObjectItem(row, "use");
        struct burn burn = {
            .holder = json_text(row, "holder"),
            .tres = json_text(row, "tres"),
            .first_day = small_count(cJSON_GetArrayItem(use, USE_FIRST_DAY)),
            .active_days = small_count(cJSON_GetArrayItem(use, USE_ACTIVE_DAYS)),
        };
        if (json_to_uint64(cJSON_GetArrayItem(use, USE_SECONDS), &burn.seconds) &&
            json_to_uint64(cJSON_GetArrayItem(use, USE_FIRST_DAY_SECONDS), &burn.first_day_seconds))
            burn_index_add(&burns, burn);
    }
    cJSON_Delete(object);
    return burns;
}

void outlook_update(struct outlook *outlook, struct console *console)
{
    outlook->console = console;
    live_index_free(outlook->live);
    outlook->live = live_index_new(console_ledger(console)->snapshot);

    const struct answer answer =
        console_fetch(console, "burn", HISTORY_MAX_AGE_SECONDS, fetch_burns, console);
    if (answer.state == outlook->state && answer.serial == outlook->serial)
        return;
    outlook->state = answer.state;
    outlook->serial = answer.serial;
    burn_index_free(&outlook->burns);
    if (answer.state == ANSWER_READY)
        outlook->burns = read_burns(answer.text);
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
    int64_t earliest = own->runs_out_at;
    while (own->outcome != FORECAST_SPENT && (holder = snapshot_parent(ledger->snapshot, holder))) {
        if (!holder_has_limit(holder))
            continue;
        const struct balance balance = ledger_balance(ledger, holder, NULL);
        const struct forecast forecast = outlook_forecast(outlook, ledger, &balance);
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
