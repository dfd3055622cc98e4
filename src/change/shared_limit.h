/*
 * A QOS has one limit for all the clusters of a slurmdbd, and a counter on each. So a plan that
 * changes it on one cluster changes it on all, and may kill jobs on any.
 */
#ifndef BUDGETTOP_CHANGE_SHARED_LIMIT_H
#define BUDGETTOP_CHANGE_SHARED_LIMIT_H

#include "change/plan.h"
#include "source/source.h"

/* Whether it changes a QOS's limit. If not, the calls below ask nothing and find nothing. */
bool shared_limit_may_apply(const struct plan *plan);

/* A task_work for a const struct plan: asks the database, and if need be the other controllers. */
enum status shared_limit_examine(struct source *source, void *plan, struct buffer *answer,
                                 struct error *error);
/* Adds what that found to the plan's notes. */
void shared_limit_add_notes(struct plan *plan, const struct buffer *answer);
/* Fails if it found that the plan may kill jobs on another cluster. */
enum status shared_limit_refuse_kills(const struct buffer *answer, struct error *error);

/* For the gate: examines anew, and refuses likewise. */
enum status shared_limit_check(struct source *source, struct plan *plan, struct error *error);

#endif
