/*
 * The JSON web token for slurmrestd: from SLURM_JWT and, without that or once it has failed, from
 * token_file or token_command. No message holds any of it.
 */
#ifndef BUDGETTOP_SOURCE_REST_TOKEN_H
#define BUDGETTOP_SOURCE_REST_TOKEN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "source/source.h"

#define TOKEN_MAX_BYTES 65536

struct token {
    const struct source_settings *settings;
    char *from_environment; /* NULL if it was not set, or has given way to another origin */
    char *secret;           /* NULL until token_prepare, and if there is no origin */
    char *user;             /* whom the token names; NULL if it does not say */
    int64_t expires_at;     /* 0 if it does not say */
    const char *origin;     /* "SLURM_JWT", "token_file" or "token_command" */
};

/* Reads the environment, and nothing else. Borrows the settings. */
void token_init(struct token *token, const struct source_settings *settings);
void token_free(struct token *token);

/* Fetches a token if there is none, or if it is about to expire and can be renewed. */
enum status token_prepare(struct token *token, struct error *error);
/* Makes the next token_prepare fetch another. False, and nothing is done, if there is no other. */
bool token_discard(struct token *token);
bool token_has_expired(const struct token *token);
/* Overwrites the token wherever `text` has it. */
void token_redact(const struct token *token, char *text);

/*
 * Adds what the command prints to `output`. It has no terminal, and is ended with all that it
 * started after the time-out. A message quotes neither it nor its output: both may hold secrets.
 */
enum status token_command_run(const char *command, int64_t timeout_seconds, struct buffer *output,
                              struct error *error);

#endif
