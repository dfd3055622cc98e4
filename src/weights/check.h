/* What is wrong with a cluster's billing weights. */
#ifndef BUDGETTOP_WEIGHTS_CHECK_H
#define BUDGETTOP_WEIGHTS_CHECK_H

#include "cluster/finding.h"
#include "cluster/snapshot.h"

#define WEIGHT_CHECK_PARTS (PART_PARTITIONS | PART_NODES | PART_POLICY)

/*
 * Fills a zeroed list, the cluster's findings first and then each partition's, from a snapshot with
 * WEIGHT_CHECK_PARTS. `on_file` is what slurm.conf says (see slurm_conf_of_cluster), or NULL if
 * that is not known. All findings about one partition's line share one fix, which fixes them all.
 */
void weight_check(const struct snapshot *snapshot, const struct snapshot *on_file,
                  struct findings *findings);

#endif
