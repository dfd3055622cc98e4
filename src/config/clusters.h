/* The configuration of one cluster: the general sections, with those that name it on top. */
#ifndef BUDGETTOP_CONFIG_CLUSTERS_H
#define BUDGETTOP_CONFIG_CLUSTERS_H

#include "config/config.h"

/* NULL if no section names it, or if `name` is NULL. */
const struct cluster_sections *config_find_cluster(const struct config *whole, const char *name);
bool config_has_cluster_rates(const struct config *whole);

/*
 * With a NULL name, the general sections alone. It borrows from `whole`, so the caller frees it
 * first.
 */
struct config *config_for_cluster(const struct config *whole, const char *name) NEVER_NULL;
/* Each key from [rest NAME], else from [rest]; but the two ways to a token come from one of them.
 */
struct rest_settings config_rest_of_cluster(const struct config *whole, const char *name);

/* The section of an account or a QOS, which is added if it is new. `holder` is borrowed. */
struct rate_section *config_section_of(struct config *config, const char *holder, int line);

#endif
