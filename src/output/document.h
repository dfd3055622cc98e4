/* A short paper of headings, tables and notes, laid out as text or as one page of HTML. */
#ifndef BUDGETTOP_SRC_OUTPUT_DOCUMENT_H
#define BUDGETTOP_SRC_OUTPUT_DOCUMENT_H

#include "base/buffer.h"
#include "output/page.h"

enum document_style {
    DOCUMENT_PLAIN,
    DOCUMENT_STRONG, /* a title or a total */
    DOCUMENT_FAINT,  /* the titles of columns, and remarks */
};

struct document_row {
    enum document_style style;
    struct page_cells cells;
    const char *remark; /* under the row; NULL or "" for none */
};

struct document_table {
    const char *heading;      /* NULL for none */
    struct page_cells titles; /* none if the first is NULL */
    size_t left_cells;        /* the others are aligned right */
    struct document_row *rows;
    size_t row_count;
};

/* Both run from 0 to 1: left to right, and bottom to top. */
struct chart_point {
    double x;
    double y;
};

struct chart_mark {
    double place;
    const char *label;
};

struct document_chart {
    const char *heading;
    double zero;                /* the height from which it is filled */
    struct chart_point *points; /* with none there is no chart */
    size_t point_count;
    struct chart_mark *x_marks;
    size_t x_mark_count;
    struct chart_mark *y_marks;
    size_t y_mark_count;
};

/* Zeroed, it is empty. Texts are borrowed or in `arena`, and lists are made by APPEND. */
struct document {
    const char *title;
    const char *subtitle;
    const char *facts;
    struct document_table *tables; /* the first is the summary, which HTML puts beside the chart */
    size_t table_count;
    struct document_chart chart;
    const char **notes;
    size_t note_count;
    struct arena arena;
};

/* Adds a row to the last table. */
void document_add_row(struct document *document, enum document_style style, struct page_cells cells,
                      const char *remark);
void document_free(struct document *document);

/* Without the chart. Each line's style is an enum document_style. */
void document_add_to_page(const struct document *document, struct page *page);
/* html.c. UTF-8, with no script and nothing to fetch. It prints on A4 and on Letter. */
void document_add_html(const struct document *document, struct buffer *html);

#endif
