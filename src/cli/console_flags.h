/* What --theme, --ascii and --mouse ask of a console, for the commands that open one. */
#ifndef BUDGETTOP_CLI_CONSOLE_FLAGS_H
#define BUDGETTOP_CLI_CONSOLE_FLAGS_H

#include "cli/session.h"
#include "ui/drive.h"

struct console_settings console_settings_from_flags(const struct session *session,
                                                    const struct config *config);

#endif
