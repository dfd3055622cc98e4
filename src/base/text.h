/* Text from Slurm, files and users: measuring it, comparing it, and escaping it for output. */
#ifndef BUDGETTOP_BASE_TEXT_H
#define BUDGETTOP_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <wchar.h>

#include "base/buffer.h"
#include "base/memory.h"

/* A formatted figure or date, returned by value: `money_text(...).text` lasts for the statement. */
struct short_text {
    char text[80];
};

struct short_text text_short(const char *format, ...) PRINTF_LIKE(1, 2);

struct glyph {
    wchar_t character; /* '?' for a control or direction character, or a byte the locale rejects */
    size_t bytes;      /* consumed from the text; at least 1 */
    int columns;       /* 0, 1 or 2 */
};

/* The first character of a text that is not empty, as it is safe to show. */
struct glyph text_next_glyph(const char *text);
/* Terminal columns, as shown by text_print. */
size_t text_width(const char *text);
/* The length in bytes of the longest start of `text` that fits `columns`. */
size_t text_fit(const char *text, size_t columns);
/* The length in bytes of the first line of `text` when it is wrapped at spaces to `columns`. */
size_t text_wrap(const char *text, size_t columns);

/* With every unsafe character, line breaks included, as '?'. */
void text_add_safe(struct buffer *buffer, const char *text);
void text_print(FILE *stream, const char *text);
/* Formats, prints safely and ends the line. */
void text_print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for a program to read: UTF-8 passes whatever the locale. */
void text_add_safe_utf8(struct buffer *buffer, const char *text);
/* As one word of a POSIX shell, quoted only if it needs to be. */
void text_add_shell_word(struct buffer *buffer, const char *word);
/* The same, in `arena`. */
const char *text_shell_word(struct arena *arena, const char *word);
/* As a JSON string with its quotes: valid UTF-8, with no raw control character. */
void text_add_json(struct buffer *buffer, const char *text);
/* JSON that a library printed, with what is not ASCII in its strings treated as above. */
void text_add_printed_json(struct buffer *buffer, const char *json);

bool text_is_utf8(const char *text);
bool text_equal(const char *left, const char *right);
bool text_equal_caseless(const char *left, const char *right);
bool text_starts_with(const char *text, const char *start);
/* Whether the comma-separated `list` has `item`, in any letter case. */
bool text_list_has(const char *list, const char *item);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* ASCII letters only, in place. */
char *text_lower(char *text);
/* Decimal digits only: no sign, no space, no overflow. */
bool text_to_count(const char *text, uint64_t *count);
/* "1,234,567" */
struct short_text text_grouped(uint64_t count);
/* "" for 1, else "s". */
const char *text_plural(uint64_t count);

#endif
