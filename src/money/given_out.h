/* How much of an account's budget is given out as the budgets of its users and sub-accounts. */
#ifndef BUDGETTOP_MONEY_GIVEN_OUT_H
#define BUDGETTOP_MONEY_GIVEN_OUT_H

#include "money/priced_snapshot.h"

/*
 * Values in the account's rate. Budgets count in its TRES and at its price, since Slurm charges it
 * by the minute. A sub-account counts with its NoDecay QOS, or with no limit stands for those under
 * it.
 */
struct given_out {
    struct rate rate;
    /* Negative if it is over-promised. Invalid for a user, a QOS or an account with no limit, and
     * unless the snapshot has every row under it. */
    struct ratio rest;
    size_t budget_count; /* of those under it */
};

/* A budget as a plan would leave it. */
struct budget_edit {
    const struct holder *holder;
    const char *tres;
    struct ratio minutes; /* that the budget buys; invalid for no limit */
};

/* For `tres`, or for the account's own if that is NULL. Costs one pass over the rows under it. */
struct given_out given_out_of(const struct priced_snapshot *priced, const struct holder *account,
                              const char *tres);
struct given_out given_out_after(const struct priced_snapshot *priced, const struct holder *account,
                                 const char *tres, const struct budget_edit *edits, size_t count);

/* "$750.00 not yet given out", "over-promised by $20.00"; "" if there is no figure. */
struct short_text given_out_text(const struct given_out *given);
/* The same with the account's name and a verb: "chem has $750.00 not yet given out". */
const char *given_out_sentence(const struct given_out *given, const char *account,
                               struct arena *arena);

/* The balance that has an account's budget in that TRES: its own, or that of its NoDecay QOS. */
struct balance balance_to_divide(const struct priced_snapshot *priced, const struct holder *account,
                                 const char *tres);
/* What balance_budget buys, which with books in use is not the limit. Invalid with no limit. */
struct ratio balance_budget_minutes(const struct balance *balance);

#endif
