/* Adds up jobs by the type and the number of instances that they would run on. */
#ifndef BUDGETTOP_CLOUD_USAGE_BY_INSTANCE_H
#define BUDGETTOP_CLOUD_USAGE_BY_INSTANCE_H

#include "cloud/estimate.h"

struct usage_by_instance;

/* Borrows the catalogue. Types that have one customer-facing name are added up together. */
struct usage_by_instance *usage_by_instance_new(const struct catalog *catalog,
                                                bool customer_facing) NEVER_NULL;
/* NULL is allowed. */
void usage_by_instance_free(struct usage_by_instance *usage);

/* Returns the name to show for the instance, which lasts as long as `usage`. */
const char *usage_by_instance_add(struct usage_by_instance *usage, struct fit fit, uint64_t minutes,
                                  wide_int cost);
/* The most costly first. The caller frees the array. */
struct instance_totals *usage_by_instance_list(const struct usage_by_instance *usage,
                                               size_t *count) NEVER_NULL;

#endif
