/* What the files of this host say about its Slurm. Nothing of Slurm's is run or loaded. */
#ifndef BUDGETTOP_SOURCE_MODULE_INSTALLED_SLURM_H
#define BUDGETTOP_SOURCE_MODULE_INSTALLED_SLURM_H

#include "base/error.h"
#include "base/memory.h"

/* Both texts are NULL if none was found. */
struct installed_slurm {
    const char *prefix;
    const char *release; /* "24.11" */
};

struct installed_slurm installed_slurm_under(const char *prefix, struct arena *arena);
/* The Slurm whose commands a shell would run. */
struct installed_slurm installed_slurm_on_path(struct arena *arena);

/*
 * Finds slurm.conf as libslurm would. `path` is NULL if it is to be fetched from SLURM_CONF_SERVER.
 * Fails, suggesting --demo, if there is none.
 */
enum status installed_slurm_conf(const char *default_path, const char **path, struct error *error);

#endif
