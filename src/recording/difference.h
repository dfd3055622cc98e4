/* The difference between two snapshots, as JSON: a few bytes where little has happened. */
#ifndef BUDGETTOP_RECORDING_DIFFERENCE_H
#define BUDGETTOP_RECORDING_DIFFERENCE_H

#include <cjson/cJSON.h>

#include "cluster/snapshot.h"

/* Both have had snapshot_finish. An empty object if they are equal. The caller deletes it. */
cJSON *difference_between(const struct snapshot *before, const struct snapshot *after) NEVER_NULL;

/*
 * Alters the rows of `draft`, which must never get snapshot_finish: call that on a copy.
 * snapshot_to_json's form is the difference from snapshot_new. After a failure `draft` is only
 * good for releasing.
 */
enum status difference_apply(struct snapshot *draft, const cJSON *difference, struct error *error);

#endif
