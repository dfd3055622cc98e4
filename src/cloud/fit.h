/* Chooses the instances for a job. */
#ifndef BUDGETTOP_CLOUD_FIT_H
#define BUDGETTOP_CLOUD_FIT_H

#include <stdbool.h>
#include <stdint.h>

#include "cloud/catalog.h"
#include "cloud/job.h"

/* Memory is in ten-thousandths of an MB, in which both rules are exact. */
#define MEMORY_SCALE UINT64_C(10000)

enum fit_rule {
    FIT_CHEAPEST,
    FIT_FAMILY, /* the 2020 Job Cost Calculator's */
};

/* What a job needs in all, over its nodes. CPUs and nodes are at least 1; 0 is not known. */
struct demand {
    uint64_t cpus;
    uint64_t gpus;
    uint64_t nodes;
    uint64_t memory;  /* in MEMORY_SCALE */
    uint64_t tasks;   /* that have equal shares of that memory */
    uint64_t node_mb; /* on its fullest node */
    uint64_t task_mb; /* of its largest task, in any step */
};

struct fit {
    const struct instance *instance; /* NULL if the catalogue has nothing that can run the job */
    uint64_t count;
    bool is_larger; /* it costs more than it would with --any-nodes */
};

/* False if the job is too large to be real, which would overflow the arithmetic. */
bool fit_demand(enum fit_rule rule, const struct cloud_job *job, struct demand *demand);

struct fitter;

/* Borrows the catalogue. With `any_nodes` a job may be split over any number of instances. */
struct fitter *fitter_new(const struct catalog *catalog, enum fit_rule rule,
                          bool any_nodes) NEVER_NULL;
/* NULL is allowed. */
void fitter_free(struct fitter *fitter);
struct fit fitter_fit(struct fitter *fitter, const struct demand *demand);

#endif
