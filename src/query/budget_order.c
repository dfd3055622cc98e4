#include "query/budget_order.h"

#include <math.h>

#include "money/budget_row.h"

/* Most rows of a large cluster are users with no limit, and there is a key to find for each. */
static bool has_no_key(const struct priced_snapshot *priced, const struct holder *holder,
                       enum budget_order order)
{
    if (holder->key.kind != HOLDER_USER || holder_has_limit(holder) || holder_book(holder))
        return false;
    return order == ORDER_USED || order == ORDER_LEFT || order == ORDER_BUDGET ||
           (order == ORDER_RUNS_OUT && !balance_may_be_stopped(priced, holder));
}

/* The state is slow to find. Most orders need it only where a row may show a QOS's figures. */
static struct balance balance_to_sort(const struct priced_snapshot *priced,
                                      const struct holder *holder, enum budget_order order)
{
    if (order == ORDER_TROUBLE || order == ORDER_RUNS_OUT)
        return balance_of_row(priced, holder);
    const struct balance own = balance_without_state(priced, holder, NULL);
    if (own.kept_in || (holder->key.kind == HOLDER_ACCOUNT && own.limit_state != LIMIT_SET))
        return balance_of_row(priced, holder);
    return own;
}

/* Doubles are exact enough to sort by. */
double budget_sort_key(const struct forecast_inputs *forecasts, const struct holder *holder,
                       enum budget_order order)
{
    if (has_no_key(forecasts->priced, holder, order))
        return NAN;
    const struct balance own = balance_to_sort(forecasts->priced, holder, order);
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
