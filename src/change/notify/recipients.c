#include "change/notify/recipients.h"

#include "base/email.h"

static void add_configured(const struct priced_snapshot *priced, const struct holder *holder,
                           struct buffer *list)
{
    email_add_each(list, config_contact(priced->config, priced->snapshot, holder).email);
}

void recipients_of_grant(struct address_book *addresses, const struct priced_snapshot *priced,
                         const struct holder *holder, const struct grant *grant,
                         struct buffer *list)
{
    if (grant->terms.email_entry)
        email_add_each(list, address_of_grant(addresses, holder->name, grant));
    else
        add_configured(priced, holder, list);
}

static bool ran_in(const struct grant *grant, const struct period *period)
{
    if (!period)
        return grant->state == GRANT_LIVE;
    return grant->terms.starts < period->ends &&
           (grant->state != GRANT_ENDED || grant->period_ends > period->starts);
}

void recipients_of_budget(struct address_book *addresses, const struct priced_snapshot *priced,
                          const struct holder *holder, const struct period *period,
                          struct buffer *list)
{
    const struct holder *keeper = budget_holder_of(priced->snapshot, holder);
    const struct book *book = holder_book(keeper);
    bool has_grant = false;
    for (size_t i = 1; book_is_open(book) && i < book->grants.count; i++) {
        if (ran_in(&book->grants.items[i], period)) {
            recipients_of_grant(addresses, priced, keeper, &book->grants.items[i], list);
            has_grant = true;
        }
    }
    if (!has_grant || ratio_sign(book->grants.items->awarded) > 0)
        add_configured(priced, holder, list);
}
