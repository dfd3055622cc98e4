/*
 * A request's tasks, CPUs, GPUs and memory on so many nodes, with the cluster's defaults applied.
 */
#ifndef BUDGETTOP_RULES_BILLING_JOB_LAYOUT_H
#define BUDGETTOP_RULES_BILLING_JOB_LAYOUT_H

#include "rules/billing/allocation.h"

struct job_layout {
    const struct allocation_site *site;
    const struct job_request *request;
    uint64_t nodes;
    uint64_t tasks;
    uint64_t cpus_per_task;
    uint64_t min_cpus_per_node;
    uint64_t cpus_per_gpu;
    uint64_t gpus;
    struct memory_request memory;
    bool has_cpus_for_memory;
    bool is_whole_nodes;
};

/* Borrows the site and the request. */
struct job_layout job_layout_of(const struct allocation_site *site,
                                const struct job_request *request, uint64_t nodes);
/* For a job with no memory option. 0 MB per node means all of it; 0 MB per CPU means none. */
struct memory_request job_layout_default_memory(const struct allocation_site *site);
/* Fails if the job exceeds MaxMemPerNode. Slurm checks against the partition's first node. */
enum status job_layout_check_memory(const struct allocation_site *site,
                                    const struct job_request *request, struct error *error);
/* How many of a generic resource the options name, over all the nodes. */
uint64_t job_layout_gres(const struct job_layout *layout, const char *tres);

#endif
