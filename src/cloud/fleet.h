/* What AWS ParallelCluster's fleet-config.json says: the instance types of each queue. */
#ifndef BUDGETTOP_CLOUD_FLEET_H
#define BUDGETTOP_CLOUD_FLEET_H

#include <stdbool.h>

#include "base/memory.h"

#define FLEET_USUAL_PATH "/etc/parallelcluster/slurm_plugin/fleet-config.json"

struct fleet_member {
    const char *queue;    /* Slurm's partition */
    const char *resource; /* the compute resource, which its nodes have as a feature */
    const char *instance;
    const char *capacity; /* "on-demand", "spot" or "capacity-block"; "" if not stated */
};

/* A zeroed fleet is empty. The members of a queue are adjacent. */
struct fleet {
    struct fleet_member *members;
    size_t count;
    const char *region; /* from ParallelCluster's settings beside the file; NULL if not there */
    struct arena arena;
};

/* Fails if the file has no instance type. The caller frees the fleet even after a failure. */
enum status fleet_load(const char *path, struct fleet *fleet, struct error *error);
void fleet_free(struct fleet *fleet);

#endif
