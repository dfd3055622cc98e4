/* budgettop show --on: each budget as the books had it at the end of a day. */
#ifndef BUDGETTOP_SRC_CLI_COMMANDS_SHOW_PAST_H
#define BUDGETTOP_SRC_CLI_COMMANDS_SHOW_PAST_H

#include "cli/session.h"

enum status show_past(struct session *session, struct error *error);

#endif
