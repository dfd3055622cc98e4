#include "money/books/calendar.h"

#include <math.h>

#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "money/books/follow.h"

static struct posting grant_posting(enum posting_kind kind, const struct book *book,
                                    const struct grant *grant, int64_t moment)
{
    struct posting posting = posting_blank(kind, book->holder);
    posting.grant = grant->name;
    posting.time = moment;
    return posting;
}

/* A first grant where there is no limit starts from the usage so far. */
static void begin_limit(struct draft *draft, const struct book *book, int64_t moment)
{
    const size_t first = draft->count;
    const struct grant *undated = book->grants.items;
    draft_post_amount(draft, POSTING_CORRECTION, book, undated, undated->spent);
    draft_post_amount(draft, POSTING_ADJUSTMENT, book, undated,
                      ratio_negate(ratio_divide(undated->left, book->safety)));

    struct posting limit = posting_blank(POSTING_LIMIT, book->holder);
    limit.limit_minutes = book->used_minutes;
    draft_post(draft, limit);
    for (size_t i = first; i < draft->count; i++)
        draft->postings[i].time = moment;
}

static void post_start(struct draft *draft, const struct book *book, const struct grant *grant,
                       struct period period, int64_t moment, struct ratio carried)
{
    if (book->limit_minutes == UNLIMITED)
        begin_limit(draft, book, moment);
    struct posting start = grant_posting(POSTING_START, book, grant, moment);
    start.period_starts = period.starts;
    start.period_ends = period.ends;
    start.amount = carried;
    start.terms.amount = grant->terms.amount;
    start.terms.every = grant->terms.every;
    draft_post(draft, start);
}

void calendar_start(struct draft *draft, const struct book *book, const char *grant,
                    struct period period, int64_t moment)
{
    post_start(draft, book, book_find_grant(book, grant), period, moment, ratio_whole(0));
}

/* With `next_ends` 0 the grant ends for good. */
static void post_end(struct draft *draft, const struct book *book, const struct grant *grant,
                     int64_t moment, int64_t next_ends, struct ratio carried)
{
    struct posting end = grant_posting(POSTING_END, book, grant, moment);
    end.period_ends = next_ends;
    struct posting lapse = grant_posting(POSTING_LAPSE, book, grant, moment);
    lapse.amount = ratio_subtract(grant->left, carried);

    draft_post(draft, end);
    if (ratio_sign(lapse.amount) > 0)
        draft_post(draft, lapse);
}

void calendar_end(struct draft *draft, const struct book *book, const char *grant, int64_t moment)
{
    post_end(draft, book, book_find_grant(book, grant), moment, 0, ratio_whole(0));
}

/* In whole cents, or hundredths of an hour: a share of a share would soon overflow a ratio. */
static struct ratio carry_of(const struct draft *draft, const struct book *book,
                             const struct grant *grant)
{
    const struct ratio carried = ratio_smaller(ratio_multiply(grant->left, grant->terms.carry),
                                               ratio_multiply(grant->terms.amount, book->safety));
    const int decimals = ratio_is_valid(book->price) ? draft->config->currency.decimals : 2;
    return ratio_round(carried, decimals, ROUND_DOWN);
}

static void renew(struct draft *draft, const struct book *book, const struct grant *grant,
                  int64_t moment)
{
    /* An hour that daylight saving repeats must not make a period of its own. */
    struct period period = grant_period_at(&grant->terms, moment + 2 * HOUR_SECONDS);
    period.starts = moment;
    const struct ratio carried = carry_of(draft, book, grant);
    const struct grant *undated = book->grants.items;

    post_end(draft, book, grant, moment, period.ends, carried);
    if (ratio_sign(undated->left) < 0 && book->limit_minutes != UNLIMITED) {
        struct posting write_off = grant_posting(POSTING_CORRECTION, book, undated, moment);
        write_off.amount = ratio_negate(undated->left);
        draft_post(draft, write_off);
    }
    post_start(draft, book, grant, period, moment, carried);
}

static void pass_date(struct draft *draft, const struct book *book, int64_t moment)
{
    for (size_t i = 1; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        if (grant->state != GRANT_LIVE || grant->period_ends != moment)
            continue;
        if (grant->terms.every == RENEWS_NEVER ||
            (grant->terms.ends && grant->terms.ends <= moment))
            calendar_end(draft, book, grant->name, moment);
        else
            renew(draft, book, grant, moment);
    }
    for (size_t i = 1; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        if (grant->state == GRANT_FUTURE && grant->period_starts == moment)
            calendar_start(draft, book, grant->name, (struct period){moment, grant->period_ends},
                           moment);
    }
}

/* A day's sync reads every counter that moved, unless it has to leave the budget alone. */
static int64_t known_unmoved_until(const struct draft *draft, const struct book *book)
{
    const int64_t synced_at = books_synced_at(draft->snapshot);
    const int64_t event = book_next_event(book);
    return event && event <= synced_at ? book->read_at : signed_larger(book->read_at, synced_at);
}

bool calendar_has_passed_a_date(const struct draft *draft, const struct book *book)
{
    const int64_t event = book_next_event(book);
    const struct zone_scope zone = zone_enter(draft->config->timezone);
    const int64_t month = date_month_start(known_unmoved_until(draft, book), 1);
    zone_leave(zone);
    return month <= draft->now || (event && event <= draft->now);
}

static void estimate_reading(struct draft *draft, const struct holder *holder,
                             struct usage_split split, struct time_range unread, int64_t moment)
{
    const struct book *book = draft_book(draft, holder);
    const uint64_t used_minutes = follow_used_minutes(holder, book);
    if (used_minutes <= book->used_minutes || moment <= unread.starts)
        return;

    const double unread_minutes = (double)(used_minutes - book->used_minutes);
    double later_minutes = 0;
    if (late_usage_minutes_since(split.late, holder, moment, &later_minutes))
        later_minutes = fmax(0, round(later_minutes) - (double)split.uncounted_minutes);
    else
        later_minutes = ceil(unread_minutes * (double)(unread.ends - moment) /
                             (double)(unread.ends - unread.starts));

    struct posting reading = posting_blank(POSTING_READING, holder->name);
    reading.time = moment;
    reading.is_estimate = true;
    reading.used_minutes = later_minutes < unread_minutes ? used_minutes - (uint64_t)later_minutes
                                                          : book->used_minutes;
    draft_post(draft, reading);
}

void calendar_catch_up(struct draft *draft, const struct holder *holder, struct usage_split split)
{
    const struct book *book = draft_book(draft, holder);
    struct time_range unread = {known_unmoved_until(draft, book), draft->now};
    const bool has_moved = follow_used_minutes(holder, book) > book->used_minutes;

    /* A month's start is a date too, so that each charge falls in one month. */
    for (int64_t passed = 0;;) {
        const int64_t event = book_next_event(book);
        const int64_t month = has_moved ? date_month_start(unread.starts, 1) : INT64_MAX;
        const int64_t moment = event ? signed_smaller(event, month) : month;
        if (moment > draft->now || moment <= passed)
            break;
        estimate_reading(draft, holder, split, unread, moment);
        pass_date(draft, book, moment);
        unread.starts = signed_larger(unread.starts, moment);
        passed = moment;
    }
    follow_counter(draft, holder);
}

uint32_t calendar_today(const struct snapshot *snapshot, const struct config *config)
{
    if (!config->has_dated_prices)
        return 0;
    const struct zone_scope zone = zone_enter(config->timezone);
    const uint32_t today = date_day_number(snapshot->cluster.taken_at);
    zone_leave(zone);
    return today;
}

bool calendar_due_rate(const struct snapshot *snapshot, const struct config *config,
                       const struct holder *holder, uint32_t today, struct rate *rate,
                       uint32_t *price_from)
{
    if (!config->has_dated_prices || *snapshot->cluster.books_problem)
        return false;
    *rate = config_rate_on(config, snapshot, holder, today, price_from);
    return *price_from != 0 && *price_from != config_posted_price_day(config, snapshot, holder);
}

struct short_text calendar_due_text(const struct snapshot *snapshot, const struct config *config,
                                    const struct holder *holder, uint32_t today)
{
    const struct book *book = holder_book(holder);
    for (size_t i = 1; book && i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        const int64_t event = grant_next_event(grant);
        if (!event || event > snapshot->cluster.taken_at)
            continue;
        const bool renews = grant->terms.every != RENEWS_NEVER && grant->terms.ends != event;
        return text_short("%.50s is due to %s", grant->name,
                          grant->state == GRANT_FUTURE ? "start"
                          : renews                     ? "renew"
                                                       : "end");
    }
    struct rate rate;
    uint32_t price_from = 0;
    const bool is_priced = holder_has_limit(holder) || holder_is_root(holder);
    if (is_priced && calendar_due_rate(snapshot, config, holder, today, &rate, &price_from))
        return text_short("a new price is due");
    return (struct short_text){""};
}
