/* Labelled text for people, on standard output. */
#ifndef BUDGETTOP_CLI_PARAGRAPH_H
#define BUDGETTOP_CLI_PARAGRAPH_H

#include <stddef.h>

/* `text` starts at column `indent`, which is at least the label's width, and is wrapped there. */
void paragraph_print(const char *label, size_t indent, const char *text);
/* The same on one line, for what is to be copied. */
void paragraph_print_whole(const char *label, size_t indent, const char *text);

#endif
