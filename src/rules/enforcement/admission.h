/* Whether budgets let a pending job start: the one answer that plans, `why` and `quote` share. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_ADMISSION_H
#define BUDGETTOP_RULES_ENFORCEMENT_ADMISSION_H

#include "rules/enforcement/claims.h"
#include "rules/enforcement/enforcement.h"
#include "rules/enforcement/pending_job.h"

/* Pointers are into the snapshot, the pending job and the arena. */
struct admission {
    struct pending_job chosen; /* one candidate a component: the nearest to starting */
    const struct hold *holds;  /* in Slurm's order; none if it may start */
    size_t hold_count;
    bool sees_all;             /* if not, further limits may apply */
    bool needs_time_min;       /* only its --time-min fits, yet Slurm gives it all its time */
    uint64_t max_time_minutes; /* the longest --time that fits now, or UNLIMITED */
};

/* `other_jobs` are the claims of jobs that start before it, or NULL. */
struct admission admission_of(const struct snapshot *snapshot, struct pending_job pending_job,
                              const struct claims *other_jobs, struct arena *arena);

/* How many of `tasks` start, at best: ahead of every other job, and on the cheapest nodes. */
uint64_t admission_most_tasks(const struct snapshot *snapshot, struct pending_job pending_job,
                              uint64_t tasks);
/* At worst: after `other_jobs`, and on the costliest nodes. */
uint64_t admission_fewest_tasks(const struct snapshot *snapshot, struct pending_job pending_job,
                                uint64_t tasks, const struct claims *other_jobs);

/* Whether Slurm could start the job in this partition and QOS, at best. */
bool admission_may_pass(const struct snapshot *snapshot, const struct candidate *candidate);
/* The most that so many tasks can claim, wherever they start. The caller frees it. */
struct claims admission_largest_claims(const struct snapshot *snapshot,
                                       struct pending_job pending_job, uint64_t tasks);

/* Whether Slurm holds the job for an association's budget, though no visible limit would. */
bool admission_is_held_by_hidden_limit(struct pending_job_maker *maker, const struct job *job);
/*
 * A way to run when the budget is spent: the name of a QOS with UsageFactor=0 that the job may use,
 * and in which it would start and not be killed; else NULL. The job is in one partition, and
 * billed. A time limit of 0 is one that was not given.
 */
const char *admission_free_qos(const struct snapshot *snapshot, const struct job *job);

#endif
