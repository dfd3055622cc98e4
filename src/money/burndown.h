/*
 * A counter's past values, for the burn-down chart. Slurm keeps only the present value, so the past
 * is rebuilt from the database's daily usage and fitted to end at that value.
 */
#ifndef BUDGETTOP_MONEY_BURNDOWN_H
#define BUDGETTOP_MONEY_BURNDOWN_H

#include <stdbool.h>
#include <stdint.h>

#include "money/forecast.h"

/* One TRES of one holder, from the midnight `starts`. Today has its finished hours. */
struct daily_use {
    int64_t starts;
    uint64_t *seconds;
    size_t day_count;
};

struct burndown_day {
    int64_t starts;
    int64_t ends;
    double opening_minutes; /* NAN if unknown */
    double closing_minutes;
};

/* Why the database's history and the counter disagree. */
enum mismatch {
    MISMATCH_NONE,
    MISMATCH_DECAY,
    MISMATCH_HISTORY_MORE, /* a reset, or a UsageFactor under 1 */
    MISMATCH_COUNTER_MORE, /* use from before the period, or a UsageFactor over 1 */
};

/* A zeroed burn-down is empty. The caller calls burndown_free. */
struct burndown {
    struct burndown_day *days;
    size_t count;
    enum mismatch mismatch;
    int64_t compared_since; /* the first day, or the last reset */
    double history_minutes; /* used since then, in the database's finished hours */
};

struct burndown burndown_of(const struct snapshot *snapshot, const struct balance *balance,
                            const struct forecast *forecast, struct daily_use use);
void burndown_free(struct burndown *burndown);

/* NAN where it is unknown. Below 0 where the history holds more than the counter. */
double burndown_used_minutes_at(const struct burndown *burndown, int64_t moment);

#endif
