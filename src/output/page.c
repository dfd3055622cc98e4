#include "output/page.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "output/cell.h"
#include "output/layout.h"

#define HANGING_INDENT 2
#define MIN_COLUMNS 16

struct page_row {
    unsigned style;
    struct page_cells cells;
};

void page_unwrapped_line(struct page *page, unsigned style, const char *text)
{
    struct buffer safe = {0};
    text_add_safe(&safe, text);
    *APPEND(page->lines, page->line_count) =
        (struct page_line){style, arena_text(&page->arena, buffer_text(&safe))};
    buffer_free(&safe);
}

void page_line(struct page *page, unsigned style, const char *text)
{
    size_t columns = page->columns < MIN_COLUMNS ? MIN_COLUMNS : page->columns;
    if (text_width(text) <= columns) {
        page_unwrapped_line(page, style, text);
        return;
    }
    size_t first_indent = strspn(text, " ");
    text += first_indent;
    if (first_indent > columns / 4)
        first_indent = columns / 4;
    for (size_t indent = first_indent; *text; indent = first_indent + HANGING_INDENT) {
        size_t length = text_wrap(text, columns - indent);
        size_t shown = length;
        while (shown > 0 && text[shown - 1] == ' ')
            shown--;
        page_unwrapped_line(page, style,
                            page_text(page, "%*s%.*s", (int)indent, "", (int)shown, text));
        text += length;
        text += strspn(text, " ");
    }
}

void page_row(struct page *page, unsigned style, struct page_cells cells)
{
    *APPEND(page->rows, page->row_count) = (struct page_row){style, cells};
}

static bool is_heading(const struct page_row *row)
{
    return !row->cells.texts[1];
}

static void measure_rows(const struct page *page, struct layout_column *columns)
{
    for (size_t position = 0; position < page->row_count; position++) {
        const struct page_row *row = &page->rows[position];
        for (size_t i = 0; !is_heading(row) && i < PAGE_MAX_CELLS && row->cells.texts[i]; i++) {
            layout_measure(&columns[i], text_width(row->cells.texts[i]));
            columns[i].is_shown = true;
        }
    }
}

/* False if the table is too wide even without its optional cells. */
static bool fit_columns(struct layout_column *columns, struct table_shape shape, size_t width)
{
    struct layout_column padded[PAGE_MAX_CELLS];
    size_t count = 0;
    for (; count < PAGE_MAX_CELLS && columns[count].is_shown; count++) {
        columns[count].is_right_aligned = count >= shape.left_cells;
        padded[count] = columns[count];
        layout_measure(&padded[count], count == 0 ? shape.first_width : shape.other_width);
    }
    if (layout_width(padded, count) <= width)
        memcpy(columns, padded, count * sizeof *padded);
    if (layout_width(columns, count) > width)
        for (size_t i = 0; i < shape.optional_cells; i++)
            layout_drop_column(columns, count);
    return layout_width(columns, count) <= width;
}

static void add_row(struct page *page, const struct page_row *row, struct layout_column *columns)
{
    struct output_cell cells[PAGE_MAX_CELLS] = {0};
    struct buffer line = {0};
    for (size_t i = 0; i < PAGE_MAX_CELLS && row->cells.texts[i]; i++)
        cell_set(&cells[i], row->cells.texts[i]);
    layout_add_row(columns, PAGE_MAX_CELLS, cells, &line);
    buffer_truncate(&line, line.length - strlen("\n"));
    page_line(page, row->style, buffer_text(&line));
    buffer_free(&line);
    for (size_t i = 0; i < PAGE_MAX_CELLS; i++)
        cell_free(&cells[i]);
}

void page_end_table(struct page *page, struct table_shape shape)
{
    struct layout_column columns[PAGE_MAX_CELLS] = {0};
    measure_rows(page, columns);
    const bool fits = fit_columns(columns, shape, page->columns);
    for (size_t row = 0; row < page->row_count; row++) {
        /* Rows that will be wrapped get no padding. */
        for (size_t i = 0; !fits && i < PAGE_MAX_CELLS; i++)
            columns[i].width = 0;
        if (is_heading(&page->rows[row]))
            page_line(page, page->rows[row].style, page->rows[row].cells.texts[0]);
        else
            add_row(page, &page->rows[row], columns);
    }
    free(page->rows);
    page->rows = NULL;
    page->row_count = 0;
}
