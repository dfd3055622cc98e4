/* The line that `cloud` prints for each job. There may be millions, so it avoids ratios. */
#include "cli/commands/cloud/cloud.h"

enum job_column {
    ID_COLUMN,
    ACCOUNT_COLUMN,
    USER_COLUMN,
    STATE_COLUMN,
    GPUS_COLUMN,
    CPUS_COLUMN,
    MEMORY_COLUMN,
    BASIS_COLUMN,
    NODES_COLUMN,
    MINUTES_COLUMN,
    COUNT_COLUMN,
    INSTANCE_COLUMN,
    COST_COLUMN,
};

static const struct column columns[] = {
    [ID_COLUMN] = {"id", "JOB", 0, "jobid"},
    [ACCOUNT_COLUMN] = {"account", "ACCOUNT", COLUMN_NOT_TABLE, NULL},
    [USER_COLUMN] = {"user", "USER", COLUMN_NOT_TABLE, NULL},
    [STATE_COLUMN] = {"state", "STATE", 0, NULL},
    [GPUS_COLUMN] = {"gpus", "GPUS", COLUMN_RIGHT, NULL},
    [CPUS_COLUMN] = {"cpus", "CPUS", COLUMN_RIGHT, NULL},
    [MEMORY_COLUMN] = {"memory_mb", "MB", COLUMN_RIGHT, NULL},
    [BASIS_COLUMN] = {"memory_basis", "MEMORY", COLUMN_NOT_TABLE, NULL},
    [NODES_COLUMN] = {"nodes", "NODES", COLUMN_RIGHT, NULL},
    [MINUTES_COLUMN] = {"minutes", "MINUTES", COLUMN_RIGHT, NULL},
    [COUNT_COLUMN] = {"count", "COUNT", COLUMN_RIGHT, NULL},
    [INSTANCE_COLUMN] = {"instance", "INSTANCE", 0, NULL},
    [COST_COLUMN] = {"cost", "COST", COLUMN_RIGHT, NULL},
};

enum {
    MEMORY_DECIMALS = 2,
    MEMORY_PER_DIGIT = MEMORY_SCALE / 100,
};

enum status job_lines_open(struct job_lines *lines, struct session *session,
                           const struct currency *currency, struct error *error)
{
    *lines = (struct job_lines){
        .currency = currency,
        .cost_per_digit = COST_SCALE,
        .has_ascii_sign = strlen(currency->symbol) == 1,
        .is_table = session_output(session)->format == OUTPUT_TABLE,
    };
    for (int i = 0; i < currency->decimals; i++)
        lines->cost_per_digit /= 10;
    return session_open_listing(session, "jobs", columns, COUNT_OF(columns), &lines->listing,
                                error);
}

static void set_cost(const struct job_lines *lines, wide_int cost)
{
    const struct currency *currency = lines->currency;
    if (cost > INT64_MAX || (lines->is_table && !lines->has_ascii_sign)) {
        listing_money(lines->listing, COST_COLUMN, currency,
                      cost_money(currency, ratio_whole(cost)));
        return;
    }
    struct decimal money = {
        .digits = ((uint64_t)cost + lines->cost_per_digit - 1) / lines->cost_per_digit,
        .decimals = currency->decimals,
        .is_grouped = true,
        .before = currency->symbol[0],
    };
    listing_decimal(lines->listing, COST_COLUMN, &money);
}

/* In a table, a star marks memory that was requested and not measured. */
static void set_memory(const struct job_lines *lines, const struct priced_job *priced)
{
    bool is_measured = priced->job->measured.step_kb > 0;
    if (priced->demand.memory == 0) {
        listing_absent(lines->listing, MEMORY_COLUMN, lines->is_table ? "- " : "");
        listing_text(lines->listing, BASIS_COLUMN, "unknown");
        return;
    }
    struct decimal megabytes = {
        .digits = (priced->demand.memory + MEMORY_PER_DIGIT - 1) / MEMORY_PER_DIGIT,
        .decimals = MEMORY_DECIMALS,
        .after = is_measured ? ' ' : '*',
    };
    listing_decimal(lines->listing, MEMORY_COLUMN, &megabytes);
    listing_text(lines->listing, BASIS_COLUMN, is_measured ? "measured" : "requested");
}

void job_lines_add(const struct job_lines *lines, const struct priced_job *priced)
{
    struct listing *listing = lines->listing;
    const struct cloud_job *job = priced->job;
    listing_text(listing, ID_COLUMN, job->id);
    listing_text(listing, ACCOUNT_COLUMN, job->account);
    listing_text(listing, USER_COLUMN, job->user);
    listing_text(listing, STATE_COLUMN, run_state_word(job->state));
    listing_count(listing, GPUS_COLUMN, priced->demand.gpus);
    listing_count(listing, CPUS_COLUMN, priced->demand.cpus);
    set_memory(lines, priced);
    listing_count(listing, NODES_COLUMN, priced->demand.nodes);
    listing_count(listing, MINUTES_COLUMN, priced->minutes);
    listing_count(listing, COUNT_COLUMN, priced->count);
    listing_text(listing, INSTANCE_COLUMN, priced->instance);
    set_cost(lines, priced->cost);
    listing_end_row(listing);
}
