#include "ui/widgets/plot.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"

#define DOT_COLUMNS 2
#define DOT_ROWS 4
#define BRAILLE 0x2800
#define FULL_CELL 0x28FF
#define INCLUDE_SAMPLES 512
#define MIN_COLUMNS 12
#define MIN_ROWS 2
#define DATE_COLUMNS 9
#define KEY_COLUMNS 3

static const uint8_t dot_bits[DOT_COLUMNS][DOT_ROWS] = {{0x01, 0x02, 0x04, 0x40},
                                                        {0x08, 0x10, 0x20, 0x80}};

static int dot_x(const struct plot *plot, int64_t moment)
{
    const double share = (double)(moment - plot->starts) / (double)(plot->ends - plot->starts);
    return (int)lround(fmax(0, fmin(1, share)) * ((plot->area.width * DOT_COLUMNS) - 1));
}

static int dot_y(const struct plot *plot, double value)
{
    const double share = (plot->high - value) / (plot->high - plot->low);
    return (int)lround(fmax(0, fmin(1, share)) * ((plot->area.height * DOT_ROWS) - 1));
}

static int column_of(const struct plot *plot, int64_t moment)
{
    return plot->area.x + (dot_x(plot, moment) / DOT_COLUMNS);
}

static int row_of(const struct plot *plot, double value)
{
    return plot->area.y + (dot_y(plot, value) / DOT_ROWS);
}

static void put_symbol(const struct plot *plot, int x, int y, enum style style, enum symbol symbol)
{
    canvas_fill(plot->canvas, (struct rect){x, y, 1, 1}, style,
                canvas_symbol(plot->canvas, symbol));
}

void plot_include(struct plot *plot, const struct plot_line *line)
{
    for (int i = 0; i <= INCLUDE_SAMPLES && line->from <= line->to; i++) {
        const int64_t moment = line->from + ((line->to - line->from) * i / INCLUDE_SAMPLES);
        const double value = line->value_at(line->context, moment);
        plot->low = fmin(plot->low, value);
        plot->high = fmax(plot->high, value);
    }
}

/*
 * Stretches the values' range as little as it can for labels to be round and evenly spaced.
 * Returns the step between them.
 */
static double fit_scale(struct plot *plot, int rows)
{
    static const double round_steps[] = {1, 2, 2.5, 3, 4, 5, 10, 20, 25, 30, 40, 50};
    const double span_rows = rows - (1.0 / DOT_ROWS);
    const int min_rows_apart = rows < 5 ? 1 : 2 + (rows / 20);
    const double power =
        pow(10, floor(log10((plot->high - plot->low) / span_rows * min_rows_apart)));
    double best_step = 100 * power;
    double best_per_row = best_step / min_rows_apart;
    for (int rows_apart = min_rows_apart; rows_apart <= int_max(min_rows_apart, (rows - 1) / 2);
         rows_apart++) {
        for (size_t i = 0; i < COUNT_OF(round_steps) && rows_apart <= 2 * min_rows_apart; i++) {
            const double per_row = round_steps[i] * power / rows_apart;
            if (per_row < best_per_row &&
                (floor(plot->low / per_row) + span_rows) * per_row >= plot->high) {
                best_per_row = per_row;
                best_step = round_steps[i] * power;
            }
        }
    }
    plot->low = floor(plot->low / best_per_row) * best_per_row;
    plot->high = plot->low + (span_rows * best_per_row);
    return best_step;
}

static void draw_value_labels(const struct plot *plot, struct rect margin, double step,
                              plot_labeller label, const void *context)
{
    const double first = ceil((plot->low / step) - 1e-6);
    for (int i = 0; i < plot->area.height && (first + i) * step <= plot->high; i++) {
        const double value = (first + i) * step;
        const int y = row_of(plot, value);
        struct pen pen = pen_at(plot->canvas, margin, y - margin.y);
        pen_right(&pen, STYLE_DIM, "%s", label(context, value, step).text);
        put_symbol(plot, plot->area.x - 1, y, STYLE_BORDER, SYMBOL_AXIS_LEFT);
    }
}

/* The date of label `number`, counted from today: a midnight, or the first of a month. */
static int64_t date_tick(int64_t now, int step_days, int number)
{
    return step_days < 30 ? date_midnight(now, number * step_days)
                          : date_month_start(now, number * (step_days / 30));
}

static void draw_date_labels(const struct plot *plot, struct rect line, int64_t now)
{
    static const int steps_days[] = {1, 2, 4, 7, 14, 30, 60, 90, 180, 360, 720, 1800};
    const double days_per_column =
        (double)(plot->ends - plot->starts) / (double)DAY_SECONDS / plot->area.width;
    size_t choice = 0;
    while (choice + 1 < COUNT_OF(steps_days) && steps_days[choice] < days_per_column * DATE_COLUMNS)
        choice++;
    int free_from = line.x;
    int number = 0;
    while (number > -plot->area.width && date_tick(now, steps_days[choice], number) > plot->starts)
        number--;
    for (; number <= plot->area.width; number++) {
        const int64_t moment = date_tick(now, steps_days[choice], number);
        if (moment > plot->ends)
            break;
        if (moment < plot->starts)
            continue;
        const struct short_text date = date_brief_text(moment, now);
        const int width = (int)text_width(date.text);
        const int x = column_of(plot, moment);
        struct pen pen = pen_at(plot->canvas, line, 0);
        pen.x = int_min(x - ((width - 1) / 2), pen.end - width);
        if (pen.x < free_from || !pen_whole(&pen, STYLE_DIM, "%s", date.text))
            continue;
        put_symbol(plot, x, line.y - 1, STYLE_BORDER, SYMBOL_AXIS_BOTTOM);
        free_from = pen.x + 2;
    }
}

bool plot_draw_axes(struct plot *plot, struct rect area, int64_t now, plot_labeller label,
                    const void *context)
{
    struct canvas *canvas = plot->canvas;
    const struct rect dates = rect_take_bottom(&area, 1);
    struct rect date_axis = rect_take_bottom(&area, 1);
    if (area.height < MIN_ROWS)
        return false;
    const double step = fit_scale(plot, area.height);
    const int label_columns =
        int_max((int)text_width(label(context, floor(plot->high / step) * step, step).text),
                (int)text_width(label(context, ceil(plot->low / step) * step, step).text));
    const struct rect margin = rect_take_left(&area, label_columns);
    rect_take_left(&area, 1);
    const struct rect value_axis = rect_take_left(&area, 1);
    plot->area = area;
    if (area.width < MIN_COLUMNS)
        return false;

    rect_take_left(&date_axis, value_axis.x - date_axis.x);
    canvas_fill(canvas, value_axis, STYLE_BORDER, canvas_symbol(canvas, SYMBOL_VERTICAL));
    canvas_fill(canvas, date_axis, STYLE_BORDER, canvas_symbol(canvas, SYMBOL_HORIZONTAL));
    put_symbol(plot, date_axis.x, date_axis.y, STYLE_BORDER, SYMBOL_BOTTOM_LEFT);
    draw_value_labels(plot, margin, step, label, context);
    draw_date_labels(plot, dates, now);
    return true;
}

static wchar_t ascii_mark(enum stroke stroke)
{
    static const wchar_t marks[] = {
        [STROKE_FILLED] = L'#', [STROKE_DASHED] = L'o', [STROKE_DOTTED] = L'.'};
    return marks[stroke];
}

/* `dots_passed` counts from the start of the line. */
static bool has_dot(enum stroke stroke, int dots_passed)
{
    if (stroke == STROKE_DASHED)
        return dots_passed % 4 < 3;
    return stroke != STROKE_DOTTED || dots_passed % 2 == 0;
}

static void set_dot(const struct plot *plot, uint8_t *cells, int x, int y)
{
    cells[((y / DOT_ROWS) * plot->area.width) + (x / DOT_COLUMNS)] |=
        dot_bits[x % DOT_COLUMNS][y % DOT_ROWS];
}

/* From the line to zero, or to the nearest edge. */
static void fill_to_zero(const struct plot *plot, uint8_t *cells, int x, int y)
{
    const int zero = dot_y(plot, 0);
    for (int at = int_min(y, zero); at <= int_max(y, zero); at++)
        set_dot(plot, cells, x, at);
}

static void trace_line(const struct plot *plot, const struct plot_line *line, uint8_t *cells)
{
    const int first = dot_x(plot, line->from);
    const int last = dot_x(plot, line->to);
    int previous = -1;
    int dots_passed = 0;
    for (int x = first; x <= last; x++) {
        const int64_t moment =
            line->to - ((line->to - line->from) * (last - x) / int_max(1, last - first));
        const double value = line->value_at(line->context, moment);
        const int target = isnan(value) ? -1 : dot_y(plot, value);
        for (int y = previous < 0 ? target : previous; target >= 0;) {
            y += (target > y) - (target < y);
            if (has_dot(line->stroke, dots_passed++))
                set_dot(plot, cells, x, y);
            if (y == target)
                break;
        }
        if (target >= 0 && line->stroke == STROKE_FILLED && !plot->canvas->is_ascii)
            fill_to_zero(plot, cells, x, target);
        previous = target;
    }
}

static bool is_blank(const struct plot *plot, int x, int y)
{
    const struct cell *cell = canvas_cell(plot->canvas, x, y);
    return cell && cell->characters[0] == L' ';
}

/* Through a filled area a line is a gap in the dots. It leaves outlines and other lines alone. */
static void put_dots(const struct plot *plot, const struct plot_line *line, int x, int y,
                     uint8_t dots)
{
    const struct cell *cell = canvas_cell(plot->canvas, x, y);
    if (line->stroke == STROKE_FILLED || is_blank(plot, x, y)) {
        canvas_put(plot->canvas, x, y, line->style,
                   plot->canvas->is_ascii ? ascii_mark(line->stroke) : BRAILLE + dots);
    } else if (cell && cell->characters[0] == FULL_CELL && y > plot->area.y &&
               !is_blank(plot, x, y - 1)) {
        for (int row = 0; row < DOT_ROWS; row++) {
            const uint8_t pair = dot_bits[0][row] | dot_bits[1][row];
            if (dots & pair)
                dots |= pair;
        }
        canvas_put(plot->canvas, x, y, cell->style, FULL_CELL - dots);
    }
}

void plot_draw_line(const struct plot *plot, const struct plot_line *line)
{
    const struct rect area = plot->area;
    uint8_t *cells = memory_new((size_t)area.width * (size_t)area.height, sizeof *cells);
    if (line->from <= line->to)
        trace_line(plot, line, cells);
    for (int i = 0; i < area.width * area.height; i++)
        if (cells[i])
            put_dots(plot, line, area.x + (i % area.width), area.y + (i / area.width), cells[i]);
    free(cells);
}

void plot_draw_vertical_line(const struct plot *plot, int64_t moment)
{
    const int x = column_of(plot, moment);
    for (int y = plot->area.y; y < plot->area.y + plot->area.height; y++)
        if (is_blank(plot, x, y))
            canvas_put(plot->canvas, x, y, STYLE_BORDER, plot->canvas->is_ascii ? L':' : L'┊');
}

void plot_mark(const struct plot *plot, int64_t moment, double value, enum style style,
               enum symbol symbol)
{
    put_symbol(plot, column_of(plot, moment), row_of(plot, value), style, symbol);
}

void plot_mark_axis(const struct plot *plot, int64_t moment, enum style style, enum symbol symbol)
{
    put_symbol(plot, column_of(plot, moment), plot->area.y + plot->area.height, style, symbol);
}

/* Whether the cells are blank, and so is one more at each side that is inside the plot. */
static bool has_room(const struct plot *plot, int x, int y, int width)
{
    const struct rect area = plot->area;
    if (x < area.x || x + width > area.x + area.width || y < area.y || y >= area.y + area.height)
        return false;
    for (int i = int_max(area.x, x - 1); i <= x + width && i < area.x + area.width; i++)
        if (!is_blank(plot, i, y))
            return false;
    return true;
}

bool plot_label(const struct plot *plot, int64_t moment, double value, enum style style,
                const char *text)
{
    const int width = (int)text_width(text);
    const int x = column_of(plot, moment);
    const int y = row_of(plot, value);
    const struct rect places[] = {
        {x + 2, y, width, 1},         {x + 2, y - 1, width, 1},
        {x - width - 1, y, width, 1}, {x - width - 1, y + 1, width, 1},
        {x + 2, y + 1, width, 1},     {x - width - 1, y - 1, width, 1},
        {x + 2, y - 2, width, 1},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct pen pen = pen_at(plot->canvas, places[i], 0);
        if (has_room(plot, places[i].x, places[i].y, width))
            return pen_whole(&pen, style, "%s", text);
    }
    return false;
}

void plot_draw_legend(struct pen *pen, enum stroke stroke, enum style style, const char *name)
{
    if (pen_room(pen) < KEY_COLUMNS + 1 + (int)text_width(name))
        return;
    for (int column = 0; column < KEY_COLUMNS; column++) {
        wchar_t dots = BRAILLE;
        for (int i = 0; i < DOT_COLUMNS; i++)
            dots += has_dot(stroke, (column * DOT_COLUMNS) + i) ? dot_bits[i][2] : 0;
        if (stroke == STROKE_FILLED)
            dots = L'⣶';
        canvas_put(pen->canvas, pen->x + column, pen->y, style,
                   pen->canvas->is_ascii ? ascii_mark(stroke) : dots);
    }
    pen_skip(pen, KEY_COLUMNS + 1);
    pen_text(pen, STYLE_DIM, name);
    pen_skip(pen, 3);
}
