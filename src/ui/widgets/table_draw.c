/* Lays a table out and draws it. Its selection is in table.c. */
#include <stdarg.h>
#include <stdio.h>

#include "base/counts.h"
#include "output/layout.h"
#include "ui/widgets/table.h"

#define CELL_MAX_BYTES 1024
#define BAR_MAX_WIDTH 50
/* Widths are measured over whole blocks of rows, so that they do not change while scrolling. */
#define BLOCK_ROWS 32

struct table_cell {
    const char *text;
    enum style style;
    bool has_bar;
    struct bar bar;
    const double *values; /* of a sparkline */
    size_t value_count;
};

struct table_row {
    const struct canvas *canvas;
    struct arena *arena;
    struct table_cell cells[TABLE_MAX_COLUMNS];
    const char *mark;
    enum style mark_style;
    size_t mark_replaces; /* the mark shows only if this column is dropped; 0: always */
};

struct layout {
    const struct table_model *model;
    struct layout_column columns[TABLE_MAX_COLUMNS];
    size_t text_widths[TABLE_MAX_COLUMNS]; /* of each column's widest text */
};

void table_set(struct table_row *row, size_t column, enum style style, const char *format, ...)
{
    char text[CELL_MAX_BYTES];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, sizeof text, format, values);
    va_end(values);
    row->cells[column] = (struct table_cell){.text = arena_text(row->arena, text), .style = style};
}

void table_set_bar(struct table_row *row, size_t column, struct bar bar)
{
    row->cells[column] = (struct table_cell){.has_bar = true, .bar = bar};
}

void table_set_sparkline(struct table_row *row, size_t column, const double *values, size_t count)
{
    row->cells[column] = (struct table_cell){
        .values = arena_copy(row->arena, values, count, sizeof *values), .value_count = count};
}

void table_set_mark_if_dropped(struct table_row *row, size_t column, enum style style,
                               enum symbol symbol)
{
    row->mark = canvas_symbol(row->canvas, symbol);
    row->mark_style = style;
    row->mark_replaces = column;
}

void table_set_mark(struct table_row *row, enum style style, enum symbol symbol)
{
    table_set_mark_if_dropped(row, 0, style, symbol);
}

const struct canvas *table_row_canvas(const struct table_row *row)
{
    return row->canvas;
}

static bool is_sorted_by(const struct table_model *model, size_t column)
{
    return model->sorted_by && text_equal(model->sorted_by, model->columns[column].title);
}

static size_t title_width(const struct table_model *model, size_t column)
{
    return text_width(model->columns[column].title) + is_sorted_by(model, column);
}

static void measure(struct layout *layout, const struct table_row *rows, size_t row_count)
{
    for (size_t column = 0; column < layout->model->column_count; column++) {
        const struct table_column *spec = &layout->model->columns[column];
        struct layout_column *measured = &layout->columns[column];
        bool has_picture = false;
        for (size_t i = 0; i < row_count; i++) {
            const struct table_cell *cell = &rows[i].cells[column];
            has_picture |= cell->has_bar || cell->value_count > 0;
            if (cell->text)
                layout_measure(measured, text_width(cell->text));
        }
        layout->text_widths[column] = measured->width;
        measured->drop_rank = spec->drop_rank;
        measured->is_shown =
            spec->title && (!spec->hides_if_empty || has_picture || measured->width > 0);
    }
}

/* Whether to show what replaces `column` when that is dropped. Column 0 means always. */
static bool shows_replacement(const struct layout *layout, size_t column)
{
    return column == 0 || !layout->columns[column].is_shown;
}

static bool shows_text(const struct layout *layout, size_t column)
{
    return shows_replacement(layout, layout->model->columns[column].replaces_column);
}

/* How far the text in a column of bars may run on into the next column. */
static size_t overflow_width(const struct layout *layout, size_t column)
{
    const struct table_model *model = layout->model;
    if (model->columns[column].replaces_column == 0 || column + 1 == model->column_count ||
        !layout->columns[column + 1].is_shown)
        return 0;
    return LAYOUT_GAP + larger(layout->text_widths[column + 1], title_width(model, column + 1));
}

/* Makes each shown column as narrow as it may be, and lets those of text grow back. */
static void set_min_widths(struct layout *layout)
{
    for (size_t i = 0; i < layout->model->column_count; i++) {
        const struct table_column *spec = &layout->model->columns[i];
        struct layout_column *column = &layout->columns[i];
        if (!column->is_shown)
            continue;
        size_t text = shows_text(layout, i) ? layout->text_widths[i] : 0;
        text -= smaller(text, overflow_width(layout, i));
        const size_t min_width = (size_t)spec->min_width;
        const bool can_be_cut = spec->kind == TABLE_TEXT;
        column->width = can_be_cut ? smaller(text, min_width) : larger(text, min_width);
        column->max_width = can_be_cut ? text : 0;
        layout_measure(column, title_width(layout->model, i));
    }
}

/* Drops columns until the rest fit. Spare room goes to text first, and then to bars. */
static void fit(struct layout *layout, size_t width)
{
    const size_t count = layout->model->column_count;
    do
        set_min_widths(layout);
    while (layout_width(layout->columns, count) > width &&
           layout_drop_column(layout->columns, count));
    layout_widen(layout->columns, count, width);
    for (size_t i = 0; i < count; i++)
        if (layout->model->columns[i].kind == TABLE_BAR)
            layout->columns[i].max_width = BAR_MAX_WIDTH;
    layout_widen(layout->columns, count, width);
}

static void draw_cell(const struct layout *layout, size_t column, const struct table_cell *cell,
                      struct pen pen)
{
    enum table_column_kind kind = layout->model->columns[column].kind;
    if (cell->has_bar)
        widget_bar(&pen, pen_room(&pen), cell->bar);
    else if (cell->value_count > 0)
        widget_sparkline(&pen, pen_room(&pen), STYLE_METER, cell->values, cell->value_count);
    else if (!cell->text)
        return;
    else if (kind == TABLE_FIGURE)
        pen_right(&pen, cell->style, "%s", cell->text);
    else if (kind == TABLE_TEXT)
        pen_text(&pen, cell->style, cell->text);
    else
        pen_whole(&pen, cell->style, "%s", cell->text);
}

static void draw_row(const struct layout *layout, const struct table_row *row, bool is_titles,
                     struct canvas *canvas, struct rect line)
{
    struct pen margin = pen_at(canvas, line, 0);
    if (row->mark && shows_replacement(layout, row->mark_replaces))
        pen_text(&margin, row->mark_style, row->mark);
    line = rect_inset(line, 1, 0);
    for (size_t column = 0; column < layout->model->column_count; column++) {
        if (!layout->columns[column].is_shown)
            continue;
        const struct table_cell *cell = &row->cells[column];
        struct pen pen =
            pen_at(canvas, rect_take_left(&line, (int)layout->columns[column].width), 0);
        if (!cell->has_bar && pen_room(&pen) > 0)
            pen.end += (int)overflow_width(layout, column);
        if (is_titles || cell->has_bar || shows_text(layout, column))
            draw_cell(layout, column, cell, pen);
        rect_take_left(&line, LAYOUT_GAP);
    }
}

static void draw_titles(const struct layout *layout, struct arena *arena, struct canvas *canvas,
                        struct rect line)
{
    const struct table_model *model = layout->model;
    const char *arrow = canvas_symbol(canvas, model->is_descending ? SYMBOL_DOWN : SYMBOL_UP);
    struct table_row titles = {.canvas = canvas, .arena = arena};
    for (size_t column = 0; column < model->column_count; column++) {
        if (!layout->columns[column].is_shown)
            continue;
        bool is_sorted = is_sorted_by(model, column);
        table_set(&titles, column, is_sorted ? STYLE_KEY : STYLE_HEADING, "%s%s",
                  model->columns[column].title, is_sorted ? arrow : "");
    }
    draw_row(layout, &titles, true, canvas, line);
}

static void scroll_to_selection(struct table *table, size_t row_count, size_t height)
{
    table->selected = smaller(table->selected, row_count > 0 ? row_count - 1 : 0);
    table->top = smaller(table->top, row_count > height ? row_count - height : 0);
    table->top = smaller(table->top, table->selected);
    if (height > 0 && table->selected >= table->top + height)
        table->top = table->selected - height + 1;
}

static void mark_selection(const struct table *table, size_t position, struct canvas *canvas,
                           struct rect line)
{
    if (position == table->selected)
        canvas_select(canvas, line);
    else if (position > table->selected)
        canvas_add_target(canvas, line, ACTION_DOWN, (int)(position - table->selected));
    else
        canvas_add_target(canvas, line, ACTION_UP, (int)(table->selected - position));
}

/* Lays the table out for the rows from `first` up to `end`, and returns them, in the arena. */
static const struct table_row *lay_out(struct layout *layout, size_t first, size_t end,
                                       const struct canvas *canvas, int width, struct arena *arena)
{
    struct table_row *rows = arena_new(arena, end - first + 1, sizeof *rows);
    for (size_t position = first; position < end; position++) {
        rows[position - first].canvas = canvas;
        rows[position - first].arena = arena;
        layout->model->fill(layout->model->context, position, &rows[position - first]);
    }
    measure(layout, rows, end - first);
    fit(layout, (size_t)int_max(0, width - 2));
    return rows;
}

int table_box_rows(size_t row_count)
{
    return 2 + (int)smaller(row_count, INT16_MAX);
}

struct rect table_draw_box(const struct table_model *model, const char *title,
                           struct canvas *canvas, struct rect box)
{
    const struct rect inside = widget_box(canvas, box, title);
    struct pen rule = pen_at(canvas, rect_inset(rect_take_top(&box, 1), 1, 0), 0);
    const bool has_titles = model->row_count > 0 && *model->columns[0].title && box.height > 1;
    const struct rect titles = rect_take_top(&box, has_titles);
    const size_t count = smaller(model->row_count, (size_t)box.height);
    struct arena arena = {0};
    struct layout layout = {.model = model};
    const struct table_row *rows = lay_out(&layout, 0, count, canvas, box.width, &arena);
    draw_titles(&layout, &arena, canvas, titles);
    for (size_t position = 0; position < count; position++)
        draw_row(&layout, &rows[position], false, canvas, rect_take_top(&box, 1));
    arena_free(&arena);

    const size_t more = model->row_count + model->unlisted_count - count;
    pen_skip(&rule, (int)text_width(title) + 3);
    if (more > 0)
        pen_right(&rule, STYLE_DIM, " %s more ", text_grouped(more).text);
    return inside;
}

void table_draw(struct table *table, const struct table_model *model, struct canvas *canvas,
                struct rect area)
{
    struct rect titles = rect_take_top(&area, area.height > 1 ? 1 : 0);
    table->page_rows = area.height;
    scroll_to_selection(table, model->row_count, (size_t)area.height);
    size_t shown_end = smaller(model->row_count, table->top + (size_t)area.height);
    size_t first = table->top / BLOCK_ROWS * BLOCK_ROWS;
    size_t end = smaller(model->row_count, (shown_end + BLOCK_ROWS - 1) / BLOCK_ROWS * BLOCK_ROWS);

    struct arena arena = {0};
    struct layout layout = {.model = model};
    const struct table_row *rows = lay_out(&layout, first, end, canvas, area.width, &arena);

    draw_titles(&layout, &arena, canvas, titles);
    struct rect lines = area;
    for (size_t position = table->top; position < shown_end; position++) {
        struct rect line = rect_take_top(&lines, 1);
        draw_row(&layout, &rows[position - first], false, canvas, line);
        mark_selection(table, position, canvas, line);
    }
    widget_scroll_bar(canvas, rect_take_right(&area, 1), table->top, model->row_count);
    arena_free(&arena);
}
