/* For the commands that `why` and doctor suggest, which people paste into a shell. */
#ifndef BUDGETTOP_QUERY_SHELL_WORD_H
#define BUDGETTOP_QUERY_SHELL_WORD_H

#include "base/memory.h"
#include "base/text.h"

/* The word, quoted if it needs to be, in `arena`. */
static inline const char *shell_word(struct arena *arena, const char *word)
{
    struct buffer text = {0};
    text_add_shell_word(&text, word);
    const char *quoted = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    return quoted;
}

#endif
