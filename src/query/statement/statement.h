/*
 * One holder's money over some time, in figures that are rounded as they are shown and add up:
 *
 *   opening + deposits - reserve - lapsed - charges + refunds + adjustments = closing
 *
 * Amounts are money, or hours where `rate` has no price. Dates are in the local zone, which should
 * be the site's. doc/statements.md and doc/budgettop.7 have the rules.
 */
#ifndef BUDGETTOP_SRC_QUERY_STATEMENT_STATEMENT_H
#define BUDGETTOP_SRC_QUERY_STATEMENT_STATEMENT_H

#include "query/statement/usage.h"

enum line_kind {
    LINE_DEPOSIT,
    LINE_RESERVE,
    LINE_LAPSE,
    LINE_CHARGE,
    LINE_REFUND,
    LINE_ADJUSTMENT,
    LINE_KIND_COUNT
};

/* Anything but the usage of jobs. */
struct statement_line {
    enum line_kind kind;
    int64_t moment;
    uint64_t entry; /* 0 if it has none, or several */
    enum job_business business;
    const char *grant;
    const char *text;
    const char *reason;
    struct ratio amount; /* added to the balance */
};

/* Each that was live in that time or is still to come; the undated money only if it paid beside
 * one. */
struct statement_grant {
    const struct grant *grant; /* at the end of the time */
    struct ratio usage;        /* what it paid for jobs */
};

struct balance_point {
    int64_t moment;
    double balance;
};

struct statement {
    const char *cluster;
    const struct holder *holder;
    const char *code;
    const char *billed_codes; /* of a closed month, with commas; else "" */
    const char *zone;         /* that a closed month had, for zone_enter; else NULL */
    struct rate rate;         /* at the end */
    struct time_range range;
    int64_t taken_at; /* of a statement that may still change; else 0 */
    bool is_closed;

    bool has_books;      /* else jobs' charges are from their records */
    int64_t books_start; /* range.starts, unless they were opened later */
    bool has_balance;
    struct ratio opening; /* invalid without a balance, like the next */
    struct ratio closing;
    struct ratio totals[LINE_KIND_COUNT]; /* as they are added to the balance */
    struct ratio usage;                   /* the part of the charges that is for jobs */
    struct ratio unexplained;             /* of that, by the usage lines */
    struct ratio
        outside_usage; /* outside the books' time, if there is a balance that it is no part of */

    struct ratio
        unbooked_refunds; /* that left the balance alone: before books_start, or at a limit of 0 */

    struct statement_line *lines;
    size_t line_count;
    struct statement_grant *grants;
    size_t grant_count;
    struct balance_point *points;
    size_t point_count;
    struct usage_tally tally;
    struct movements movements;
    size_t own_movement_count; /* the rest name the refunded jobs of its sub-accounts */

    bool has_estimates;
    bool hides_jobs;
    const char *due;           /* what waits for sync; or "" */
    const char *books_problem; /* why the viewer is given none; or "" */
    struct arena arena;
};

/* Reads it whole. The caller calls statement_free, even after a failure. It borrows from `archive`.
 */
enum status statement_read(const struct archive *archive, const struct holder *holder,
                           struct time_range range, struct statement *statement,
                           struct error *error);
/* The same for the account and the month of a POSTING_MONTH, from which it borrows too. */
enum status statement_read_closed(const struct archive *archive, const struct posting *month,
                                  struct statement *statement, struct error *error);
/* The CPU time of its lines that bill 1 for a CPU, at a price that is meant for weights. */
uint64_t statement_unweighted_seconds(const struct statement *statement, bool with_sub_accounts);
void statement_free(struct statement *statement);

/* Or in steps, so that many can share one usage_read: begin, fill `tally`, and finish. */

/* `closed` is the holder's POSTING_MONTH if the range is that month, and then fills the tally; or
 * NULL. */
enum status statement_begin(const struct archive *archive, const struct holder *holder,
                            struct time_range range, const struct posting *closed,
                            struct statement *statement, struct error *error);
/* lines.c */
void statement_finish(const struct archive *archive, struct statement *statement);

/* Its last second, or the present one if that is earlier. */
int64_t statement_last_moment(const struct statement *statement);
/* Rounded as the statement shows it. */
struct ratio statement_rounded(const struct statement *statement, struct ratio value);
/* Whether the line is a part of `usage`, and not of `outside_usage`. */
bool statement_counts_usage(const struct statement *statement, const struct usage_line *line);
enum line_kind line_kind_of(const struct movement *movement);
/* "deposit", "reserve", "lapse", "charge", "refund", "adjustment". */
const char *line_kind_word(enum line_kind kind);

/* wording.c. A movement in words for its holder, in `arena`. */
const char *movement_text(const struct movements *movements, const struct movement *movement,
                          struct arena *arena);

#endif
