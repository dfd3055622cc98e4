/* The plan that starts a new funding period. */
#ifndef BUDGETTOP_CHANGE_ROLLOVER_H
#define BUDGETTOP_CHANGE_ROLLOVER_H

#include <stdbool.h>

#include "change/import/budget_file.h"
#include "change/plan.h"

/* Texts are as typed. */
struct rollover {
    const char *holder;
    const char *amount;             /* the new period's; a percentage is of the present limit */
    bool is_subtree;                /* also each budget under the holder */
    const struct budget_file *file; /* if not NULL, holders and amounts in place of the above */
    const char *tres;               /* NULL for each holder's own */
    const char *carry;              /* the percentage of what is left; NULL for none */
    bool resets_usage;
};

/* Leaves each holder the amount and the carry to spend, on top of any usage that is not reset. */
enum status plan_rollover(const struct priced_snapshot *priced, const struct rollover *rollover,
                          struct plan **plan, struct error *error);

#endif
