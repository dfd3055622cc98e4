/* What past jobs cost on this cluster, and would cost in the cloud: for `cloud` and its pane. */
#ifndef BUDGETTOP_QUERY_CLOUD_H
#define BUDGETTOP_QUERY_CLOUD_H

#include "cloud/estimate.h"
#include "cloud/provider.h"
#include "config/config.h"
#include "query/query.h"

/*
 * Prices the database's jobs that the estimate selects and that ran within `range`. `on_job` is
 * called after each, to show progress, and may be NULL.
 */
enum status cloud_read_database(struct source *source, struct estimate *estimate,
                                struct time_range range, void (*on_job)(void *context),
                                void *context, struct error *error);

struct cluster_rates {
    const struct config *config;
    const struct snapshot *snapshot; /* NULL if the cluster was not read */
};

/* An account that the snapshot lacks has its own section's rate, or else the site's. */
struct rate charge_rate(const struct cluster_rates *rates, const char *account);
/* What the cluster itself charges. Each is invalid if a price or a count of TRES is not known. */
struct ratio charge_of_account(const struct cluster_rates *rates,
                               const struct account_totals *totals);
struct ratio charge_of_all(const struct cluster_rates *rates, const struct estimate *estimate);

struct cloud_question {
    const struct snapshot *snapshot;
    const struct holder *account; /* with all below it */
    const char *tres;             /* that the account is charged for */
    int days;
};

/* The jobs that would run on `count` instances of one type. */
struct cloud_usage {
    const char *instance;
    uint64_t count;
    uint64_t jobs;
    uint64_t minutes;
    const char *cost;
    const char *key; /* the count and the instance, which identify the row */
};

struct cloud_quote {
    const char *date;
    const char *region;
    const char *cost;          /* in USD; not a number if some job fits no instance */
    struct cloud_usage *usage; /* the most expensive first */
    size_t usage_count;
};

/* It names no person or account. Costs and minutes are decimals, for cloud_figure. */
struct cloud_answer {
    uint64_t jobs;
    uint64_t requested_memory_jobs;
    uint64_t unpriced_jobs;
    uint64_t failed_left_out;
    bool includes_failed; /* as in the recordings of earlier releases */
    const char *tres;
    const char *charged_minutes;
    struct cloud_quote quotes[PROVIDER_COUNT];
};

/* Question: a struct cloud_question. Answer: a struct cloud_answer. */
extern const struct query query_cloud;

/* Invalid if the text is not a number. */
struct ratio cloud_figure(const char *decimal);
/* On this cluster: in money, or TRES-hours with no price. Invalid if `rate` is for another TRES. */
struct ratio cloud_cluster_charge(const struct cloud_answer *answer, const struct rate *rate);

#endif
