/* The orders that a list of budgets can be sorted in. */
#ifndef BUDGETTOP_QUERY_BUDGET_ORDER_H
#define BUDGETTOP_QUERY_BUDGET_ORDER_H

#include "query/recent_use.h"

enum budget_order {
    ORDER_NAME,
    ORDER_TROUBLE,
    ORDER_USED,
    ORDER_LEFT,
    ORDER_BUDGET,
    ORDER_SPENT,
    ORDER_BURN,
    ORDER_RUNS_OUT,
    ORDER_COUNT,
};

/* Lower comes first, and NAN (no such figure) last. Not for ORDER_NAME. */
double budget_sort_key(const struct forecast_inputs *forecasts, const struct holder *holder,
                       enum budget_order order);

#endif
