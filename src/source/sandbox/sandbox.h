/* A simulated cluster, in which jobs run, are held and are killed by Slurm's rules. */
#ifndef BUDGETTOP_SOURCE_SANDBOX_SANDBOX_H
#define BUDGETTOP_SOURCE_SANDBOX_SANDBOX_H

#include "source/source.h"

/* The money settings of the demo, as the text of a configuration file. The caller frees it. */
char *sandbox_demo_config(void);
/* The demo university. The caller closes it. */
enum status sandbox_open_demo(struct source **source, struct error *error);

#endif
