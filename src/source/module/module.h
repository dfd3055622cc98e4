/* The libslurm source, with its module loaded at the first call, which belongs in a child. */
#ifndef BUDGETTOP_SOURCE_MODULE_MODULE_H
#define BUDGETTOP_SOURCE_MODULE_MODULE_H

#include "source/source.h"

/* Loads nothing. Fails, suggesting --demo, if no module fits or there is no slurm.conf. */
enum status module_open(const struct source_settings *settings, struct source **source,
                        struct error *error);

/* Whether this host has a slurm.conf, and so a cluster of its own, even if no module fits. */
bool module_is_needed(void);

#endif
