/* Budgets as shares: a percentage of the parent's, and an even split. */
#ifndef BUDGETTOP_CHANGE_SHARES_H
#define BUDGETTOP_CHANGE_SHARES_H

#include "change/plan.h"

/* The amount that the plan's percentage of the parent's budget comes to. A failure has the cause.
 */
enum status share_of_parent(struct plan *plan, const struct priced_snapshot *priced,
                            const struct balance *balance, struct amount *amount,
                            struct error *error);

/*
 * What the holders' parent has not given to others, in minutes; `parent` gets its balance. Fails
 * unless they have one parent, whose budget is known and has something left for them.
 */
enum status share_available(const struct priced_snapshot *priced, const char *const *holders,
                            size_t holder_count, struct balance *parent, struct amount *amount,
                            struct error *error);

#endif
