#include "money/prices.h"

#include <math.h>

#define MAX_DECIMALS 10
#define TINY_COST_DECIMALS 6

static bool prices_billing(const struct rate *rate)
{
    return text_equal(rate->tres, "billing") && rate_has_price(rate);
}

static struct ratio shared_price(const struct config *config)
{
    struct ratio price = RATIO_NONE;
    for (size_t i = 0; i < config->section_count; i++) {
        const struct rate_section *section = &config->sections[i];
        const char *tres = *section->tres ? section->tres : config->money.tres;
        if (!text_equal(tres, "billing") || !ratio_is_valid(section->price))
            continue;
        if (ratio_is_valid(price) && ratio_compare(price, section->price) != 0)
            return RATIO_NONE;
        price = section->price;
    }
    return price;
}

struct rate prices_billing_rate(const struct config *config, const struct snapshot *snapshot,
                                const struct holder *holder)
{
    struct rate rate = config_rate(config, snapshot, holder);
    if (!prices_billing(&rate))
        rate = config_rate(config, snapshot, NULL);
    struct ratio price = prices_billing(&rate) ? rate.price : shared_price(config);
    return (struct rate){"billing", price, ratio_whole(1), &config->currency};
}

static int decimals_for_four_digits(double value, int at_least)
{
    int decimals = value > 0 ? 3 - (int)floor(log10(value)) : 0;
    return decimals < at_least ? at_least : decimals > MAX_DECIMALS ? MAX_DECIMALS : decimals;
}

bool prices_need_weights(const char *tres, struct ratio price)
{
    return text_equal(tres, "billing") && ratio_sign(price) > 0 &&
           ratio_compare(price, ratio_of(1, 10000)) <= 0;
}

struct ratio prices_hour(const struct rate *rate, double billing)
{
    if (isnan(billing))
        return RATIO_NONE;
    struct ratio exact = ratio_multiply(ratio_from_double(billing), rate->price);
    int decimals = decimals_for_four_digits(ratio_to_double(exact), rate->currency->decimals);
    return ratio_round(exact, decimals, ROUND_NEAREST);
}

struct short_text prices_text(const struct rate *rate, double billing)
{
    if (isnan(billing))
        return text_short("-");
    if (rate_has_price(rate))
        return money_price_text(rate->currency, prices_hour(rate, billing));
    if (billing >= 1000)
        return ratio_text_grouped(ratio_from_double(billing), 0);
    return ratio_text_trimmed(ratio_from_double(billing), 0, decimals_for_four_digits(billing, 0));
}

struct short_text prices_cost_text(const struct currency *currency, struct ratio amount)
{
    if (ratio_sign(amount) == 0 ||
        ratio_sign(ratio_round(amount, currency->decimals, ROUND_NEAREST)) != 0)
        return money_text(currency, amount);
    return money_price_text(currency, ratio_round(amount, TINY_COST_DECIMALS, ROUND_NEAREST));
}
