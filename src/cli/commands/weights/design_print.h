/* What `weights design` has worked out, as lines for slurm.conf or as JSON. */
#ifndef BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_PRINT_H
#define BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_PRINT_H

#include "config/config.h"
#include "output/json_writer.h"
#include "weights/model.h"

struct partition_design {
    struct tariff present;
    struct model_brief brief;
    const char *weights;
    const char *other_weights; /* on the other basis; NULL unless the nodes are mixed */
    const char *why_left;      /* NULL unless the partition is left as it is */
};

struct design_sheet {
    const struct snapshot *snapshot;
    const struct config *config;
    enum model model;
    enum billing_formula formula;
    struct ratio minimum;
    struct rate rate;       /* of billing, under the new weights */
    struct rate configured; /* of billing if that has a price, else the site's own */
    bool is_from_money;
    struct partition_design *designs;
    size_t count;
    struct arena *arena;
};

/* The words of --model and --mixed, then NULL. */
extern const char *const design_model_words[];
extern const char *const design_basis_words[];

/* A partition that bills jobs and keeps its weights; NULL if there is none. */
const struct partition *design_sheet_left_partition(const struct design_sheet *sheet);
/* What an hour of one of the partition's CPUs costs before the change; invalid with no price. */
struct ratio design_sheet_cpu_price_now(const struct design_sheet *sheet,
                                        const struct partition_design *design);

/* All that is not a line of slurm.conf is a comment. */
void design_sheet_print(const struct design_sheet *sheet);
void design_sheet_put(const struct design_sheet *sheet, struct json_writer *json);

#endif
