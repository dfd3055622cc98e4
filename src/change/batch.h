/* Plans from the rows of a budget file. One bad row fails the whole, naming its line. */
#ifndef BUDGETTOP_CHANGE_BATCH_H
#define BUDGETTOP_CHANGE_BATCH_H

#include "change/budget_file.h"
#include "change/plan.h"

/* Makes each limit what its row says. `tres` is for rows without one; NULL is the holder's own. */
enum status plan_apply(const struct ledger *ledger, const struct budget_file *file,
                       const char *tres, struct plan **plan, struct error *error);

/* What one row asks for. */
struct wish {
    struct balance balance;
    uint64_t minutes; /* or UNLIMITED */
};

/*
 * The wishes of a file, each limit once, for a plan under way: it gets notes on rows that were
 * passed over. The caller frees `*wishes`, even after a failure.
 */
enum status batch_wishes(struct plan *plan, const struct ledger *ledger,
                         const struct budget_file *file, const char *tres, struct wish **wishes,
                         size_t *count, struct error *error);

#endif
