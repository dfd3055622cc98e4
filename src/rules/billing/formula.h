/*
 * The billing of an allocation, and so what a job costs a minute. It adds doubles in Slurm's order,
 * so that the truncated result matches Slurm's.
 */
#ifndef BUDGETTOP_RULES_BILLING_FORMULA_H
#define BUDGETTOP_RULES_BILLING_FORMULA_H

#include <stdint.h>

#include "cluster/policy.h"
#include "cluster/tres.h"
#include "rules/billing/weights.h"

struct bill {
    uint64_t billing; /* truncated: what budgets are charged */
    double exact;     /* what fair share is charged */
    /* The TRES with the largest term, "" if none. Borrowed from the weights. */
    const char *deciding;
};

/*
 * `allocated` has the whole job's totals, as in AllocTRES: cpu, mem, node, and a typed GPU under
 * both its names (gres/gpu and gres/gpu:a100).
 */
struct bill formula_bill(enum billing_formula formula, const struct weights *weights,
                         struct tres_list allocated);
/* The same from a partition's string; 0 if that does not parse. */
uint64_t formula_bill_text(enum billing_formula formula, const char *weights_text,
                           struct tres_list allocated);

/* "sum", "MAX_TRES", "MAX_TRES_GRES" */
const char *formula_name(enum billing_formula formula);
/* The formula with these weights in it: "max(1000 x cpu, 177.8 x GB)". */
const char *formula_text(enum billing_formula formula, const struct weights *weights,
                         struct arena *arena);

#endif
