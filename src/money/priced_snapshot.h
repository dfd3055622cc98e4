/*
 * A snapshot read with the configuration's prices. balance_of gives one row of it: balance.h has
 * the row's figures, and budget_state.h says why a row is blocked, low or spent.
 */
#ifndef BUDGETTOP_MONEY_PRICED_SNAPSHOT_H
#define BUDGETTOP_MONEY_PRICED_SNAPSHOT_H

#include "config/config.h"
#include "money/balance.h"
#include "rules/visibility.h"

struct priced_snapshot {
    const struct snapshot *snapshot;
    const struct config *config;
    uint32_t today;                   /* for calendar_due_text */
    struct holder_activity *activity; /* private */
};

/* Retains the snapshot and borrows the configuration. Costs one pass over the jobs. */
struct priced_snapshot *priced_snapshot_new(const struct snapshot *snapshot,
                                            const struct config *config) NEVER_NULL;
/* NULL is allowed. */
void priced_snapshot_free(struct priced_snapshot *priced);

/* For `tres`, or for the holder's own TRES if that is NULL. Cheap enough to call while drawing. */
struct balance balance_of(const struct priced_snapshot *priced, const struct holder *holder,
                          const char *tres);

/* Quicker, for a pass over every row. The members from `limited_by` on are not set. */
struct balance balance_without_state(const struct priced_snapshot *priced,
                                     const struct holder *holder, const char *tres);
/* Quick too. If false, its state is better than BUDGET_BLOCKED. */
bool balance_may_be_stopped(const struct priced_snapshot *priced, const struct holder *holder);

/* The figures for a table's row: those of `budget_in` for an account with none of its own. */
struct balance balance_shown(const struct priced_snapshot *priced, const struct balance *balance);

/* The QOS that `nodecay` gave an account; for any other holder, itself. */
const struct holder *budget_holder_of(const struct snapshot *snapshot, const struct holder *holder);

/* The reverse: the account that a QOS stands for; for any other holder, itself. */
const struct holder *budget_owner_of(const struct snapshot *snapshot, const struct holder *holder);

#endif
