/* Conversions that both libslurm/ and rest/ need. */
#ifndef BUDGETTOP_SOURCE_CONVERT_H
#define BUDGETTOP_SOURCE_CONVERT_H

#include "cluster/history.h"

/*
 * These two put accounts that PrivateData hides in their place in the tree, with no figures. They
 * copy their texts, leave visible accounts alone, and need a snapshot_finish afterwards.
 */
void hidden_add_account(struct snapshot *snapshot, const char *account, const char *parent);
/* A lineage is "/science/chem/", or for a user "/science/chem/0-ana/" and maybe a partition. */
void hidden_add_lineage(struct snapshot *snapshot, const char *lineage);

/* The message for a user who has no association, and so is shown no rows at all. */
extern const char no_association_message[];

/* A job's GPU options. Each is like "gres/gpu:3" ("gres:gpu:3" in older releases), or "". */
void gpu_options_read(const char *cpus_per_tres, const char *tres_per_node,
                      struct job_needs *needs);

/*
 * Sums the samples from position `first` on into one for each holder, TRES and start time, and
 * copies their TRES names to the history's arena.
 */
void samples_merge(struct usage_history *history, size_t first);

#endif
