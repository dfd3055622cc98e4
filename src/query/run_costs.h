/* The runs of jobs, each with what it was charged and what has been given back. */
#ifndef BUDGETTOP_QUERY_RUN_COSTS_H
#define BUDGETTOP_QUERY_RUN_COSTS_H

#include "cluster/selection.h"
#include "query/past_rates.h"
#include "source/run_filter.h"

struct costed_run {
    const struct job_run *run;
    int64_t seconds; /* charged: from its start to its end, or to now */
    struct run_cost cost;
    struct ratio returned_share; /* refunded or recharged; invalid if the books cannot be read */
};

/* Invalid if the share is. */
struct ratio costed_run_refunded(const struct costed_run *costed);

/* Runs with a price, or those without: money and hours are never added together. */
struct run_total {
    uint64_t count;
    struct rate rate;      /* of one of them */
    struct ratio cost;     /* invalid while there are none */
    struct ratio refunded; /* likewise, or if it is not known */
};

/* Zeroed, it has no runs. */
struct run_totals {
    struct run_total priced;
    struct run_total unpriced;
};

void run_total_add(struct run_total *total, const struct costed_run *costed);
void run_totals_add(struct run_totals *totals, const struct costed_run *costed);
/* "$12.00", "3.5 h", or "$12.00 and 3.5 h". */
struct short_text run_totals_cost_text(const struct run_totals *totals);
/* The same; "" if nothing is known to have been given back. */
struct short_text run_totals_refunded_text(const struct run_totals *totals);

struct run_costs;

/*
 * Borrows the source and the configuration. The snapshot has accounts and QOS; for a selection of
 * QOS, partitions too. It asks Slurm for removed accounts and the journal for refunds, and does
 * without either.
 */
struct run_costs *run_costs_open(struct source *source,
                                 const struct priced_snapshot *priced) NEVER_NULL;
/* NULL is allowed. */
void run_costs_close(struct run_costs *costs);

/* Why the removed accounts, or the refunds, are not known; else "". */
const char *run_costs_accounts_problem(const struct run_costs *costs);
const char *run_costs_refunds_problem(const struct run_costs *costs);

/* The result points at `run`. */
struct costed_run run_costs_of(struct run_costs *costs, const struct job_run *run);

/*
 * Visits the runs that both choose; the selection takes the place of the filter's accounts and
 * users. Jobs that never started are left out unless the filter has ids. Fails on an account that
 * the cluster never had.
 */
enum status run_costs_each(struct run_costs *costs, const struct selection *selection,
                           struct run_filter filter, job_run_visitor visit, void *context,
                           struct error *error);

/* Whether PrivateData, in slurm.conf or in slurmdbd.conf, may keep some of those from the viewer.
 */
bool run_costs_may_hide(const struct snapshot *snapshot, const struct selection *selection);

#endif
