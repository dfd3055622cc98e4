/* Slurm's rules for GrpJobs. A freeze is GrpJobs=0: no job starts, and running ones go on. */
#ifndef BUDGETTOP_RULES_FREEZE_H
#define BUDGETTOP_RULES_FREEZE_H

#include "cluster/snapshot.h"

/* Each holder that these give is in the snapshot, or NULL if there is none. */

/* With GrpJobs=0: the holder, its nearest ancestor, or the QOS that its jobs usually run in. */
const struct holder *freeze_holder_of(const struct snapshot *snapshot, const struct holder *holder);
/* A QOS with a GrpJobs above 0, through which jobs would get past a freeze of the holder. */
const struct holder *freeze_masking_qos(const struct snapshot *snapshot,
                                        const struct holder *holder);

/*
 * The next holder after `previous` (NULL for the first) whose GrpJobs Slurm checks for the job:
 * only the first of its QOS that has one, or else its association and those above it.
 */
const struct holder *freeze_next_limit(const struct snapshot *snapshot, const struct job *job,
                                       const struct holder *previous);
/* The first of those with GrpJobs=0. */
const struct holder *freeze_holder_of_job(const struct snapshot *snapshot, const struct job *job);

/* Slurm's word for a job that waits for this holder's GrpJobs. */
const char *freeze_reason(const struct holder *holder);
bool freeze_is_reason(const char *reason);

#endif
