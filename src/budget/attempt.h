/*
 * A pending job as Slurm weighs it when it tries one partition. The queue shows what was asked for,
 * billed once at submission; each attempt bills afresh, for whole cores or nodes.
 */
#ifndef BUDGETTOP_BUDGET_ATTEMPT_H
#define BUDGETTOP_BUDGET_ATTEMPT_H

#include <stdbool.h>

#include "cluster/snapshot.h"

struct attempt {
    struct job job;            /* in that partition alone */
    uint64_t max_time_minutes; /* the partition's own, or UNLIMITED */
    bool is_possible;          /* false if the partition is closed to the job, or too small */
};

/* Where the snapshot lacks partitions, nodes or the policy, Slurm's own figures stand. */
struct attempt attempt_in(const struct snapshot *snapshot, const struct job *job,
                          const char *partition, struct arena *arena);

#endif
