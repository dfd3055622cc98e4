/* The accounts and users that Slurm no longer has, but whose jobs its database keeps. */
#ifndef BUDGETTOP_SRC_SOURCE_REMOVED_H
#define BUDGETTOP_SRC_SOURCE_REMOVED_H

#include "source/source.h"

/* Gives the snapshot with them, or after a failure as it was. The caller releases it. */
enum status removed_holders_restore(struct source *source, const struct snapshot *snapshot,
                                    bool wants_users, const struct snapshot **restored,
                                    struct error *error);

#endif
