/* A partition's price list: its weights, formula and node shapes. Lives in an arena. */
#ifndef BUDGETTOP_RULES_BILLING_TARIFF_H
#define BUDGETTOP_RULES_BILLING_TARIFF_H

#include "rules/billing/formula.h"
#include "rules/billing/shape.h"

enum tariff_kind {
    TARIFF_BILLED,
    TARIFF_FREE,      /* to everyone */
    TARIFF_SPONSORED, /* free, to those whom the partition admits */
    TARIFF_INVALID,
};

struct tariff {
    const struct partition *partition;
    enum billing_formula formula;
    bool knows_formula;  /* not every source gives PriorityFlags */
    bool ignores_memory; /* SelectTypeParameters allocates none, so its weight bills nothing */
    enum tariff_kind kind;
    const char *fault; /* why it is invalid; else "" */
    struct weights weights;
    struct shape_list shapes;
};

/* What each resource bills by itself, untruncated. NAN where there is no such figure. */
struct unit_billing {
    double cpu;
    double gb;
    double gpu; /* of the costliest type */
    double node;
    double even_gb_per_cpu; /* with more than this, a job's memory bills more than its CPUs */
    bool is_gpu_unknown;    /* NAN because it depends on settings that the source does not give */
    bool is_node_unknown;
};

struct tariff tariff_of(const struct snapshot *snapshot, const struct partition *partition,
                        struct arena *arena);
/* The same partition with other weights. */
struct tariff tariff_reweighted(const struct tariff *tariff, const char *weights_text,
                                struct arena *arena);

/* `shape` is NULL for a partition whose nodes are not known. */
struct unit_billing tariff_units(const struct tariff *tariff, const struct node_shape *shape);
/* The bill of so much of one node; see shape_part. */
struct bill tariff_bill_part(const struct tariff *tariff, const struct node_shape *shape,
                             uint64_t cpus, uint64_t memory_mb, uint64_t gpus);
struct bill tariff_bill_whole(const struct tariff *tariff, const struct node_shape *shape);

/* Adds to a comma list the weighted TRES, and the GPUs, that `tracked` lacks. */
void tariff_list_untracked(const struct tariff *tariff, const char *tracked, struct buffer *list);
bool tariff_has_gpus(const struct tariff *tariff);

/* "billed", "free", "sponsored", "invalid" */
const char *tariff_kind_word(enum tariff_kind kind);
/* As formula_text; or the fault, or that the formula is not known. */
const char *tariff_formula_text(const struct tariff *tariff, struct arena *arena);
/* "memory decides above 5.6 GB a CPU", "memory is not billed" */
struct short_text tariff_memory_text(const struct tariff *tariff);

#endif
