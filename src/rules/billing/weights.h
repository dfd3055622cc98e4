/* A partition's TRESBillingWeights, read as Slurm reads it. */
#ifndef BUDGETTOP_RULES_BILLING_WEIGHTS_H
#define BUDGETTOP_RULES_BILLING_WEIGHTS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

#define WEIGHTS_MAX_BYTES 16384
#define MB_PER_GB 1024

struct weight {
    const char *tres; /* in lower case */
    const char *item; /* as it was written: "Mem=0.25G" */
    double per_unit;  /* mem and bb: per MB */
};

/* In the order in which Slurm adds them up, one for each TRES. With none, a job bills its CPUs. */
struct weights {
    const struct weight *items;
    size_t count;
};

/*
 * For a string that Slurm already has. The result lives in `arena`. Fails, naming the item, where
 * Slurm would refuse the string or could not compute with it.
 */
enum status weights_parse(const char *text, struct arena *arena, struct weights *weights,
                          struct error *error);

/*
 * For a string that a user gives. Also refuses what Slurm accepts but bills wrongly (a negative
 * weight, energy, a TRES given twice) and, unless `tracked` is "", a TRES outside that comma list.
 */
enum status weights_validate(const char *text, const char *tracked, struct error *error);

/* Fails if no cluster can have a TRES of this lower-case name. */
enum status weights_check_tres(const char *tres, struct error *error);

/* What one unit of it bills: 0 if it is not listed, but 1 for a CPU where there are no weights. */
double weights_per_unit(const struct weights *weights, const char *tres);
/* Whether the TRES is listed, if only with a weight of 0. */
bool weights_have(const struct weights *weights, const char *tres);
/* Whether every job bills 0. */
bool weights_are_free(const struct weights *weights);
/* Whether both bill alike, however they are spelled. */
bool weights_equal(const struct weights *left, const struct weights *right);

/* The string with `item` ("Mem=0.5G") in place of any other for `tres`. NULL removes it. */
const char *weights_with_item(const struct weights *weights, const char *tres, const char *item,
                              struct arena *arena);
/* `PartitionName=gpu TRESBillingWeights="..."` */
const char *weights_conf_line(const char *partition, const char *text, struct arena *arena);

/* Whether Slurm counts this TRES on every cluster, or `tracked` (a comma list) has it. */
bool weights_tres_is_tracked(const char *tracked, const char *tres);
/* The AccountingStorageTRES line for `tracked` and `more`, both comma lists. */
const char *weights_tracking_line(const char *tracked, const char *more, struct arena *arena);

#endif
