/*
 * When a budget runs out, at its recent burn. Read burn_window_for with daily_history_read,
 * index it with burn_index_of, and call forecast_of for each balance.
 */
#ifndef BUDGETTOP_MONEY_FORECAST_H
#define BUDGETTOP_MONEY_FORECAST_H

#include <stdbool.h>
#include <stdint.h>

#include "money/burn.h"
#include "money/outlook.h"

/* What Slurm does with a counter as time passes. */
enum counter_mode {
    MODE_UNKNOWN, /* the source does not tell; taken as cumulative */
    MODE_NOT_COUNTED,
    MODE_CUMULATIVE,
    MODE_DECAYING, /* it may be reset as well */
    MODE_RESETTING,
};

/* Where the daily burn comes from. */
enum burn_basis {
    BASIS_NONE,
    BASIS_HISTORY,
    BASIS_PERIOD, /* the counter, spread over the period so far: for holders with no history */
};

enum forecast_outcome {
    FORECAST_NONE, /* no limit that applies, nothing counted, or figures hidden or unknown */
    FORECAST_TOO_LITTLE_HISTORY,
    FORECAST_LASTS, /* to the end of its period, to the next reset, or for years */
    FORECAST_RUNS_OUT,
    FORECAST_SPENT,
    FORECAST_ENDED, /* its grants have ended, or its configured period has, with some of it left */
};

enum pace {
    PACE_NONE, /* no period, or no forecast */
    PACE_UNDER,
    PACE_ON, /* by the period's end, within 5% of the limit */
    PACE_OVER,
};

/* A date of one grant. Zeroed, there is none. */
struct grant_date {
    int64_t time;
    enum turn_kind kind;
    struct short_text grant;
};

/* Minutes are of the balance's TRES; rate_value makes money of them. */
struct forecast {
    int64_t now;
    enum counter_mode mode;
    int64_t half_life_seconds; /* 0 unless it decays */
    int64_t was_reset_at;      /* by Slurm's calendar, or 0 */
    int64_t resets_at;         /* Slurm's next reset, or 0 */
    struct period period;      /* the configured one, or that of its live grants */

    enum burn_basis basis;
    int basis_days;
    struct ratio minutes_per_day; /* invalid with BASIS_NONE; given without a limit too */

    enum forecast_outcome outcome;
    int64_t runs_out_at;     /* 0 unless FORECAST_RUNS_OUT */
    bool is_by_running_jobs; /* the jobs that run now use it up, sooner than the daily burn */
    enum pace pace;
    struct ratio lapsing_minutes; /* at the period's end, the reset or `lapse`; invalid if none */
    double even_share;            /* the share that spending evenly would have used by now; or 0 */

    /* Where grants are live or to come, or have all ended. */
    bool has_grants;
    const char *timezone;     /* of their dates, for zone_enter; borrowed from the configuration */
    struct grant_date lapse;  /* as outlook_chief_lapse picks it */
    struct grant_date refill; /* the first to bring money, once it is spent or has run out */
    int64_t money_ends_at;    /* a grant's end leaves nothing to spend from then on; or 0 */
};

/* `burns` is NULL where there is no history. Cheap enough to call for every row. */
struct forecast forecast_of(const struct priced_snapshot *priced, const struct balance *balance,
                            const struct burn_index *burns);

/* The daily burn, for outlook_of; 0 with BASIS_NONE. */
double forecast_minutes_per_second(const struct forecast *forecast);
/* The last reset, or else the period's start; 0 if there is neither. */
int64_t forecast_origin(const struct forecast *forecast);
/* The earlier of the period's end and the next reset, if one is to come; else 0. */
int64_t forecast_horizon(const struct forecast *forecast);
/* The counter at a later moment, if the daily burn goes on and no limit or reset stops it. */
double forecast_used_minutes_at(const struct forecast *forecast, const struct balance *balance,
                                int64_t moment);
/* Whether it runs out within a week, or well before its period ends. */
bool forecast_is_urgent(const struct forecast *forecast);

/* For a column: "in 4 d", "16 Jan", "lasts", "SPENT", "ended"; "" if nothing can be said. */
struct short_text forecast_brief_text(const struct forecast *forecast);
/* "over pace: runs out 16 Jan, the period ends 30 Jun". Amounts are in the unit of `rate`. */
struct short_text forecast_verdict_text(const struct forecast *forecast, const struct rate *rate);
/* For one that runs out: "now", "in 4 d", "16 Jan". */
struct short_text forecast_run_out_text(const struct forecast *forecast);
/* For one with a `lapse`: "$6,813.93 of nsf-2231 lapses 10 Jan". */
struct short_text forecast_lapse_text(const struct forecast *forecast, const struct rate *rate);
/* "the last 14 days", "the period so far"; "" with BASIS_NONE. */
struct short_text forecast_basis_text(const struct forecast *forecast);

#endif
