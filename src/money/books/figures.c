#include "money/books/figures.h"

#include "base/clock.h"

static const int renewal_months[] = {
    [RENEWS_NEVER] = 0, [RENEWS_MONTHLY] = 1, [RENEWS_QUARTERLY] = 3, [RENEWS_YEARLY] = 12};

struct book_totals book_totals(const struct book *book)
{
    const struct grant *undated = book->grants.items;
    struct book_totals totals = {
        undated->awarded, undated->spent, undated->left, undated->excess, {0}};
    for (const struct grant *grant = undated + 1; grant < undated + book->grants.count; grant++) {
        totals.named[grant->state]++;
        if (ratio_sign(grant->excess) != 0)
            totals.excess = ratio_add(totals.excess, grant->excess);
        if (grant->state != GRANT_LIVE)
            continue;
        totals.budget = ratio_add(totals.budget, grant->awarded);
        totals.spent = ratio_add(totals.spent, grant->spent);
        totals.left = ratio_add(totals.left, grant->left);
    }
    return totals;
}

struct ratio book_wanted_limit(const struct book *book)
{
    const struct book_totals totals = book_totals(book);
    const struct ratio minutes =
        ratio_divide(ratio_add(totals.left, totals.excess), ledger_value(book, ratio_whole(1)));
    return ratio_add(ratio_whole(book->used_minutes), ratio_round(minutes, 0, ROUND_DOWN));
}

const struct book *books_of_root(const struct snapshot *snapshot)
{
    const struct holder *root = snapshot_find_holder(snapshot, "root");
    return root ? holder_book(root) : NULL;
}

int64_t books_synced_at(const struct snapshot *snapshot)
{
    const struct book *root = books_of_root(snapshot);
    return root ? root->synced_at : 0;
}

bool books_are_in_use_within(const struct snapshot *snapshot, const struct holder *holder)
{
    for (const struct holder *below = holder; below < snapshot->holders + holder->subtree_end;
         below++) {
        if (holder_book(below) && holder_book(below)->is_in_use)
            return true;
    }
    return false;
}

bool book_has_rate(const struct book *book, const struct rate *rate)
{
    return rate_equal(rate, &(struct rate){book->tres, book->price, book->safety, NULL}) &&
           (!rate_has_price(rate) || text_equal(book->currency, rate->currency->code));
}

struct ratio grant_amount(const struct grant *grant)
{
    const bool has_started =
        grant->state == GRANT_LIVE ||
        (grant->state == GRANT_ENDED && grant->period_ends >= grant->terms.starts);
    return has_started && grant->terms.every == RENEWS_NEVER ? grant->awarded : grant->terms.amount;
}

int64_t grant_next_event(const struct grant *grant)
{
    if (grant->state == GRANT_ENDED)
        return 0;
    return grant->state == GRANT_FUTURE ? grant->period_starts : grant->period_ends;
}

int64_t book_next_event(const struct book *book)
{
    int64_t next = 0;
    for (size_t i = 1; i < book->grants.count; i++) {
        const int64_t event = grant_next_event(&book->grants.items[i]);
        if (event && (!next || event < next))
            next = event;
    }
    return next;
}

/* Each period is counted from the grant's start, so that one from 31 January keeps its 31st. */
struct period grant_period_at(const struct grant_terms *terms, int64_t moment)
{
    const int months = renewal_months[terms->every];
    if (months == 0)
        return (struct period){terms->starts, terms->ends};

    const int64_t longest_seconds = DAY_SECONDS * 31 * months + HOUR_SECONDS;
    int passed = moment > terms->starts ? (int)((moment - terms->starts) / longest_seconds) : 0;
    struct period period = {
        passed ? date_add_months(terms->starts, passed * months) : terms->starts, 0};
    while ((period.ends = date_add_months(terms->starts, ++passed * months)) <= moment &&
           period.ends > period.starts)
        period.starts = period.ends;
    if (terms->ends && terms->ends < period.ends)
        period.ends = terms->ends;
    return period;
}

int64_t renewal_calendar_start(enum renewal every, int64_t moment)
{
    const int months_into_year = (int)(date_day_number(moment) / 100 % 100) - 1;
    return every == RENEWS_NEVER
               ? date_midnight(moment, 0)
               : date_month_start(moment, -(months_into_year % renewal_months[every]));
}

struct short_text grant_start_text(int64_t starts)
{
    if (starts == date_midnight(starts, 0))
        return date_text(starts);
    const struct short_text whole = date_time_text(starts);
    return starts % MINUTE_SECONDS ? whole : text_short("%.16s", whole.text);
}

struct short_text grant_end_text(int64_t ends)
{
    return ends == date_midnight(ends, 0) ? date_text(ends - 1) : grant_start_text(ends);
}

void grant_terms_describe(const struct grant_terms *terms, const struct rate *rate,
                          struct buffer *text)
{
    buffer_add_text(text, rate_text(rate, terms->amount).text);
    if (terms->every != RENEWS_NEVER)
        buffer_format(text, " a %s", renewal_words[terms->every]);
    buffer_format(text, " from %s", grant_start_text(terms->starts).text);
    if (terms->ends)
        buffer_format(text, " to %s", grant_end_text(terms->ends).text);
    if (ratio_sign(terms->carry) > 0)
        buffer_format(
            text, ", carrying %s%%",
            ratio_text_trimmed(ratio_multiply(terms->carry, ratio_whole(100)), 0, 4).text);
}
