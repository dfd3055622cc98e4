/* What the budgets of a cluster, or of a part of it, add up to. */
#ifndef BUDGETTOP_SRC_QUERY_TOTALS_H
#define BUDGETTOP_SRC_QUERY_TOTALS_H

#include "query/daily_uses.h"
#include "query/jobs.h"

/* Money where any figure has a price; else hours of one TRES. The rest cannot be added to it. */
struct total {
    struct rate rate;
    struct ratio value;
    size_t count;
    size_t left_out; /* in another unit, hidden or unknown */
};

/* Accounts and QOS count the same jobs, so their budgets are not added together. */
enum total_kind {
    TOTAL_OF_ALL,
    TOTAL_OF_ACCOUNTS, /* some QOS have budgets too */
    TOTAL_OF_QOS,      /* only they have any */
};

struct totals {
    /* Of the outermost budgets, so that none counts twice. */
    enum total_kind kind;
    struct total budget;
    struct total left;
    /* From the database's history, at each account's price of today. */
    struct total used;
    double used_by_day[DAILY_USES_MOST_DAYS];
    struct job_counts jobs;
};

struct totals_question {
    const struct priced_snapshot *priced;
    const struct daily_uses *uses;
    const bool *is_included; /* by position in the snapshot; NULL for all */
    bool in_money;           /* or else in hours, whatever the price */
};

struct totals totals_of(const struct totals_question *question);

#endif
