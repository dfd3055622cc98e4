/* What Slurm allocates to a request on idle nodes of one shape. */
#ifndef BUDGETTOP_RULES_BILLING_ALLOCATION_H
#define BUDGETTOP_RULES_BILLING_ALLOCATION_H

#include "rules/billing/request.h"
#include "rules/billing/shape.h"

struct allocation {
    struct tres_list tres;  /* as in AllocTRES, without billing */
    struct tres_list asked; /* as limits see it: without GPU types that the job did not name */
    const char *caveat;     /* why Slurm may allocate differently; else "" */
};

struct allocation_site {
    const char *release; /* of Slurm; "" if it is not known */
    const struct policy *policy;
    const struct partition *partition;
    const struct node_shape *shape;
    uint64_t node_count; /* how many such nodes the job may take */
};

/*
 * On the fewest nodes that hold the job or, with `is_spread`, on the most that it could be given.
 * The result lives in `arena`. Fails with why the job does not fit.
 */
enum status allocation_make(const struct allocation_site *site, const struct job_request *request,
                            bool is_spread, struct arena *arena, struct allocation *allocation,
                            struct error *error);

#endif
