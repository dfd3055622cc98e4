/*
 * What a job costs its account: its count of the budget's TRES x its QOS's UsageFactor x its time.
 * rate_value (config/rate.h) turns those minutes into money. Slurm gives the `billing` of a job
 * that has started; for a pending one it is worked out by rules/billing/formula.c. query/quote.c
 * gives the cost of a job that is not yet submitted.
 */
#ifndef BUDGETTOP_MONEY_JOB_COST_H
#define BUDGETTOP_MONEY_JOB_COST_H

#include "money/priced_snapshot.h"

/* In minutes of the rate's TRES, with the QOS's UsageFactor. */
struct job_cost {
    struct rate rate;
    struct ratio per_hour;
    struct ratio so_far;  /* invalid while it is pending */
    struct ratio at_most; /* at its time limit, if not suspended further; invalid with none */
    bool is_at_least;     /* it was resized, and so_far and at_most assume its present size */
};

/* For a pending array: of one task. */
struct job_cost job_cost_of(const struct priced_snapshot *priced, const struct job *job);
/* Corrects the cost of a resized job by the TRES-seconds that it held before, unless empty. */
void job_cost_correct(struct job_cost *cost, const struct snapshot *snapshot, const struct job *job,
                      struct tres_list earlier_seconds);
/* What the job adds to a counter of `tres` in so many seconds. */
struct ratio job_cost_minutes(const struct snapshot *snapshot, const struct job *job,
                              const char *tres, wide_int seconds);

#endif
