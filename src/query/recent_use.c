#include "query/recent_use.h"

#include "cluster/json.h"
#include "source/daily_history.h"
#include "ui/frame/console.h"

/* The places in the array "use" of an answer's row. */
enum use_figure {
    USE_SECONDS,
    USE_FIRST_DAY,
    USE_FIRST_DAY_SECONDS,
    USE_ACTIVE_DAYS,
    USE_COUNT
};

static void list_once(struct buffer *list, const char *tres)
{
    if (text_list_has(buffer_text(list), tres))
        return;
    buffer_separate(list, ",");
    buffer_add_text(list, tres);
}

/* Only these can have a forecast; recordings are spared the rest. */
static void list_budgeted_tres(const struct priced_snapshot *priced, struct buffer *list)
{
    const struct snapshot *snapshot = priced->snapshot;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        list_once(list, config_rate(priced->config, snapshot, holder).tres);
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

static void write_burns(const struct priced_snapshot *priced, const struct burn_index *burns,
                        struct buffer *answer)
{
    struct buffer budgeted = {0};
    list_budgeted_tres(priced, &budgeted);
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "starts", (double)burns->window.starts);
    cJSON_AddNumberToObject(object, "ends", (double)burns->window.ends);
    cJSON_AddBoolToObject(object, "has_users", burns->window.has_users);
    cJSON *rows = cJSON_AddArrayToObject(object, "burns");
    for (size_t i = 0; i < burns->count; i++)
        if (text_list_has(buffer_text(&budgeted), burns->burns[i].tres))
            cJSON_AddItemToArray(rows, burn_to_json(&burns->burns[i]));
    json_add_and_delete(object, answer);
    buffer_free(&budgeted);
}

enum status burn_answer_work(struct source *source, void *context, struct buffer *answer,
                             struct error *error)
{
    const struct priced_snapshot *priced = console_priced_snapshot(context);
    struct burn_window window = burn_window_for(priced->snapshot);
    struct usage_history history = {0};
    const enum status status =
        daily_history_read(source, priced->snapshot, &window, &history, error);
    if (status == STATUS_OK) {
        struct burn_index burns = burn_index_of(window, &history);
        write_burns(priced, &burns, answer);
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

struct burn_index burn_answer_parse(const char *text)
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
