/*
 * How every plan of the books is made:
 *
 *   bookkeeping_begin  starts a plan, and enters the site's time zone
 *   bookkeeping_touch  for each holder: opens its book, and does what is due, as sync would
 *   ...                the command's own postings, through `draft`
 *   bookkeeping_end    turns each touched book's money into its limit, and finishes the plan
 */
#ifndef BUDGETTOP_CHANGE_BOOKS_BOOKKEEPING_H
#define BUDGETTOP_CHANGE_BOOKS_BOOKKEEPING_H

#include "base/zone.h"
#include "change/books/plans.h"
#include "money/books/falls.h"
#include "money/books/follow.h"
#include "money/live_usage.h"

struct bookkeeping {
    struct plan *plan;
    struct draft draft;
    const struct priced_snapshot *priced;
    const struct snapshot *snapshot;
    const struct books_evidence *evidence;
    struct fall *falls; /* by the position of a holder, like the next */
    bool *is_unsettled;
    struct live_index *live;
    struct zone_scope zone;
};

/* The caller calls bookkeeping_end even after a failure, which means that the books are unsure. */
enum status bookkeeping_begin(struct bookkeeping *books, struct books_inputs inputs,
                              enum change_action action, struct error *error);

/* With STATUS_OK, settles what was touched and gives the plan. Returns the status so far. */
enum status bookkeeping_end(struct bookkeeping *books, enum status status, struct plan **plan,
                            struct error *error);

/* Formats the plan's title; " on CLUSTER" is added. */
void bookkeeping_set_title(struct bookkeeping *books, const char *format, ...) PRINTF_LIKE(2, 3);

/* The holder that has the budget of a typed name. Fails too unless the viewer may change it. */
enum status bookkeeping_find(struct bookkeeping *books, const char *typed,
                             const struct holder **holder, struct error *error);

/* Fails if it can keep no books, or if sync must first be told of a lost counter or a new rate. */
enum status bookkeeping_touch(struct bookkeeping *books, const struct holder *holder,
                              struct error *error);

/* The two halves of that, for sync. `expected` is the rate that the book should have. */
enum status bookkeeping_check_unchanged(const struct bookkeeping *books,
                                        const struct holder *holder, const struct rate *expected,
                                        struct error *error);
enum status bookkeeping_catch_up(struct bookkeeping *books, const struct holder *holder,
                                 struct error *error);

/*
 * In spare_jobs.c, like the next. Keeps the limit from falling under what running jobs need, by
 * holding back what has lapsed since posting `first`, and lets lapse whatever excess they no longer
 * need.
 */
void bookkeeping_spare_jobs(struct bookkeeping *books, const struct holder *holder, size_t first);

/* The least that the limit on `tres` can become without killing a job; never more than it is. */
uint64_t bookkeeping_lowest_limit(const struct bookkeeping *books, const struct holder *holder,
                                  const char *tres);

/* Adds the changes for one touched holder now, in place of bookkeeping_end. */
enum status bookkeeping_settle(struct bookkeeping *books, const struct holder *holder,
                               struct error *error);

/* Adds so many minutes, which may be negative, to a limit that no book has. */
enum status bookkeeping_shift_limit(struct bookkeeping *books, const struct holder *holder,
                                    const char *tres, wide_int minutes, struct error *error);

/* In grants.c. Gives a grant other terms, and the period that goes with them. */
enum status bookkeeping_change_terms(struct bookkeeping *books, const struct holder *holder,
                                     const char *name, const struct grant_terms *terms,
                                     const char *email, struct error *error);

/* In freeze.c. Each posts, and changes GrpJobs if it must. A freeze is sync's if it is due. */
void bookkeeping_freeze(struct bookkeeping *books, const struct holder *holder);
void bookkeeping_thaw(struct bookkeeping *books, const struct holder *holder);

#endif
