/* How long one counter lasts if each job that has started runs for as long as it may. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_TIME_TO_LIMIT_H
#define BUDGETTOP_RULES_ENFORCEMENT_TIME_TO_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/snapshot.h"

#define NEVER_ENDS INT64_MAX

/* For `starting_jobs` below, which are pending jobs that are assumed to start now. */
#define NO_STARTING_JOBS ((struct job_range){0})

/* How long past its time limit Slurm lets the job run; or UNLIMITED. */
uint64_t time_to_limit_over_time_minutes(const struct snapshot *snapshot, const struct job *job);
/*
 * For how long the job may still be charged: its remaining time, and OverTimeLimit. NEVER_ENDS if
 * either is unlimited, or if it is suspended, which is charged but uses none of its time.
 */
int64_t time_to_limit_job_seconds(const struct snapshot *snapshot, const struct job *job);
/* The same, but in place of NEVER_ENDS: what is left of its time limit, plus a day. */
int64_t time_to_limit_capped_job_seconds(const struct snapshot *snapshot, const struct job *job);

/* Until the usage, with what Slurm has yet to count, reaches the limit; or NEVER_ENDS. */
int64_t time_to_limit_seconds(const struct snapshot *snapshot, const struct holder *holder,
                              const char *tres, struct job_range starting_jobs);
/* The same with decay and the next reset. Plans leave those out, to be on the safe side. */
int64_t time_to_limit_expected_seconds(const struct snapshot *snapshot, const struct holder *holder,
                                       const char *tres, struct job_range starting_jobs);
/* The lowest limit that is never reached; UNLIMITED if a job may be charged without end. */
uint64_t time_to_limit_needed_minutes(const struct snapshot *snapshot, const struct holder *holder,
                                      const char *tres, struct job_range starting_jobs);

#endif
