#include "query/totals.h"

#include <string.h>

#include "base/clock.h"
#include "money/budget_row.h"

static bool is_included(const struct totals_question *question, int32_t position)
{
    return !question->is_included || (position != NO_INDEX && question->is_included[position]);
}

static struct rate rate_asked(const struct totals_question *question, struct rate rate)
{
    return question->in_money ? rate : rate_in_hours(rate);
}

/* Money takes over from hours. False if the value is left out. */
static bool add(struct total *total, const struct rate *rate, struct ratio value)
{
    const bool is_money = rate_has_price(rate);
    if (ratio_is_valid(value) && (!total->count || (is_money && !rate_has_price(&total->rate))))
        *total = (struct total){*rate, ratio_whole(0), 0, total->left_out + total->count};
    if (!ratio_is_valid(value) || is_money != rate_has_price(&total->rate) ||
        (!is_money && !text_equal(rate->tres, total->rate.tres))) {
        total->left_out++;
        return false;
    }
    total->value = ratio_add(total->value, value);
    total->count++;
    return true;
}

/* False if it has no budget of its own. */
static bool add_budget(struct totals *totals, const struct totals_question *question,
                       const struct holder *holder)
{
    const struct holder *keeper = budget_holder_of(question->priced->snapshot, holder);
    if (!holder_has_limit(keeper))
        return false;
    struct balance balance = balance_without_state(question->priced, keeper, NULL);
    if (balance.limit_state != LIMIT_SET)
        return false;
    balance = balance_in_rate(balance, rate_asked(question, balance.rate));
    const struct ratio left = balance_left(&balance);
    add(&totals->budget, &balance.rate, ratio_is_valid(left) ? balance_budget(&balance) : left);
    add(&totals->left, &balance.rate, left);
    return true;
}

static void add_budgets(struct totals *totals, const struct totals_question *question, bool of_qos)
{
    const struct snapshot *snapshot = question->priced->snapshot;
    for (int32_t at = 0; at < (int32_t)snapshot->holder_count;) {
        const struct holder *holder = &snapshot->holders[at];
        const bool is_added = (holder->key.kind == HOLDER_QOS) == of_qos &&
                              (!of_qos || budget_owner_of(snapshot, holder) == holder) &&
                              is_included(question, at) && add_budget(totals, question, holder);
        at = is_added ? holder->subtree_end : at + 1;
    }
}

static void add_use(struct totals *totals, const struct totals_question *question,
                    const struct holder *account)
{
    const struct snapshot *snapshot = question->priced->snapshot;
    const struct rate rate = rate_asked(question, config_rate(question->priced->config, snapshot,
                                                              budget_holder_of(snapshot, account)));
    uint64_t by_day[DAILY_USES_MOST_DAYS] = {0};
    if (!daily_uses_of_members(question->uses, account, rate.tres, by_day)) {
        totals->used.left_out += !visibility_includes_history(snapshot, account);
        return;
    }
    wide_int seconds = 0;
    for (size_t day = 0; day < DAILY_USES_MOST_DAYS; day++)
        seconds += by_day[day];
    if (!add(&totals->used, &rate, rate_value(&rate, ratio_of(seconds, MINUTE_SECONDS))))
        return;
    if (totals->used.count == 1)
        memset(totals->used_by_day, 0, sizeof totals->used_by_day);
    const double per_second = ratio_to_double(rate_value(&rate, ratio_of(1, MINUTE_SECONDS)));
    for (size_t day = 0; day < DAILY_USES_MOST_DAYS; day++)
        totals->used_by_day[day] += per_second * (double)by_day[day];
}

/* Account by account, since each may have a price of its own. */
static void add_uses(struct totals *totals, const struct totals_question *question)
{
    const struct snapshot *snapshot = question->priced->snapshot;
    for (int32_t at = 0; at < (int32_t)snapshot->holder_count && question->uses->day_count; at++)
        if (snapshot->holders[at].key.kind == HOLDER_ACCOUNT && is_included(question, at))
            add_use(totals, question, &snapshot->holders[at]);
}

static bool has_budgets(const struct totals *totals)
{
    return totals->budget.count + totals->budget.left_out > 0;
}

struct totals totals_of(const struct totals_question *question)
{
    const struct snapshot *snapshot = question->priced->snapshot;
    struct totals totals = {.jobs = {.money_per_hour = ratio_whole(0)}};
    struct totals of_qos = totals;
    add_budgets(&totals, question, false);
    add_budgets(&of_qos, question, true);
    if (has_budgets(&of_qos) && has_budgets(&totals)) {
        totals.kind = TOTAL_OF_ACCOUNTS;
    } else if (has_budgets(&of_qos)) {
        totals = of_qos;
        totals.kind = TOTAL_OF_QOS;
    }
    add_uses(&totals, question);
    for (size_t i = 0; i < snapshot->job_count; i++)
        if (is_included(question, snapshot->jobs[i].holder))
            job_counts_add(&totals.jobs, question->priced, &snapshot->jobs[i]);
    return totals;
}
