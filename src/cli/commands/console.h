/* What replay and export share. */
#ifndef BUDGETTOP_CLI_COMMANDS_CONSOLE_H
#define BUDGETTOP_CLI_COMMANDS_CONSOLE_H

#include "cli/session.h"
#include "ui/frame/control.h"

/* clang-format off */
#define DRAWING_FLAGS                                \
    {"theme", 0, "NAME", "a theme's name or file"},  \
    {"ascii", 0, NULL, "draw with ASCII characters only"}
/* clang-format on */

/*
 * Not connected yet; the caller frees it. It reads only the user's own configuration: a recording
 * has its prices in it.
 */
enum status console_for_recording(const struct session *session, struct console **console,
                                  struct error *error);

#endif
