/* What `replay` and `export` share. */
#ifndef BUDGETTOP_CLI_REPLAYING_H
#define BUDGETTOP_CLI_REPLAYING_H

#include "cli/session.h"
#include "ui/drive.h"

/*
 * A console that is not connected yet, as the flags and the user's own file want it. The site's
 * file is not read: a recording brings its money with it. The caller frees the console.
 */
enum status replaying_new_console(const struct session *session, struct console **console,
                                  struct error *error);

#endif
