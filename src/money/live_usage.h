/*
 * Usage that Slurm has not counted yet. The counter moves once a PriorityCalcPeriod, and
 * TRESRunMins falls by as much. So whatever TRESRunMins holds beyond the running jobs' remaining
 * time has been used but not yet counted.
 */
#ifndef BUDGETTOP_MONEY_LIVE_USAGE_H
#define BUDGETTOP_MONEY_LIVE_USAGE_H

#include "money/priced_snapshot.h"

struct live_index;

/* Retains the snapshot. The caller calls live_index_free, which allows NULL. */
struct live_index *live_index_new(const struct snapshot *snapshot) NEVER_NULL;
void live_index_free(struct live_index *index);

/*
 * The used minutes as of the snapshot's time, for a balance of that snapshot. Invalid if they equal
 * the counter, if some jobs are hidden, or if the figures are inconsistent.
 */
struct ratio live_used_minutes(const struct live_index *index, const struct balance *balance);

#endif
