/*
 * Chooses the module that fits: of this host's release of Slurm, built from this program's sources,
 * and in a place that no other user controls. It only reads files.
 */
#ifndef BUDGETTOP_SOURCE_MODULE_CHOICE_H
#define BUDGETTOP_SOURCE_MODULE_CHOICE_H

#include "base/error.h"
#include "base/memory.h"
#include "source/module/label.h"

struct module_choice {
    const char *path;
    struct module_label label;
    const char *advice; /* how to build it, for the end of a message */
};

/* The texts are in `arena`. A failure names the release found, and the command that builds it. */
enum status module_choose(struct module_choice *choice, struct arena *arena, struct error *error);

#endif
