/* Sums and questions about one open book. */
#ifndef BUDGETTOP_MONEY_BOOKS_FIGURES_H
#define BUDGETTOP_MONEY_BOOKS_FIGURES_H

#include "cluster/snapshot.h"
#include "config/rate.h"
#include "money/books/ledger.h"

struct book_totals {
    struct ratio budget;           /* the live grants and the undated money */
    struct ratio spent;            /* of those */
    struct ratio left;             /* of those; negative for an overdraft */
    struct ratio excess;           /* of all grants */
    size_t named[GRANT_ENDED + 1]; /* how many grants are in each state */
};

struct book_totals book_totals(const struct book *book);

/* The limit that its money buys, rounded down. It may be negative. Invalid on overflow. */
struct ratio book_wanted_limit(const struct book *book);

/* Of the holder or any under it. Their limits then hold past periods too, and are no budgets. */
bool books_are_in_use_within(const struct snapshot *snapshot, const struct holder *holder);

/* NULL if it has none. It notes what holds for the whole cluster. */
const struct book *books_of_root(const struct snapshot *snapshot);
/* When sync last took the day's readings; 0 for never. */
int64_t books_synced_at(const struct snapshot *snapshot);

/* Whether its posted rate is this one. */
bool book_has_rate(const struct book *book, const struct rate *rate);

/* Its size: the terms', less what a lowering has taken off a grant that does not renew. */
struct ratio grant_amount(const struct grant *grant);

/* When the grant next starts, renews or ends; 0 for never. The same for any grant of a book. */
int64_t grant_next_event(const struct grant *grant);
int64_t book_next_event(const struct book *book);

/* The calls below go by the local zone, which should be the site's (base/zone.h). */

/* The period that holds `moment`, or the first if that is still to come. */
struct period grant_period_at(const struct grant_terms *terms, int64_t moment);

/* The start of the calendar's day, month, quarter or year that holds `moment`. */
int64_t renewal_calendar_start(enum renewal every, int64_t moment);

/* "2027-06-30", or "2027-06-30T17:00" if it is no midnight. An end names its last day. */
struct short_text grant_start_text(int64_t starts);
struct short_text grant_end_text(int64_t ends);

/* "$100.00 a month from 2027-01-01 to 2027-06-30, carrying 50%" */
void grant_terms_describe(const struct grant_terms *terms, const struct rate *rate,
                          struct buffer *text);

#endif
