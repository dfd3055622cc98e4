/* Runs the shell command that prints a token. */
#ifndef BUDGETTOP_SOURCE_REST_TOKEN_COMMAND_H
#define BUDGETTOP_SOURCE_REST_TOKEN_COMMAND_H

#include <stdint.h>

#include "base/buffer.h"

/*
 * Adds what the command prints to `output`. It has no terminal, and is ended with all that it
 * started after the time-out. A message quotes neither it nor its output: both may hold secrets.
 */
enum status token_command_run(const char *command, int64_t timeout_seconds, struct buffer *output,
                              struct error *error);

#endif
