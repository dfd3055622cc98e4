/* The commands, flags and operands that --login allows. Whatever is not listed is refused. */
#ifndef BUDGETTOP_CLI_LOGIN_ALLOWED_H
#define BUDGETTOP_CLI_LOGIN_ALLOWED_H

#include "cli/arguments.h"

/* Whether it allows the command with that flag; or the command alone, if `flag` is NULL. */
bool login_allows(const struct command *command, const struct flag *flag);

/*
 * Fails with the name of the first thing that is refused, and else leaves `error` alone. Replaces a
 * lesson's name with its path, so that a file of the same name cannot stand in for it.
 */
enum status login_allowed_check(struct arguments *arguments, struct error *error);

#endif
