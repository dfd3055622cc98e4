/*
 * A scrolling table. Only the rows in and near view are asked for. Columns are as wide as their
 * content; when they do not fit, whole columns are dropped, so that no figure is cut.
 */
#ifndef BUDGETTOP_UI_WIDGETS_TABLE_H
#define BUDGETTOP_UI_WIDGETS_TABLE_H

#include <cjson/cJSON.h>

#include "ui/widgets/widgets.h"

#define TABLE_MAX_COLUMNS 16

enum table_column_kind {
    TABLE_FIGURE,    /* aligned right, never cut */
    TABLE_WORD,      /* aligned left, never cut */
    TABLE_TEXT,      /* aligned left, and cut down to `min_width` before a column is dropped */
    TABLE_SPARKLINE, /* `min_width` wide */
    TABLE_BAR,       /* grows from `min_width` into spare room */
};

struct table_column {
    const char *title; /* in capitals; NULL leaves the column out */
    enum table_column_kind kind;
    int drop_rank; /* the highest is dropped first, and 0 last */
    int min_width;
    bool hides_if_empty;
    /* For TABLE_BAR: text in its cells shows only if this other column is dropped; 0: always. */
    size_t replaces_column;
};

struct table_row;

/* A cell that is not set is blank. */
void table_set(struct table_row *row, size_t column, enum style style, const char *format, ...)
    PRINTF_LIKE(4, 5);
void table_set_bar(struct table_row *row, size_t column, struct bar bar);
/* The values are copied. */
void table_set_sparkline(struct table_row *row, size_t column, const double *values, size_t count);
/* A symbol in the margin, left of the first column. */
void table_set_mark(struct table_row *row, enum style style, enum symbol symbol);
/* The same, but only if there is no room for that column. */
void table_set_mark_if_dropped(struct table_row *row, size_t column, enum style style,
                               enum symbol symbol);
/* For symbols in a cell's text. */
const struct canvas *table_row_canvas(const struct table_row *row);

/* The rows as they are now. Cheap to make: build one for each call. */
struct table_model {
    const struct table_column *columns;
    size_t column_count;
    size_t row_count;
    size_t unlisted_count; /* of further rows, which a box counts among those that do not fit */
    const void *context;
    void (*fill)(const void *context, size_t position, struct table_row *row);
    /* What identifies the row from one poll to the next. It need only last until the next call. */
    const char *(*key)(const void *context, size_t position);
    const char *sorted_by; /* the title that gets an arrow; may be NULL */
    bool is_descending;
};

/* A zeroed table has its first row selected. Its owner calls table_free. */
struct table {
    size_t selected; /* below row_count after any call that takes a model, unless that is 0 */
    size_t top;
    char *selected_key;
    int page_rows;
};

void table_free(struct table *table);
/* Call when the rows have changed: finds the selected key again, or else keeps the position. */
void table_follow(struct table *table, const struct table_model *model);
/* Takes effect at the next table_follow. NULL is the first row. */
void table_set_key(struct table *table, const char *key);
void table_select(struct table *table, const struct table_model *model, size_t position);
/* Up, down, the pages, first and last. False for any other action. */
bool table_act(struct table *table, const struct table_model *model, enum action action);
/* The titles, then rows. Pass the pane's whole width: the table keeps a margin at each side. */
void table_draw(struct table *table, const struct table_model *model, struct canvas *canvas,
                struct rect area);

/*
 * A box with the first rows, and no selection, so the model needs no `key`. Its rule says how many
 * more there are. Returns the inside of the box, for a note if there are no rows.
 */
struct rect table_draw_box(const struct table_model *model, const char *title,
                           struct canvas *canvas, struct rect box);
/* The height of such a box with titles and all its rows, or with a note that there are none. */
int table_box_rows(size_t row_count);

/* The keys "selected" and "top" of a pane's view. */
void table_save(const struct table *table, cJSON *view);
/* Takes effect at the next table_follow. */
void table_restore(struct table *table, const cJSON *view);

#endif
