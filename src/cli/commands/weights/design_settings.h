/* The prices and other figures that `weights design` and `init` take as [PARTITION=]FIGURE. */
#ifndef BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_SETTINGS_H
#define BUDGETTOP_CLI_COMMANDS_WEIGHTS_DESIGN_SETTINGS_H

#include "cli/session.h"
#include "query/weights_design.h"

/* Fills the settings of a design that has its snapshot and arena. Fails on a bad figure or name. */
enum status design_read_settings(const struct session *session, struct weights_design *design,
                                 struct error *error);

#endif
