#include "output/cell.h"

#include <limits.h>

#include "base/text.h"

static void set_ascii(struct output_cell *cell, const char *start, const char *end)
{
    cell->bytes = start;
    cell->length = cell->width = (size_t)(end - start);
}

void cell_set(struct output_cell *cell, const char *text)
{
    cell->length = strlen(text);
    cell->width = text_width(text);
    if (cell->length <= CELL_BLOCK_BYTES) {
        cell->bytes = memcpy(cell->room, text, cell->length);
        return;
    }
    buffer_truncate(&cell->overflow, 0);
    buffer_add(&cell->overflow, text, cell->length);
    cell->bytes = cell->overflow.bytes;
}

/* Printable ASCII that no format quotes, escapes or replaces. */
#define IS_PLAIN(c)                                                                       \
    ((c) >= ' ' && (c) <= '~' && (c) != '"' && (c) != ',' && (c) != ';' && (c) != '\\' && \
     (c) != '|')
#define PLAIN_4(c) IS_PLAIN(c), IS_PLAIN((c) + 1), IS_PLAIN((c) + 2), IS_PLAIN((c) + 3)
#define PLAIN_16(c) PLAIN_4(c), PLAIN_4((c) + 4), PLAIN_4((c) + 8), PLAIN_4((c) + 12)

static const bool is_plain[UCHAR_MAX + 1] = {
    [' '] = PLAIN_16(' '), PLAIN_16('0'), PLAIN_16('@'),
    PLAIN_16('P'),         PLAIN_16('`'), PLAIN_16('p'),
};

/* The fast path. False unless the text is short and needs no escaping in any format. */
static bool set_plain(struct output_cell *cell, const char *text, bool is_quoted)
{
    char *copy = cell->room + is_quoted;
    size_t length = 0;
    cell->room[0] = '"';
#pragma GCC unroll 32
    for (; length < CELL_BLOCK_BYTES; length++) {
        const char byte = text[length];
        if (!is_plain[(unsigned char)byte])
            break;
        copy[length] = byte;
    }
    copy[length] = '"';
    set_ascii(cell, cell->room, copy + length + is_quoted);
    return text[length] == '\0';
}

/* Whether a spreadsheet would take the text for a formula. */
static bool is_formula(const char *text)
{
    while (*text == ' ')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}

/* Readers of CSV drop these unless the cell is quoted. */
static bool has_outer_space(const char *text)
{
    return *text == ' ' || (*text && text[strlen(text) - 1] == ' ');
}

static void add_csv_text(struct buffer *escaped, const char *text)
{
    struct buffer safe = {0};
    buffer_add_text(&safe, is_formula(text) ? "'" : "");
    text_add_safe_utf8(&safe, text);
    const char *quote = strpbrk(text, "\",;") || has_outer_space(safe.bytes) ? "\"" : "";
    buffer_add_text(escaped, quote);
    for (const char *byte = safe.bytes; *byte; byte++) {
        if (*byte == '"')
            buffer_add_char(escaped, '"');
        buffer_add_char(escaped, *byte);
    }
    buffer_add_text(escaped, quote);
    buffer_free(&safe);
}

/* Kept out of line, so that a plain text does not pay for its stack frame. */
__attribute__((noinline)) static void set_escaped(struct output_cell *cell, const char *text,
                                                  enum output_format format, struct buffer *escaped)
{
    buffer_truncate(escaped, 0);
    switch (format) {
    case OUTPUT_TABLE:
        text_add_safe(escaped, text);
        break;
    case OUTPUT_PARSABLE:
        text_add_safe_utf8(escaped, text);
        for (char *bar = escaped->bytes; (bar = strchr(bar, '|'));)
            *bar = '?';
        break;
    case OUTPUT_CSV:
        add_csv_text(escaped, text);
        break;
    case OUTPUT_JSON:
        text_add_json(escaped, text);
        break;
    }
    cell_set(cell, buffer_text(escaped));
}

void cell_set_text(struct output_cell *cell, const char *text, enum output_format format,
                   struct buffer *scratch)
{
    if ((format == OUTPUT_CSV && (is_formula(text) || has_outer_space(text))) ||
        !set_plain(cell, text, format == OUTPUT_JSON))
        set_escaped(cell, text, format, scratch);
}

/* Writes backwards from `end`, and returns the start. */
static inline char *format_whole(char *end, uint64_t whole, bool is_grouped)
{
    for (int left_in_group = is_grouped ? 3 : INT_MAX; whole >= 10; whole /= 10) {
        *--end = (char)('0' + whole % 10);
        if (--left_in_group == 0) {
            *--end = ',';
            left_in_group = 3;
        }
    }
    *--end = (char)('0' + whole);
    return end;
}

void cell_set_count(struct output_cell *cell, uint64_t count, bool is_grouped)
{
    char *end = cell->room + CELL_BLOCK_BYTES;
    set_ascii(cell, format_whole(end, count, is_grouped), end);
}

void cell_set_decimal(struct output_cell *cell, const struct decimal *value)
{
    char *end = cell->room + CELL_BLOCK_BYTES;
    char *start = end;
    uint64_t whole = value->digits;
    for (int i = value->decimals; i > 0; i--, whole /= 10)
        *--start = (char)('0' + whole % 10);
    if (start != end)
        *--start = '.';
    start = format_whole(start, whole, value->is_grouped);
    start[-1] = value->before;
    *end = value->after;
    set_ascii(cell, start - (value->before != 0), end + (value->after != 0));
}

void cell_free(struct output_cell *cell)
{
    buffer_free(&cell->overflow);
}
