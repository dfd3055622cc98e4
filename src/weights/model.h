/* The pricing models of `weights design`, and sample bills that show what a design charges. */
#ifndef BUDGETTOP_WEIGHTS_MODEL_H
#define BUDGETTOP_WEIGHTS_MODEL_H

#include "base/ratio.h"
#include "rules/billing/tariff.h"

enum model {
    MODEL_NODE_SHARE,
    MODEL_CPU_EQUIVALENTS,
    MODEL_DOMINANT_SHARE,
    MODEL_RATE_CARD,
};

/* What stands for "a node" where a partition has several shapes. */
enum model_basis {
    BASIS_SMALLEST,
    BASIS_TOTAL, /* the mean node */
};

struct gpu_billing {
    const char *tres; /* gres/gpu, or a type of it */
    struct ratio billing;
};

/* A ratio that is not given is invalid. */
struct model_options {
    enum model model;
    enum model_basis basis;
    enum billing_formula formula;
    struct ratio cpu_billing; /* the baseline: what one CPU bills */
    struct ratio minimum;     /* a fraction of a node */
    struct ratio gb_per_cpu;  /* CPU equivalents; both default to the node's own ratio */
    struct ratio cpus_per_gpu;
    struct ratio gb_billing; /* of a rate card, as are the GPUs */
    const struct gpu_billing *gpus;
    size_t gpu_count;
};

/* Here and below `shapes` is not empty. The CPUs of the node that the basis stands for. */
struct ratio model_node_cpus(struct shape_list shapes, enum model_basis basis);
const char *model_weights(const struct model_options *options, struct shape_list shapes,
                          struct arena *arena);

/* A part of a node, and what a job bills that holds that part of one resource and little else. */
struct sample_bill {
    const char *part; /* "1 core", "1/4 node" */
    uint64_t cpus;
    uint64_t memory_mb;
    uint64_t gpus; /* 0 if that part is no whole number of them */
    uint64_t by_cpus;
    uint64_t by_memory;
    uint64_t by_gpus;
    uint64_t by_all;
};

#define SAMPLE_BILLS 4

void model_sample_bills(const struct tariff *tariff, const struct node_shape *shape,
                        struct sample_bill rows[SAMPLE_BILLS]);

#endif
