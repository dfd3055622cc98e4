/* Zeroes usage counters, which live in the controller, as `sacctmgr ... RawUsage=0` does. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_USAGE_RESET_H
#define BUDGETTOP_SOURCE_LIBSLURM_USAGE_RESET_H

#include "source/libslurm/rows.h"

/* Whether the rows exist and the controller would let this user reset them. Changes nothing. */
enum status usage_reset_check(struct targets targets, struct error *error);
/* STATUS_UNCERTAIN if the request was sent and the counters were not seen to fall. */
enum status usage_reset(struct targets targets, struct error *error);

#endif
