/*
 * Slurm's own library as a source. Its calls block, print to standard error and may exit, so they
 * belong in a child process: see source/worker. This folder is built as a module: see
 * source/module.
 */
#ifndef BUDGETTOP_SOURCE_LIBSLURM_LIBSLURM_H
#define BUDGETTOP_SOURCE_LIBSLURM_LIBSLURM_H

#include "source/module/label.h"
#include "source/source.h"

/* Does not call libslurm yet. Fails, suggesting --demo, if this host has no Slurm configuration. */
MODULE_EXPORT enum status libslurm_open(const struct source_settings *settings,
                                        struct source **source, struct error *error);

#endif
