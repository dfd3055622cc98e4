/*
 * Slurm's limits on a job's time that are not budgets: the partition's MaxTime, and MaxWall,
 * MaxTRESMins and GrpTRESRunMins of a QOS or an association. Jobs are linked and billed already.
 */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_WALLTIME_H
#define BUDGETTOP_RULES_ENFORCEMENT_WALLTIME_H

#include "cluster/snapshot.h"

/*
 * For a job that only the partition's MaxTime bounds. Slurm applies that when the job starts, and
 * until then holds this figure against its limits.
 */
#define WALLTIME_NOT_SET (UINT32_MAX - 1)

/* The time limit of a job that was submitted with none; UNLIMITED, or WALLTIME_NOT_SET. */
uint64_t walltime_default_minutes(const struct snapshot *snapshot,
                                  const struct partition *partition, const struct job *job);
/* The time limit that it gives a job with this --time (0 for none) and --time-min. */
uint64_t walltime_given_minutes(const struct snapshot *snapshot, const struct partition *partition,
                                const struct job *job);
/* Whether the partition lacks a finite DefaultTime, for which its MaxTime does not stand in. */
bool walltime_defaults_to_unlimited(const struct partition *partition);

/* What keeps the job from starting, such as "the MaxWall of qos:short is 1:00:00"; else "". */
const char *walltime_obstacle(const struct snapshot *snapshot, const struct partition *partition,
                              const struct job *job, struct arena *arena);
/* How many such jobs GrpTRESRunMins lets start beside those that run; or UNLIMITED. */
uint64_t walltime_fitting_jobs(const struct snapshot *snapshot, const struct job *job);

#endif
