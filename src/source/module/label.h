/*
 * A module is src/source/libslurm/ built against one release of Slurm, as slurm-RELEASE.so. It
 * exports libslurm_open and a label, and calls the program's own base/, cluster/ and so on.
 */
#ifndef BUDGETTOP_SOURCE_MODULE_LABEL_H
#define BUDGETTOP_SOURCE_MODULE_LABEL_H

#include <limits.h>

#define MODULE_EXPORT __attribute__((visibility("default")))

/* Read from the module's file without loading it, so it holds no pointer. */
struct module_label {
    char stamp[64];              /* a checksum of the sources that it shares with the program */
    char slurm_prefix[PATH_MAX]; /* as it was given to configure */
    char slurm_conf[PATH_MAX];   /* where its libslurm looks by default */
};

#endif
