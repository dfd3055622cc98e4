/* What the cluster itself charges for the jobs of an estimate. */
#ifndef BUDGETTOP_CLI_COMMANDS_CLOUD_CHARGE_H
#define BUDGETTOP_CLI_COMMANDS_CLOUD_CHARGE_H

#include "cloud/estimate.h"
#include "config/config.h"

struct cluster_rates {
    const struct config *config;
    const struct snapshot *snapshot; /* NULL if the cluster was not read */
};

/* An account that the snapshot lacks has its own section's rate, or else the site's. */
struct rate charge_rate(const struct cluster_rates *rates, const char *account);
/* Each is invalid if a price or a count of TRES is not known. */
struct ratio charge_of_account(const struct cluster_rates *rates,
                               const struct account_totals *totals);
struct ratio charge_of_all(const struct cluster_rates *rates, const struct estimate *estimate);

#endif
