/* The plan that closes a month on one cluster, with its totals and what is odd about it. */
#ifndef BUDGETTOP_CLI_COMMANDS_STATEMENT_CLOSE_PLAN_H
#define BUDGETTOP_CLI_COMMANDS_STATEMENT_CLOSE_PLAN_H

#include "cli/commands/change/run.h"

/* A plan_maker. For a month that is closed already, the plan is empty. */
enum status close_make_plan(struct session *session, struct plan_inputs inputs,
                            struct plan **finished, struct error *error);

#endif
