/* Whether the cluster or the configuration has drifted from what a plan showed. */
#ifndef BUDGETTOP_CHANGE_DRIFT_H
#define BUDGETTOP_CHANGE_DRIFT_H

#include "change/plan.h"

/*
 * Each fails with what has changed. The limits that the plan changes are compared by the source,
 * under Slurm's lock; the jobs that it kills, by the gate.
 */

/* What gives the amounts their meaning: each row, its place in the tree, and its rate. */
enum status drift_check_meaning(const struct plan *plan, const struct snapshot *fresh,
                                struct error *error);
/* The rates again, by the site's file as it is now. */
enum status drift_check_site_file(const struct plan *plan, const struct snapshot *fresh,
                                  struct error *error);
/* What only a person who read the plan relies on: usage, other limits, and the enforcement. */
enum status drift_check_figures(const struct plan *plan, const struct snapshot *fresh,
                                struct error *error);

#endif
