/*
 * What a steady burn will do to a budget's grants. It rehearses sync, date by date, on a copy of
 * the book, so it pays, carries and lapses exactly as sync will.
 */
#ifndef BUDGETTOP_MONEY_OUTLOOK_H
#define BUDGETTOP_MONEY_OUTLOOK_H

#include "money/books/draft.h"
#include "money/priced_snapshot.h"

enum turn_kind {
    TURN_START,
    TURN_RENEWAL,
    TURN_END,
};

/* One grant's date. Minutes are of the balance's TRES, at today's price. */
struct turn {
    enum turn_kind kind;
    int64_t time;
    const char *grant;
    double lapsing_minutes;
    double left_minutes; /* in the whole budget, once every turn of that time has passed */
};

/* Its owner calls outlook_free. Texts and the book last until then. */
struct outlook {
    const struct book *book; /* as it is now, with all that Slurm has counted */
    struct turn *turns;      /* in order. Those that are due already have their own, past, time */
    size_t turn_count;
    int64_t runs_out_at; /* when the burn first spends all there is; 0 if it never does */
    int64_t ends_at;     /* when the end of a grant first leaves nothing to spend; or 0 */

    struct draft present; /* private, like the next */
    struct draft future;
};

/* Whether its books are in use, and have a grant that is live or still to come. */
bool balance_has_grants(const struct balance *balance);

/*
 * For a balance whose books are in use. It has every turn up to `until`, and goes on only while the
 * money may yet run out, for ten years at most.
 */
struct outlook outlook_of(const struct priced_snapshot *priced, const struct balance *balance,
                          double minutes_per_second, int64_t until);
void outlook_free(struct outlook *outlook);

/* The first turn at which some of that grant lapses; NULL if there is none. */
const struct turn *outlook_first_lapse(const struct outlook *outlook, const char *grant);
/* The first of any grant, up to `until` unless that is 0; but a larger end outranks a renewal. */
const struct turn *outlook_chief_lapse(const struct outlook *outlook, int64_t until);

/* From the first start to the last end of the live grants' present periods; zeroed with none. */
struct period grants_period(const struct book *book);

/*
 * The share of the live money that even spending of each grant over its period would have used at
 * `moment`. Money with no end goes by `otherwise` or, if that is not set, by what it has spent.
 */
double grants_even_share(const struct book *book, struct period otherwise, int64_t moment);

#endif
