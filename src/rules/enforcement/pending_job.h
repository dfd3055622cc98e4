/*
 * A pending job as Slurm checks it, with one candidate for each partition and QOS that it lists.
 * The queue shows the billing at submission; Slurm bills each candidate anew, for whole cores or
 * nodes.
 */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_PENDING_JOB_H
#define BUDGETTOP_RULES_ENFORCEMENT_PENDING_JOB_H

#include <stdbool.h>

#include "rules/billing/tariff.h"

struct candidate {
    struct job job;              /* in one partition and QOS, on the costliest nodes that fit */
    struct tres_list least_tres; /* on the cheapest nodes */
    struct tres_list held_tres;  /* once started, when its GPUs have a type */
    uint64_t max_time_minutes;   /* the partition's own, or UNLIMITED */
};

/* A job, or a part of a heterogeneous one. It has candidates, and starts if any passes. */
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

/* Set the first two members. Its jobs live in the arena, and suit copies of the snapshot too. */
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
/* The candidate's job as it is once it has started. */
struct job candidate_started(const struct candidate *candidate);

#endif
