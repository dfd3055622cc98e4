/* Aligned columns for a terminal, under listing.h. Rows are held back to learn the widths. */
#ifndef BUDGETTOP_OUTPUT_TABLE_H
#define BUDGETTOP_OUTPUT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/buffer.h"

struct table_column {
    const char *title; /* "" if no header is printed */
    bool is_right_aligned;
    bool is_dropped_if_empty;
};

struct table;

/* Copies the columns, but not their titles. */
struct table *table_new(const struct table_column *columns, size_t count, bool has_header,
                        FILE *stream);
/* One cell for each column, already safe to show. */
void table_add_row(struct table *table, const struct buffer *cells);
void table_flush(struct table *table);
/* NULL is allowed. */
void table_free(struct table *table);

#endif
