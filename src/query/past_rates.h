/*
 * What a job was charged when it ran: its budget's price of that time, and its QOS's UsageFactor.
 * Both come from the books. Before those opened, or for someone who cannot read them, the price is
 * the configuration's for that day, and the factor is today's.
 */
#ifndef BUDGETTOP_SRC_QUERY_PAST_RATES_H
#define BUDGETTOP_SRC_QUERY_PAST_RATES_H

#include "cluster/history.h"
#include "journal/journal.h"
#include "money/priced_snapshot.h"

struct past_rates;

/* Borrows both. The snapshot has accounts and QOS. The caller calls past_rates_free. */
struct past_rates *past_rates_new(const struct priced_snapshot *priced,
                                  const struct journal *journal) NEVER_NULL;
void past_rates_free(struct past_rates *rates);

/* A rate, and when it gave way to the next: INT64_MAX if it has not. */
struct rate_spell {
    struct rate rate;
    int64_t ends;
};

/* `holder` is one of the snapshot's. */
struct rate_spell past_rate_at(struct past_rates *rates, const struct holder *holder,
                               int64_t moment);

struct ratio past_usage_factor(struct past_rates *rates, const struct job_run *run);

struct run_cost {
    struct rate rate;     /* at its end */
    struct ratio value;   /* money, or hours where that rate has no price */
    struct ratio minutes; /* of the rate's TRES, with the UsageFactor */
};

/*
 * What a whole run cost its account, up to the snapshot's time if it still runs. As in Slurm,
 * suspended time counts. An account that the snapshot lacks has root's rate.
 */
struct run_cost past_run_cost(struct past_rates *rates, const struct job_run *run);

#endif
