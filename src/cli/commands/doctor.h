/* The doctor command, for a command that ends with it. */
#ifndef BUDGETTOP_CLI_COMMANDS_DOCTOR_H
#define BUDGETTOP_CLI_COMMANDS_DOCTOR_H

#include "cli/session.h"

/* Prints the findings, and sets the session's exit status by them. */
enum status doctor_run(struct session *session, bool skips_weights, struct error *error);

#endif
