/* Aligned columns for a terminal, under listing.h. Rows are held back to learn the widths. */
#ifndef BUDGETTOP_OUTPUT_ALIGNED_H
#define BUDGETTOP_OUTPUT_ALIGNED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "output/cell.h"

struct aligned_column {
    const char *title; /* "" if no header is printed */
    bool is_right_aligned;
    bool is_dropped_if_empty;
};

struct aligned_table;

/* Copies the columns. */
struct aligned_table *aligned_new(const struct aligned_column *columns, size_t count,
                                  bool has_header, FILE *stream);
/* One cell for each column, already safe to show. */
void aligned_add_row(struct aligned_table *table, const struct output_cell *cells);
/* Prints what is held back. */
void aligned_flush(struct aligned_table *table);
/* NULL is allowed. */
void aligned_free(struct aligned_table *table);

#endif
