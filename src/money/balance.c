/* A balance as figures and words. */
#include "money/priced_snapshot.h"

static bool has_both_figures(const struct balance *balance)
{
    return balance->limit_state == LIMIT_SET && balance->usage == KNOWLEDGE_KNOWN;
}

struct ratio balance_budget(const struct balance *balance)
{
    return balance->limit_state == LIMIT_SET
               ? rate_budget(&balance->rate, ratio_whole(balance->limit_minutes))
               : RATIO_NONE;
}

struct ratio balance_spent(const struct balance *balance)
{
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

bool balance_bound_elsewhere(const struct balance *balance)
{
    return balance->limited_by && (balance->limited_by != balance->holder ||
                                   !text_equal(balance->limiting_tres, balance->rate.tres));
}

static struct short_text naming_binding(const struct balance *balance, const char *word)
{
    if (!balance_bound_elsewhere(balance))
        return text_short("%s", word);
    if (balance->limited_by == balance->holder)
        return text_short("%s on %s", word, balance->limiting_tres);
    if (text_equal(balance->limiting_tres, balance->rate.tres))
        return text_short("%s %s", balance->limited_by->name, word);
    return text_short("%s %s on %s", balance->limited_by->name, word, balance->limiting_tres);
}

struct short_text blockage_text(const struct blockage *blockage)
{
    static const char typed_gpu[] = "gres/gpu:";
    switch (blockage->jobs) {
    case STOPS_NONE:
    case STOPS_ALL:
        break;
    case STOPS_TRES:
        if (text_starts_with(blockage->tres, typed_gpu))
            return text_short("no %s GPUs", blockage->tres + sizeof typed_gpu - 1);
        return text_short("no %s",
                          text_equal(blockage->tres, "gres/gpu") ? "GPUs" : blockage->tres);
    case STOPS_QOS:
        return text_short("not in %s", blockage->holder->name);
    case STOPS_PARTITION:
        return text_short("not in %s", blockage->name);
    case STOPS_BUT_QOS:
    case STOPS_BUT_PARTITION:
        return text_short("only in %s", blockage->name);
    case STOPS_BUT_FREE:
        return text_short("only free jobs");
    }
    return (struct short_text){""};
}

static const char *blocker_name(const struct balance *balance)
{
    if (!balance_bound_elsewhere(balance))
        return "running jobs";
    return balance->limited_by == balance->holder ? balance->limiting_tres
                                                  : balance->limited_by->name;
}

struct short_text balance_state_text(const struct balance *balance)
{
    switch (balance->budget_state) {
    case BUDGET_NO_LIMIT:
    case BUDGET_FINE:
        break;
    case BUDGET_UNSEEN:
        return text_short("%s",
                          balance->usage == KNOWLEDGE_HIDDEN || balance->limit_state == LIMIT_HIDDEN
                              ? "hidden"
                              : "unknown");
    case BUDGET_NOT_COUNTED:
        return text_short("not counted");
    case BUDGET_LOW:
        return naming_binding(balance, "low");
    case BUDGET_COMMITTED:
        return naming_binding(balance, "committed");
    case BUDGET_MASKED:
        return balance->masked_by ? text_short("masked by %s", balance->masked_by->name)
                                  : text_short("stops no job");
    case BUDGET_RESTRICTED:
        return blockage_text(&balance->blockage);
    case BUDGET_ENDED:
        return text_short("ended; %s", balance->blockage.jobs == STOPS_NONE
                                           ? "jobs still start"
                                           : blockage_text(&balance->blockage).text);
    case BUDGET_BLOCKED:
        return text_short("BLOCKED by %s", blocker_name(balance));
    case BUDGET_SPENT:
        return text_short("SPENT");
    }
    return (struct short_text){""};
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

const char *budget_state_word(enum budget_state budget_state)
{
    static const char *const words[] = {
        [BUDGET_NO_LIMIT] = "no_limit", [BUDGET_FINE] = "fine",
        [BUDGET_UNSEEN] = "unseen",     [BUDGET_NOT_COUNTED] = "not_counted",
        [BUDGET_LOW] = "low",           [BUDGET_COMMITTED] = "committed",
        [BUDGET_MASKED] = "masked",     [BUDGET_RESTRICTED] = "restricted",
        [BUDGET_ENDED] = "ended",       [BUDGET_BLOCKED] = "blocked",
        [BUDGET_SPENT] = "spent",
    };
    return words[budget_state];
}
