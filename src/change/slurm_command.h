/* The sacctmgr or scontrol command that makes the same change. */
#ifndef BUDGETTOP_CHANGE_SLURM_COMMAND_H
#define BUDGETTOP_CHANGE_SLURM_COMMAND_H

#include "journal/change.h"

/*
 * For a change whose holder the snapshot has. The command is quoted for a shell, and the caller
 * frees it. NULL if it could be taken to mean another row.
 */
char *slurm_command_for_change(const struct change *change, const struct snapshot *snapshot);
/* Likewise, the command that adds a holder (an account under root). NULL too if unprintable. */
char *slurm_command_to_add(const struct holder_key *key, const char *cluster);

#endif
