/* What Slurm lets the viewer change. An unknown role passes: Slurm then decides at the write. */
#ifndef BUDGETTOP_RULES_PERMISSION_H
#define BUDGETTOP_RULES_PERMISSION_H

#include <stdbool.h>

#include "cluster/snapshot.h"

/* False for a viewer whose console should be read-only. */
bool permission_to_change_any(const struct snapshot *snapshot);

/* Each fails with who may do it instead. */
enum status permission_check_limit(const struct snapshot *snapshot, const struct holder *holder,
                                   struct error *error);
/* Of one limit to a higher one, for a viewer who passes the check above. */
enum status permission_check_raise(const struct snapshot *snapshot, const struct holder *holder,
                                   struct error *error);
enum status permission_check_qos(const struct snapshot *snapshot, struct error *error);
enum status permission_check_usage_reset(const struct snapshot *snapshot, struct error *error);
enum status permission_check_weights(const struct snapshot *snapshot, struct error *error);

#endif
