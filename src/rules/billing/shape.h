/* Node shapes: the kinds of node in a partition, as far as a job's bill can tell them apart. */
#ifndef BUDGETTOP_RULES_BILLING_SHAPE_H
#define BUDGETTOP_RULES_BILLING_SHAPE_H

#include <stdint.h>

#include "base/text.h"
#include "cluster/snapshot.h"

struct node_shape {
    const char *first_node;
    uint64_t node_count;
    uint64_t cpus;
    uint64_t cpus_per_core; /* 0 is taken as 1, as for `sockets` */
    uint64_t sockets;
    uint64_t memory_mb;    /* what jobs can have: RealMemory less MemSpecLimit */
    uint64_t reserved_mb;  /* MemSpecLimit */
    struct tres_list gres; /* a typed one under both names: gres/gpu=4, gres/gpu:a100=4 */
};

/* In the order of the nodes. Lives in the arena that it was made with, and in the snapshot. */
struct shape_list {
    const struct node_shape *items;
    size_t count;
};

/* Needs PART_NODES. Empty if the partition has no nodes. */
struct shape_list shapes_of_partition(const struct snapshot *snapshot,
                                      const struct partition *partition, struct arena *arena);
/* The same, of the nodes that `admits` returns true for. */
typedef bool (*node_filter)(const void *context, const struct node *node);
struct shape_list shapes_admitted(const struct snapshot *snapshot,
                                  const struct partition *partition, node_filter admits,
                                  const void *context, struct arena *arena);
/* Whether the shapes differ by more than the little that RealMemory varies among like nodes. */
bool shapes_are_mixed(struct shape_list shapes);
/* All the nodes of a list, as if they were one. */
struct node_shape shapes_total(struct shape_list shapes, struct arena *arena);
/* The shape with the fewest CPUs, and among those the least memory. NULL if the list is empty. */
const struct node_shape *shapes_smallest(struct shape_list shapes);

/* A node's Gres ("gpu:a100:4(S:0-1),nic:1") as TRES. What is not consumed is left out. */
struct tres_list shape_parse_gres(const char *gres, struct arena *arena);
/* False where RealMemory is not configured, and so is 1 MB. */
bool shape_has_memory(const struct node_shape *shape);
uint64_t shape_gpus(const struct node_shape *shape);
uint64_t shape_core_cpus(const struct node_shape *shape);

/* An allocation on one such node. GPUs are of the node's types, in their order. */
struct tres_list shape_part(const struct node_shape *shape, uint64_t cpus, uint64_t memory_mb,
                            uint64_t gpus, struct arena *arena);
/* All of one such node. */
struct tres_list shape_whole(const struct node_shape *shape, struct arena *arena);

/* "24 CPUs, 186 GB, 4 GPUs" */
struct short_text shape_text(const struct node_shape *shape);
/* The same, with its first node's name if it differs from another of `shapes` only by GRES. */
struct short_text shape_text_among(struct shape_list shapes, const struct node_shape *shape);
/* "512 MB", "22.5 GB" */
struct short_text shape_memory_text(uint64_t memory_mb);

#endif
