#include "cli/login_words.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define PROGRAM_NAME "budgettop"
#define BLANKS " \t"

static enum status refuse_character(char character, struct error *error)
{
    if (character == '\n')
        return fail(error, "this login has no shell, and does not allow a second line");
    return fail(error, "this login has no shell, and does not allow '%c' outside quotes",
                character);
}

/* In double quotes, a backslash before any other character stays, as in a shell. */
static bool is_escape(const char *at, char quote)
{
    return at[0] == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
}

/* Moves `*rest` past the word. */
static enum status read_word(const char **rest, struct buffer *word, struct error *error)
{
    const char *at = *rest;
    char quote = '\0';
    for (; *at && (quote || !strchr(BLANKS, *at)); at++) {
        if (is_escape(at, quote))
            buffer_add_char(word, *++at);
        else if (*at == quote)
            quote = '\0';
        else if (!quote && strchr("\"'", *at))
            quote = *at;
        else if (!quote && strchr(";&|<>()$`\n", *at))
            return refuse_character(*at, error);
        else
            buffer_add_char(word, *at);
    }
    *rest = at;
    return quote ? fail(error, "the command has a %c that is not closed", quote) : STATUS_OK;
}

static bool is_program_name(const char *word)
{
    const char *slash = strrchr(word, '/');
    return text_equal(slash ? slash + 1 : word, PROGRAM_NAME);
}

enum status login_words_split(const char *request, struct login_words *words, struct error *error)
{
    *words = (struct login_words){0};
    if (strlen(request) > LOGIN_MAX_BYTES)
        return fail(error, "this login does not allow a command of more than %d bytes",
                    LOGIN_MAX_BYTES);
    *APPEND(words->items, words->count) = memory_copy_text(PROGRAM_NAME);
    for (bool is_first = true; *(request += strspn(request, BLANKS)); is_first = false) {
        struct buffer word = {0};
        const enum status status = read_word(&request, &word, error);
        if (!is_first || !is_program_name(buffer_text(&word)))
            *APPEND(words->items, words->count) = buffer_take(&word);
        buffer_free(&word);
        if (status != STATUS_OK) {
            login_words_free(words);
            return status;
        }
    }
    return STATUS_OK;
}

void login_words_free(struct login_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free((void *)words->items);
    *words = (struct login_words){0};
}
