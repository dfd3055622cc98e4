/* What the files of the `cloud` command share. */
#ifndef BUDGETTOP_CLI_COMMANDS_CLOUD_CLOUD_H
#define BUDGETTOP_CLI_COMMANDS_CLOUD_CLOUD_H

#include "cli/session.h"
#include "cloud/sacct/reader.h"
#include "query/cloud.h"

/* input.c: where the jobs come from. Both show their progress on a terminal if they take long. */

/* `gaps` becomes the enum sacct_gap bits of the input. */
enum status input_read_file(const char *path, const struct sacct_options *options,
                            struct estimate *estimate, uint32_t *gaps, struct error *error);
enum status input_read_database(struct session *session, struct time_range range,
                                struct estimate *estimate, struct error *error);

/* job_lines.c: a line for each job. */

/* Zeroed, it is closed. */
struct job_lines {
    struct listing *listing;
    const struct currency *currency;
    uint64_t cost_per_digit; /* the cost that is 1 in the currency's last decimal */
    bool has_ascii_sign;
    bool is_table;
};

/* Borrows the currency. The caller closes or discards `lines->listing`. */
enum status job_lines_open(struct job_lines *lines, struct session *session,
                           const struct currency *currency, struct error *error);
void job_lines_add(const struct job_lines *lines, const struct priced_job *priced);

/* summary_tables.c and summary_notes.c: the totals after the jobs, and their assumptions. */

struct summary {
    const struct estimate *estimate;
    struct cluster_rates rates;
    const char *provider_words[ESTIMATE_CATALOGS]; /* as keys: "aws", or "cloud" if not known */
    const char *provider_titles[ESTIMATE_CATALOGS];
    uint32_t gaps;  /* enum sacct_gap */
    int64_t starts; /* of the dates asked of the database; 0 for a file */
    int64_t ends;
};

/* Bits: the tables. */
enum cloud_list {
    LIST_JOBS = 1 << 0,
    LIST_TOTALS = 1 << 1,
    LIST_INSTANCES = 1 << 2,
    LIST_ACCOUNTS = 1 << 3,
    LIST_ALL = (1 << 4) - 1,
};

/* The tables among `lists`, other than the jobs. -o applies where there is one alone. */
enum status summary_print_tables(const struct summary *summary, struct session *session,
                                 uint32_t lists, struct error *error);
/* The catalogue and the assumptions: under a table, in the JSON, or else on standard error. */
void summary_print_notes(const struct summary *summary, struct session *session);
/* On standard error. */
void summary_warn_of_unpriced(const struct estimate *estimate);

#endif
