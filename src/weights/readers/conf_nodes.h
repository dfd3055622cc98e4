/* The NodeName and NodeSet lines of slurm.conf, and which nodes a partition's Nodes= names. */
#ifndef BUDGETTOP_WEIGHTS_READERS_CONF_NODES_H
#define BUDGETTOP_WEIGHTS_READERS_CONF_NODES_H

#include "cluster/snapshot.h"
#include "weights/readers/conf_lines.h"

#define CONF_MAX_MEMORY_MB (UINT64_C(1) << 36)

/* The keys of a NodeName line that are read, in the form of conf_values.keys. */
extern const char *const conf_node_keys[];

struct conf_nodes;

/* Adds every node to the snapshot. The caller closes the result, even after a failure. */
enum status conf_nodes_open(const struct conf_lines *lines, struct snapshot *snapshot,
                            struct conf_nodes **nodes, struct error *error);
/* Puts the nodes of `list` (hosts, node sets or ALL) in a partition. Once for each partition. */
enum status conf_nodes_join(struct conf_nodes *nodes, const char *partition, const char *list,
                            struct error *error);
/* Gives each node of the snapshot its partitions, and frees. */
void conf_nodes_close(struct conf_nodes *nodes);

#endif
