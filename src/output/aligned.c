#include "output/aligned.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    MOST_HELD_ROWS = 100000,
    FLUSH_BYTES = 64 * 1024,
    GAP_COLUMNS = 2
};

struct sized_column {
    size_t width;
    bool is_right_aligned;
    bool is_shown;
};

struct aligned_table {
    FILE *stream;
    struct sized_column *columns;
    struct output_cell *recalled; /* a row of `held` */
    size_t count;
    bool is_holding;
    struct buffer held; /* cells, each with its terminator */
    size_t held_rows;
    struct buffer lines;
};

static void hold_row(struct aligned_table *table, const struct output_cell *cells)
{
    for (size_t i = 0; i < table->count; i++) {
        if (cells[i].width > table->columns[i].width)
            table->columns[i].width = cells[i].width;
        buffer_add(&table->held, cells[i].bytes, cells[i].length);
        buffer_add_char(&table->held, '\0');
    }
    table->held_rows++;
}

struct aligned_table *aligned_new(const struct aligned_column *columns, size_t count,
                                  bool has_header, FILE *stream)
{
    struct aligned_table *table = memory_new(1, sizeof *table);
    *table = (struct aligned_table){.stream = stream,
                                    .columns = memory_new(count, sizeof *table->columns),
                                    .recalled = memory_new(count, sizeof *table->recalled),
                                    .count = count,
                                    .is_holding = true};
    for (size_t i = 0; i < count; i++) {
        table->columns[i].is_right_aligned = columns[i].is_right_aligned;
        table->columns[i].is_shown = !columns[i].is_dropped_if_empty;
        cell_set(&table->recalled[i], columns[i].title);
    }
    if (has_header)
        hold_row(table, table->recalled);
    return table;
}

static void print_lines(struct aligned_table *table)
{
    fwrite(buffer_text(&table->lines), 1, table->lines.length, table->stream);
    buffer_truncate(&table->lines, 0);
}

/* Like cell_copy, it may write a block beyond the end that it returns. */
static char *add_spaces(char *to, size_t count)
{
    if (count <= CELL_BLOCK_BYTES)
        memset(to, ' ', CELL_BLOCK_BYTES);
    else
        memset(to, ' ', count);
    return to + count;
}

/* Spaces are owed until text follows them, so no line ends in any. */
static void lay_out_row(struct aligned_table *table, const struct output_cell *cells)
{
    struct sized_column *columns = table->columns;
    const size_t count = table->count;
    size_t most_bytes = CELL_BLOCK_BYTES;
    for (size_t i = 0; i < count; i++)
        most_bytes += columns[i].width + cells[i].length + GAP_COLUMNS;
    char *end = buffer_room(&table->lines, most_bytes);
    size_t owed = 0;
    for (size_t i = 0; i < count; i++) {
        if (!columns[i].is_shown)
            continue;
        if (cells[i].width > columns[i].width)
            columns[i].width = cells[i].width;
        const size_t padding = columns[i].width - cells[i].width;
        const size_t leading = columns[i].is_right_aligned ? padding : 0;
        owed += leading;
        if (cells[i].length) {
            end = cell_copy(add_spaces(end, owed), &cells[i]);
            owed = 0;
        }
        owed += padding - leading + GAP_COLUMNS;
    }
    *end++ = '\n';
    buffer_keep(&table->lines, end);
    if (table->lines.length > FLUSH_BYTES)
        print_lines(table);
}

void aligned_add_row(struct aligned_table *table, const struct output_cell *cells)
{
    if (!table->is_holding) {
        lay_out_row(table, cells);
        return;
    }
    hold_row(table, cells);
    /* Once the table stops waiting, a later row may yet fill any column. */
    const bool stops_waiting = table->held_rows >= MOST_HELD_ROWS;
    for (size_t i = 0; i < table->count; i++)
        table->columns[i].is_shown = table->columns[i].is_shown || cells[i].length || stops_waiting;
    if (stops_waiting)
        aligned_flush(table);
}

void aligned_flush(struct aligned_table *table)
{
    for (const char *next = buffer_text(&table->held); table->held_rows; table->held_rows--) {
        for (size_t i = 0; i < table->count; i++) {
            cell_set(&table->recalled[i], next);
            next += table->recalled[i].length + 1;
        }
        lay_out_row(table, table->recalled);
    }
    buffer_free(&table->held);
    table->is_holding = false;
    print_lines(table);
}

void aligned_free(struct aligned_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->count; i++)
        cell_free(&table->recalled[i]);
    buffer_free(&table->held);
    buffer_free(&table->lines);
    free(table->recalled);
    free(table->columns);
    free(table);
}
