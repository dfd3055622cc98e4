#include "output/aligned.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    MOST_HELD_ROWS = 100000,
    ROWS_PER_FLUSH = 1000,
    GAP_COLUMNS = 2
};

struct sized_column {
    struct aligned_column column;
    size_t width;
    bool is_filled;
};

struct aligned_table {
    FILE *stream;
    struct sized_column *columns;
    size_t count;
    struct buffer held; /* cells, each with its terminator */
    size_t held_rows;
    bool has_printed;
};

static void hold_cell(struct aligned_table *table, struct sized_column *column, const char *text,
                      size_t length)
{
    /* No character is wider than its bytes, so most cells need no measuring. */
    if (length > column->width) {
        const size_t width = text_width(text);
        column->width = width > column->width ? width : column->width;
    }
    buffer_add(&table->held, text, length + 1);
}

struct aligned_table *aligned_new(const struct aligned_column *columns, size_t count,
                                  bool has_header, FILE *stream)
{
    struct aligned_table *table = memory_new(1, sizeof *table);
    *table = (struct aligned_table){.stream = stream,
                                    .columns = memory_new(count, sizeof *table->columns),
                                    .count = count,
                                    .held_rows = has_header};
    for (size_t i = 0; i < count; i++) {
        table->columns[i].column = columns[i];
        if (has_header)
            hold_cell(table, &table->columns[i], columns[i].title, strlen(columns[i].title));
    }
    return table;
}

void aligned_add_row(struct aligned_table *table, const struct buffer *cells)
{
    for (size_t i = 0; i < table->count; i++) {
        hold_cell(table, &table->columns[i], buffer_text(&cells[i]), cells[i].length);
        table->columns[i].is_filled = table->columns[i].is_filled || cells[i].length;
    }
    if (++table->held_rows >= (table->has_printed ? ROWS_PER_FLUSH : MOST_HELD_ROWS)) {
        /* A later row may yet fill any column. */
        for (size_t i = 0; i < table->count; i++)
            table->columns[i].is_filled = true;
        aligned_flush(table);
    }
}

static void add_spaces(struct buffer *line, size_t count)
{
    static const char spaces[] = "                                ";
    for (size_t step; count; count -= step) {
        step = count < sizeof spaces - 1 ? count : sizeof spaces - 1;
        buffer_add(line, spaces, step);
    }
}

/* Returns the next row. Spaces are owed until text follows them, so no line ends in any. */
static const char *lay_out_row(const struct aligned_table *table, const char *cell,
                               struct buffer *line)
{
    size_t owed = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct sized_column *sized = &table->columns[i];
        const size_t length = strlen(cell);
        if (sized->is_filled || !sized->column.is_dropped_if_empty) {
            const size_t padding = sized->width - text_width(cell);
            owed += sized->column.is_right_aligned ? padding : 0;
            if (length) {
                add_spaces(line, owed);
                buffer_add(line, cell, length);
                owed = 0;
            }
            owed += (sized->column.is_right_aligned ? 0 : padding) + GAP_COLUMNS;
        }
        cell += length + 1;
    }
    buffer_add_char(line, '\n');
    return cell;
}

void aligned_flush(struct aligned_table *table)
{
    struct buffer lines = {0};
    const char *row = buffer_text(&table->held);
    for (; table->held_rows; table->held_rows--) {
        row = lay_out_row(table, row, &lines);
        if (table->held_rows % ROWS_PER_FLUSH == 1) {
            fwrite(lines.bytes, 1, lines.length, table->stream);
            buffer_truncate(&lines, 0);
        }
    }
    buffer_free(&lines);
    buffer_truncate(&table->held, 0);
    table->has_printed = true;
}

void aligned_free(struct aligned_table *table)
{
    if (!table)
        return;
    buffer_free(&table->held);
    free(table->columns);
    free(table);
}
