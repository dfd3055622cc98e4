/* New billing weights for a cluster's partitions, and what else must change with them. */
#ifndef BUDGETTOP_QUERY_WEIGHTS_DESIGN_H
#define BUDGETTOP_QUERY_WEIGHTS_DESIGN_H

#include "cluster/finding.h"
#include "config/config.h"
#include "weights/model.h"

/* Bits, named after the flags of `weights design`. */
enum setting_kind {
    SETTING_PER_CORE = 1 << 0,
    SETTING_PER_NODE = 1 << 1,
    SETTING_CORE_PRICE = 1 << 2,
    SETTING_NODE_PRICE = 1 << 3,
    SETTING_GB_PRICE = 1 << 4,
    SETTING_GPU_PRICE = 1 << 5,
    SETTING_GB_PER_CPU = 1 << 6,
    SETTING_CPUS_PER_GPU = 1 << 7,
};

struct design_setting {
    enum setting_kind kind;
    const char *target;   /* a partition; "" for all */
    const char *gpu_tres; /* of a GPU price, whose target may be a type of GPU: that TRES; or "" */
    struct ratio figure;
};

struct partition_proposal {
    struct tariff present;
    struct model_options brief;
    const char *weights;
    const char *other_weights; /* on the other basis; NULL unless the nodes are mixed */
    const char *why_unchanged; /* NULL unless the partition is left as it is */
};

/* All is borrowed, or lives in the arena. */
struct weights_design {
    const struct snapshot *snapshot;
    const struct config *config;
    struct arena *arena;
    enum model model;
    enum model_basis basis;
    enum billing_formula formula;
    struct ratio minimum; /* a fraction of a node; invalid for none */
    struct design_setting *settings;
    size_t setting_count;
    bool is_from_money;        /* the settings are prices, not billing */
    bool has_named_partitions; /* then free ones get weights too */
    bool has_given_price;      /* then the price in `rate` stays */
    struct rate configured;    /* of billing if that has a price, else the site's own */
    struct rate rate; /* of billing; weights_design_make sets its price for the new weights */

    /* Set by weights_design_make. */
    struct partition_proposal *proposals;
    size_t count;
};

/* Fails if no partition can get weights, or if Slurm would not accept the weights. */
enum status weights_design_make(struct weights_design *design,
                                const struct partition *const *partitions, size_t count,
                                struct error *error);

/* The partition's tariff with these weights, under the design's formula. */
struct tariff weights_design_tariff(const struct weights_design *design,
                                    const struct partition_proposal *proposal, const char *weights);
struct ratio weights_design_partition_billing(const struct weights_design *design,
                                              const struct partition_proposal *proposal);
enum model_basis weights_design_other_basis(const struct partition_proposal *proposal);
/* What an hour of one of the partition's CPUs costs before the change; invalid with no price. */
struct ratio weights_design_cpu_price_now(const struct weights_design *design,
                                          const struct partition_proposal *proposal);
/* The DefMemPerCPU that the partition needs with its new weights; 0 for none. */
uint64_t weights_design_default_memory_mb(const struct weights_design *design,
                                          const struct partition_proposal *proposal);

/* A partition that bills jobs and keeps its weights; NULL if there is none. */
const struct partition *weights_design_unchanged_partition(const struct weights_design *design);
/* Whether Slurm must allocate memory for the new weights, and does not yet. */
bool weights_design_starts_allocating_memory(const struct weights_design *design);
/* With commas; "" if Slurm tracks all that the new weights need. */
const char *weights_design_untracked_tres(const struct weights_design *design);
/* Whether the configured price must change with the weights. */
bool weights_design_changes_price(const struct weights_design *design);
/* Fills a zeroed list with what would still be wrong once all of it is in slurm.conf. */
void weights_design_check(const struct weights_design *design, struct findings *findings);

#endif
