/* Whether the cluster or the configuration has changed since a plan was made. */
#ifndef BUDGETTOP_CHANGE_DRIFT_H
#define BUDGETTOP_CHANGE_DRIFT_H

#include "change/plan.h"

/*
 * Each fails with what has changed. The limits that the plan changes are compared by the source,
 * under Slurm's lock; the jobs that it kills, by the gate.
 */

/* Each row still exists, under the same parents and at the same rate. */
enum status drift_check_rows_and_rates(const struct plan *plan, const struct snapshot *fresh,
                                       struct error *error);
/* The rates again, by the site's file as it is now. */
enum status drift_check_site_file(const struct plan *plan, const struct snapshot *fresh,
                                  struct error *error);
/* What a person who confirmed the plan relied on: usage, other limits, and the enforcement. */
enum status drift_check_shown_figures(const struct plan *plan, const struct snapshot *fresh,
                                      struct error *error);

#endif
