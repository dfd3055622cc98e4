/* A way to run when the budget is spent: a QOS with UsageFactor=0, and a limit that masks it. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_FREE_QOS_H
#define BUDGETTOP_RULES_ENFORCEMENT_FREE_QOS_H

#include "cluster/snapshot.h"

/*
 * The name of a free QOS that the job may use, and in which it would start and not be killed; else
 * NULL. The job is in one partition, and billed. A time limit of 0 is one that was not given.
 */
const char *free_qos_for(const struct snapshot *snapshot, const struct job *job);

#endif
