/* Who pays for a quoted job, and at what rate. */
#ifndef BUDGETTOP_QUERY_QUOTE_PAYER_H
#define BUDGETTOP_QUERY_QUOTE_PAYER_H

#include "config/config.h"
#include "query/quote.h"

/* What the user gave. The rest is NULL, or invalid. */
struct payer_choice {
    const struct holder *account;
    const char *user;
    const char *qos;
    struct ratio billing_price; /* in place of the configured rate */
};

/* By default the viewer, in their default account. The result borrows from all three. */
struct quote_payer quote_payer_of(const struct config *config, const struct snapshot *snapshot,
                                  const struct payer_choice *choice);

#endif
