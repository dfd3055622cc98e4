#include "ui/widgets/canvas.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define LINE_MAX_BYTES 2048

static const struct cell blank_cell = {{L' '}, 1, STYLE_NORMAL, false};

static int clamp(int value, int most)
{
    return int_max(0, int_min(value, most));
}

struct rect rect_take_top(struct rect *area, int height)
{
    struct rect strip = {area->x, area->y, area->width, clamp(height, area->height)};
    area->y += strip.height;
    area->height -= strip.height;
    return strip;
}

struct rect rect_take_bottom(struct rect *area, int height)
{
    int taken = clamp(height, area->height);
    area->height -= taken;
    return (struct rect){area->x, area->y + area->height, area->width, taken};
}

struct rect rect_take_left(struct rect *area, int width)
{
    struct rect strip = {area->x, area->y, clamp(width, area->width), area->height};
    area->x += strip.width;
    area->width -= strip.width;
    return strip;
}

struct rect rect_take_right(struct rect *area, int width)
{
    int taken = clamp(width, area->width);
    area->width -= taken;
    return (struct rect){area->x + area->width, area->y, taken, area->height};
}

struct rect rect_inset(struct rect area, int columns, int rows)
{
    return (struct rect){area.x + columns, area.y + rows, int_max(0, area.width - 2 * columns),
                         int_max(0, area.height - 2 * rows)};
}

struct canvas *canvas_new(int width, int height, bool is_ascii)
{
    struct canvas *canvas = memory_new(1, sizeof *canvas);
    canvas->width = int_max(1, width);
    canvas->height = int_max(1, height);
    canvas->is_ascii = is_ascii || !text_equal(nl_langinfo(CODESET), "UTF-8");
    canvas->cells = memory_new((size_t)canvas->width * (size_t)canvas->height, sizeof(struct cell));
    canvas_clear(canvas);
    return canvas;
}

void canvas_free(struct canvas *canvas)
{
    if (!canvas)
        return;
    free(canvas->cells);
    free(canvas->targets);
    free(canvas);
}

void canvas_clear(struct canvas *canvas)
{
    for (int i = 0; i < canvas->width * canvas->height; i++)
        canvas->cells[i] = blank_cell;
    canvas->cursor_x = -1;
    canvas->cursor_y = -1;
    canvas->target_count = 0;
}

struct rect canvas_area(const struct canvas *canvas)
{
    return (struct rect){0, 0, canvas->width, canvas->height};
}

static struct cell *cell_at(const struct canvas *canvas, int x, int y)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return NULL;
    return &canvas->cells[(size_t)y * (size_t)canvas->width + (size_t)x];
}

const struct cell *canvas_cell(const struct canvas *canvas, int x, int y)
{
    return cell_at(canvas, x, y);
}

bool canvas_line_equal(const struct canvas *left, const struct canvas *right, int y)
{
    if (left->width != right->width || y >= left->height || y >= right->height)
        return false;
    size_t start = (size_t)y * (size_t)left->width;
    for (size_t i = start; i < start + (size_t)left->width; i++) {
        const struct cell *one = &left->cells[i];
        const struct cell *other = &right->cells[i];
        if (one->style != other->style || one->is_selected != other->is_selected ||
            memcmp(one->characters, other->characters, sizeof one->characters) != 0)
            return false;
    }
    return true;
}

/* Half of a wide character cannot be shown, so overwriting one half blanks the other. */
static void break_wide_character(struct cell *cell)
{
    if (cell->columns == 1)
        return;
    struct cell *other = cell->columns == 2 ? cell + 1 : cell - 1;
    *other = (struct cell){{L' '}, 1, other->style, other->is_selected};
    cell->columns = 1;
}

static void put_glyph(struct canvas *canvas, int x, int y, enum style style, struct glyph glyph)
{
    struct cell *first = cell_at(canvas, x, y);
    struct cell *last = cell_at(canvas, x + glyph.columns - 1, y);
    if (!first || !last)
        return;
    break_wide_character(first);
    break_wide_character(last);
    *last = (struct cell){{0}, 0, (uint8_t)style, false};
    *first = (struct cell){{glyph.character}, (uint8_t)glyph.columns, (uint8_t)style, false};
}

static void add_combining_mark(struct cell *cell, wchar_t mark)
{
    if (cell->columns == 0)
        cell--;
    for (size_t i = 1; i < CELL_CHARACTERS; i++) {
        if (cell->characters[i] == 0) {
            cell->characters[i] = mark;
            return;
        }
    }
}

void canvas_put(struct canvas *canvas, int x, int y, enum style style, wchar_t character)
{
    put_glyph(canvas, x, y, style, (struct glyph){.character = character, .columns = 1});
}

void canvas_fill(struct canvas *canvas, struct rect area, enum style style, const char *text)
{
    wchar_t character = text_next_glyph(text).character;
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++)
            canvas_put(canvas, x, y, style, character);
    }
}

void canvas_select(struct canvas *canvas, struct rect area)
{
    for (int i = 0; i < area.width * area.height; i++) {
        struct cell *cell = cell_at(canvas, area.x + i % area.width, area.y + i / area.width);
        if (cell)
            cell->is_selected = true;
    }
}

void canvas_fade(struct canvas *canvas, struct rect area)
{
    for (int i = 0; i < area.width * area.height; i++) {
        struct cell *cell = cell_at(canvas, area.x + i % area.width, area.y + i / area.width);
        if (cell) {
            cell->style = STYLE_BORDER;
            cell->is_selected = false;
        }
    }
}

void canvas_add_target(struct canvas *canvas, struct rect area, enum action action, int repeats)
{
    *APPEND(canvas->targets, canvas->target_count) = (struct click_target){area, action, repeats};
}

void cell_add_text(const struct cell *cell, struct buffer *text)
{
    for (size_t i = 0; i < CELL_CHARACTERS && cell->characters[i] != 0; i++) {
        char bytes[MB_LEN_MAX];
        size_t length = wcrtomb(bytes, cell->characters[i], &(mbstate_t){0});
        if (length == (size_t)-1)
            buffer_add_char(text, '?');
        else
            buffer_add(text, bytes, length);
    }
}

void canvas_add_text(const struct canvas *canvas, struct buffer *text)
{
    for (int y = 0; y < canvas->height; y++) {
        size_t end = text->length;
        for (int x = 0; x < canvas->width; x++) {
            const struct cell *cell = &canvas->cells[y * canvas->width + x];
            cell_add_text(cell, text);
            if (cell->characters[0] != L' ')
                end = text->length;
        }
        buffer_truncate(text, end);
        buffer_add_char(text, '\n');
    }
}

struct pen pen_at(struct canvas *canvas, struct rect area, int row)
{
    bool is_inside = row >= 0 && row < area.height;
    return (struct pen){canvas, area.x, area.y + row, is_inside ? area.x + area.width : area.x};
}

int pen_room(const struct pen *pen)
{
    return int_max(0, pen->end - pen->x);
}

void pen_skip(struct pen *pen, int columns)
{
    pen->x += clamp(columns, pen_room(pen));
}

static void write_bytes(struct pen *pen, enum style style, const char *text, size_t length)
{
    int start = pen->x;
    for (size_t at = 0; at < length;) {
        struct glyph glyph = text_next_glyph(text + at);
        at += glyph.bytes;
        if (glyph.columns > 0) {
            put_glyph(pen->canvas, pen->x, pen->y, style, glyph);
            pen->x += glyph.columns;
        } else if (pen->x > start && cell_at(pen->canvas, pen->x - 1, pen->y)) {
            add_combining_mark(cell_at(pen->canvas, pen->x - 1, pen->y), glyph.character);
        }
    }
}

/* A number cut short would read as a smaller one, so a cut inside it moves to its start. */
static size_t cut_before_number(const char *text, size_t cut)
{
    const char *next = text + cut + (text[cut] == ',' || text[cut] == '.');
    if (!isdigit((unsigned char)*next))
        return cut;
    while (cut > 0 && strchr("0123456789,.", text[cut - 1]))
        cut--;
    return cut;
}

void pen_text(struct pen *pen, enum style style, const char *text)
{
    size_t room = (size_t)pen_room(pen);
    if (room == 0)
        return;
    size_t length = text_fit(text, room);
    if (text[length] == '\0') {
        write_bytes(pen, style, text, length);
        return;
    }
    const char *ellipsis = canvas_symbol(pen->canvas, SYMBOL_ELLIPSIS);
    write_bytes(pen, style, text, cut_before_number(text, text_fit(text, room - 1)));
    write_bytes(pen, style, ellipsis, strlen(ellipsis));
}

#define FORMAT_LINE(line, format)                              \
    do {                                                       \
        va_list values;                                        \
        va_start(values, format);                              \
        (void)vsnprintf(line, sizeof(line), (format), values); \
        va_end(values);                                        \
    } while (0)

void pen_format(struct pen *pen, enum style style, const char *format, ...)
{
    char line[LINE_MAX_BYTES];
    FORMAT_LINE(line, format);
    pen_text(pen, style, line);
}

bool pen_whole(struct pen *pen, enum style style, const char *format, ...)
{
    char line[LINE_MAX_BYTES];
    FORMAT_LINE(line, format);
    if (text_width(line) > (size_t)pen_room(pen))
        return false;
    pen_text(pen, style, line);
    return true;
}

bool pen_right(struct pen *pen, enum style style, const char *format, ...)
{
    char line[LINE_MAX_BYTES];
    FORMAT_LINE(line, format);
    int width = (int)text_width(line);
    if (width > pen_room(pen))
        return false;
    pen_text(&(struct pen){pen->canvas, pen->end - width, pen->y, pen->end}, style, line);
    pen->end -= width;
    return true;
}

const char *canvas_symbol(const struct canvas *canvas, enum symbol symbol)
{
    static const char *const symbols[][2] = {
        [SYMBOL_FOLDED] = {"▸", "+"},       [SYMBOL_UNFOLDED] = {"▾", "-"},
        [SYMBOL_MARK] = {"●", "*"},         [SYMBOL_BULLET] = {"•", "*"},
        [SYMBOL_SEPARATOR] = {"·", "-"},    [SYMBOL_ELLIPSIS] = {"…", "~"},
        [SYMBOL_ARROW] = {"→", "->"},       [SYMBOL_UP] = {"↑", "^"},
        [SYMBOL_DOWN] = {"↓", "v"},         [SYMBOL_TIMES] = {"×", "x"},
        [SYMBOL_PLAY] = {"►", ">"},         [SYMBOL_DIAMOND] = {"◆", "*"},
        [SYMBOL_SHADE] = {"░", "#"},        [SYMBOL_BAR_SPENT] = {"■", "#"},
        [SYMBOL_BAR_PROMISED] = {"□", "+"}, [SYMBOL_BAR_FREE] = {"·", "."},
        [SYMBOL_BAR_BLOCKED] = {"×", "x"},  [SYMBOL_BAR_TICK] = {"│", "|"},
        [SYMBOL_HORIZONTAL] = {"─", "-"},   [SYMBOL_VERTICAL] = {"│", "|"},
        [SYMBOL_TOP_LEFT] = {"╭", "+"},     [SYMBOL_TOP_RIGHT] = {"╮", "+"},
        [SYMBOL_BOTTOM_LEFT] = {"╰", "+"},  [SYMBOL_BOTTOM_RIGHT] = {"╯", "+"},
        [SYMBOL_AXIS_LEFT] = {"┤", "+"},    [SYMBOL_AXIS_BOTTOM] = {"┬", "+"},
        [SYMBOL_TEE_RIGHT] = {"├", "+"},    [SYMBOL_CROSS] = {"┼", "+"},
        [SYMBOL_THUMB] = {"┃", ":"},
    };
    return symbols[symbol][canvas->is_ascii];
}
