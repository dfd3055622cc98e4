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
static size_t take_number(const char *text, struct buffer *number)
{
    size_t taken = 0;
    for (;;) {
        size_t length = strspn(text + taken, DIGITS ".,");
        buffer_add(number, text + taken, length);
        taken += length;
        size_t blank = blank_length(text + taken, COUNT_OF(blanks));
        if (length == 0 || blank == 0 || strspn(text + taken + blank, DIGITS) == 0)
            return taken;
        buffer_add_char(number, BLANK);
        taken += blank;
    }
}

/* Whether the first `length` bytes are digits, bare or grouped: 1,200,000 or India's 12,00,000. */
static bool is_whole_number(const char *number, size_t length)
{
    size_t first = strspn(number, DIGITS);
    if (first >= length)
        return length > 0;
    if (first == 0 || first > 3 || number[0] == '0')
        return false;
    char mark = number[first];
    size_t inner = strspn(number + first + 1, DIGITS);
    size_t group = 0;
    for (size_t at = first; at < length; at += 1 + group) {
        group = strspn(number + at + 1, DIGITS);
        bool is_last = at + 1 + group >= length;
        if (number[at] != mark || group != (is_last ? 3 : inner))
            return false;
    }
    return inner == 3 || (inner == 2 && mark == ',' && first <= 2);
}

static void add_digits(struct buffer *plain, const char *number, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr(DIGITS, number[i]))
            buffer_add_char(plain, number[i]);
    }
}

/* Where the decimal mark would be, if the figure can be read as having one; else 0. */
static size_t decimal_mark(const char *number)
{
    size_t mark = strlen(number);
    while (mark > 0 && strchr(DIGITS, number[mark - 1]))
        mark--;
    if (mark == 0)
        return 0;
    mark--;
    bool is_repeated = strchr(number, number[mark]) != number + mark;
    return number[mark] == BLANK || is_repeated || !is_whole_number(number, mark) ? 0 : mark;
}

static enum status add_number(struct buffer *plain, const char *number, struct number_style style,
                              struct error *error)
{
    size_t length = strlen(number);
    size_t mark = decimal_mark(number);
    bool is_whole = is_whole_number(number, length);
    if (is_whole && mark > 0) {
        is_whole = strchr(style.thousands_marks, number[mark]) != NULL;
        if (!is_whole && !strchr(style.decimal_marks, number[mark]))
            return fail(error,
                        "%s could mean %.*s%s or %.*s.%s: write it without the separator, or "
                        "with two decimals",
                        number, (int)mark, number, number + mark + 1, (int)mark, number,
                        number + mark + 1);
    }
    /* Where commas separate cells, "12,00" is as likely a typo for 12,000. */
    if (number[mark] == ',' && style.separator == ',' && mark <= 3 && number[0] != '0')
        mark = 0;
    if (is_whole) {
        add_digits(plain, number, length);
    } else if (mark > 0) {
        add_digits(plain, number, mark);
        /* Drops trailing zeros, or amount_parse would refuse 1.200 as ambiguous. */
        while (length > mark + 2 && number[length - 1] == '0')
            length--;
        buffer_format(plain, ".%.*s", (int)(length - mark - 1), number + mark + 1);
    } else if (number[0] == ',' && (style.separator == ';' || strchr(style.decimal_marks, ','))) {
        buffer_format(plain, ".%s", number + 1);
    } else {
        for (size_t i = 0; i < length; i++)
            buffer_add(plain, number[i] == BLANK ? " " : number + i, 1);
    }
    return STATUS_OK;
}

enum status spreadsheet_add_plain_number(struct buffer *plain, const char *cell,
                                         struct number_style style, struct error *error)
{
    size_t before = strcspn(cell, DIGITS ".,");
    add_with_plain_spaces(plain, cell, before);
    struct buffer number = {0};
    const char *after = cell + before + take_number(cell + before, &number);
    enum status status = add_number(plain, buffer_text(&number), style, error);
    add_with_plain_spaces(plain, after, strlen(after));
    buffer_free(&number);
    return status;
}
