/* Turns a number with any country's decimal and thousands marks into a plain decimal. */
#include "base/spreadsheet.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"
/* Stands for each of the blanks below, in a figure that has been taken out of its cell. */
#define BLANK '_'

/* A space, its no-break, narrow and thin forms, and the Swiss apostrophes. */
static const char *const blanks[] = {" ", "\xc2\xa0",    "\xe2\x80\xaf", "\xe2\x80\x89",
                                     "'", "\xe2\x80\x99"};
#define SPACE_FORMS 4

static size_t blank_length(const char *text, size_t forms)
{
    for (size_t i = 0; i < forms; i++) {
        if (text_starts_with(text, blanks[i]))
            return strlen(blanks[i]);
    }
    return 0;
}

static void add_with_plain_spaces(struct buffer *plain, const char *text, size_t length)
{
    for (size_t i = 0; i < length;) {
        size_t space = blank_length(text + i, SPACE_FORMS);
        if (space > 0)
            buffer_add_char(plain, ' ');
        else
            buffer_add_char(plain, text[i]);
        i += space > 0 ? space : 1;
    }
}

/* Copies the digits and marks at the start of `text`. Returns how many bytes it read. */
static size_t take_figure(const char *text, struct buffer *figure)
{
    size_t taken = 0;
    for (;;) {
        size_t length = strspn(text + taken, DIGITS ".,");
        buffer_add(figure, text + taken, length);
        taken += length;
        size_t blank = blank_length(text + taken, COUNT_OF(blanks));
        if (length == 0 || blank == 0 || strspn(text + taken + blank, DIGITS) == 0)
            return taken;
        buffer_add_char(figure, BLANK);
        taken += blank;
    }
}

/* Whether the first `length` bytes are digits, bare or grouped: 1,200,000 or India's 12,00,000. */
static bool is_whole_number(const char *figure, size_t length)
{
    size_t first = strspn(figure, DIGITS);
    if (first >= length)
        return length > 0;
    if (first == 0 || first > 3 || figure[0] == '0')
        return false;
    char mark = figure[first];
    size_t inner = strspn(figure + first + 1, DIGITS);
    size_t group = 0;
    for (size_t at = first; at < length; at += 1 + group) {
        group = strspn(figure + at + 1, DIGITS);
        bool is_last = at + 1 + group >= length;
        if (figure[at] != mark || group != (is_last ? 3 : inner))
            return false;
    }
    return inner == 3 || (inner == 2 && mark == ',' && first <= 2);
}

static void add_digits(struct buffer *plain, const char *figure, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr(DIGITS, figure[i]))
            buffer_add_char(plain, figure[i]);
    }
}

/* Where the decimal mark would be, if the figure can be read as having one; else 0. */
static size_t decimal_mark(const char *figure)
{
    size_t mark = strlen(figure);
    while (mark > 0 && strchr(DIGITS, figure[mark - 1]))
        mark--;
    if (mark == 0)
        return 0;
    mark--;
    bool is_repeated = strchr(figure, figure[mark]) != figure + mark;
    return figure[mark] == BLANK || is_repeated || !is_whole_number(figure, mark) ? 0 : mark;
}

static enum status add_figure(struct buffer *plain, const char *figure, struct number_style style,
                              struct error *error)
{
    size_t length = strlen(figure);
    size_t mark = decimal_mark(figure);
    bool is_whole = is_whole_number(figure, length);
    if (is_whole && mark > 0) {
        is_whole = strchr(style.thousands_marks, figure[mark]) != NULL;
        if (!is_whole && !strchr(style.decimal_marks, figure[mark]))
            return fail(error,
                        "%s could mean %.*s%s or %.*s.%s: write it without the separator, or "
                        "with two decimals",
                        figure, (int)mark, figure, figure + mark + 1, (int)mark, figure,
                        figure + mark + 1);
    }
    /* Where commas separate cells, "12,00" is as likely a typo for 12,000. */
    if (figure[mark] == ',' && style.separator == ',' && mark <= 3 && figure[0] != '0')
        mark = 0;
    if (is_whole) {
        add_digits(plain, figure, length);
    } else if (mark > 0) {
        add_digits(plain, figure, mark);
        /* Drops trailing zeros, or amount_parse would refuse 1.200 as ambiguous. */
        while (length > mark + 2 && figure[length - 1] == '0')
            length--;
        buffer_format(plain, ".%.*s", (int)(length - mark - 1), figure + mark + 1);
    } else {
        for (size_t i = 0; i < length; i++)
            buffer_add(plain, figure[i] == BLANK ? " " : figure + i, 1);
    }
    return STATUS_OK;
}

enum status spreadsheet_add_plain_number(struct buffer *plain, const char *cell,
                                         struct number_style style, struct error *error)
{
    size_t before = strcspn(cell, DIGITS ".,");
    add_with_plain_spaces(plain, cell, before);
    struct buffer figure = {0};
    const char *after = cell + before + take_figure(cell + before, &figure);
    enum status status = add_figure(plain, buffer_text(&figure), style, error);
    add_with_plain_spaces(plain, after, strlen(after));
    buffer_free(&figure);
    return status;
}
