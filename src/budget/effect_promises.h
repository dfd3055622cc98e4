/* The part of an effect that is about budgets, not jobs. */
#ifndef BUDGETTOP_BUDGET_EFFECT_PROMISES_H
#define BUDGETTOP_BUDGET_EFFECT_PROMISES_H

#include "budget/effect.h"

/* Adds those that the alterations make or deepen. `after` is `before` with their limits. */
void effect_find_overcommitments(struct effect *effect, const struct snapshot *before,
                                 const struct snapshot *after, const struct alteration *alterations,
                                 size_t count);

#endif
