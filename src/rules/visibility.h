/*
 * Whose past the viewer is sure to be shown. slurmdbd.conf has a PrivateData of its own, which the
 * controller does not tell, and under which the database leaves out rows without a word.
 */
#ifndef BUDGETTOP_RULES_VISIBILITY_H
#define BUDGETTOP_RULES_VISIBILITY_H

#include <stdbool.h>

#include "cluster/snapshot.h"

/* Whether the viewer is known to be less than an operator. */
bool visibility_may_be_limited(const struct snapshot *snapshot);
/* Her own rows, and all at or under an account that she coordinates. `user` may be "". */
bool visibility_includes(const struct snapshot *snapshot, const char *account, const char *user);
/* Whether no history for this holder means no use. An account's members are shown its total. */
bool visibility_includes_history(const struct snapshot *snapshot, const struct holder *holder);

#endif
