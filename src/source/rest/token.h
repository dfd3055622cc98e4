/*
 * The JSON web token for slurmrestd. It comes from SLURM_JWT or, if that is unset or has been
 * refused, from token_file or token_command. No message ever contains any part of it.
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
    char *from_environment; /* SLURM_JWT; NULL if it is unset or has been discarded */
    char *secret;           /* NULL until token_prepare, and if there is no origin */
    char *user;             /* the token's user claim; NULL if it has none */
    int64_t expires_at;     /* 0 if it does not say */
    const char *origin;     /* "SLURM_JWT", "token_file" or "token_command" */
};

/* Reads the environment, and nothing else. Borrows the settings. */
void token_init(struct token *token, const struct source_settings *settings);
void token_free(struct token *token);

/* Fetches a token if there is none, or if it is about to expire and can be renewed. */
enum status token_prepare(struct token *token, struct error *error);
/* Makes the next token_prepare fetch a new token. False, doing nothing, if none can be had. */
bool token_discard(struct token *token);
bool token_has_expired(const struct token *token);
/* Overwrites the token wherever `text` has it. */
void token_redact(const struct token *token, char *text);

#endif
