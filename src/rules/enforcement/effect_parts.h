/* The parts of effect_of. `after` is a copy of `before` with the alterations. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_EFFECT_PARTS_H
#define BUDGETTOP_RULES_ENFORCEMENT_EFFECT_PARTS_H

#include "rules/enforcement/effect.h"

/* A cluster before or after the change. Holders and jobs have the same positions in each. */
struct world {
    const struct snapshot *snapshot;
    struct job_range starters; /* the waiting jobs that may start, as they would then be */
};

/* Adds the jobs that are held or released, and gives each world its starters, in `scratch`. */
void effect_judge_pending(struct effect *effect, struct world *before, struct world *after,
                          struct arena *scratch);
/*
 * Adds the started jobs that die, and marks the released ones that may. `midway` has the new limits
 * and the old usage, as Slurm may see them before a reset follows; else it is `after`'s snapshot.
 */
void effect_judge_kills(struct effect *effect, struct world before, const struct snapshot *midway,
                        struct world after);
/* Adds those that the alterations make or deepen. `after` is `before` with their limits. */
void effect_find_overcommitments(struct effect *effect, const struct snapshot *before,
                                 const struct snapshot *after, const struct alteration *alterations,
                                 size_t count);

#endif
