/* CSV files and their numbers, as spreadsheets in any country save them. */
#ifndef BUDGETTOP_BASE_SPREADSHEET_H
#define BUDGETTOP_BASE_SPREADSHEET_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
    SPREADSHEET_MAX_COLUMNS = 1000
};

/* The texts last for the call to which the row is passed. */
struct spreadsheet_row {
    char separator;
    size_t line; /* on which it starts */
    size_t count;
    const char *cells[SPREADSHEET_MAX_COLUMNS]; /* trimmed, and without a leading apostrophe */
    const char *untrimmed_cells[SPREADSHEET_MAX_COLUMNS];
};

struct spreadsheet_visitor {
    /* Gets each row until it sets `is_header`. Only then does a failure count. */
    enum status (*try_header)(void *context, const struct spreadsheet_row *row, bool *is_header,
                              struct error *error);
    /* Gets each row below the header. */
    enum status (*take_row)(void *context, const struct spreadsheet_row *row, struct error *error);
    size_t last_header_line; /* the search for a header ends there */
};

/*
 * Tries comma, semicolon, tab and | as the separator, until one gives a header. Failures name the
 * line. If no separator gives a header, `has_header` is false and the call succeeds.
 */
enum status spreadsheet_read(const char *text, const struct spreadsheet_visitor *visitor,
                             void *context, bool *has_header, struct error *error);
/* "" for a column past the end of the row. */
const char *spreadsheet_cell(const struct spreadsheet_row *row, size_t column);

/* 1.200 and 1,200 each mean 1.2 in some countries and 1200 in others. This says which to take. */
struct number_style {
    char separator;              /* of the file's cells */
    const char *decimal_marks;   /* with which such a number is 1.2 */
    const char *thousands_marks; /* with which it is 1200 */
};

/*
 * Adds `cell` with the number in it as a plain decimal: "1.200,50 €" becomes "1200.50 €". Fails
 * only for such a number whose mark is in neither list. Other text is copied, for the caller's
 * parser to refuse.
 */
enum status spreadsheet_add_plain_number(struct buffer *plain, const char *cell,
                                         struct number_style style, struct error *error);

#endif
