/* Works out weights from a node's price. Texts live in the arena that is passed. */
#ifndef BUDGETTOP_WEIGHTS_DESIGN_H
#define BUDGETTOP_WEIGHTS_DESIGN_H

#include "base/ratio.h"
#include "rules/billing/tariff.h"

/* What a CPU bills by default: enough that truncation loses less than 0.1% of any job. */
#define DESIGN_CPU_BILLING 1000

/*
 * Node share: weights at which all of `shape` bills `node_billing` and, under MAX_TRES, a job pays
 * for the largest fraction of it that it holds. Where the formula adds terms, they divide the node
 * evenly. Memory and GPUs are left out if the shape has none. A valid `minimum`, a fraction of the
 * node, becomes a Node weight, except under the sum, which has no floor.
 */
const char *design_node_share(const struct node_shape *shape, struct ratio node_billing,
                              struct ratio minimum, enum billing_formula formula,
                              struct arena *arena);

/*
 * For money prices: the `price` of a billing-hour, a power of ten at which the cheapest CPU of all
 * bills at least DESIGN_CPU_BILLING. Pass the lowest of all node prices divided by their CPUs; then
 * each node_billing is that node's price divided by the result. Invalid unless that is positive.
 */
struct ratio design_unit_price(struct ratio lowest_cpu_price);

/*
 * The item, such as "Mem=182045T", at which `count` of `tres` bills `billing`. It is rounded up,
 * so that no part of the count is truncated to less than its share.
 */
const char *design_item(const char *tres, uint64_t count, struct ratio billing,
                        struct arena *arena);

/* The SelectTypeParameters setting with which Slurm allocates memory, and so bills it. */
const char *design_memory_setting(const struct policy *policy, struct arena *arena);
/*
 * A node with no RealMemory; NULL if there is none. Once Slurm allocates memory, no job that asks
 * for more than 1 MB runs there, so RealMemory must come first.
 */
const struct node *design_node_without_memory(const struct snapshot *snapshot);
/*
 * The DefMemPerCPU to suggest, so that a job without --mem is not billed a whole node's memory. 0
 * if there is a smaller default, or none is needed. Assumes that Slurm allocates memory.
 */
uint64_t design_default_memory_mb(const struct snapshot *snapshot, const struct tariff *tariff);
/* As weights_conf_line, with DefMemPerCPU unless it is 0. NULL weights are left out. */
const char *design_partition_line(const struct partition *partition, const char *weights,
                                  uint64_t default_memory_mb, struct arena *arena);

#endif
