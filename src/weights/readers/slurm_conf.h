/* A slurm.conf in place of a cluster: its policy, partitions and nodes. */
#ifndef BUDGETTOP_WEIGHTS_READERS_SLURM_CONF_H
#define BUDGETTOP_WEIGHTS_READERS_SLURM_CONF_H

#include "cluster/snapshot.h"

/* Gives a finished snapshot, which the caller releases. Failures name the file and the line. */
enum status slurm_conf_read(const char *path, struct snapshot **snapshot, struct error *error);
/* Reads `text` as a file that is called `path`. With a NULL path, Include is refused. */
enum status slurm_conf_parse(const char *text, const char *path, struct snapshot **snapshot,
                             struct error *error);

/*
 * The file that a live cluster's controller says it reads, which the caller releases. NULL if this
 * host has no such file, cannot read it, or finds another cluster in it.
 */
struct snapshot *slurm_conf_of_cluster(const struct snapshot *live);

#endif
