/* What closing a month stores for each account, and what an admin should know first. */
#ifndef BUDGETTOP_SRC_QUERY_STATEMENT_CLOSING_H
#define BUDGETTOP_SRC_QUERY_STATEMENT_CLOSING_H

#include "query/statement/statement.h"

#define CLOSING_MOST_NAMED 5

enum oddity_kind {
    ODD_ADJUSTMENT,
    ODD_EDITED_RECORDS,
    ODD_NO_CODE,
    ODD_NO_PRICE,
    ODD_NO_WEIGHTS,
    ODD_UNEXPLAINED, /* more than a hundredth of its usage, and more than rounding */
    ODD_UNBILLED, /* a parent's usage that is in none of its sub-accounts, nor its own users' jobs
                   */
    ODD_ESTIMATE,
    ODDITY_KIND_COUNT
};

struct oddity {
    size_t count;                          /* of accounts */
    const char *named[CLOSING_MOST_NAMED]; /* the first, each with a figure */
};

/* The caller calls closing_free, even after a failure. */
struct closing {
    struct posting *postings; /* a POSTING_MONTH for each account, then POSTING_CLOSE */
    size_t posting_count;
    struct oddity oddities[ODDITY_KIND_COUNT];
    struct arena arena;
};

/* Fails unless the viewer may close a month, and see every account's bill. */
enum status closing_check_viewer(const struct snapshot *snapshot, struct error *error);

/* Fails, naming the way on, while the month is not over or anything in it is due. */
enum status closing_check_month(const struct archive *archive, struct time_range month,
                                struct error *error);

/* Of a month that has not passed that check, it gives the figures so far, which must not be stored.
 */
enum status closing_read(const struct archive *archive, struct time_range month,
                         struct closing *closing, struct error *error);
void closing_free(struct closing *closing);

/* bill.c. The rest is between that and closing.c. */

/* Who paid for an account's usage. */
struct payer {
    const char *grant;
    const char *code; /* the grant's own, or "" */
    struct ratio paid;
};

/* One account's month, by its position in the archive's snapshot. */
struct account_month {
    struct usage_tally tally;
    const struct payer *payers;
    size_t payer_count;
    bool has_own_counter; /* its books were open, and it did not move, so that a parent can subtract
                             it */
    bool has_lost_child;  /* one moved away */
    struct rate first_rate;
    struct rate last_rate;
    struct ratio usage; /* exact, with its sub-accounts'; set by bill_account */
};

struct billing {
    const struct archive *archive;
    struct time_range month;
    struct account_month *accounts;
    struct arena *arena;
};

/*
 * The account's lines of the finance file, in the arena. Its sub-accounts must have been billed.
 * `unbilled` is what ODD_UNBILLED describes.
 */
enum status bill_account(struct billing *billing, const struct statement *statement,
                         struct bill_lines *lines, struct ratio *unbilled, struct error *error);

#endif
