/* A rate turns a holder's TRES-minutes into money and back, exactly. */
#ifndef BUDGETTOP_CONFIG_RATE_H
#define BUDGETTOP_CONFIG_RATE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/amount.h"
#include "base/money.h"

/* Texts are borrowed from the configuration or the snapshot. */
struct rate {
    const char *tres;
    struct ratio price;  /* of one TRES-hour; invalid if none is configured */
    struct ratio safety; /* the share of a budget that becomes the limit */
    const struct currency *currency;
};

/* The funding period; 0 where it is not set. `ends` is the first moment after it. */
struct period {
    int64_t starts;
    int64_t ends;
};

bool rate_has_price(const struct rate *rate);
/* Whether a safety factor below 1 keeps part of the budget out of the limit. */
bool rate_has_reserve(const struct rate *rate);
bool rate_equal(const struct rate *left, const struct rate *right);

/* The "value" of minutes is money where the rate has a price, and TRES-hours where it has none. */

/* What so many minutes cost: spent, left, burn. Minutes may be negative. */
struct ratio rate_value(const struct rate *rate, struct ratio minutes);
/* The budget that a limit stands for: its value divided by the safety factor. */
struct ratio rate_budget(const struct rate *rate, struct ratio limit_minutes);
/* The decimals that a value is shown with. */
int rate_decimals(const struct rate *rate);
/* A value for people: "$1,234.50" or "1,234.5 h"; "-" if invalid. */
struct short_text rate_text(const struct rate *rate, struct ratio value);
/* "$0.0943 per cpu-hour, safety 0.9", or "no price for cpu". */
struct short_text rate_price_text(const struct rate *rate);

/*
 * The whole minutes that an amount buys, rounded down. A percentage is of `limit_minutes`. Fails
 * for money without a price, a percentage of UNLIMITED, and past LIMIT_MAX_MINUTES.
 */
enum status rate_minutes(const struct rate *rate, struct amount amount, uint64_t limit_minutes,
                         uint64_t *minutes, struct error *error);
/* The same amount as a value, exactly: money with its reserve, or hours. Fails for a percentage. */
enum status rate_amount_value(const struct rate *rate, struct amount amount, struct ratio *value,
                              struct error *error);

/* Whether `amount` is this limit as it is displayed, so that setting it is no change. */
bool rate_displays_as(const struct rate *rate, uint64_t limit_minutes, struct amount amount);

#endif
