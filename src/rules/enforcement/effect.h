/* What new limits would do to a cluster's jobs, by Slurm's rules. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_EFFECT_H
#define BUDGETTOP_RULES_ENFORCEMENT_EFFECT_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/snapshot.h"

/* A new limit on `tres` for a holder of the snapshot; if `tres` is NULL, a reset of its usage. */
struct limit_edit {
    const struct holder *holder;
    const char *tres;
    uint64_t limit_minutes;
};

/* What a change does to a job. Worst first. */
enum effect_kind {
    EFFECT_KILLED,      /* at Slurm's next check */
    EFFECT_AT_RISK,     /* once recent usage is counted, or sooner than it would have ended */
    EFFECT_CUT_SHORT,   /* killed eventually: it would have been anyway, or it has no near end */
    EFFECT_CROWDED_OUT, /* killed sooner, but only if waiting jobs start and spend its budget */
    EFFECT_HELD,
    EFFECT_MAY_BE_HELD, /* depending on the order in which Slurm tries jobs, or the nodes */
    EFFECT_RELEASED,
    EFFECT_MAY_BE_RELEASED,
};

/* Jobs and holders are the snapshot's own. */
struct job_effect {
    const struct job *job;
    enum effect_kind kind;
    const struct holder *holder; /* whose limit kills or holds it, or held it before */
    const char *tres;

    /* Of a job that has started. */
    int64_t seconds_left;        /* at the present burn; 0 if it may be at once */
    const struct job *dies_with; /* component 0 of its heterogeneous job, if that is why; or NULL */

    /* Of a pending job. */
    uint64_t fewest_tasks; /* that budgets then let start; for a job that is no array, 0 or 1 */
    uint64_t most_tasks;
    bool may_not_finish; /* once released, it may be killed part-way */
    bool needs_time_min; /* it is released by its --time-min, and may run over the budget */
};

/* The limits of a holder's children add up to more than its own. */
struct overcommitment {
    const struct holder *parent;
    const char *tres;
    uint64_t parent_minutes;
    uint64_t children_minutes;
};

/* A zeroed effect is empty. */
struct effect {
    struct job_effect *jobs; /* worst first, then by id */
    size_t job_count;
    struct overcommitment *overcommitments;
    size_t overcommitment_count;
    bool may_kill_hidden; /* jobs that this viewer cannot see may be killed */
    struct arena arena;
};

/* The caller calls effect_free. Unknown enforcement and unknown usage count as killing. */
struct effect effect_of(const struct snapshot *snapshot, const struct limit_edit *changes,
                        size_t count);
void effect_free(struct effect *effect);

size_t effect_count(const struct effect *effect, enum effect_kind kind);
/* Whether the change itself may kill the job. */
bool effect_kind_is_deadly(enum effect_kind kind);
bool effect_is_deadly(const struct effect *effect);
bool effect_kind_is_release(enum effect_kind kind);
/* For programs: "killed", "at_risk", "may_be_held" and so on. */
const char *effect_kind_word(enum effect_kind kind);

/* The sum of the nearest limits under the holder at `parent`. */
uint64_t effect_promised_below(const struct snapshot *snapshot, int32_t parent, const char *tres);

/*
 * The lowest limit under which the holder's running jobs run for as long as they may. UNLIMITED if
 * one may be charged without end, or the usage is not known.
 */
uint64_t effect_lowest_safe_minutes(const struct snapshot *snapshot, const struct holder *holder,
                                    const char *tres);

#endif
