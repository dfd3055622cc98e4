/* The budgets that someone should look at, the most pressing first. */
#ifndef BUDGETTOP_SRC_QUERY_ATTENTION_H
#define BUDGETTOP_SRC_QUERY_ATTENTION_H

#include "query/recent_use.h"

/* Most pressing first. */
enum concern {
    CONCERN_JOBS_AT_RISK, /* running jobs will use it up, on a cluster that then kills them */
    CONCERN_STOPPED,      /* spent, blocked or frozen */
    CONCERN_HELD_JOBS,    /* it holds some jobs, and others may start */
    CONCERN_DUE,          /* it waits for sync */
    CONCERN_RUNS_OUT_SOON,
    CONCERN_LAPSES_SOON,
    CONCERN_OVER_PACE,
    CONCERN_LOW,
    CONCERN_NONE,
};

struct attention_item {
    const struct holder *holder;
    enum concern concern;
    int64_t when; /* of a run-out or a lapse; else 0 */
    uint32_t held_jobs;
    struct short_text text; /* "spent; 3 jobs held" */
};

/* Zeroed, it is empty. The caller frees `items`, which point into the snapshot. */
struct attention {
    struct attention_item *items;
    size_t count;
};

/*
 * `is_included` is by position in the snapshot, or NULL for all. A row that is only stopped by
 * another which is included is not listed. Amounts are money only if `in_money`.
 */
struct attention attention_of(const struct forecast_inputs *inputs, const bool *is_included,
                              bool in_money);

#endif
