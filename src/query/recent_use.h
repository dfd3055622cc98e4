/* What every account and user has used in the last weeks, and the forecasts made from it. */
#ifndef BUDGETTOP_QUERY_RECENT_USE_H
#define BUDGETTOP_QUERY_RECENT_USE_H

#include "money/forecast.h"
#include "money/live_usage.h"
#include "query/query.h"

/* Over a window of burn_window_for. Fills `burns` on success; the caller calls burn_index_free. */
enum status recent_use_read(struct source *source, const struct snapshot *snapshot,
                            struct burn_window window, struct burn_index *burns,
                            struct error *error);

struct recent_use {
    struct burn_index burns;
    const struct recent_use_row *rows; /* private: `burns` as recordings keep it */
    size_t row_count;
};

/* Question: a struct priced_snapshot. Answer: a struct recent_use, of the TRES that have budgets.
 */
extern const struct query query_recent_use;

/* A forecast as the panes show it. Minutes are of the balance's TRES. */
struct forecast_summary {
    struct ratio minutes_per_day; /* invalid if it is not known */
    int64_t runs_out_at;          /* 0 if it lasts, or no date can be given */
    struct short_text runs_out;   /* "16 Jan", "in 4 d", "lasts"; "" if nothing can be said */
    bool is_urgent;               /* it runs out soon, or before its period ends */
    bool refills;                 /* it is spent, and the verdict says which grant ends that */
    struct short_text verdict;    /* "over pace: the period ends 30 Jun"; may be "" */
    double pace;                  /* the share that even spending would have used by now, or 0 */
    struct ratio live_spent;      /* a value, with what Slurm has yet to count; or invalid */
};

/* What forecasts are made from. All is borrowed. */
struct forecast_inputs {
    const struct priced_snapshot *priced;
    const struct burn_index *burns; /* NULL until the history has been read */
    bool has_history_failed;
    const struct live_index *live;
};

/* `rate` is for the verdict's figures. Cheap enough to call for every account while sorting. */
struct forecast_summary forecast_summary_of(const struct forecast_inputs *inputs,
                                            const struct balance *balance, const struct rate *rate);

#endif
