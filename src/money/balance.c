#include "money/balance.h"

static bool has_both_figures(const struct balance *balance)
{
    return balance->limit_state == LIMIT_SET && balance->usage == KNOWLEDGE_KNOWN;
}

struct ratio balance_budget(const struct balance *balance)
{
    if (balance->book && balance->limit_state == LIMIT_SET)
        return balance->totals.budget;
    return balance->limit_state == LIMIT_SET
               ? rate_budget(&balance->rate, ratio_whole(balance->limit_minutes))
               : RATIO_NONE;
}

struct ratio balance_spent(const struct balance *balance)
{
    if (balance->book)
        return balance->totals.spent;
    return balance->usage == KNOWLEDGE_KNOWN
               ? rate_value(&balance->rate, ratio_whole(balance->used_minutes))
               : RATIO_NONE;
}

struct ratio balance_left(const struct balance *balance)
{
    const wide_int left_minutes = (wide_int)balance->limit_minutes - balance->used_minutes;
    return has_both_figures(balance) ? rate_value(&balance->rate, ratio_whole(left_minutes))
                                     : RATIO_NONE;
}

static struct ratio as_shown(const struct balance *balance, struct ratio value)
{
    return ratio_round(value, rate_decimals(&balance->rate), ROUND_NEAREST);
}

struct ratio balance_reserve(const struct balance *balance)
{
    if (balance->limit_state != LIMIT_SET || !rate_has_reserve(&balance->rate))
        return RATIO_NONE;
    if (balance->book) {
        const struct book_totals *totals = &balance->totals;
        return ratio_subtract(as_shown(balance, totals->budget),
                              as_shown(balance, ratio_add(totals->spent, totals->left)));
    }
    const struct ratio usable =
        has_both_figures(balance)
            ? ratio_add(as_shown(balance, balance_spent(balance)),
                        as_shown(balance, balance_left(balance)))
            : as_shown(balance, rate_value(&balance->rate, ratio_whole(balance->limit_minutes)));
    return ratio_subtract(as_shown(balance, balance_budget(balance)), usable);
}

struct ratio balance_promised(const struct balance *balance)
{
    if (balance->usage != KNOWLEDGE_KNOWN || balance->promised_minutes == UNLIMITED)
        return RATIO_NONE;
    return rate_value(&balance->rate, ratio_whole(balance->promised_minutes));
}

struct ratio balance_burn_per_hour(const struct balance *balance)
{
    return balance->jobs_known
               ? rate_value(&balance->rate, ratio_from_double(balance->burn_per_minute * 60))
               : RATIO_NONE;
}

struct ratio balance_percent(const struct balance *balance)
{
    if (!balance->book || !has_both_figures(balance))
        return balance_used_percent(balance);
    const struct ratio whole = ratio_add(balance->totals.spent, balance_left(balance));
    if (ratio_sign(whole) <= 0 || balance_grants_have_ended(balance))
        return ratio_whole(100);
    return ratio_divide(ratio_multiply(balance->totals.spent, ratio_whole(100)), whole);
}

bool balance_grants_have_ended(const struct balance *balance)
{
    const size_t *named = balance->totals.named;
    return balance->book && balance->limit_state == LIMIT_SET && named[GRANT_ENDED] > 0 &&
           named[GRANT_LIVE] + named[GRANT_FUTURE] == 0 &&
           ratio_compare(balance->totals.left, rate_value(&balance->rate, ratio_whole(1))) < 0;
}

struct ratio balance_used_percent(const struct balance *balance)
{
    if (!has_both_figures(balance))
        return RATIO_NONE;
    return balance->limit_minutes
               ? ratio_of((wide_int)balance->used_minutes * 100, balance->limit_minutes)
               : ratio_whole(100);
}

struct short_text balance_percent_text(const struct balance *balance)
{
    const struct ratio percent = ratio_round(balance_percent(balance), 0, ROUND_DOWN);
    return ratio_is_valid(percent) ? text_short("%s%%", ratio_text(percent, 0).text)
                                   : (struct short_text){"-"};
}

bool balance_is_spent(const struct balance *balance)
{
    return balance->limit_state == LIMIT_SET && balance->used_minutes >= balance->limit_minutes;
}

bool balance_is_limited_elsewhere(const struct balance *balance)
{
    return balance->limited_by && (balance->limited_by != balance->holder ||
                                   !text_equal(balance->limiting_tres, balance->rate.tres));
}

const char *limit_state_word(enum limit_state state)
{
    static const char *const words[] = {[LIMIT_SET] = "set",
                                        [LIMIT_NONE] = "none",
                                        [LIMIT_HIDDEN] = "hidden",
                                        [LIMIT_UNKNOWN] = "unknown"};
    return words[state];
}

const char *knowledge_word(enum knowledge knowledge)
{
    static const char *const words[] = {[KNOWLEDGE_KNOWN] = "known",
                                        [KNOWLEDGE_HIDDEN] = "hidden",
                                        [KNOWLEDGE_UNKNOWN] = "unknown"};
    return words[knowledge];
}
