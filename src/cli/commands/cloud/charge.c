#include "cli/commands/cloud/charge.h"

struct rate charge_rate(const struct cluster_rates *rates, const char *account)
{
    const struct holder *holder =
        rates->snapshot ? snapshot_find_holder(rates->snapshot, account) : NULL;
    if (holder)
        return config_rate(rates->config, rates->snapshot, holder);
    struct snapshot *alone = snapshot_new();
    snapshot_add_holder(alone, HOLDER_ACCOUNT)->key.account = account;
    snapshot_finish(alone);
    struct rate rate = config_rate(rates->config, alone, snapshot_find_holder(alone, account));
    snapshot_release(alone);
    return rate;
}

struct ratio charge_of_account(const struct cluster_rates *rates,
                               const struct account_totals *totals)
{
    struct rate rate = charge_rate(rates, totals->account);
    return rate_has_price(&rate) ? rate_value(&rate, account_charged_minutes(totals)) : RATIO_NONE;
}

struct ratio charge_of_all(const struct cluster_rates *rates, const struct estimate *estimate)
{
    struct ratio sum = estimate->account_count > 0 ? ratio_whole(0) : RATIO_NONE;
    for (size_t i = 0; i < estimate->account_count; i++)
        sum = ratio_add(sum, charge_of_account(rates, &estimate->accounts[i]));
    return sum;
}
