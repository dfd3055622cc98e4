#include "query/cloud.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cloud/estimate.h"
#include "cluster/json.h"

enum {
    MAX_USAGE_ROWS = 200,
    MINUTE_DECIMALS = 6,
};

static void add_count(cJSON *object, const char *key, uint64_t count)
{
    cJSON_AddItemToObject(object, key, json_from_uint64(count));
}

static void add_cost(cJSON *object, const struct currency *currency, struct ratio cost)
{
    cJSON_AddStringToObject(object, "cost", money_plain(currency, cost_money(currency, cost)).text);
}

static void add_quote(cJSON *quote, const struct estimate *estimate, size_t position)
{
    const struct catalog *catalog = estimate->options.catalogs[position];
    cJSON_AddStringToObject(quote, "date", catalog->date);
    cJSON_AddStringToObject(quote, "region", catalog->region);
    add_cost(quote, &catalog->currency, estimate_cost(estimate, position));
    cJSON *list = cJSON_AddArrayToObject(quote, "instances");
    for (size_t i = 0; i < estimate->instance_counts[position] && i < MAX_USAGE_ROWS; i++) {
        const struct instance_totals *totals = &estimate->instances[position][i];
        cJSON *row = memory_require(cJSON_CreateObject());
        cJSON_AddItemToArray(list, row);
        cJSON_AddStringToObject(row, "instance", totals->instance);
        add_count(row, "count", totals->count);
        add_count(row, "jobs", totals->jobs);
        add_count(row, "minutes", totals->minutes);
        add_cost(row, &catalog->currency, ratio_whole(totals->cost));
    }
}

static void write_answer(const struct estimate *estimate, const char *tres, struct buffer *answer)
{
    struct ratio minutes = ratio_whole(0);
    for (size_t i = 0; i < estimate->account_count; i++)
        minutes = ratio_add(minutes, account_charged_minutes(&estimate->accounts[i]));
    cJSON *object = memory_require(cJSON_CreateObject());
    add_count(object, "jobs", estimate->total.jobs);
    add_count(object, "requested_memory_jobs", estimate->requested_memory_jobs);
    add_count(object, "unpriced_jobs", estimate->unpriced_count);
    add_count(object, "failed_left_out", estimate->left_out_failed);
    cJSON_AddStringToObject(object, "tres", tres);
    cJSON_AddStringToObject(object, "charged_minutes",
                            ratio_text_trimmed(minutes, 0, MINUTE_DECIMALS).text);
    for (int provider = 0; provider < PROVIDER_COUNT; provider++)
        add_quote(cJSON_AddObjectToObject(object, provider_word((enum provider)provider)), estimate,
                  (size_t)provider);
    json_add_and_delete(object, answer);
}

/* As in its budget, an account counts all below it at its own rate. */
static const char *charged_tres(void *question, const char *account)
{
    (void)account;
    return ((const struct cloud_question *)question)->tres;
}

static enum status visit_run(void *sink, const struct job_run *run, struct error *error)
{
    (void)error;
    job_sink_add_run(sink, run);
    return STATUS_OK;
}

enum status cloud_answer_work(struct source *source, void *question, struct buffer *answer,
                              struct error *error)
{
    const struct cloud_question *asked = question;
    const struct selection selection = {.accounts = asked->account->name, .has_subtrees = true};
    char *accounts = selection_account_filter(&selection, asked->snapshot);
    struct catalog catalogs[PROVIDER_COUNT] = {{0}};
    struct estimate_options options = {
        .selection = selection,
        .snapshot = asked->snapshot,
        .charged_tres = charged_tres,
        .context = question,
    };
    for (int provider = 0; provider < PROVIDER_COUNT; provider++)
        if (catalog_builtin("current", (enum provider)provider, &catalogs[provider]))
            options.catalogs[provider] = &catalogs[provider];
    struct estimate *estimate = estimate_new(&options);
    struct job_sink sink = estimate_sink(estimate);
    int64_t now = asked->snapshot->cluster.taken_at;
    struct job_run_request request = {
        .starts = date_midnight(now, -asked->days),
        .ends = now + 1,
        .accounts = accounts,
        .wants_steps = true,
    };
    enum status status = source_job_runs(source, &request, visit_run, &sink, error);
    estimate_finish(estimate);
    if (status == STATUS_OK)
        write_answer(estimate, asked->tres, answer);
    estimate_free(estimate);
    for (int provider = 0; provider < PROVIDER_COUNT; provider++)
        catalog_free(&catalogs[provider]);
    free(accounts);
    return status;
}

static uint64_t count_at(const cJSON *object, const char *key)
{
    uint64_t count = 0;
    return json_to_uint64(cJSON_GetObjectItemCaseSensitive(object, key), &count) ? count : 0;
}

static struct ratio figure_at(const cJSON *object, const char *key)
{
    struct ratio figure;
    return ratio_parse(json_text(object, key), &figure) ? figure : RATIO_NONE;
}

static struct cloud_quote read_quote(const cJSON *object, struct arena *arena)
{
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(object, "instances");
    struct cloud_quote quote = {
        .date = arena_text(arena, json_text(object, "date")),
        .region = arena_text(arena, json_text(object, "region")),
        .cost = figure_at(object, "cost"),
        .usage = memory_new((size_t)cJSON_GetArraySize(list) + 1, sizeof *quote.usage),
    };
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, list)
    {
        quote.usage[quote.usage_count++] = (struct cloud_usage){
            .key = arena_format(arena, "%" PRIu64 " %s", count_at(row, "count"),
                                json_text(row, "instance")),
            .instance = arena_text(arena, json_text(row, "instance")),
            .count = count_at(row, "count"),
            .jobs = count_at(row, "jobs"),
            .minutes = count_at(row, "minutes"),
            .cost = figure_at(row, "cost"),
        };
    }
    return quote;
}

bool cloud_answer_parse(const char *text, struct cloud_answer *answer)
{
    cJSON *object = cJSON_Parse(text);
    bool is_answer =
        json_to_uint64(cJSON_GetObjectItemCaseSensitive(object, "jobs"), &answer->jobs);
    answer->requested_memory_jobs = count_at(object, "requested_memory_jobs");
    answer->unpriced_jobs = count_at(object, "unpriced_jobs");
    answer->includes_failed = !json_to_uint64(
        cJSON_GetObjectItemCaseSensitive(object, "failed_left_out"), &answer->failed_left_out);
    answer->tres = arena_text(&answer->arena, json_text(object, "tres"));
    answer->charged_minutes = figure_at(object, "charged_minutes");
    for (int provider = 0; provider < PROVIDER_COUNT; provider++)
        answer->quotes[provider] = read_quote(
            cJSON_GetObjectItemCaseSensitive(object, provider_word((enum provider)provider)),
            &answer->arena);
    cJSON_Delete(object);
    return is_answer;
}

void cloud_answer_free(struct cloud_answer *answer)
{
    for (int provider = 0; provider < PROVIDER_COUNT; provider++)
        free(answer->quotes[provider].usage);
    arena_free(&answer->arena);
    *answer = (struct cloud_answer){0};
}
