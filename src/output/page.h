/* Lays sentences and small tables out to a width, as a list of lines. Nothing is cut off. */
#ifndef BUDGETTOP_OUTPUT_PAGE_H
#define BUDGETTOP_OUTPUT_PAGE_H

#include <stddef.h>

#include "base/memory.h"

#define PAGE_MAX_CELLS 6
#define CELLS(...) ((struct page_cells){{__VA_ARGS__}})

/* NULL after the last. A row of one cell is a heading, and sets no width. */
struct page_cells {
    const char *texts[PAGE_MAX_CELLS];
};

struct table_shape {
    size_t left_cells;     /* how many are aligned left; the others are aligned right */
    size_t optional_cells; /* how many at the end are dropped if the table is too wide */
    size_t first_width;    /* columns are padded to these widths if the table then still fits */
    size_t other_width;
};

struct page_line {
    unsigned style; /* the caller's own code, which the page only passes on */
    const char *text;
};

/* Zeroed, but for `columns`. Its owner frees `lines` and `arena`. */
struct page {
    size_t columns;
    struct page_line *lines;
    size_t line_count;
    struct page_row *rows; /* of the table that has not ended yet */
    size_t row_count;
    struct arena arena;
};

/* Formats a text that lasts as long as the page. */
#define page_text(page, ...) arena_format(&(page)->arena, __VA_ARGS__)

/* Both copy the text, with unsafe characters replaced. The first wraps it. */
void page_line(struct page *page, unsigned style, const char *text);
void page_unwrapped_line(struct page *page, unsigned style, const char *text);

/* The texts must last until the table ends. */
void page_row(struct page *page, unsigned style, struct page_cells cells);
void page_end_table(struct page *page, struct table_shape shape);

#endif
