/*
 * What the books say of one account, user or QOS, as of their last entry for it. Slurm knows none
 * of this: the journal adds it to a snapshot's holders. money/books/ledger.h has how it changes.
 *
 * Amounts are values in the book's rate: money, or hours where there is no price.
 */
#ifndef BUDGETTOP_CLUSTER_BOOK_H
#define BUDGETTOP_CLUSTER_BOOK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/ratio.h"
#include "cluster/schema.h"

enum grant_state {
    GRANT_FUTURE,
    GRANT_LIVE,
    GRANT_ENDED,
};

enum renewal {
    RENEWS_NEVER,
    RENEWS_MONTHLY,
    RENEWS_QUARTERLY,
    RENEWS_YEARLY,
};

/* "future", "live", "ended"; and "", "month", "quarter", "year". Each list ends with NULL. */
extern const char *const grant_state_words[];
extern const char *const renewal_words[];

/* What was promised. */
struct grant_terms {
    struct ratio amount; /* for an allowance, of each period */
    struct ratio carry;  /* the share of what is left that the next period gets */
    int64_t starts;
    int64_t ends; /* the first moment after it; 0 for never */
    enum renewal every;
    const char *code;
    uint64_t email_entry; /* the journal entry that has its address, which is private; or 0 */
};

/* A grant or an allowance. The one with no name is the undated money, and is always live. */
struct grant {
    const char *name;
    enum grant_state state;
    struct grant_terms terms;
    bool was_changed;      /* its terms, since it was added */
    int64_t period_starts; /* of an allowance's present period; else of the whole grant */
    int64_t period_ends;   /* 0 for never */

    struct ratio awarded; /* for that period, with the reserve */
    struct ratio spent;   /* likewise, less refunds */
    struct ratio left;    /* negative only for the undated money: an overdraft */
    struct ratio excess;  /* due to lapse, but running jobs need it. It pays first */
    struct ratio lapsed;  /* in all periods */
};

struct grant_list {
    struct grant *items;
    size_t count;
};

/* A freeze that budgettop made. */
struct freeze {
    int64_t since; /* 0 if there is none */
    const char *actor;
    bool is_by_sync;
    uint64_t earlier_max_jobs; /* the GrpJobs to put back, or UNLIMITED */
};

enum notice_kind {
    NOTICE_PERCENT,
    NOTICE_RUNS_OUT,
    NOTICE_ENDING,
    NOTICE_HELD,
    NOTICE_STATEMENT,
};

/* "percent", "runs_out", "ending", "held", "statement", then NULL. */
extern const char *const notice_kind_words[];

/* Something that was mailed, and is not mailed to the same address again until it is over. */
struct notice {
    /* What it is about. */
    enum notice_kind kind;
    const char *holder; /* whose limit or statement */
    const char *tres;
    const char *grant;  /* that ends */
    struct ratio share; /* the percentage */
    int64_t date;       /* of that end, or the start of a statement's month */

    /* The budget when it was last mailed, by which a top-up or a new period is known. */
    struct ratio spent;
    uint64_t limit_minutes;
    int64_t period_starts;

    bool is_over;            /* in a posting: forget it */
    const uint64_t *entries; /* in a book: those that have its addresses, which are private */
    size_t entry_count;
};

struct notice_list {
    struct notice *items;
    size_t count;
};

struct book {
    const char *holder;
    uint64_t entry; /* the last one that changed it */

    /* These also hold where no books can be opened, as under decay. */
    struct freeze freeze;
    const char *kept_in;    /* of an account: the holder, "qos:NAME", that has its budget; or "" */
    const char *stands_for; /* of that QOS: the account */
    bool has_posted_price;  /* so that `price_from` holds for it, and for the rows under it */
    uint32_t price_from;    /* the day of the `price from` line in force, as 20270701; 0 for none */
    int64_t synced_at;      /* of root: the last sync that took readings */
    int64_t closed_until;   /* of root: the end of the latest month that is closed */
    int64_t warned_at;      /* the last warning; neither this nor the next changes `entry` */
    struct notice_list notices;

    int64_t opened_at; /* 0 if not open: then nothing below means anything */
    bool is_in_use;    /* it has had a grant, refund, charge or new price, so its figures count */
    const char *tres;
    const char *currency;
    struct ratio price; /* invalid for none */
    struct ratio safety;

    int64_t read_at;
    uint64_t used_minutes;  /* at that reading */
    uint64_t limit_minutes; /* or UNLIMITED */
    const char *parent;     /* of an account */
    double usage_factor;    /* of a QOS */

    const char *payer; /* the grant that paid all of the last reading, and its period's start */
    int64_t payer_period_starts; /* -1 if none did, or not at this price */

    struct grant_list grants; /* the undated money first, then in the order they were added */
};

extern const struct schema schema_grant, schema_notice, schema_book;

/* Each takes NULL, for a holder with no book. */
bool book_is_open(const struct book *book);
/* By name, in any letter case; "" is the undated money. NULL if there is none. */
struct grant *book_find_grant(const struct book *book, const char *name);
/* The one that is about the same as `like`, or NULL. A month's statements count as one. */
struct notice *notice_find(struct notice_list notices, const struct notice *like);

#endif
