/* --help, from what the commands declare. */
#ifndef BUDGETTOP_CLI_HELP_H
#define BUDGETTOP_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

/* For the console, which has no name: the whole program's help. */
void help_print(const struct command *command, FILE *stream);

#endif
