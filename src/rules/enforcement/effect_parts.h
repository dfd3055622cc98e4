/* The parts of effect_of: effect_holds.c for pending jobs, effect_kills.c for started ones. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_EFFECT_PARTS_H
#define BUDGETTOP_RULES_ENFORCEMENT_EFFECT_PARTS_H

#include "rules/enforcement/effect.h"

/* A cluster before or after the change. Holders and jobs have the same positions in each. */
struct scenario {
    const struct snapshot *snapshot;
    struct job_range starting_jobs; /* the waiting jobs that may start, as they would then be */
};

/* Adds the jobs that are held or released, and fills in both `starting_jobs`, in `scratch`. */
void effect_add_pending_jobs(struct effect *effect, struct scenario *before, struct scenario *after,
                             struct arena *scratch);
/*
 * Adds the started jobs that are killed, and marks the released ones that may be. `before_reset`
 * has the new limits and the old usage, which Slurm may see just before a usage reset; with no
 * reset it is `after`'s snapshot.
 */
void effect_add_started_jobs(struct effect *effect, struct scenario before,
                             const struct snapshot *before_reset, struct scenario after);

#endif
