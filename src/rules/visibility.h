/* What PrivateData lets the viewer read. */
#ifndef BUDGETTOP_RULES_VISIBILITY_H
#define BUDGETTOP_RULES_VISIBILITY_H

#include <stdbool.h>

#include "cluster/snapshot.h"

/*
 * Usage history. slurmdbd.conf has a PrivateData of its own that no client can read, and under it
 * the database omits rows silently. So these assume that it is set.
 */

/* Whether the viewer is known to be less than an operator. */
bool visibility_may_be_limited(const struct snapshot *snapshot);
/*
 * Whether usage is certain to be shown: the viewer's own, and that under accounts she coordinates.
 * `user` may be "".
 */
bool visibility_includes(const struct snapshot *snapshot, const char *account, const char *user);
/* Whether an empty history means no usage. An account's members are shown its total. */
bool visibility_includes_history(const struct snapshot *snapshot, const struct holder *holder);

/* Jobs and counters, under the PrivateData of slurm.conf. */

/* Whether it keeps some jobs from this viewer; some usage. */
bool visibility_hides_jobs(const struct snapshot *snapshot);
bool visibility_hides_usage(const struct snapshot *snapshot);
/* Whether the snapshot has all of the holder's jobs. A plain user may be shown only her own. */
bool visibility_includes_jobs(const struct snapshot *snapshot, const struct holder *holder);
/* Whether it has the jobs under every limit that the viewer can change. */
bool visibility_includes_managed_jobs(const struct snapshot *snapshot);
/* Whether a holder of this name may exist, though the snapshot lacks it. */
bool visibility_may_hide_holder(const struct snapshot *snapshot, const char *name);
/* The holder or its nearest ancestor whose usage is hidden or unknown; NULL if there is none. */
const struct holder *nearest_unseen_holder(const struct snapshot *snapshot,
                                           const struct holder *holder);

/*
 * Whether it is a budget of the viewer's: their own row, an account that they are in, a QOS that
 * they may use, or anything that they coordinate.
 */
bool visibility_is_own_budget(const struct snapshot *snapshot, const struct holder *holder);

#endif
