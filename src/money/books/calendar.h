/*
 * Starts, renews and ends grants at their dates. Months are those of the local zone, which should
 * be the site's (base/zone.h). Each call takes an open book of the draft.
 */
#ifndef BUDGETTOP_MONEY_BOOKS_CALENDAR_H
#define BUDGETTOP_MONEY_BOOKS_CALENDAR_H

#include "money/books/late_usage.h"

/* How usage since the last reading is split at the dates that have passed. */
struct usage_split {
    const struct late_usage *late; /* with NULL it is spread evenly over the time */
    uint64_t uncounted_minutes;    /* used by running jobs, and not yet in the counter */
};

/* Passes each date up to now in turn, and then reads the counter. All that is unspent lapses. */
void calendar_catch_up(struct draft *draft, const struct holder *holder, struct usage_split split);

/* Whether a grant's date or a month's start has passed since the last reading. It enters the site's
 * zone. */
bool calendar_has_passed_a_date(const struct draft *draft, const struct book *book);

/* Gives a future or an ended grant the period `period`, as of `moment`. */
void calendar_start(struct draft *draft, const struct book *book, const char *grant,
                    struct period period, int64_t moment);

/* Ends a grant for good. */
void calendar_end(struct draft *draft, const struct book *book, const char *grant, int64_t moment);

/* What waits for sync, for people: "nsf is due to end"; "" if nothing does. In any zone. */
struct short_text calendar_due_text(const struct snapshot *snapshot, const struct config *config,
                                    const struct holder *holder, uint32_t today);

/* The day that calendar_due_text takes: the snapshot's, in the site's zone. */
uint32_t calendar_today(const struct snapshot *snapshot, const struct config *config);

/* Whether a `price from` line has come for the holder, and is not posted; then with its rate. */
bool calendar_due_rate(const struct snapshot *snapshot, const struct config *config,
                       const struct holder *holder, uint32_t today, struct rate *rate,
                       uint32_t *price_from);

#endif
