/* The flags that a command takes: its own, its groups', and those that stand everywhere. */
#ifndef BUDGETTOP_CLI_FLAGS_H
#define BUDGETTOP_CLI_FLAGS_H

#include <stddef.h>

#include "cli/command.h"

enum {
    MOST_FLAGS = 96
};

struct flag_set {
    struct {
        const struct flag *flag;
        char letter; /* 0 where an earlier flag has taken it */
    } entries[MOST_FLAGS];
    size_t count;
    size_t first_common; /* from here on they stand everywhere */
};

void flags_of_command(const struct command *command, struct flag_set *set);

#endif
