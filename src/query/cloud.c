#include "query/cloud.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"

enum {
    MAX_USAGE_ROWS = 200,
    MINUTE_DECIMALS = 6,
};

static const struct field usage_fields[] = {
    FIELD(cloud_usage, instance), FIELD(cloud_usage, count), FIELD(cloud_usage, jobs),
    FIELD(cloud_usage, minutes),  FIELD(cloud_usage, cost),
};
static const struct schema usage_schema = SCHEMA_OF(cloud_usage, usage_fields);

static const struct field quote_fields[] = {
    FIELD(cloud_quote, date),
    FIELD(cloud_quote, region),
    FIELD(cloud_quote, cost),
    FIELD_NESTED(FIELD_LIST, "instances", cloud_quote, usage, &usage_schema),
};
static const struct schema quote_schema = SCHEMA_OF(cloud_quote, quote_fields);

static const struct field fields[] = {
    FIELD(cloud_answer, jobs),
    FIELD(cloud_answer, requested_memory_jobs),
    FIELD(cloud_answer, unpriced_jobs),
    FIELD(cloud_answer, failed_left_out),
    FIELD(cloud_answer, tres),
    FIELD(cloud_answer, charged_minutes),
    FIELD_NESTED(FIELD_OBJECT, "aws", cloud_answer, quotes[PROVIDER_AWS], &quote_schema),
    FIELD_NESTED(FIELD_OBJECT, "azure", cloud_answer, quotes[PROVIDER_AZURE], &quote_schema),
};
static const struct schema schema = SCHEMA_OF(cloud_answer, fields);

struct database_reader {
    struct job_sink sink;
    void (*on_job)(void *context);
    void *context;
};

static enum status visit_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct database_reader *reader = context;
    job_sink_add_run(&reader->sink, run);
    if (reader->on_job)
        reader->on_job(reader->context);
    return STATUS_OK;
}

enum status cloud_read_database(struct source *source, struct estimate *estimate,
                                struct time_range range, void (*on_job)(void *context),
                                void *context, struct error *error)
{
    const struct selection *selection = &estimate->options.selection;
    char *accounts = selection_account_filter(selection, estimate->options.snapshot);
    const struct job_run_request request = {
        .starts = range.starts,
        .ends = range.ends,
        .accounts = accounts,
        .users = selection->users,
        .wants_steps = true,
    };
    struct database_reader reader = {estimate_sink(estimate), on_job, context};
    const enum status status = source_job_runs(source, &request, visit_run, &reader, error);
    free(accounts);
    return status;
}

struct rate charge_rate(const struct cluster_rates *rates, const char *account)
{
    const struct holder *holder =
        rates->snapshot ? snapshot_find_holder(rates->snapshot, account) : NULL;
    if (holder)
        return config_rate(rates->config, rates->snapshot, holder);
    struct snapshot *alone = snapshot_new();
    snapshot_add_holder(alone, HOLDER_ACCOUNT)->key.account = account;
    snapshot_finish(alone);
    struct rate rate = config_rate(rates->config, alone, snapshot_find_holder(alone, account));
    snapshot_release(alone);
    return rate;
}

struct ratio charge_of_account(const struct cluster_rates *rates,
                               const struct account_totals *totals)
{
    struct rate rate = charge_rate(rates, totals->account);
    return rate_has_price(&rate) ? rate_value(&rate, account_charged_minutes(totals)) : RATIO_NONE;
}

struct ratio charge_of_all(const struct cluster_rates *rates, const struct estimate *estimate)
{
    struct ratio sum = estimate->account_count > 0 ? ratio_whole(0) : RATIO_NONE;
    for (size_t i = 0; i < estimate->account_count; i++)
        sum = ratio_add(sum, charge_of_account(rates, &estimate->accounts[i]));
    return sum;
}

static const char *cost_text(const struct currency *currency, struct ratio cost,
                             struct arena *arena)
{
    return arena_text(arena, money_plain(currency, cost_money(currency, cost)).text);
}

static struct cloud_quote quote_of(const struct estimate *estimate, size_t provider,
                                   struct arena *arena)
{
    const struct catalog *catalog = estimate->options.catalogs[provider];
    const size_t count = smaller(estimate->instance_counts[provider], MAX_USAGE_ROWS);
    struct cloud_usage *usage = arena_new(arena, count, sizeof *usage);
    for (size_t i = 0; i < count; i++) {
        const struct instance_totals *totals = &estimate->instances[provider][i];
        usage[i] =
            (struct cloud_usage){arena_text(arena, totals->instance),
                                 totals->count,
                                 totals->jobs,
                                 totals->minutes,
                                 cost_text(&catalog->currency, ratio_whole(totals->cost), arena),
                                 NULL};
    }
    return (struct cloud_quote){
        arena_text(arena, catalog->date), arena_text(arena, catalog->region),
        cost_text(&catalog->currency, estimate_cost(estimate, provider), arena), usage, count};
}

static struct cloud_answer answer_of(const struct estimate *estimate, const char *tres,
                                     struct arena *arena)
{
    struct ratio minutes = ratio_whole(0);
    for (size_t i = 0; i < estimate->account_count; i++)
        minutes = ratio_add(minutes, account_charged_minutes(&estimate->accounts[i]));
    return (struct cloud_answer){
        .jobs = estimate->total.jobs,
        .requested_memory_jobs = estimate->requested_memory_jobs,
        .unpriced_jobs = estimate->unpriced_count,
        .failed_left_out = estimate->left_out_failed,
        .tres = tres,
        .charged_minutes = arena_text(arena, ratio_text_trimmed(minutes, 0, MINUTE_DECIMALS).text),
        .quotes = {quote_of(estimate, PROVIDER_AWS, arena),
                   quote_of(estimate, PROVIDER_AZURE, arena)},
    };
}

/* As in its budget, an account counts all below it at its own rate. */
static const char *charged_tres(void *question, const char *account)
{
    (void)account;
    return ((const struct cloud_question *)question)->tres;
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    struct cloud_question asked = *(const struct cloud_question *)question;
    struct catalog catalogs[PROVIDER_COUNT] = {{0}};
    struct estimate_options options = {
        .selection = {.accounts = asked.account->name, .has_subtrees = true},
        .snapshot = asked.snapshot,
        .charged_tres = charged_tres,
        .context = &asked,
    };
    for (int provider = 0; provider < PROVIDER_COUNT; provider++)
        if (catalog_builtin("current", (enum provider)provider, &catalogs[provider]))
            options.catalogs[provider] = &catalogs[provider];
    struct estimate *estimate = estimate_new(&options);
    const int64_t now = asked.snapshot->cluster.taken_at;
    const struct time_range range = {date_midnight(now, -asked.days), now + 1};
    const enum status status = cloud_read_database(source, estimate, range, NULL, NULL, error);
    estimate_finish(estimate);
    if (status == STATUS_OK)
        *(struct cloud_answer *)answer->value = answer_of(estimate, asked.tres, &answer->arena);
    estimate_free(estimate);
    for (int provider = 0; provider < PROVIDER_COUNT; provider++)
        catalog_free(&catalogs[provider]);
    return status;
}

static bool finish(struct query_answer *answer, const cJSON *json)
{
    struct cloud_answer *cloud = answer->value;
    for (int provider = 0; provider < PROVIDER_COUNT; provider++) {
        for (size_t i = 0; i < cloud->quotes[provider].usage_count; i++) {
            struct cloud_usage *usage = &cloud->quotes[provider].usage[i];
            usage->key =
                arena_format(&answer->arena, "%" PRIu64 " %s", usage->count, usage->instance);
        }
    }
    cloud->includes_failed = !cJSON_HasObjectItem(json, "failed_left_out");
    return cJSON_HasObjectItem(json, "jobs");
}

const struct query query_cloud = {.schema = &schema, .run = run, .finish = finish};

struct ratio cloud_figure(const char *decimal)
{
    struct ratio figure;
    return ratio_parse(decimal, &figure) ? figure : RATIO_NONE;
}

struct ratio cloud_cluster_charge(const struct cloud_answer *answer, const struct rate *rate)
{
    return text_equal(answer->tres, rate->tres)
               ? rate_value(rate, cloud_figure(answer->charged_minutes))
               : RATIO_NONE;
}
