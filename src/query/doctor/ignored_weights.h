/* Budgets that are kept in CPU-minutes on a cluster whose jobs differ by more than their CPUs. */
#ifndef BUDGETTOP_QUERY_DOCTOR_IGNORED_WEIGHTS_H
#define BUDGETTOP_QUERY_DOCTOR_IGNORED_WEIGHTS_H

#include "cluster/finding.h"
#include "config/config.h"

/*
 * Whether the holder's rate, or with NULL the site's, ignores the cluster's GPUs or weights. If so,
 * fills `finding`, whose texts live in `arena`. Needs the partitions, the nodes and the policy.
 */
bool ignored_weights_find(const struct snapshot *snapshot, const struct config *config,
                          const struct holder *holder, struct arena *arena,
                          struct finding *finding);

#endif
