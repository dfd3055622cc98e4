/* Runs a shell command from the configuration, for a limited time. */
#ifndef BUDGETTOP_BASE_SHELL_H
#define BUDGETTOP_BASE_SHELL_H

#include <stdint.h>

#include "base/buffer.h"

struct shell_command {
    const char *name; /* for messages: "token_command" */
    const char *text;
    const struct buffer *input; /* NULL for none */
    int kept_stream;            /* STDOUT_FILENO or STDERR_FILENO; the other is discarded */
    size_t most_bytes;          /* of that stream */
    int64_t timeout_seconds;
};

/*
 * Adds the kept stream to `output`. Fails unless the command exits with 0: with STATUS_UNCERTAIN if
 * its time ran out, and its process group was killed. It has no terminal. Messages quote neither
 * the command nor its output: both may hold secrets.
 */
enum status shell_run(const struct shell_command *command, struct buffer *output,
                      struct error *error);

#endif
