/* Brings a plan's limits up to date with what Slurm has by the time that it is written. */
#ifndef BUDGETTOP_SRC_CHANGE_REBASE_H
#define BUDGETTOP_SRC_CHANGE_REBASE_H

#include "change/plan.h"
#include "cluster/write.h"

/*
 * With --yes, a raise, lower or move is applied to the limit as it is in `fresh`, not as the plan
 * saw it. `is_relative` lets the source do the same again with the value under its lock.
 */
enum status rebase_on_fresh_limits(struct plan *plan, const struct snapshot *fresh,
                                   struct write_request *request, struct error *error);
/* Copies the request's values to the plan. True if that takes a lowered limit further down. */
bool rebase_on_request(struct plan *plan, const struct write_request *request);
/* Fails for a move that takes more than is left in `fresh`. */
enum status rebase_check_move(const struct plan *plan, const struct snapshot *fresh,
                              struct error *error);

#endif
