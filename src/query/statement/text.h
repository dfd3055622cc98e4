/* A month's statement as lines of text, for the console. */
#ifndef BUDGETTOP_SRC_QUERY_STATEMENT_TEXT_H
#define BUDGETTOP_SRC_QUERY_STATEMENT_TEXT_H

#include "config/config.h"
#include "journal/journal.h"
#include "query/query.h"

#define STATEMENT_TEXT_COLUMNS 77

struct statement_question {
    const struct config *config;
    const struct journal *journal;
    const char *holder;
    int months_ago;
};

struct statement_text_line {
    uint32_t emphasis; /* an enum document_style */
    const char *text;  /* an anonymised recording has none */
};

struct statement_text {
    const struct statement_text_line *items;
    size_t count;
};

/* A struct statement_question gives a struct statement_text. */
extern const struct query query_statement_text;

#endif
