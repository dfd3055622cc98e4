/* If munged has died, libslurm tries its socket for most of a minute and says nothing meanwhile. */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_MUNGE_CHECK_H
#define BUDGETTOP_SOURCE_LIBSLURM_MUNGE_CHECK_H

#include "base/error.h"

/* Fails only if slurm.conf asks for munge and nothing listens on the socket that is there. */
enum status munge_check(struct error *error);

#endif
