/* All that `cloud` prints after the jobs: totals, and what they rest on. */
#ifndef BUDGETTOP_CLI_COMMANDS_CLOUD_CLOUD_H
#define BUDGETTOP_CLI_COMMANDS_CLOUD_CLOUD_H

#include "cli/commands/cloud/charge.h"
#include "cli/session.h"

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
