/*
 * The layout of a table's columns: measuring cells, fitting a width, and padding. Listings,
 * previews and the console's tables all use it. Widths are in terminal columns.
 */
#ifndef BUDGETTOP_OUTPUT_LAYOUT_H
#define BUDGETTOP_OUTPUT_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"

#define LAYOUT_GAP 2

struct output_cell;

struct layout_column {
    size_t width;
    size_t max_width; /* for layout_widen */
    int drop_rank;    /* for layout_drop_column */
    bool is_shown;
    bool is_right_aligned;
};

/* Widens the column to hold a cell. */
static inline void layout_measure(struct layout_column *column, size_t cell_width)
{
    if (cell_width > column->width)
        column->width = cell_width;
}

/* The width of the shown columns, with the gaps between them. */
size_t layout_width(const struct layout_column *columns, size_t count);
/* Hides the column of the highest rank, the rightmost of equals. False if only the first is left.
 */
bool layout_drop_column(struct layout_column *columns, size_t count);
/* Widens the shown columns evenly, each up to its `max_width`, until the table has `width`. */
void layout_widen(struct layout_column *columns, size_t count, size_t width);
/*
 * Adds a row of `count` cells to `text`, padded, with a line break and no padding before that. No
 * cell is cut: one that is too wide widens its column for the rows that follow.
 */
void layout_add_row(struct layout_column *columns, size_t count, const struct output_cell *cells,
                    struct buffer *text);

#endif
