/* What the files of the weight check share. */
#ifndef BUDGETTOP_BILLING_CHECKER_H
#define BUDGETTOP_BILLING_CHECKER_H

#include "billing/check.h"
#include "billing/tariff.h"

struct checker {
    const struct snapshot *snapshot;
    const struct tariff *tariff; /* of the partition being checked; NULL for the whole cluster */
    struct weight_findings *findings;
    struct arena *arena;
};

/* The caller fills in the texts, before it adds another. */
struct weight_finding *checker_add(const struct checker *checker, enum weight_severity severity,
                                   const char *code) NEVER_NULL;
/* The partition's line with all its weights multiplied. */
const char *checker_scaled_line(const struct checker *checker, double factor);

/* The checks of what jobs pay on the nodes of a partition that is billed and has some. */
void checker_try_jobs(const struct checker *checker);

#endif
