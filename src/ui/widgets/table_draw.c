#include <stdarg.h>
#include <stdio.h>

#include "base/counts.h"
#include "ui/widgets/table.h"

#define GAP 2
#define CELL_MAX_BYTES 1024
#define BAR_MAX_WIDTH 50
/* Widths are measured over whole blocks of rows, so that they hold still while scrolling. */
#define BLOCK_ROWS 32

struct table_cell {
    const char *text;
    enum style style;
    bool has_bar;
    struct bar bar;
};

struct table_row {
    const struct canvas *canvas;
    struct arena *arena;
    struct table_cell cells[TABLE_MAX_COLUMNS];
    const char *mark;
    enum style mark_style;
    size_t mark_stands_in_for; /* 0 if it always shows */
};

struct layout {
    const struct table_model *model;
    bool is_shown[TABLE_MAX_COLUMNS];
    int content[TABLE_MAX_COLUMNS]; /* the widest cell */
    int widths[TABLE_MAX_COLUMNS];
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

void table_set_mark_for(struct table_row *row, size_t column, enum style style, enum symbol symbol)
{
    row->mark = canvas_symbol(row->canvas, symbol);
    row->mark_style = style;
    row->mark_stands_in_for = column;
}

void table_set_mark(struct table_row *row, enum style style, enum symbol symbol)
{
    table_set_mark_for(row, 0, style, symbol);
}

const struct canvas *table_row_canvas(const struct table_row *row)
{
    return row->canvas;
}

static bool is_sorted_by(const struct table_model *model, size_t column)
{
    return model->sorted_by && text_equal(model->sorted_by, model->columns[column].title);
}

static int title_width(const struct table_model *model, size_t column)
{
    return (int)text_width(model->columns[column].title) + is_sorted_by(model, column);
}

static void measure(struct layout *layout, const struct table_row *rows, size_t row_count)
{
    for (size_t column = 0; column < layout->model->column_count; column++) {
        const struct table_column *spec = &layout->model->columns[column];
        bool has_bar = false;
        for (size_t i = 0; i < row_count; i++) {
            const struct table_cell *cell = &rows[i].cells[column];
            has_bar |= cell->has_bar;
            if (cell->text)
                layout->content[column] =
                    int_max(layout->content[column], (int)text_width(cell->text));
        }
        layout->is_shown[column] =
            spec->title && (!spec->hides_if_empty || has_bar || layout->content[column] > 0);
    }
}

static bool needs_stand_in(const struct layout *layout, size_t column)
{
    return column == 0 || !layout->is_shown[column];
}

static bool shows_text(const struct layout *layout, size_t column)
{
    return needs_stand_in(layout, layout->model->columns[column].stands_in_for);
}

/* How far a bar's text may run on into the next column. */
static int overrun(const struct layout *layout, size_t column)
{
    const struct table_model *model = layout->model;
    if (model->columns[column].stands_in_for == 0 || column + 1 == model->column_count ||
        !layout->is_shown[column + 1])
        return 0;
    return GAP + int_max(layout->content[column + 1], title_width(model, column + 1));
}

static int full_width(const struct layout *layout, size_t column)
{
    const struct table_column *spec = &layout->model->columns[column];
    int content =
        shows_text(layout, column) ? layout->content[column] - overrun(layout, column) : 0;
    int least = spec->kind == TABLE_TEXT ? 0 : spec->min_width;
    return int_max(int_max(content, least), title_width(layout->model, column));
}

static int least_width(const struct layout *layout, size_t column)
{
    const struct table_column *spec = &layout->model->columns[column];
    int full = full_width(layout, column);
    if (spec->kind != TABLE_TEXT)
        return full;
    return int_min(full, int_max(spec->min_width, title_width(layout->model, column)));
}

/* Gives every shown column its least width, and returns their sum with the gaps. */
static int squeeze(struct layout *layout)
{
    int total = -GAP;
    for (size_t column = 0; column < layout->model->column_count; column++) {
        layout->widths[column] = layout->is_shown[column] ? least_width(layout, column) : 0;
        total += layout->is_shown[column] ? layout->widths[column] + GAP : 0;
    }
    return total;
}

/* Of equal ranks the rightmost goes. The first column stays, so 0 means that none went. */
static size_t drop_column(struct layout *layout)
{
    const struct table_column *columns = layout->model->columns;
    size_t worst = 0;
    for (size_t column = 1; column < layout->model->column_count; column++) {
        if (layout->is_shown[column] &&
            (worst == 0 || columns[column].drop_rank >= columns[worst].drop_rank))
            worst = column;
    }
    if (worst != 0)
        layout->is_shown[worst] = false;
    return worst;
}

/* Shares out spare room evenly among the columns of one kind, and returns what is left. */
static int widen(struct layout *layout, enum table_column_kind kind, int spare)
{
    for (int before = 0; spare > 0 && spare != before;) {
        before = spare;
        for (size_t column = 0; column < layout->model->column_count && spare > 0; column++) {
            if (!layout->is_shown[column] || layout->model->columns[column].kind != kind)
                continue;
            int most = kind == TABLE_BAR ? BAR_MAX_WIDTH : full_width(layout, column);
            if (layout->widths[column] < most) {
                layout->widths[column]++;
                spare--;
            }
        }
    }
    return spare;
}

static void fit(struct layout *layout, int width)
{
    int total = squeeze(layout);
    while (total > width && drop_column(layout) != 0)
        total = squeeze(layout);
    widen(layout, TABLE_BAR, widen(layout, TABLE_TEXT, width - total));
}

static void draw_cell(const struct layout *layout, size_t column, const struct table_cell *cell,
                      struct pen pen)
{
    enum table_column_kind kind = layout->model->columns[column].kind;
    if (cell->has_bar)
        widget_bar(&pen, pen_room(&pen), cell->bar);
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
    if (row->mark && needs_stand_in(layout, row->mark_stands_in_for))
        pen_text(&margin, row->mark_style, row->mark);
    line = rect_inset(line, 1, 0);
    for (size_t column = 0; column < layout->model->column_count; column++) {
        if (!layout->is_shown[column])
            continue;
        const struct table_cell *cell = &row->cells[column];
        struct pen pen = pen_at(canvas, rect_take_left(&line, layout->widths[column]), 0);
        if (!cell->has_bar && pen_room(&pen) > 0)
            pen.end += overrun(layout, column);
        if (is_titles || cell->has_bar || shows_text(layout, column))
            draw_cell(layout, column, cell, pen);
        rect_take_left(&line, GAP);
    }
}

static void draw_titles(const struct layout *layout, struct arena *arena, struct canvas *canvas,
                        struct rect line)
{
    const struct table_model *model = layout->model;
    const char *arrow = canvas_symbol(canvas, model->is_descending ? SYMBOL_DOWN : SYMBOL_UP);
    struct table_row titles = {.canvas = canvas, .arena = arena};
    for (size_t column = 0; column < model->column_count; column++) {
        if (!layout->is_shown[column])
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
    struct table_row *rows = arena_new(&arena, end - first + 1, sizeof *rows);
    for (size_t position = first; position < end; position++) {
        rows[position - first].canvas = canvas;
        rows[position - first].arena = &arena;
        model->fill(model->context, position, &rows[position - first]);
    }
    struct layout layout = {.model = model};
    measure(&layout, rows, end - first);
    fit(&layout, area.width - 2);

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
