/* The tables that `cloud` prints after the jobs: totals, instances and accounts. */
#include "cli/commands/cloud/cloud.h"

enum totals_column {
    STATE_COLUMN,
    JOBS_COLUMN,
    MEAN_MINUTES_COLUMN,
    MEAN_MEMORY_COLUMN,
    MEAN_CPU_MEMORY_COLUMN,
    MAX_MEMORY_COLUMN,
    MAX_CPU_MEMORY_COLUMN,
    COST_COLUMN,
    MEAN_COST_COLUMN,
    LARGER_COLUMN,
    MORE_NODES_COLUMN,
    TOTALS_COLUMN_COUNT,
};

static const struct column totals_columns[TOTALS_COLUMN_COUNT] = {
    [STATE_COLUMN] = {"state", "TOTALS", 0, NULL},
    [JOBS_COLUMN] = {"jobs", "Jobs", COLUMN_RIGHT, NULL},
    [MEAN_MINUTES_COLUMN] = {"mean_minutes", "Mean minutes a job", COLUMN_RIGHT, NULL},
    [MEAN_MEMORY_COLUMN] = {"mean_mb", "Mean MB a job", COLUMN_RIGHT, NULL},
    [MEAN_CPU_MEMORY_COLUMN] = {"mean_mb_per_cpu", "Mean MB a CPU", COLUMN_RIGHT, NULL},
    [MAX_MEMORY_COLUMN] = {"max_mb", "Largest MB a job", COLUMN_RIGHT, NULL},
    [MAX_CPU_MEMORY_COLUMN] = {"max_mb_per_cpu", "Largest MB a CPU", COLUMN_RIGHT, NULL},
    [COST_COLUMN] = {"cost", "Total cost", COLUMN_RIGHT, NULL},
    [MEAN_COST_COLUMN] = {"mean_cost", "Mean cost a job", COLUMN_RIGHT, NULL},
    [LARGER_COLUMN] = {"larger_jobs", "Jobs on larger instances", COLUMN_RIGHT, NULL},
    [MORE_NODES_COLUMN] = {"more_node_jobs", "Jobs on more nodes", COLUMN_RIGHT, NULL},
};

/* Where one table goes. */
struct destination {
    struct session *session;
    struct output_options options;
    struct listing *listing;
};

static enum status open_table(struct destination *to, const char *key, const struct column *columns,
                              size_t column_count, struct error *error)
{
    struct json_writer *json = session_json(to->session);
    if (json)
        json_begin_array(json, key);
    return listing_open(columns, column_count, &to->options, stdout, json, &to->listing, error);
}

static void close_table(struct destination *to)
{
    listing_close(to->listing);
    if (to->options.format == OUTPUT_JSON)
        json_end_array(session_json(to->session));
    if (to->options.format == OUTPUT_TABLE)
        putchar('\n');
}

static const struct currency *cloud_currency(const struct summary *summary, size_t catalog)
{
    return &summary->estimate->options.catalogs[catalog]->currency;
}

static struct ratio megabytes(wide_int memory, wide_int divisor)
{
    return ratio_round(ratio_of(memory, divisor * MEMORY_SCALE), 2, ROUND_UP);
}

static void set_total(struct listing *listing, size_t cell, const struct job_totals *totals,
                      enum totals_column figure, const struct currency *currency)
{
    const struct ratio values[TOTALS_COLUMN_COUNT] = {
        [JOBS_COLUMN] = ratio_whole(totals->jobs),
        [MEAN_MINUTES_COLUMN] = ratio_of(totals->minutes, totals->jobs),
        [MEAN_MEMORY_COLUMN] = megabytes(totals->memory, totals->jobs),
        [MEAN_CPU_MEMORY_COLUMN] = megabytes(totals->memory, totals->cpus),
        [MAX_MEMORY_COLUMN] = megabytes(totals->largest_memory, totals->jobs > 0),
        [MAX_CPU_MEMORY_COLUMN] = megabytes(totals->densest.memory, totals->densest.cpus),
        [COST_COLUMN] = ratio_whole(totals->cost),
        [MEAN_COST_COLUMN] = ratio_of(totals->cost, totals->jobs),
        [LARGER_COLUMN] = ratio_whole(totals->larger_jobs),
        [MORE_NODES_COLUMN] = ratio_whole(totals->more_node_jobs),
    };
    bool is_memory = figure >= MEAN_MEMORY_COLUMN && figure <= MAX_CPU_MEMORY_COLUMN;
    if (figure == COST_COLUMN || figure == MEAN_COST_COLUMN)
        listing_money(listing, cell, currency, cost_money(currency, values[figure]));
    else if (is_memory)
        listing_number(listing, cell, totals->memory > 0 ? values[figure] : RATIO_NONE, 2);
    else
        listing_number(listing, cell, values[figure], figure == MEAN_MINUTES_COLUMN ? 1 : 0);
}

/* All jobs, then with --include-failed each state that has any. */
struct groups {
    const char *names[RUN_STATE_COUNT + 1];
    const struct job_totals *totals[RUN_STATE_COUNT + 1];
    size_t count;
};

static struct groups groups_of(const struct estimate *estimate)
{
    struct groups groups = {{"ALL"}, {&estimate->total}, 1};
    for (int state = 0; state < RUN_STATE_COUNT && estimate->options.include_failed; state++) {
        if (estimate->by_state[state].jobs > 0) {
            groups.names[groups.count] = run_state_word((enum run_state)state);
            groups.totals[groups.count++] = &estimate->by_state[state];
        }
    }
    return groups;
}

/* For people the figures run down the page, with a column for each group. */
static enum status print_totals_transposed(const struct summary *summary, struct destination *to,
                                           struct error *error)
{
    struct groups groups = groups_of(summary->estimate);
    struct column columns[RUN_STATE_COUNT + 2] = {totals_columns[STATE_COLUMN]};
    for (size_t i = 0; i < groups.count; i++)
        columns[i + 1] = (struct column){groups.names[i], groups.names[i], COLUMN_RIGHT, NULL};
    enum status status = open_table(to, "totals", columns, groups.count + 1, error);
    if (status != STATUS_OK)
        return status;
    for (int figure = JOBS_COLUMN; figure < TOTALS_COLUMN_COUNT; figure++) {
        listing_text(to->listing, 0, totals_columns[figure].title);
        for (size_t i = 0; i < groups.count; i++)
            set_total(to->listing, i + 1, groups.totals[i], (enum totals_column)figure,
                      cloud_currency(summary, 0));
        listing_end_row(to->listing);
    }
    close_table(to);
    return STATUS_OK;
}

static enum status print_totals(const struct summary *summary, struct destination *to,
                                struct error *error)
{
    if (to->options.format == OUTPUT_TABLE && !to->options.fields)
        return print_totals_transposed(summary, to, error);
    struct groups groups = groups_of(summary->estimate);
    enum status status = open_table(to, "totals", totals_columns, TOTALS_COLUMN_COUNT, error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < groups.count; i++) {
        listing_text(to->listing, STATE_COLUMN, groups.names[i]);
        for (size_t figure = JOBS_COLUMN; figure < TOTALS_COLUMN_COUNT; figure++)
            set_total(to->listing, figure, groups.totals[i], (enum totals_column)figure,
                      cloud_currency(summary, 0));
        listing_end_row(to->listing);
    }
    close_table(to);
    return STATUS_OK;
}

static enum status print_instances(const struct summary *summary, struct destination *to,
                                   struct error *error)
{
    enum {
        COUNT,
        INSTANCE,
        JOBS,
        MINUTES,
        COST
    };
    static const struct column columns[] = {
        [COUNT] = {"count", "COUNT", COLUMN_RIGHT, NULL},
        [INSTANCE] = {"instance", "INSTANCE", 0, NULL},
        [JOBS] = {"jobs", "JOBS", COLUMN_RIGHT, NULL},
        [MINUTES] = {"minutes", "MINUTES", COLUMN_RIGHT, NULL},
        [COST] = {"cost", "COST", COLUMN_RIGHT, NULL},
    };
    const struct currency *currency = cloud_currency(summary, 0);
    enum status status = open_table(to, "instances", columns, COUNT_OF(columns), error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < summary->estimate->instance_counts[0]; i++) {
        const struct instance_totals *totals = &summary->estimate->instances[0][i];
        listing_count(to->listing, COUNT, totals->count);
        listing_text(to->listing, INSTANCE, totals->instance);
        listing_count(to->listing, JOBS, totals->jobs);
        listing_count(to->listing, MINUTES, totals->minutes);
        listing_money(to->listing, COST, currency, cost_money(currency, ratio_whole(totals->cost)));
        listing_end_row(to->listing);
    }
    close_table(to);
    return STATUS_OK;
}

enum account_column {
    ACCOUNT_NAME_COLUMN,
    ACCOUNT_JOBS_COLUMN,
    ACCOUNT_RATE_COLUMN,
    ACCOUNT_CHARGE_COLUMN,
    ACCOUNT_COST_COLUMN, /* one for each catalogue */
};

static void add_account(const struct summary *summary, struct listing *listing,
                        const struct account_totals *totals, size_t catalog_count)
{
    struct rate rate = charge_rate(&summary->rates, totals->account);
    rate.safety = ratio_whole(1);
    if (totals->account[0] != '\0')
        listing_text(listing, ACCOUNT_NAME_COLUMN, totals->account);
    else
        listing_absent(listing, ACCOUNT_NAME_COLUMN, "(unknown)");
    listing_count(listing, ACCOUNT_JOBS_COLUMN, totals->jobs);
    if (rate_has_price(&rate))
        listing_text(listing, ACCOUNT_RATE_COLUMN, rate_price_text(&rate).text);
    listing_money(listing, ACCOUNT_CHARGE_COLUMN, rate.currency,
                  charge_of_account(&summary->rates, totals));
    for (size_t i = 0; i < catalog_count; i++) {
        struct ratio cost = totals->is_cost_unknown[i] ? RATIO_NONE : ratio_whole(totals->costs[i]);
        listing_money(listing, ACCOUNT_COST_COLUMN + i, cloud_currency(summary, i),
                      cost_money(cloud_currency(summary, i), cost));
    }
    listing_end_row(listing);
}

static void add_all_accounts(const struct summary *summary, struct listing *listing,
                             size_t catalog_count)
{
    listing_text(listing, ACCOUNT_NAME_COLUMN, "(all)");
    listing_count(listing, ACCOUNT_JOBS_COLUMN, summary->estimate->total.jobs);
    listing_money(listing, ACCOUNT_CHARGE_COLUMN, &summary->rates.config->currency,
                  charge_of_all(&summary->rates, summary->estimate));
    for (size_t i = 0; i < catalog_count; i++)
        listing_money(listing, ACCOUNT_COST_COLUMN + i, cloud_currency(summary, i),
                      cost_money(cloud_currency(summary, i), estimate_cost(summary->estimate, i)));
    listing_end_row(listing);
}

static enum status print_accounts(const struct summary *summary, struct destination *to,
                                  struct error *error)
{
    const struct estimate *estimate = summary->estimate;
    size_t catalog_count = estimate->options.catalogs[1] ? 2 : 1;
    struct column columns[ACCOUNT_COST_COLUMN + ESTIMATE_CATALOGS] = {
        [ACCOUNT_NAME_COLUMN] = {"account", "ACCOUNT", 0, NULL},
        [ACCOUNT_JOBS_COLUMN] = {"jobs", "JOBS", COLUMN_RIGHT, NULL},
        [ACCOUNT_RATE_COLUMN] = {"rate", "RATE HERE", COLUMN_IF_FILLED, NULL},
        [ACCOUNT_CHARGE_COLUMN] = {"cluster", "THIS CLUSTER", COLUMN_RIGHT, NULL},
    };
    for (size_t i = 0; i < catalog_count; i++)
        columns[ACCOUNT_COST_COLUMN + i] = (struct column){
            summary->provider_words[i], summary->provider_titles[i], COLUMN_RIGHT, NULL};
    enum status status =
        open_table(to, "accounts", columns, ACCOUNT_COST_COLUMN + catalog_count, error);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < estimate->account_count; i++)
        add_account(summary, to->listing, &estimate->accounts[i], catalog_count);
    if (to->options.format == OUTPUT_TABLE && estimate->account_count > 1)
        add_all_accounts(summary, to->listing, catalog_count);
    close_table(to);
    return STATUS_OK;
}

enum status summary_print_tables(const struct summary *summary, struct session *session,
                                 uint32_t lists, struct error *error)
{
    struct destination to = {session, *session_output(session), NULL};
    if ((lists & (lists - 1)) != 0)
        to.options.fields = NULL;
    if (to.options.format == OUTPUT_TABLE && summary->estimate->total.jobs == 0)
        return STATUS_OK;
    enum status status = STATUS_OK;
    if ((lists & LIST_TOTALS) != 0)
        status = print_totals(summary, &to, error);
    if (status == STATUS_OK && (lists & LIST_INSTANCES) != 0)
        status = print_instances(summary, &to, error);
    if (status == STATUS_OK && (lists & LIST_ACCOUNTS) != 0)
        status = print_accounts(summary, &to, error);
    return status;
}
