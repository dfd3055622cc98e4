/* A plan in words: the one description that commands, dialogs and recordings show. */
#ifndef BUDGETTOP_CHANGE_PREVIEW_H
#define BUDGETTOP_CHANGE_PREVIEW_H

#include <stdbool.h>

#include "change/plan.h"

struct preview_options {
    size_t columns;
    /* In a dialog, Tab is offered and the sacctmgr command is wrapped like any other line. */
    bool is_dialog;
};

/* The first line is the title. No job is ever left out, so a dialog must be able to scroll. */
struct preview {
    struct plan_line *lines;
    size_t count;
    struct arena arena;
};

/* Without the closing question. The caller calls preview_free; the plan need not outlive it. */
struct preview preview_of(const struct plan *plan, struct preview_options options);
void preview_free(struct preview *preview);

/* Adds what was done, on one line: "chem $1,000.00 -> $1,250.00", "12 budgets changed". */
void preview_add_summary(const struct plan *plan, struct buffer *text);

/* For stored lines: "plain", "title", "dim", "good", "warning", "danger". Unknown is plain. */
const char *line_style_word(enum line_style style);
enum line_style line_style_parse(const char *word);

#endif
