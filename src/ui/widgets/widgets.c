#include "ui/widgets/widgets.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/counts.h"

#define NOTICE_COLUMNS 64
#define MIN_BACKDROP_COLUMNS 8
#define MAX_FOOTNOTE_LINES 3
#define GAP "  "
#define LEAST_BOX_ROWS 14
#define LEAST_BOX_PERCENT 45
#define MOST_BOX_ROWS 40
#define SIDE_PERCENT 42
#define MOST_SIDE_COLUMNS 100

/* Rounds so that only a share of 0 is drawn empty, and only one of 1 is drawn full. */
static int cells_of(double share, int width)
{
    if (!(share > 0))
        return 0;
    if (share >= 1)
        return width;
    return int_max(1, int_min(width - 1, (int)lround(share * width)));
}

void widget_bar(struct pen *pen, int width, struct bar bar)
{
    width = int_min(width, pen_room(pen));
    int spent = cells_of(bar.spent, width);
    int promised = cells_of(bar.spent + bar.promised, width);
    int tick = bar.tick > 0 && bar.tick < 1 && bar.spent < 1 ? (int)(bar.tick * width) : -1;
    for (int i = 0; i < width; i++) {
        enum symbol symbol = bar.is_blocked ? SYMBOL_BAR_BLOCKED : SYMBOL_BAR_FREE;
        enum style style = bar.is_blocked ? STYLE_DIM : STYLE_METER;
        if (i == tick) {
            symbol = SYMBOL_BAR_TICK;
            style = STYLE_DIM;
        } else if (i < promised) {
            symbol = i < spent ? SYMBOL_BAR_SPENT : SYMBOL_BAR_PROMISED;
            style = bar.style;
        }
        pen_text(pen, style, canvas_symbol(pen->canvas, symbol));
    }
}

static double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

void widget_sparkline(struct pen *pen, int width, enum style style, const double *values,
                      size_t count)
{
    /* The tallest blocks are left out, so that rows do not run into each other. */
    static const wchar_t blocks[] = L"·▁▂▃▄▅▆";
    static const wchar_t marks[] = L" _.-=+#";
    const int top_level = (int)COUNT_OF(blocks) - 2;
    width = int_min(width, pen_room(pen));
    if (width <= 0 || count == 0)
        return;
    const size_t per_cell = (count + (size_t)width - 1) / (size_t)width;
    const size_t cells = count / per_cell;
    values += count % per_cell;
    double highest = 0;
    for (size_t i = 0; i < cells; i++)
        highest = fmax(highest, mean_of(values + i * per_cell, per_cell));
    for (size_t i = 0; i < cells; i++) {
        const double value = mean_of(values + i * per_cell, per_cell);
        const int level = value > 0 ? int_max(1, (int)lround(value / highest * top_level)) : 0;
        canvas_put(pen->canvas, pen->x + (int)i, pen->y, level > 0 ? style : STYLE_METER,
                   pen->canvas->is_ascii ? marks[level] : blocks[level]);
    }
    pen_skip(pen, (int)cells);
}

enum style widget_state_style(enum budget_state budget_state)
{
    switch (budget_state) {
    case BUDGET_FINE:
        return STYLE_GOOD;
    case BUDGET_NOT_COUNTED:
    case BUDGET_LOW:
    case BUDGET_COMMITTED:
    case BUDGET_MASKED:
    case BUDGET_RESTRICTED:
    case BUDGET_ENDED:
        return STYLE_WARNING;
    case BUDGET_BLOCKED:
    case BUDGET_FROZEN:
    case BUDGET_SPENT:
        return STYLE_DANGER;
    default:
        return STYLE_DIM;
    }
}

enum style widget_balance_style(const struct balance *balance)
{
    return balance_grants_have_ended(balance) ? STYLE_DIM
                                              : widget_state_style(balance->budget_state);
}

static void draw_title(struct canvas *canvas, struct rect area, enum style style, const char *title)
{
    struct pen pen = pen_at(canvas, rect_inset(area, 2, 0), 0);
    if (title[0] != '\0')
        pen_format(&pen, style, " %s ", title);
}

void widget_rule(struct canvas *canvas, struct rect area, const char *title)
{
    struct rect line = rect_take_top(&area, 1);
    canvas_fill(canvas, line, STYLE_BORDER, canvas_symbol(canvas, SYMBOL_HORIZONTAL));
    draw_title(canvas, line, STYLE_STRONG, title);
}

struct rect widget_box(struct canvas *canvas, struct rect area, const char *title)
{
    widget_rule(canvas, rect_take_top(&area, 1), title);
    return rect_inset(area, 1, 0);
}

struct rect widget_take_boxes(struct rect *area, size_t table_rows)
{
    const int least_rows = int_max(LEAST_BOX_ROWS, area->height * LEAST_BOX_PERCENT / 100);
    const int gap = area->height > MOST_BOX_ROWS;
    const int spare_rows = area->height - 1 - (int)smaller(table_rows, (size_t)area->height) - gap;
    return rect_take_bottom(area, int_min(MOST_BOX_ROWS, int_max(least_rows, spare_rows)));
}

struct rect widget_take_side(struct rect *area)
{
    const struct rect side =
        rect_take_right(area, int_min(MOST_SIDE_COLUMNS, area->width * SIDE_PERCENT / 100));
    rect_take_right(area, 1);
    return side;
}

static bool is_rule(const struct canvas *canvas, int x, int y)
{
    const struct cell *cell = canvas_cell(canvas, x, y);
    return cell && cell->style == STYLE_BORDER;
}

void widget_divider(struct canvas *canvas, struct rect side)
{
    const struct rect column = {side.x - 1, side.y, 1, side.height};
    static const enum symbol joints[2][2] = {{SYMBOL_VERTICAL, SYMBOL_TEE_RIGHT},
                                             {SYMBOL_AXIS_LEFT, SYMBOL_CROSS}};
    for (int y = column.y; y < column.y + column.height; y++) {
        const bool has_left = is_rule(canvas, column.x - 1, y);
        const bool has_right = is_rule(canvas, column.x + 1, y);
        enum symbol joint = joints[has_left][has_right];
        if (y == column.y && has_right)
            joint = has_left ? SYMBOL_AXIS_BOTTOM : SYMBOL_TOP_LEFT;
        canvas_fill(canvas, (struct rect){column.x, y, column.width, 1}, STYLE_BORDER,
                    canvas_symbol(canvas, joint));
    }
}

void widget_share_rows(int height, int *rows, size_t count)
{
    int total = 0;
    for (size_t i = 0; i < count; i++) {
        rows[i] = int_min(rows[i], height);
        total += rows[i];
    }
    for (; total > height; total--) {
        size_t tallest = 0;
        for (size_t i = 1; i < count; i++)
            tallest = rows[i] >= rows[tallest] ? i : tallest;
        rows[tallest]--;
    }
    for (size_t i = 0; total > 0 && total < height; i = (i + 1) % count) {
        total += rows[i] > 0;
        rows[i] += rows[i] > 0;
    }
}

static void draw_edge(struct canvas *canvas, struct rect line, enum style style, enum symbol left,
                      enum symbol right)
{
    canvas_fill(canvas, rect_take_left(&line, 1), style, canvas_symbol(canvas, left));
    canvas_fill(canvas, rect_take_right(&line, 1), style, canvas_symbol(canvas, right));
    canvas_fill(canvas, line, style, canvas_symbol(canvas, SYMBOL_HORIZONTAL));
}

/* Blanks `area` and frames it. Returns the inside, less a margin at each side. */
static struct rect draw_box(struct canvas *canvas, struct rect area, enum style style,
                            const char *title)
{
    struct rect inside = area;
    draw_edge(canvas, rect_take_top(&inside, 1), style, SYMBOL_TOP_LEFT, SYMBOL_TOP_RIGHT);
    draw_edge(canvas, rect_take_bottom(&inside, 1), style, SYMBOL_BOTTOM_LEFT, SYMBOL_BOTTOM_RIGHT);
    canvas_fill(canvas, rect_take_left(&inside, 1), style, canvas_symbol(canvas, SYMBOL_VERTICAL));
    canvas_fill(canvas, rect_take_right(&inside, 1), style, canvas_symbol(canvas, SYMBOL_VERTICAL));
    canvas_fill(canvas, inside, STYLE_NORMAL, " ");
    draw_title(canvas, area, STYLE_STRONG, title);
    return rect_inset(inside, 1, 0);
}

struct rect widget_dialog(struct canvas *canvas, struct rect within, int width, int height,
                          enum style style, const char *title)
{
    struct rect box = {0, 0, int_min(width + 4, within.width), int_min(height + 2, within.height)};
    box.x = within.x + (within.width - box.width) / 2;
    box.y = within.y + (within.height - box.height) / 2;
    /* Beside the box, a margin too narrow to read the pane in is blanked. */
    int margin = box.x - within.x;
    canvas_fill(canvas, rect_inset(box, margin < MIN_BACKDROP_COLUMNS ? -margin - 1 : -1, 0),
                STYLE_NORMAL, " ");
    return draw_box(canvas, box, style, title);
}

char *widget_take_line(const char **text, int width)
{
    char *line = memory_require(strndup(*text, strcspn(*text, "\n")));
    size_t length = text_wrap(line, (size_t)int_max(1, width));

    line[length] = '\0';
    *text += length;
    *text += strspn(*text, " ");
    if (**text == '\n')
        ++*text;
    return line;
}

void widget_paragraph(struct canvas *canvas, struct rect *area, enum style style, const char *text)
{
    while (*text != '\0' && area->height > 0) {
        struct pen pen = pen_at(canvas, rect_take_top(area, 1), 0);
        const char *start = text;
        char *line = widget_take_line(&text, area->width);
        bool is_cut = area->height == 0 && *text != '\0';
        if (is_cut) {
            free(line);
            line = widget_take_line(&start, area->width - 1);
        }
        pen_format(&pen, style, "%s%s", line, is_cut ? canvas_symbol(canvas, SYMBOL_ELLIPSIS) : "");
        free(line);
    }
}

void widget_field(struct canvas *canvas, struct rect *area, int label_columns, const char *label,
                  enum style style, const char *text)
{
    struct rect body = *area;
    struct pen pen = pen_at(canvas, rect_take_left(&body, label_columns), 0);
    pen_text(&pen, STYLE_DIM, label);
    widget_paragraph(canvas, &body, style, text);
    rect_take_top(area, body.y - area->y);
}

int widget_paragraph_height(const char *text, int width)
{
    int height = 0;
    for (; *text != '\0'; height++)
        free(widget_take_line(&text, width));
    return height;
}

void widget_footnote(struct canvas *canvas, struct rect *area, enum style style, const char *text)
{
    int height = int_min(widget_paragraph_height(text, area->width - 2), MAX_FOOTNOTE_LINES);
    struct rect lines = rect_take_bottom(area, height);
    canvas_fill(canvas, lines, STYLE_NORMAL, " ");
    lines = rect_inset(lines, 1, 0);
    widget_paragraph(canvas, &lines, style, text);
}

static void draw_centred(struct canvas *canvas, struct rect *area, enum style style,
                         const char *text)
{
    while (*text != '\0' && area->height > 0) {
        struct pen pen = pen_at(canvas, rect_take_top(area, 1), 0);
        char *line = widget_take_line(&text, area->width);
        pen_skip(&pen, (area->width - (int)text_width(line)) / 2);
        pen_text(&pen, style, line);
        free(line);
    }
}

void widget_notice(struct canvas *canvas, struct rect area, const char *title, const char *detail)
{
    area = rect_inset(area, int_max(1, (area.width - NOTICE_COLUMNS) / 2), 0);
    int height = widget_paragraph_height(title, area.width) + 1 +
                 widget_paragraph_height(detail, area.width);
    rect_take_top(&area, (area.height - height) / 2);
    draw_centred(canvas, &area, STYLE_STRONG, title);
    rect_take_top(&area, 1);
    draw_centred(canvas, &area, STYLE_DIM, detail);
}

static bool draw_pair(struct pen *pen, enum style left_style, const char *left,
                      enum style right_style, const char *right)
{
    int space = left[0] != '\0' && right[0] != '\0';
    if ((int)(text_width(left) + text_width(right)) + space > pen_room(pen))
        return false;
    pen_text(pen, left_style, left);
    pen_skip(pen, space);
    pen_text(pen, right_style, right);
    pen_skip(pen, (int)strlen(GAP));
    return true;
}

bool widget_labelled_value(struct pen *pen, const char *label, enum style style, const char *value)
{
    return draw_pair(pen, STYLE_DIM, label, style, value);
}

bool widget_hint(struct pen *pen, const char *key, const char *label)
{
    return draw_pair(pen, STYLE_KEY, key, STYLE_NORMAL, label);
}

void widget_scroll_bar(struct canvas *canvas, struct rect track, size_t top, size_t total)
{
    size_t height = (size_t)int_max(0, track.height);
    if (total <= height || height == 0)
        return;
    size_t last_top = total - height;
    size_t length = height * height / total;
    if (length == 0)
        length = 1;
    size_t offset = (top < last_top ? top : last_top) * (height - length) / last_top;
    struct rect thumb = {track.x, track.y + (int)offset, track.width, (int)length};
    canvas_fill(canvas, thumb, STYLE_BORDER, canvas_symbol(canvas, SYMBOL_THUMB));
}
