#include "output/document.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void document_add_row(struct document *document, enum document_style style, struct page_cells cells,
                      const char *remark)
{
    struct document_table *table = &document->tables[document->table_count - 1];
    *APPEND(table->rows, table->row_count) = (struct document_row){style, cells, remark};
}

void document_free(struct document *document)
{
    for (size_t i = 0; i < document->table_count; i++)
        free(document->tables[i].rows);
    free(document->tables);
    free(document->chart.points);
    free(document->chart.x_marks);
    free(document->chart.y_marks);
    free((void *)document->notes);
    arena_free(&document->arena);
    *document = (struct document){0};
}

static void add_indented(struct page *page, enum document_style style, struct page_cells cells)
{
    cells.texts[0] = page_text(page, "  %s", cells.texts[0]);
    page_row(page, style, cells);
}

static struct page_cells in_capitals(struct page *page, struct page_cells titles)
{
    for (size_t i = 0; i < PAGE_MAX_CELLS && titles.texts[i]; i++) {
        char *title = arena_copy(&page->arena, titles.texts[i], strlen(titles.texts[i]) + 1, 1);
        for (char *letter = title; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        titles.texts[i] = title;
    }
    return titles;
}

static void add_table(struct page *page, const struct document_table *table)
{
    page_line(page, DOCUMENT_PLAIN, "");
    if (table->heading)
        page_line(page, DOCUMENT_STRONG, table->heading);
    if (table->titles.texts[0])
        add_indented(page, DOCUMENT_FAINT, in_capitals(page, table->titles));
    size_t first_width = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const size_t width = text_width(table->rows[i].cells.texts[0]);
        first_width = width > first_width ? width : first_width;
    }
    for (size_t i = 0; i < table->row_count; i++) {
        const struct document_row *row = &table->rows[i];
        add_indented(page, row->style, row->cells);
        if (row->remark && *row->remark)
            add_indented(page, DOCUMENT_FAINT,
                         CELLS(page_text(page, "%*s%s", (int)first_width + 4, "", row->remark)));
    }
    page_end_table(page, (struct table_shape){.left_cells = table->left_cells});
}

void document_add_to_page(const struct document *document, struct page *page)
{
    page_line(page, DOCUMENT_STRONG,
              page_text(page, "%s, %s", document->title, document->subtitle));
    page_line(page, DOCUMENT_FAINT, document->facts);
    for (size_t i = 0; i < document->table_count; i++)
        add_table(page, &document->tables[i]);
    if (document->note_count > 0)
        page_line(page, DOCUMENT_PLAIN, "");
    for (size_t i = 0; i < document->note_count; i++)
        page_line(page, DOCUMENT_FAINT, document->notes[i]);
}
