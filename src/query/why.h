/*
 * Why a job waits, and what would start it; for a running job, whether a budget will kill it. For
 * why an account's row is blocked, see money/budget_state.h.
 */
#ifndef BUDGETTOP_QUERY_WHY_H
#define BUDGETTOP_QUERY_WHY_H

#include <stdbool.h>
#include <stdint.h>

#include "money/job_cost.h"
#include "rules/enforcement/admission.h"

enum wait_cause {
    CAUSE_NONE, /* it has started */
    CAUSE_BUDGET,
    CAUSE_UNSEEN_BUDGET, /* Slurm names a budget, and it is none that this viewer can see */
    CAUSE_CLEARED,       /* Slurm names a budget, but by the present figures all have room */
    CAUSE_FROZEN,        /* GrpJobs=0. As with the next, a budget may hold it afterwards */
    CAUSE_OTHER,         /* a budget may still hold it afterwards: see `shortfalls` */
};

/* A limit that keeps a pending job from starting, or will end a job before its time. */
struct shortfall {
    struct job_limit limit;
    struct rate rate;
    bool is_own_tres;
    bool is_spent;
    uint64_t asked_minutes;   /* by a job that it holds; UNLIMITED with no time limit */
    uint64_t missing_minutes; /* the least raise that helps; UNLIMITED if none does */
    uint64_t raise_minutes;   /* one that also lets the job finish, where that can be known */
    int64_t seconds_left;     /* of a job that it will end, from now or from its start */
    bool is_certain;          /* that is within the job's time limit, and the policy is known */
};

/* Pointers are into the priced snapshot and the arena. The caller calls diagnosis_free. */
struct diagnosis {
    const struct job *job;
    struct job candidate; /* the job in the partition and QOS where it is nearest to starting */
    struct job_cost cost;
    enum wait_cause cause;
    const struct holder *frozen;  /* for CAUSE_FROZEN: whose GrpJobs it is */
    struct shortfall *shortfalls; /* tightest first */
    size_t shortfall_count;
    bool would_be_killed;      /* it is pending and may start, but would be killed part-way */
    bool needs_time_min;       /* only its --time-min fits, yet Slurm gives it all its time */
    size_t component_count;    /* more than 1 for a heterogeneous job, which is admitted whole */
    uint64_t fitting_tasks;    /* of a pending array: how many fit now; else UNLIMITED */
    bool sees_all;             /* if not, further limits may apply */
    uint64_t max_time_minutes; /* that the visible limits let start now; or UNLIMITED */
    const char *free_qos;      /* for a job that a budget holds: where it runs free; or NULL */
    const char *unseen_tres;   /* for CAUSE_UNSEEN_BUDGET, if known; else NULL */
    struct arena arena;
};

/* For a job of the snapshot, which should have the job's user rows, partitions and nodes. */
struct diagnosis diagnosis_of(const struct priced_snapshot *priced, const struct job *job);
/* A zeroed diagnosis is allowed. */
void diagnosis_free(struct diagnosis *diagnosis);

/* The raise as an AMOUNT that buys at least its minutes: "1.28", "90min"; "" if there is none. */
struct short_text shortfall_amount_text(const struct shortfall *shortfall);
/* For programs: "none", "budget", "unseen_budget", "cleared", "frozen", "other". */
const char *wait_cause_word(enum wait_cause cause);

#endif
