/* A job's GPU options, which libslurm and slurmrestd give as the same texts. */
#ifndef BUDGETTOP_SOURCE_GPU_OPTIONS_H
#define BUDGETTOP_SOURCE_GPU_OPTIONS_H

#include "cluster/job.h"

/* Each text is such as "gres/gpu:3", or in older releases "gres:gpu:3"; "" if it was not given. */
void gpu_options_read(const char *cpus_per_tres, const char *tres_per_node,
                      struct job_needs *needs);

#endif
