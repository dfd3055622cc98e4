#include "money/budget_row.h"

struct balance balance_of_row(const struct priced_snapshot *priced, const struct holder *holder)
{
    const struct balance own = balance_of(priced, holder, NULL);
    if (!own.kept_in)
        return own;

    struct balance row = balance_of(priced, own.kept_in, NULL);
    row.jobs_known = own.jobs_known;
    row.running_jobs = own.running_jobs;
    row.pending_jobs = own.pending_jobs;
    row.held_jobs = own.held_jobs;
    row.burn_per_minute = own.burn_per_minute;
    row.frozen = own.frozen;

    const bool is_stopped_elsewhere =
        own.budget_state == BUDGET_FROZEN ||
        (own.blockage.jobs != STOPS_NONE && own.limited_by != own.kept_in);
    if (is_stopped_elsewhere && own.budget_state > row.budget_state) {
        row.budget_state = own.budget_state;
        row.blockage = own.blockage;
        row.limited_by = own.limited_by;
        row.limiting_tres = own.limiting_tres;
    }
    return row;
}

struct ratio value_in_rate(struct ratio value, const struct rate *kept, const struct rate *rate)
{
    return rate_has_price(kept) && !rate_has_price(rate) ? ratio_divide(value, kept->price) : value;
}

struct ratio budget_in_rate(struct ratio budget, const struct rate *kept, const struct rate *rate)
{
    return value_in_rate(ratio_multiply(budget, ratio_divide(kept->safety, rate->safety)), kept,
                         rate);
}

struct rate rate_in_hours(struct rate rate)
{
    rate.price = RATIO_NONE;
    rate.safety = ratio_whole(1);
    return rate;
}

struct balance balance_in_rate(struct balance balance, struct rate rate)
{
    struct book_totals *totals = &balance.totals;
    if (balance.book) {
        totals->budget = budget_in_rate(totals->budget, &balance.rate, &rate);
        totals->spent = value_in_rate(totals->spent, &balance.rate, &rate);
        totals->left = value_in_rate(totals->left, &balance.rate, &rate);
        totals->excess = value_in_rate(totals->excess, &balance.rate, &rate);
    }
    balance.rate = rate;
    return balance;
}

double balance_spent_minutes(const struct balance *balance)
{
    if (!balance->book)
        return (double)balance->used_minutes;
    return ratio_to_double(
        ratio_divide(balance->totals.spent, rate_value(&balance->rate, ratio_whole(1))));
}

double balance_whole_minutes(const struct balance *balance)
{
    const double limit = (double)balance->limit_minutes;
    return balance->book ? balance_spent_minutes(balance) + (limit - (double)balance->used_minutes)
                         : limit;
}

double balance_spent_share(const struct balance *balance)
{
    const double whole = balance_whole_minutes(balance);
    return whole > 0 && !balance_grants_have_ended(balance) ? balance_spent_minutes(balance) / whole
                                                            : 1;
}

double balance_promised_share(const struct balance *balance)
{
    const double whole = balance_whole_minutes(balance);
    return whole > 0 ? (double)balance->promised_minutes / whole : 0;
}
