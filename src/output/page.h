/* Lays a preview's sentences and small tables out to a width. Nothing is ever cut off. */
#ifndef BUDGETTOP_OUTPUT_PAGE_H
#define BUDGETTOP_OUTPUT_PAGE_H

#include <stddef.h>

#include "change/plan.h"

#define PAGE_MAX_CELLS 6
#define CELLS(...) ((struct page_cells){{__VA_ARGS__}})

/* NULL after the last. A row of one cell is a heading, and sets no width. */
struct page_cells {
    const char *texts[PAGE_MAX_CELLS];
};

struct table_shape {
    size_t left_cells;    /* the others are aligned right */
    size_t spare_cells;   /* the last so many are dropped if the table is too wide */
    size_t first_columns; /* widths to fill, where there is room */
    size_t other_columns;
};

/* Zeroed, but for `columns`. Its owner frees `lines` and `arena`. */
struct page {
    size_t columns;
    struct plan_line *lines;
    size_t line_count;
    struct page_row *rows; /* of the table under way */
    size_t row_count;
    struct arena arena;
};

/* A text that lasts as long as the page. */
#define page_text(page, ...) arena_format(&(page)->arena, __VA_ARGS__)

/* Both copy the text, with unsafe characters replaced. The first wraps it. */
void page_line(struct page *page, enum line_style style, const char *text);
void page_whole_line(struct page *page, enum line_style style, const char *text);

/* The texts must last until the table ends. */
void page_row(struct page *page, enum line_style style, struct page_cells cells);
void page_end_table(struct page *page, struct table_shape shape);

#endif
