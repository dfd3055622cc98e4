#include "query/budget_order.h"

#include <math.h>

#include "money/budget_row.h"

/* Doubles are exact enough to sort by. */
double budget_sort_key(const struct forecast_inputs *forecasts, const struct holder *holder,
                       enum budget_order order)
{
    const struct balance own = balance_of_row(forecasts->priced, holder);
    struct balance balance = balance_shown(forecasts->priced, &own);
    balance.budget_state = own.budget_state;
    bool has_limit = balance.limit_state == LIMIT_SET;
    double limit = has_limit ? (double)balance.limit_minutes : NAN;
    double used = balance.usage == KNOWLEDGE_KNOWN ? (double)balance.used_minutes : NAN;
    double spent = isnan(used) ? NAN : balance_spent_minutes(&balance);
    double share = has_limit && (limit == 0 || !isnan(used)) ? balance_spent_share(&balance) : NAN;
    /* Grants that have run their course are no trouble. */
    enum budget_state state =
        balance_grants_have_ended(&balance) ? BUDGET_NO_LIMIT : balance.budget_state;
    double price = rate_has_price(&balance.rate) ? ratio_to_double(balance.rate.price) : 1;
    int64_t runs_out_at = 0;
    switch (order) {
    case ORDER_TROUBLE:
        /* The worst state first, then the most used: the fraction stays below 1. */
        return -(double)state - (share > 0 ? share / (share + 1) : 0);
    case ORDER_USED:
        return -share;
    case ORDER_LEFT:
        return (limit - used) * price;
    case ORDER_BUDGET:
        return -ratio_to_double(balance_budget(&balance));
    case ORDER_SPENT:
        return -spent * price;
    case ORDER_BURN:
        return own.jobs_known ? -own.burn_per_minute * price : NAN;
    default:
        if (balance.budget_state >= BUDGET_BLOCKED)
            return 0;
        if (has_limit)
            runs_out_at = forecast_of(forecasts->priced, &balance, forecasts->burns).runs_out_at;
        return runs_out_at != 0 ? (double)runs_out_at : NAN;
    }
}
