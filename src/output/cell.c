#include "output/cell.h"

#include <limits.h>

#include "base/text.h"

static void set_ascii(struct output_cell *cell, const char *start, const char *end)
{
    cell->bytes = start;
    cell->length = cell->width = (size_t)(end - start);
}

void cell_set(struct output_cell *cell, const char *spelled)
{
    cell->length = strlen(spelled);
    cell->width = text_width(spelled);
    if (cell->length <= CELL_BLOCK_BYTES) {
        cell->bytes = memcpy(cell->room, spelled, cell->length);
        return;
    }
    buffer_truncate(&cell->overflow, 0);
    buffer_add(&cell->overflow, spelled, cell->length);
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

bool cell_set_plain(struct output_cell *cell, const char *text, bool is_quoted)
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

/* Writes backwards from `end`, and returns the start. */
static inline char *spell_whole(char *end, uint64_t whole, bool is_grouped)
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
    set_ascii(cell, spell_whole(end, count, is_grouped), end);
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
    start = spell_whole(start, whole, value->is_grouped);
    start[-1] = value->before;
    *end = value->after;
    set_ascii(cell, start - (value->before != 0), end + (value->after != 0));
}

void cell_free(struct output_cell *cell)
{
    buffer_free(&cell->overflow);
}
