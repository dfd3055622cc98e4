/* What it takes for a QOS to be the budget of one account, with no way round it. */
#ifndef BUDGETTOP_RULES_QOS_BUDGET_H
#define BUDGETTOP_RULES_QOS_BUDGET_H

#include "cluster/snapshot.h"

/* Both are holders of the snapshot. */
struct qos_budget {
    const struct snapshot *snapshot;
    const struct holder *account;
    const struct holder *qos;
    const char *tres;
};

/* The account and all under it, but for sub-accounts that are kept in a QOS of their own. */
bool qos_budget_covers(const struct qos_budget *budget, const struct holder *row);
/* Whether it is a covered row's job that waits in another QOS. One that runs free does not count.
 */
bool qos_budget_strands(const struct qos_budget *budget, const struct job *job);

/* Adds to `names`, each once and with commas, the row's other QOS that are free, or that are not.
 */
void qos_budget_add_others(const struct qos_budget *budget, const struct holder *row, bool are_free,
                           struct buffer *names);

/* Whether an association or a partition of the snapshot has it. */
bool qos_is_offered(const struct snapshot *snapshot, const struct holder *qos);

/* Each gives the first, or NULL. */

/* An association that is not covered, but may use the QOS. */
const struct holder *qos_budget_outsider(const struct qos_budget *budget);
/* A partition that has this QOS as its own, so that all its jobs are charged to it. */
const struct partition *qos_budget_own_partition(const struct qos_budget *budget);
/* A partition whose QOS has a limit that masks the budget, unless that has OverPartQOS. */
const struct partition *qos_budget_masking_partition(const struct qos_budget *budget);

#endif
