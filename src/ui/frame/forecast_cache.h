/* The forecasts that the Budgets pane shows, from history that is fetched in the background. */
#ifndef BUDGETTOP_UI_FRAME_FORECAST_CACHE_H
#define BUDGETTOP_UI_FRAME_FORECAST_CACHE_H

#include "money/forecast.h"
#include "ui/frame/console.h"

struct forecast_cache *forecast_cache_new(void) NEVER_NULL;
void forecast_cache_free(struct forecast_cache *forecasts);
/* The console calls it before use, whenever the ledger, an answer or the selection has changed. */
void forecast_cache_update(struct forecast_cache *forecasts, struct console *console);

/* Minutes are of the balance's TRES. */
struct prospect {
    struct ratio minutes_per_day; /* invalid if it is not known */
    int64_t runs_out_at;          /* 0 if it lasts, or no date can be given */
    struct short_text runs_out;   /* "16 Jan", "in 4 d", "lasts"; "" if nothing can be said */
    bool is_urgent;               /* it runs out soon, or before its period ends */
    struct short_text verdict;    /* "over pace: the period ends 30 Jun"; may be "" */
    double pace;                  /* the share that even spending would have used by now, or 0 */
    struct ratio live_minutes;    /* used, with what Slurm has yet to count; invalid if the same */
};

/* Cheap enough to call while drawing, and for every account while sorting. */
struct prospect forecast_cache_prospect(const struct forecast_cache *forecasts,
                                        const struct priced_snapshot *priced,
                                        const struct balance *balance);
/* All that is behind a prospect. */
struct forecast forecast_cache_forecast(const struct forecast_cache *forecasts,
                                        const struct priced_snapshot *priced,
                                        const struct balance *balance);

#endif
