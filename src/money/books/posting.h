/* One step in one holder's books. A journal entry has a list of them; ledger.h applies them. */
#ifndef BUDGETTOP_MONEY_BOOKS_POSTING_H
#define BUDGETTOP_MONEY_BOOKS_POSTING_H

#include "cluster/book.h"
#include "money/books/month.h"

/* Each comment names the members that the kind uses, besides `holder` and `time`. */
enum posting_kind {
    POSTING_READING, /* used_minutes, is_estimate: charges the difference since the last one */
    POSTING_OPEN,    /* the rate, used_minutes, limit_minutes, `text` the parent: Slurm's figures */
    POSTING_PRICE,   /* the rate */
    POSTING_COUNTER, /* used_minutes, `text` the parent: the counter has moved, with no charge */
    POSTING_LIMIT,   /* limit_minutes: what Slurm has from now on */
    POSTING_FACTOR,  /* amount: a QOS's UsageFactor, as first seen */

    /* These five have a grant, and an amount that may be negative. */
    POSTING_DEPOSIT,    /* adds to the award, less the reserve; `text` "credit" if it is one */
    POSTING_ADJUSTMENT, /* the same for what the books cannot explain; `text` is the actor */
    POSTING_CHARGE,     /* adds to what is spent */
    POSTING_REFUND, /* takes it off, in the period from `period_starts`; `text` if that is over */
    POSTING_CORRECTION, /* the same for a counter's fall, or an overdraft that is written off */

    POSTING_TERMS,        /* grant, terms, the period, `text` its address: adds or changes one */
    POSTING_FORMER_TERMS, /* grant, terms: what the next posting replaces, for undo */
    POSTING_START,  /* grant, period_starts, period_ends, amount: a period, with so much carried */
    POSTING_END,    /* grant, amount: what is left becomes excess. `period_ends` 0 ends the grant */
    POSTING_LAPSE,  /* grant, amount: takes it off the excess or, if negative, puts it back */
    POSTING_REOPEN, /* grant, amount: an ended grant is live again, with what had lapsed */
    POSTING_CANCEL, /* grant: removes it; what it paid falls to the others */

    POSTING_FREEZE,  /* limit_minutes is the earlier GrpJobs, `text` the actor */
    POSTING_THAW,    /* nothing more */
    POSTING_KEPT_IN, /* `text`: the holder, "qos:NAME", that has this account's budget; or "" */
    POSTING_JOB,  /* `text` a job, period_starts its start, share, amount: so much was given back */
    POSTING_SYNC, /* on root: the day's readings have been taken */

    /* The period is the month. */
    POSTING_MONTH, /* an account's usage and bill, its rate, terms.code, and `text` its budget's
                      holder */
    POSTING_CLOSE, /* on root: nothing counts in that month or before it from now on */

    POSTING_NOTICE, /* notices: mailed to the address `text` or, with none, over */
};

/* Texts are never NULL. */
struct posting {
    enum posting_kind kind;
    const char *holder;
    int64_t time;
    bool is_due; /* by the calendar or by Slurm, and not asked for: undo leaves it */

    const char *grant;
    struct ratio amount;
    struct ratio share;
    const char *text;
    uint64_t used_minutes;
    uint64_t limit_minutes;
    bool is_estimate; /* split from a later reading, by job records */
    int64_t period_starts;
    int64_t period_ends;
    struct grant_terms terms;

    /* The rate. */
    const char *tres;
    const char *currency;
    struct ratio price;
    struct ratio safety;
    uint32_t price_from;

    const char *zone; /* the site's; "" for the host's */
    struct usage_lines usage;
    struct bill_lines bill;
    struct notice_list notices;
};

struct posting_list {
    const struct posting *items;
    size_t count;
};

/* Its keys are those of the journal's format 2. */
extern const struct schema schema_posting;

/* "2026-11", of a POSTING_MONTH or POSTING_CLOSE. It is the same in every time zone. */
struct short_text posting_month_text(const struct posting *posting);

struct posting posting_blank(enum posting_kind kind, const char *holder);

#endif
