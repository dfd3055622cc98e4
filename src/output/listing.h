/* One column model for every listing, printed as a table, parsable text, CSV or JSON. */
#ifndef BUDGETTOP_OUTPUT_LISTING_H
#define BUDGETTOP_OUTPUT_LISTING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/money.h"
#include "output/json_writer.h"

enum output_format {
    OUTPUT_TABLE,
    OUTPUT_PARSABLE, /* -P: separated by "|", which in a cell becomes "?" */
    OUTPUT_CSV,
    OUTPUT_JSON,
};

struct output_options {
    enum output_format format;
    bool no_header;
    /* -o: keys or aliases with commas, in any case; "all"; NULL for the defaults */
    const char *fields;
    /* If not NULL, each row has this in one more column, which -o may name as `cluster`. */
    const char *cluster;
    bool shows_cluster; /* first, unless -o places it */
};

enum column_flag {
    COLUMN_RIGHT = 1 << 0,     /* aligned right in a table */
    COLUMN_NOT_TABLE = 1 << 1, /* left out of the table unless -o names it */
    COLUMN_NOT_FLAT = 1 << 2,  /* likewise for -P and CSV */
    COLUMN_NOT_JSON = 1 << 3,  /* likewise for JSON */
    COLUMN_IF_FILLED = 1 << 4, /* left out of a table in which it would be empty */
};

struct column {
    const char *key;   /* for -o, JSON and the header of -P and CSV */
    const char *title; /* over a table */
    uint32_t flags;    /* enum column_flag */
    const char *alias; /* another name for -o, such as sshare's; may be NULL */
};

/* A figure in fixed point, for listings so long that formatting ratios would be too slow. */
struct decimal {
    uint64_t digits;
    int decimals;    /* how many of the digits follow the point; 9 at most */
    bool is_grouped; /* with commas between thousands */
    char before;     /* a sign or a mark in ASCII; 0 for none */
    char after;
};

struct listing;

/*
 * Borrows its arguments. With OUTPUT_JSON the rows become objects in the array that the caller has
 * begun in `json`; otherwise `json` is unused. An unknown field is STATUS_USAGE.
 */
enum status listing_open(const struct column *columns, size_t column_count,
                         const struct output_options *options, FILE *stream,
                         struct json_writer *json, struct listing **listing, struct error *error);
/* Fails as listing_open would, for a command to ask before it starts on long work. */
enum status listing_check_fields(const struct column *columns, size_t column_count,
                                 const struct output_options *options, struct error *error);
/*
 * Makes a new table with no header go on from an open one with the same columns. Its rows are added
 * to `earlier` when it is closed, and are printed with those.
 */
void listing_continue(struct listing *listing, struct listing *earlier);
/* Whether a column will be printed, so that others need not be fetched or worked out. */
bool listing_wants(const struct listing *listing, size_t column);
enum output_format listing_format(const struct listing *listing);

/* Set the cells of a row in any order, then end it. A cell that is not set is empty, or null. */
void listing_text(struct listing *listing, size_t column, const char *text);
void listing_count(struct listing *listing, size_t column, uint64_t count);
/* A number that names something, and so is never grouped in thousands. */
void listing_serial(struct listing *listing, size_t column, uint64_t number);
/* true or false. */
void listing_flag(struct listing *listing, size_t column, bool flag);
/* A JSON number; null if invalid. */
void listing_number(struct listing *listing, size_t column, struct ratio value, int decimals);
/* A decimal string in JSON; null if invalid. */
void listing_money(struct listing *listing, size_t column, const struct currency *currency,
                   struct ratio amount);
/* A figure that is `shown` in a table and the decimal string `plain` elsewhere ("" is null). */
void listing_figure(struct listing *listing, size_t column, const char *shown, const char *plain);
/* The quick form of listing_figure: only a table has the value's commas, sign and mark. */
void listing_decimal(struct listing *listing, size_t column, const struct decimal *value);
/* A word in place of a figure, such as "hidden": null in JSON. */
void listing_absent(struct listing *listing, size_t column, const char *word);
void listing_end_row(struct listing *listing);

/*
 * Prints what is held back, and frees. A table waits for its first 100,000 rows to set its widths;
 * no cell is ever cut. The other formats are printed as their rows come.
 */
void listing_close(struct listing *listing);
/* Frees without printing, after a failure. NULL is allowed. */
void listing_discard(struct listing *listing);

#endif
