/* A row's state in a word or a few, for its table. */
#include <string.h>

#include "ui/panes/budgets/budgets.h"

/* A longer one would cost every row a column of figures. */
#define MOST_STATE_COLUMNS 26

/* "gpu" of gres/gpu. */
static const char *brief_tres(const char *tres)
{
    const char *slash = strchr(tres, '/');
    return slash ? slash + 1 : tres;
}

static struct short_text brief_restriction(const struct blockage *blockage)
{
    if (blockage->jobs == STOPS_TRES && !text_equal(blockage->tres, "gres/gpu"))
        return text_short("no %.9s", brief_tres(blockage->tres));
    if (blockage->jobs == STOPS_ALL_EXCEPT_FREE)
        return text_short("free only");
    return blockage->jobs == STOPS_TRES ? blockage_text(blockage) : text_short("some held");
}

static struct short_text state_text(const struct snapshot *snapshot, const struct balance *balance,
                                    bool is_roomy)
{
    bool is_short_elsewhere = balance->budget_state >= BUDGET_LOW &&
                              balance->budget_state <= BUDGET_COMMITTED &&
                              balance_is_limited_elsewhere(balance);
    const bool shows_qos = balance->budget_in && balance->limited_by == balance->budget_in &&
                           balance->limit_state != LIMIT_SET;
    if (balance->budget_state == BUDGET_FINE ||
        (balance->budget_state == BUDGET_LOW && (!is_short_elsewhere || shows_qos)))
        return (struct short_text){""};
    if (balance_grants_have_ended(balance) && !is_roomy)
        return (struct short_text){"ENDED"};
    if (balance->budget_state == BUDGET_FROZEN &&
        (!is_roomy || budget_holder_of(snapshot, balance->frozen) == balance->holder))
        return (struct short_text){"FROZEN"};
    if (is_roomy) {
        struct balance by_owner = *balance;
        if (balance->limited_by && balance->limited_by != balance->holder)
            by_owner.limited_by = budget_owner_of(snapshot, balance->limited_by);
        return balance_state_text(&by_owner);
    }
    if (balance->budget_state == BUDGET_BLOCKED)
        return (struct short_text){"BLOCKED"};
    if (balance->budget_state == BUDGET_MASKED || balance->budget_state == BUDGET_ENDED)
        return text_short("%s", budget_state_word(balance->budget_state));
    if (balance->budget_state == BUDGET_RESTRICTED)
        return brief_restriction(&balance->blockage);
    if (is_short_elsewhere && balance->limited_by == balance->holder)
        return text_short("%.8s low", brief_tres(balance->limiting_tres));
    if (is_short_elsewhere)
        return text_short("%s low",
                          budget_owner_of(snapshot, balance->limited_by)->key.kind == HOLDER_QOS
                              ? "QOS"
                              : "parent");
    return balance_state_text(balance);
}

struct short_text budget_state_text(const struct snapshot *snapshot, const struct balance *balance,
                                    bool is_roomy)
{
    const struct short_text text = state_text(snapshot, balance, is_roomy);
    return text_width(text.text) > MOST_STATE_COLUMNS ? state_text(snapshot, balance, false) : text;
}

struct short_text budget_other_limit_text(const struct holder *holder)
{
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes != UNLIMITED)
            return text_short("%.8s cap", brief_tres(counter->tres));
    }
    return (struct short_text){"no limit"};
}
