/*
 * How one holder's balance moved over some time, exactly. The balance is `Left`, and 0 while there
 * is no limit. Amounts are values in the book's rate.
 */
#ifndef BUDGETTOP_SRC_MONEY_BOOKS_MOVEMENTS_H
#define BUDGETTOP_SRC_MONEY_BOOKS_MOVEMENTS_H

#include "cluster/history.h"
#include "money/books/ledger.h"
#include "money/books/past.h"

enum movement_kind {
    MOVED_BY_START,   /* a grant, or an allowance's period, with its reserve */
    MOVED_BY_DEPOSIT, /* a raise or a lowering, likewise */
    MOVED_BY_RESERVE,
    MOVED_BY_LAPSE,
    MOVED_BY_USAGE,
    MOVED_BY_CHARGE,
    MOVED_BY_REFUND,

    /* Adjustments. */
    MOVED_BY_EDIT,      /* of the limit, outside budgettop */
    MOVED_BY_COUNTER,   /* which fell, was reset, or moved with an account */
    MOVED_BY_WRITE_OFF, /* of an overdraft */
    MOVED_BY_RATE,      /* an edit of the price or the TRES */
    MOVED_BY_NO_LIMIT,  /* what keeps the balance at 0 without a limit, and what a limit starts from
                         */
    MOVED_BY_ROUNDING,  /* to whole minutes */

    MOVED_NOTHING_FOR_JOB, /* names a job of a refund or a recharge, with what was given back */
};

struct movement {
    enum movement_kind kind;
    struct ratio amount; /* added to the balance */
    int64_t since;       /* usage is spread from then; else the same as `moment` */
    int64_t moment;
    uint64_t entry;
    enum job_business business;
    const char *grant; /* "" for the undated money */
    const char *text;  /* who made an edit; a job */
    bool is_due;
    bool is_estimate; /* by a sync that came more than an hour after a date */
};

/* The caller calls movements_free. Texts belong to it and to the past that it was made from. */
struct movements {
    const struct book
        *book; /* at the end of the time; NULL if it was not open, and then only jobs are named */
    int64_t starts;   /* later than asked if the books were opened then, or got their first price */
    bool has_balance; /* it had a limit at some time */
    struct ratio opening;
    struct ratio closing;
    const char *first_parent; /* of an account */
    struct movement *items;   /* in the journal's order */
    size_t count;
    struct ledger whole_past;
    struct ledger up_to_end;
};

struct movements movements_of(const struct book_past *past, const char *holder,
                              struct time_range range);
void movements_free(struct movements *movements);

/* What one grant paid for jobs; with NULL, what all did. */
struct ratio movements_usage(const struct movements *movements, const char *grant);

#endif
