/* A budget as one row of a screen shows it, whether Slurm's figures or the books give it. */
#ifndef BUDGETTOP_MONEY_BUDGET_ROW_H
#define BUDGETTOP_MONEY_BUDGET_ROW_H

#include "money/priced_snapshot.h"

/*
 * The holder's balance in its own TRES. For an account that `nodecay` keeps in a QOS it is that of
 * the QOS, with the account's jobs, and with the account's state if something else stops them.
 */
struct balance balance_of_row(const struct priced_snapshot *priced, const struct holder *holder);

/* The rate with no price and no reserve. */
struct rate rate_in_hours(struct rate rate);
/* The same balance in `rate`, which is its own, or its own with no price and no reserve. */
struct balance balance_in_rate(struct balance balance, struct rate rate);

/* A value of the books, kept in the rate `kept`, in such a rate. A budget loses its reserve. */
struct ratio value_in_rate(struct ratio value, const struct rate *kept, const struct rate *rate);
struct ratio budget_in_rate(struct ratio budget, const struct rate *kept, const struct rate *rate);

/* What balance_spent and balance_left would buy today. Without books: the counter, and the limit.
 */
double balance_spent_minutes(const struct balance *balance);
double balance_whole_minutes(const struct balance *balance);

/* Of what is spent and left, for a balance with a limit. Nothing of nothing is 1. */
double balance_spent_share(const struct balance *balance);
double balance_promised_share(const struct balance *balance);

#endif
