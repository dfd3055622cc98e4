/*
 * Slurm's own library as a source. Its calls block, print to standard error and may exit, so they
 * belong in a child process: see source/worker.
 */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_LIBSLURM_H
#define BUDGETTOP_SOURCE_LIBSLURM_LIBSLURM_H

#include "source/source.h"

/* Does not call libslurm yet. Fails, suggesting --demo, if this host has no Slurm configuration. */
enum status libslurm_open(struct source **source, struct error *error);

#endif
