/* Which accounts and QOS a partition admits, and which QOS an association's jobs may use. */
#ifndef BUDGETTOP_RULES_ACCESS_H
#define BUDGETTOP_RULES_ACCESS_H

#include <stdbool.h>

#include "cluster/snapshot.h"

/* By AllowAccounts or DenyAccounts. True also if that depends on ancestors which are not known. */
bool access_admits_account(const struct snapshot *snapshot, const struct partition *partition,
                           const char *account);
/* By AllowQos or DenyQos. */
bool access_admits_qos(const struct partition *partition, const char *qos);

/* The association's QOS, with commas; its nearest ancestor's if unknown; else "". */
const char *access_allowed_qos(const struct snapshot *snapshot, const struct holder *association);
/* The QOS of a job that names none. */
const char *access_usual_qos(const struct snapshot *snapshot, const struct holder *association);
/* Whether its jobs may name this QOS. True if that is not known. */
bool access_allows_qos(const struct snapshot *snapshot, const struct holder *association,
                       const char *qos);
/* As access_usual_qos. For a job with no account: that of its user's rows, if they all agree. */
const char *access_default_qos_of_job(const struct snapshot *snapshot, const struct job *job);
/* Whether the association's jobs can be charged to the QOS, as their own or their partition's. */
bool access_can_spend_in_qos(const struct snapshot *snapshot, const struct holder *holder,
                             const struct holder *qos_holder);

/* Why Slurm refuses the job's user, account or QOS; else "". Unless `is_qos_explicit`, its QOS is a
 * guess. */
const char *access_obstacle(const struct snapshot *snapshot, const struct partition *partition,
                            const struct job *job, bool is_qos_explicit, struct arena *arena);

#endif
