/* A run from the database, as a job of the queue. */
#ifndef BUDGETTOP_CLUSTER_JOB_OF_RUN_H
#define BUDGETTOP_CLUSTER_JOB_OF_RUN_H

#include "cluster/history.h"
#include "cluster/job.h"

/* Who ran it, where, and with what. It borrows the run's texts, and is linked to no snapshot. */
struct job job_of_run(const struct job_run *run);

#endif
