/* What --json prints for a command that changes the cluster. */
#ifndef BUDGETTOP_CLI_COMMANDS_CHANGE_PLAN_JSON_H
#define BUDGETTOP_CLI_COMMANDS_CHANGE_PLAN_JSON_H

#include <stdint.h>

#include "change/plan.h"
#include "output/json_writer.h"

/* Adds to the open document. `entry` is the journal's, or 0. */
void plan_json_write(struct json_writer *json, const struct plan *plan, const char *result,
                     uint64_t entry);

#endif
