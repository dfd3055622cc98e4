/*
 * A QOS has one limit for all the clusters of a slurmdbd, and a counter on each. So a plan that
 * changes it on one cluster changes it on all, and may kill jobs on any.
 */
#ifndef BUDGETTOP_CHANGE_SHARED_LIMIT_H
#define BUDGETTOP_CHANGE_SHARED_LIMIT_H

#include "change/plan.h"
#include "source/source.h"

/*
 * Adds to `found` a text for the next two. For a plan that changes a QOS's limit it asks the
 * database and the other controllers.
 */
enum status shared_limit_examine(struct source *source, const struct plan *plan,
                                 struct buffer *found, struct error *error);
void shared_limit_add_notes(struct plan *plan, const char *found);
/* For the console: fails if the plan may kill jobs on another cluster. */
enum status shared_limit_refuse_kills(const char *found, struct error *error);

/* For the gate: examines anew, and refuses likewise. */
enum status shared_limit_check(struct source *source, const struct plan *plan, struct error *error);

#endif
