/* Splits what an ssh client asked for into words. Quotes are a shell's; nothing is expanded. */
#ifndef BUDGETTOP_CLI_LOGIN_WORDS_H
#define BUDGETTOP_CLI_LOGIN_WORDS_H

#include <stddef.h>

#include "base/error.h"

#define LOGIN_MAX_BYTES 4096

/* As argv: the first is the program's name, whether or not it was typed. */
struct login_words {
    char **items;
    size_t count;
};

/*
 * Fails past LOGIN_MAX_BYTES, for an open quote, and for an unquoted character on which a shell
 * would act, such as ; or |. On success the caller calls login_words_free.
 */
enum status login_words_split(const char *request, struct login_words *words, struct error *error);
void login_words_free(struct login_words *words);

#endif
