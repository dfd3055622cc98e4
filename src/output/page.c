#include "output/page.h"

#include <stdlib.h>
#include <string.h>

#define GAP_COLUMNS 2
#define HANGING_COLUMNS 2
#define NARROWEST_COLUMNS 16

struct page_row {
    enum line_style style;
    struct page_cells cells;
};

void page_whole_line(struct page *page, enum line_style style, const char *text)
{
    struct buffer safe = {0};
    text_add_safe(&safe, text);
    *APPEND(page->lines, page->line_count) =
        (struct plan_line){style, arena_text(&page->arena, buffer_text(&safe))};
    buffer_free(&safe);
}

void page_line(struct page *page, enum line_style style, const char *text)
{
    size_t columns = page->columns < NARROWEST_COLUMNS ? NARROWEST_COLUMNS : page->columns;
    if (text_width(text) <= columns) {
        page_whole_line(page, style, text);
        return;
    }
    size_t first_indent = strspn(text, " ");
    text += first_indent;
    if (first_indent > columns / 4)
        first_indent = columns / 4;
    for (size_t indent = first_indent; *text; indent = first_indent + HANGING_COLUMNS) {
        size_t length = text_wrap(text, columns - indent);
        size_t shown = length;
        while (shown > 0 && text[shown - 1] == ' ')
            shown--;
        page_whole_line(page, style, page_text(page, "%*s%.*s", (int)indent, "", (int)shown, text));
        text += length;
        text += strspn(text, " ");
    }
}

void page_row(struct page *page, enum line_style style, struct page_cells cells)
{
    *APPEND(page->rows, page->row_count) = (struct page_row){style, cells};
}

static size_t table_columns(const size_t widths[], size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += widths[i] + (i > 0 ? GAP_COLUMNS : 0);
    return total;
}

/* Gives the number of cells to show. */
static size_t measure(const struct page *page, struct table_shape shape, size_t widths[])
{
    size_t count = 0;
    for (size_t row = 0; row < page->row_count; row++) {
        const char *const *texts = page->rows[row].cells.texts;
        for (size_t i = 0; texts[1] && i < PAGE_MAX_CELLS && texts[i]; i++) {
            size_t width = text_width(texts[i]);
            widths[i] = width > widths[i] ? width : widths[i];
            count = i + 1 > count ? i + 1 : count;
        }
    }
    size_t roomy[PAGE_MAX_CELLS] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t wanted = i == 0 ? shape.first_columns : shape.other_columns - GAP_COLUMNS;
        roomy[i] = shape.first_columns > 0 && wanted > widths[i] ? wanted : widths[i];
    }
    if (table_columns(roomy, count) <= page->columns)
        memcpy(widths, roomy, sizeof roomy);
    bool is_too_wide = table_columns(widths, count) > page->columns;
    return is_too_wide && count > shape.spare_cells ? count - shape.spare_cells : count;
}

void page_end_table(struct page *page, struct table_shape shape)
{
    size_t widths[PAGE_MAX_CELLS] = {0};
    size_t count = measure(page, shape, widths);
    bool is_aligned = table_columns(widths, count) <= page->columns;
    for (size_t row = 0; row < page->row_count; row++) {
        const char *const *texts = page->rows[row].cells.texts;
        struct buffer line = {0};
        for (size_t i = 0; i < count && texts[i]; i++) {
            size_t width = text_width(texts[i]);
            int padding = is_aligned && widths[i] > width ? (int)(widths[i] - width) : 0;
            bool is_left = i < shape.left_cells;
            buffer_format(&line, "%*s%s%*s", (i > 0 ? GAP_COLUMNS : 0) + (is_left ? 0 : padding),
                          "", texts[i], is_left ? padding : 0, "");
        }
        while (line.length > 0 && line.bytes[line.length - 1] == ' ')
            buffer_truncate(&line, line.length - 1);
        page_line(page, page->rows[row].style, buffer_text(&line));
        buffer_free(&line);
    }
    free(page->rows);
    page->rows = NULL;
    page->row_count = 0;
}
