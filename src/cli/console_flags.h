/* A console as --theme, --ascii and --mouse want it, not connected yet. The caller frees it. */
#ifndef BUDGETTOP_CLI_CONSOLE_FLAGS_H
#define BUDGETTOP_CLI_CONSOLE_FLAGS_H

#include "cli/session.h"
#include "ui/frame/control.h"

enum status console_from_flags(const struct session *session, const struct config *config,
                               struct console **console, struct error *error);
/* Reads the user's own file, and not the site's: a recording brings its money with it. */
enum status console_for_recording(const struct session *session, struct console **console,
                                  struct error *error);

#endif
