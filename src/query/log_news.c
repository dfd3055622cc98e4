#include "query/log_news.h"

#include "base/clock.h"
#include "base/zone.h"

/* A timer runs sync at least this soon after a date. */
#define SYNC_DELAY_SECONDS HOUR_SECONDS

/* In the order in which they are worth the column. */
enum news {
    NEWS_RENEWED,
    NEWS_ENDED,
    NEWS_STARTED,
    NEWS_PRICE,
    NEWS_RESTORED,
    NEWS_LAPSED,
    NEWS_FROZEN,
    NEWS_UNFROZEN,
    NEWS_TERMS,
    NEWS_NONE,
};

static enum news news_of(const struct posting *posting)
{
    switch (posting->kind) {
    case POSTING_END:
        return posting->period_ends ? NEWS_RENEWED : NEWS_ENDED;
    case POSTING_START:
        return posting->is_due ? NEWS_STARTED : NEWS_NONE;
    case POSTING_PRICE:
        return NEWS_PRICE;
    case POSTING_COUNTER:
        return posting->is_due ? NEWS_NONE : NEWS_RESTORED;
    case POSTING_LAPSE:
        return NEWS_LAPSED;
    case POSTING_FREEZE:
        return NEWS_FROZEN;
    case POSTING_THAW:
        return NEWS_UNFROZEN;
    case POSTING_TERMS:
        return NEWS_TERMS;
    default:
        return NEWS_NONE;
    }
}

/* A bit for each kind of news that the entry has of the row's holder. */
static unsigned news_in(const struct changelog_row *row)
{
    unsigned found = 0;
    for (size_t i = 0; row->entry && i < row->entry->postings.count; i++) {
        const struct posting *posting = &row->entry->postings.items[i];
        const enum news news = news_of(posting);
        if (news != NEWS_NONE && text_equal(posting->holder, row->change.holder))
            found |= 1U << news;
    }
    return found;
}

/* Whoever cannot read the journal has sync's changes from Slurm's log, and knows them by their
 * time. */
static unsigned news_by_time(const struct priced_snapshot *priced, const struct changelog_row *row)
{
    const struct holder *holder = snapshot_find_holder(priced->snapshot, row->change.holder);
    const struct book *book = holder ? holder_book(holder) : NULL;
    if (!book || book->grants.count < 2 || !text_equal(book->tres, row->change.rate.tres))
        return 0;

    unsigned found = 0;
    const struct zone_scope zone = zone_enter(priced->config->timezone);
    for (size_t i = 1; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        const bool has_ended = grant->state == GRANT_ENDED && grant->period_ends <= row->time;
        const int64_t date =
            has_ended ? grant->period_ends : grant_period_at(&grant->terms, row->time).starts;
        if (date > grant->terms.starts && date <= row->time &&
            row->time - date < SYNC_DELAY_SECONDS)
            found |= 1U << (has_ended ? NEWS_ENDED : NEWS_RENEWED);
    }
    zone_leave(zone);
    return found;
}

const char *log_news_word(const struct priced_snapshot *priced, const struct changelog_row *row)
{
    static const char *const words[] = {
        [NEWS_RENEWED] = "renewed", [NEWS_ENDED] = "ended",       [NEWS_STARTED] = "started",
        [NEWS_PRICE] = "new price", [NEWS_RESTORED] = "restored", [NEWS_LAPSED] = "lapsed",
        [NEWS_FROZEN] = "frozen",   [NEWS_UNFROZEN] = "unfrozen", [NEWS_TERMS] = "new terms",
    };
    const bool is_books_alone = text_equal(changelog_kind_word(row), "books");
    const unsigned of_setting = (1U << NEWS_FROZEN) | (1U << NEWS_UNFROZEN);
    unsigned found = row->entry ? news_in(row) : news_by_time(priced, row);
    if (row->change.kind == WRITE_LIMIT)
        found &= ~(of_setting | (1U << NEWS_TERMS));
    else if (!is_books_alone)
        found &= row->change.kind == WRITE_SETTING ? of_setting : 0;

    for (enum news news = 0; news < NEWS_NONE; news++)
        if (found & (1U << news))
            return words[news];
    return is_books_alone ? "booked" : NULL;
}

bool log_row_reprices(const struct changelog_row *row)
{
    return (news_in(row) & (1U << NEWS_PRICE)) != 0;
}
