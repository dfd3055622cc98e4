#include "query/quote_payer.h"

#include "money/prices.h"

/* Not root: someone whose default account that is prices jobs for others. */
static const struct holder *default_account(const struct snapshot *snapshot, const char *user)
{
    const struct holder *account =
        snapshot_default_account(snapshot, user ? user : snapshot->viewer.user);
    return account && !holder_is_root(account) ? account : NULL;
}

/* Staff who ask about an account that they are not in ask on behalf of its members. */
static const char *default_user(const struct snapshot *snapshot, const struct holder *account)
{
    const bool is_for_others = account && snapshot->viewer.role != ROLE_USER &&
                               !snapshot_account_has_user(snapshot, account, snapshot->viewer.user);
    return is_for_others ? "" : snapshot->viewer.user;
}

struct quote_payer quote_payer_of(const struct config *config, const struct snapshot *snapshot,
                                  const struct payer_choice *choice)
{
    const struct holder *account =
        choice->account ? choice->account : default_account(snapshot, choice->user);
    struct quote_payer payer = {
        .rate = config_rate(config, snapshot, account),
        .account = account ? account->key.account : "",
        .user = choice->user ? choice->user : default_user(snapshot, account),
        .qos = choice->qos ? choice->qos : "",
    };
    if (ratio_is_valid(choice->billing_price) || (!account && !rate_has_price(&payer.rate)))
        payer.rate = prices_billing_rate(config, snapshot, account);
    if (ratio_is_valid(choice->billing_price))
        payer.rate.price = choice->billing_price;
    return payer;
}
