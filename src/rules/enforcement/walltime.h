/*
 * Slurm's limits on a job's time that are not budgets: the partition's MaxTime, and MaxWall,
 * MaxTRESMins and GrpTRESRunMins of a QOS or an association. Jobs are linked and billed already.
 */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_WALLTIME_H
#define BUDGETTOP_RULES_ENFORCEMENT_WALLTIME_H

#include "cluster/snapshot.h"

/* The time limit that Slurm gives a job which was submitted with none; or UNLIMITED. */
uint64_t time_limits_default(const struct snapshot *snapshot, const struct partition *partition,
                             const struct job *job);
/* The longest time that the partition allows the job; or UNLIMITED. */
uint64_t time_limits_of_partition(const struct snapshot *snapshot,
                                  const struct partition *partition, const struct job *job);

/* What keeps the job from starting, such as "the MaxWall of qos:short is 1:00:00"; else "". */
const char *time_limits_obstacle(const struct snapshot *snapshot, const struct partition *partition,
                                 const struct job *job, struct arena *arena);
/* How many such jobs GrpTRESRunMins lets start beside those that run; or UNLIMITED. */
uint64_t time_limits_fitting_jobs(const struct snapshot *snapshot, const struct job *job);

#endif
