/* Prices jobs one at a time, and adds them up by state, by account and by instance. */
#ifndef BUDGETTOP_CLOUD_ESTIMATE_H
#define BUDGETTOP_CLOUD_ESTIMATE_H

#include "cloud/fit.h"
#include "cluster/selection.h"
#include "cluster/snapshot.h"

/* A cost is an hourly price times minutes, undivided, so that sums are exact. */
#define COST_SCALE (PRICE_SCALE * 60)

enum {
    ESTIMATE_CATALOGS = 2, /* the chosen one, and one to compare it with */
    ESTIMATE_USUAL_DAYS = 30,
    ESTIMATE_MAX_NAMED_ROWS = 10000,
};

struct priced_job {
    const struct cloud_job *job;
    struct demand demand;
    uint64_t minutes;
    uint64_t count;
    const char *instance;
    wide_int cost;
};

/* Pointers are borrowed. */
struct estimate_options {
    const struct catalog *catalogs[ESTIMATE_CATALOGS]; /* the second may be NULL */
    enum fit_rule rule;
    bool any_nodes;
    bool include_failed;
    bool customer_facing;
    struct selection selection;      /* whose jobs count */
    const struct snapshot *snapshot; /* for the tree, and each QOS's UsageFactor; may be NULL */

    /* The TRES that the cluster charges an account for, or NULL. Asked once for each account. */
    const char *(*charged_tres)(void *context, const char *account);
    /* May be NULL. */
    void (*visit)(void *context, const struct priced_job *priced);
    void *context;
};

struct job_totals {
    uint64_t jobs;
    uint64_t minutes;
    wide_int cpus;
    wide_int memory; /* in MEMORY_SCALE, as is largest_memory */
    uint64_t largest_memory;
    struct demand densest; /* the job with the most memory for each CPU */
    wide_int cost;
    uint64_t larger_jobs;
    uint64_t more_node_jobs;
};

struct account_totals {
    const char *account;
    const char *tres; /* from charged_tres */
    uint64_t jobs;
    wide_int charged; /* read it with account_charged_minutes */
    wide_int costs[ESTIMATE_CATALOGS];
    bool is_charge_unknown;
    bool is_cost_unknown[ESTIMATE_CATALOGS]; /* some job fits nothing in that catalogue */
};

/* The jobs that would run on `count` instances of one type. */
struct instance_totals {
    const char *instance;
    uint64_t count;
    uint64_t jobs;
    uint64_t minutes;
    wide_int cost;
};

/* Rows next to each other that were not priced, for one reason. */
struct unpriced_rows {
    uint64_t first_line; /* 0 if the input has no lines */
    uint64_t last_line;
    const char *id; /* of the first; "" if it is not known */
    const char *reason;
};

/* Read it after estimate_finish. */
struct estimate {
    struct estimate_options options;
    struct job_totals total;
    struct job_totals by_state[RUN_STATE_COUNT];
    struct account_totals *accounts; /* by name */
    size_t account_count;
    struct instance_totals *instances[ESTIMATE_CATALOGS]; /* the most costly first */
    size_t instance_counts[ESTIMATE_CATALOGS];

    uint64_t jobs_seen;
    uint64_t ended_jobs_seen;
    const char *first_read_error; /* why a reader rejected a row; NULL if it rejected none */
    uint64_t left_out_failed;
    uint64_t unpriced_count;
    struct unpriced_rows *unpriced;
    size_t unpriced_entry_count;
    uint64_t requested_memory_jobs; /* priced by their request, as none was measured */
    uint64_t unknown_memory_jobs;
    uint64_t restricted_jobs; /* on an instance that is_restricted */
    uint64_t split_task_jobs; /* with a task too large for the family fit's instance */
    uint64_t idle_gpu_jobs;   /* with no GPU, on an instance that has some */

    struct estimate_work *work; /* private */
};

/* The caller frees it; NULL is allowed. */
struct estimate *estimate_new(const struct estimate_options *options) NEVER_NULL;
void estimate_free(struct estimate *estimate);
/* The sink to give a reader of jobs. */
struct job_sink estimate_sink(struct estimate *estimate);
/* Call once, after the last job. */
void estimate_finish(struct estimate *estimate);

/* A cost as money: rounded up to the currency's last decimal, as every cloud cost is shown. */
struct ratio cost_money(const struct currency *currency, struct ratio cost);
/* The TRES-minutes that Slurm counts for the account's priced jobs; invalid if not known. */
struct ratio account_charged_minutes(const struct account_totals *totals);
/* The cost of all jobs in one catalogue; invalid if any fits nothing there. */
struct ratio estimate_cost(const struct estimate *estimate, size_t catalog);

#endif
