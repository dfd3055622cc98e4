/*
 * A pending job as Slurm weighs it, in each partition and QOS that it lists. The queue shows what
 * was asked for, billed once at submission; each attempt bills afresh, for whole cores or nodes.
 */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_PENDING_JOB_H
#define BUDGETTOP_RULES_ENFORCEMENT_PENDING_JOB_H

#include <stdbool.h>

#include "rules/billing/tariff.h"

struct candidate {
    struct job job;              /* in one partition and QOS, on the dearest nodes that fit */
    struct tres_list least_tres; /* what it may come to on other nodes, if they differ */
    struct tres_list held_tres;  /* once started, when its GPUs have a type */
    uint64_t max_time_minutes;   /* the partition's own, or UNLIMITED */
};

/* Its attempts, of which there is at least one. Slurm starts it by any that passes. */
struct component {
    const struct job *job;
    const struct candidate *candidates;
    size_t candidate_count;
};

/* What Slurm admits as one: a job, a task of an array, or a whole heterogeneous job. */
struct pending_job {
    const struct component *components;
    size_t count;
};

/* Begin with the first two. Applicants live in the arena, and serve copies of the snapshot too. */
struct pending_job_maker {
    const struct snapshot *snapshot;
    struct arena *arena;
    struct tariff *tariffs; /* private: by partition, each made when first needed */
};

/*
 * For a pending job of the snapshot. Partitions that cannot take it are left out, unless none can.
 * Where the snapshot lacks partitions, nodes or the policy, Slurm's own figures stand.
 */
struct pending_job pending_job_of(struct pending_job_maker *maker, const struct job *job);
/* For a made-up job that is linked and billed already. */
struct pending_job pending_job_as_given(const struct job *job, struct arena *arena);
/* The attempt's job as it is once it has started. */
struct job candidate_started(const struct candidate *candidate);

#endif
