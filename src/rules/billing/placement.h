/* What a request bills in a partition, over the places where Slurm may put it. */
#ifndef BUDGETTOP_RULES_BILLING_PLACEMENT_H
#define BUDGETTOP_RULES_BILLING_PLACEMENT_H

#include "rules/billing/request.h"
#include "rules/billing/tariff.h"

struct placement {
    /* On idle nodes: as few as hold the job, or all that -N allows; on the costliest shape. */
    struct tres_list allocated;
    struct bill bill;
    struct tres_list asked; /* what limits are checked against, with its billing */
    /* Over every shape, packed or spread over as many nodes as the request allows. */
    uint64_t lowest_billing;
    uint64_t highest_billing;
    const char *caveat; /* why the real figure may differ; "" if it cannot */
};

/* The result lives in `arena`. Fails with why the job cannot run there. */
enum status placement_find(const struct snapshot *snapshot, const struct tariff *tariff,
                           const struct job_request *request, struct arena *arena,
                           struct placement *placement, struct error *error);
/* For an allocation that is known. It is given what AllocTRES always has: a node, untyped GPUs. */
enum status placement_given(const struct tariff *tariff, struct tres_list allocated,
                            struct arena *arena, struct placement *placement, struct error *error);

#endif
