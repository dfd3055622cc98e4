#include "config/rate.h"

#include "cluster/tres.h"

enum {
    SHOWN_HOUR_DECIMALS = 1,
    LISTED_HOUR_DECIMALS = 2,
    VALUE_DECIMALS = 9, /* so that sums of typed amounts cannot overflow */
};

bool rate_has_price(const struct rate *rate)
{
    return ratio_is_valid(rate->price);
}

bool rate_has_reserve(const struct rate *rate)
{
    return rate_has_price(rate) && ratio_compare(rate->safety, ratio_whole(1)) != 0;
}

bool rate_equal(const struct rate *left, const struct rate *right)
{
    return text_equal(left->tres, right->tres) && ratio_compare(left->price, right->price) == 0 &&
           ratio_compare(left->safety, right->safety) == 0;
}

static struct ratio hours_of(struct ratio minutes)
{
    return ratio_multiply(minutes, (struct ratio){1, 60});
}

struct ratio rate_value(const struct rate *rate, struct ratio minutes)
{
    return rate_has_price(rate) ? ratio_multiply(hours_of(minutes), rate->price)
                                : hours_of(minutes);
}

struct ratio rate_budget(const struct rate *rate, struct ratio limit_minutes)
{
    const struct ratio value = rate_value(rate, limit_minutes);
    return rate_has_reserve(rate) ? ratio_divide(value, rate->safety) : value;
}

int rate_decimals(const struct rate *rate)
{
    return rate_has_price(rate) ? rate->currency->decimals : SHOWN_HOUR_DECIMALS;
}

struct short_text rate_text(const struct rate *rate, struct ratio value)
{
    if (!ratio_is_valid(value))
        return (struct short_text){"-"};
    if (rate_has_price(rate))
        return money_text(rate->currency, value);
    return text_short("%s h", ratio_text_grouped(value, SHOWN_HOUR_DECIMALS).text);
}

struct short_text rate_price_text(const struct rate *rate)
{
    if (!rate_has_price(rate))
        return text_short("no price for %s", rate->tres);
    const struct short_text price = money_price_text(rate->currency, rate->price);
    if (!rate_has_reserve(rate))
        return text_short("%s per %s-hour", price.text, rate->tres);
    return text_short("%s per %s-hour, safety %s", price.text, rate->tres,
                      ratio_text_exact(rate->safety).text);
}

enum status rate_minutes(const struct rate *rate, struct amount amount, uint64_t limit_minutes,
                         uint64_t *minutes, struct error *error)
{
    struct ratio exact = amount.value;
    switch (amount.unit) {
    case AMOUNT_MONEY:
        if (!rate_has_price(rate) && ratio_sign(amount.value) != 0)
            return fail(
                error,
                "no price is configured for its %s, so money cannot be turned into a limit: "
                "give hours (500h) or minutes (30000min), or set its tres and price in "
                "budgettop.conf (budgettop init writes a first one)",
                rate->tres);
        exact = ratio_divide(amount.value, rate_budget(rate, ratio_whole(1)));
        break;
    case AMOUNT_HOURS:
        exact = ratio_multiply(amount.value, ratio_whole(60));
        break;
    case AMOUNT_MINUTES:
        break;
    case AMOUNT_PERCENT:
        if (limit_minutes == UNLIMITED)
            return fail(error, "there is no %s limit to take a percentage of", rate->tres);
        exact = ratio_multiply(amount.value, ratio_of(limit_minutes, 100));
        break;
    }
    if (!ratio_to_count(exact, ROUND_DOWN, minutes) || *minutes > LIMIT_MAX_MINUTES)
        return fail(error, "the amount is too large: a limit holds at most %s minutes",
                    text_grouped(LIMIT_MAX_MINUTES).text);
    return STATUS_OK;
}

enum status rate_amount_value(const struct rate *rate, struct amount amount, struct ratio *value,
                              struct error *error)
{
    uint64_t minutes = 0;
    if (amount.unit == AMOUNT_PERCENT)
        return fail(error, "this takes money, hours or minutes, not a percentage");
    if (rate_minutes(rate, amount, UNLIMITED, &minutes, error) != STATUS_OK)
        return STATUS_FAILED;
    *value = amount.unit == AMOUNT_MONEY ? ratio_round(amount.value, VALUE_DECIMALS, ROUND_DOWN)
                                         : rate_budget(rate, ratio_whole(minutes));
    return STATUS_OK;
}

static bool rounds_to(struct ratio value, int decimals, struct ratio shown)
{
    return ratio_is_valid(value) &&
           ratio_compare(ratio_round(value, decimals, ROUND_NEAREST), shown) == 0;
}

bool rate_displays_as(const struct rate *rate, uint64_t limit_minutes, struct amount amount)
{
    if (limit_minutes == UNLIMITED)
        return false;
    const struct ratio limit = ratio_whole(limit_minutes);
    switch (amount.unit) {
    case AMOUNT_MONEY:
        return rate_has_price(rate) &&
               rounds_to(rate_budget(rate, limit), rate->currency->decimals, amount.value);
    case AMOUNT_HOURS:
        return rounds_to(hours_of(limit), LISTED_HOUR_DECIMALS, amount.value) ||
               rounds_to(hours_of(limit), SHOWN_HOUR_DECIMALS, amount.value);
    case AMOUNT_MINUTES:
        return ratio_compare(limit, amount.value) == 0;
    case AMOUNT_PERCENT:
        break;
    }
    return false;
}
