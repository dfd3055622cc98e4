/* An amount as a person types it: 1000, 1,000.50, 2.5k, 500h, 30000min, 10%. */
#ifndef BUDGETTOP_BASE_AMOUNT_H
#define BUDGETTOP_BASE_AMOUNT_H

#include "base/money.h"

enum amount_unit {
    AMOUNT_MONEY,
    AMOUNT_HOURS,
    AMOUNT_MINUTES,
    AMOUNT_PERCENT,
};

struct amount {
    enum amount_unit unit;
    struct ratio value; /* never negative */
};

/*
 * Accepts the sign or code of `currency` before or after money, and refuses another currency's.
 * Fails with the cause for whatever could be misread: 000, 1e6, -100, 1,00.
 */
enum status amount_parse(const char *text, const struct currency *currency, struct amount *amount,
                         struct error *error);

/* "30" or "30%", from 0 to 100, as the share 0.3. A failure names `flag`. */
enum status amount_parse_share(const char *text, const char *flag, struct ratio *share,
                               struct error *error);

#endif
