/* How long one counter lasts if each running or suspended job reaches its time limit. */
#ifndef BUDGETTOP_BUDGET_RUNWAY_H
#define BUDGETTOP_BUDGET_RUNWAY_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/snapshot.h"

#define RUNWAY_ENDLESS INT64_MAX

/* Until its time limit, or RUNWAY_ENDLESS. */
int64_t runway_job_seconds(const struct job *job);
/* PriorityCalcPeriod, or Slurm's default where that is not known. */
int64_t runway_calc_period_seconds(const struct snapshot *snapshot);

/* Until the usage, with what Slurm has yet to count, reaches the limit; or RUNWAY_ENDLESS. */
int64_t runway_seconds(const struct snapshot *snapshot, const struct holder *holder,
                       const char *tres);
/* The same with decay and the next reset, on which a plan that may kill jobs does not count. */
int64_t runway_expected_seconds(const struct snapshot *snapshot, const struct holder *holder,
                                const char *tres);
/* The lowest limit that is never reached; UNLIMITED if a job has no time limit. */
uint64_t runway_needed_minutes(const struct snapshot *snapshot, const struct holder *holder,
                               const char *tres);

#endif
