/* The command line, parsed. Flags may stand before or after the command. */
#ifndef BUDGETTOP_CLI_ARGUMENTS_H
#define BUDGETTOP_CLI_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"
#include "cli/command.h"

struct given_flag {
    const struct flag *flag;
    const char *value; /* "" if it takes none */
};

struct arguments {
    const struct command *command; /* never NULL after parsing, even if that failed */
    const char **operands;         /* without the command's own words */
    size_t operand_count;
    struct given_flag *flags; /* in the order given */
    size_t flag_count;
    struct arena arena; /* for lists; other texts are argv's own */
};

/* Fails with STATUS_USAGE. The caller calls arguments_free either way. */
enum status arguments_parse(int argc, char *const *argv, struct arguments *arguments,
                            struct error *error);
void arguments_free(struct arguments *arguments);

/*
 * By long name; NULL if it was not given. Of a flag given twice, the last value; but -A, -u and -M
 * have the names of both, without spaces around them.
 */
const char *arguments_value(const struct arguments *arguments, const char *name);
bool arguments_has(const struct arguments *arguments, const char *name);

#endif
