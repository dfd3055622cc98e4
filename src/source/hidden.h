/* Accounts that PrivateData leaves out, put in their place in the tree with no figures. */
#ifndef BUDGETTOP_SOURCE_HIDDEN_H
#define BUDGETTOP_SOURCE_HIDDEN_H

#include "cluster/snapshot.h"

/* Both copy their texts, spare accounts that are visible, and need a snapshot_finish afterwards. */
void hidden_add_account(struct snapshot *snapshot, const char *account, const char *parent);
/* A lineage is "/science/chem/" or, of a user, "/science/chem/0-ana/" and maybe a partition. */
void hidden_add_lineage(struct snapshot *snapshot, const char *lineage);

/* Why someone whom Slurm does not know is shown no rows at all. */
extern const char hidden_from_stranger[];

#endif
