/* What the files of the weight check share. */
#ifndef BUDGETTOP_WEIGHTS_CHECKER_H
#define BUDGETTOP_WEIGHTS_CHECKER_H

#include "rules/billing/tariff.h"
#include "weights/check.h"

struct checker {
    const struct snapshot *snapshot;
    const struct tariff *tariff; /* of the partition being checked; NULL for the whole cluster */
    struct weight_findings *findings;
    struct arena *arena;
};

/* The caller fills in the texts, before it adds another. */
struct weight_finding *checker_add(const struct checker *checker, enum weight_severity severity,
                                   const char *code) NEVER_NULL;
const char *checker_scaled_weights(const struct weights *weights, double factor,
                                   struct arena *arena);
const char *checker_design_command(const struct checker *checker);

/* The checks of what a partition that is billed charges, beside the one whose CPUs bill most. */
void checker_try_prices(const struct checker *checker, const struct tariff *dearest);
/* Gives a mend to each finding that has none yet. `tariffs` are the snapshot's partitions'. */
void checker_join_fixes(const struct checker *checker, const struct tariff *tariffs,
                        const struct tariff *dearest);

/* The checks of what jobs pay on the nodes of a partition that is billed and has some. */
void checker_try_jobs(const struct checker *checker);

#endif
