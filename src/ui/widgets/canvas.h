/*
 * A grid of styled cells, which needs no terminal. Whatever is drawn is clipped and made safe as
 * in base/text.h, so any text may be passed.
 */
#ifndef BUDGETTOP_UI_WIDGETS_CANVAS_H
#define BUDGETTOP_UI_WIDGETS_CANVAS_H

#include <stdbool.h>
#include <stdint.h>
#include <wchar.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "ui/frame/action.h"
#include "ui/widgets/style.h"

struct rect {
    int x;
    int y;
    int width;
    int height;
};

/* Each cuts a strip off `area`, or as much as there is, and returns it. */
struct rect rect_take_top(struct rect *area, int height);
struct rect rect_take_bottom(struct rect *area, int height);
struct rect rect_take_left(struct rect *area, int width);
struct rect rect_take_right(struct rect *area, int width);
struct rect rect_inset(struct rect area, int columns, int rows);

static inline int int_min(int left, int right)
{
    return left < right ? left : right;
}

static inline int int_max(int left, int right)
{
    return left > right ? left : right;
}

#define CELL_CHARACTERS 3

struct cell {
    wchar_t characters[CELL_CHARACTERS]; /* one, then combining marks or zeros */
    uint8_t columns;                     /* 1 or 2; 0 for the right half of a wide character */
    uint8_t style;                       /* enum style */
    bool is_selected;
};

/* A click in `area` does `action`, `repeats` times. */
struct click_target {
    struct rect area;
    enum action action;
    int repeats;
};

struct canvas {
    int width;
    int height;
    bool is_ascii; /* symbols are drawn from ASCII */
    struct cell *cells;
    int cursor_x; /* -1 while nothing is being typed */
    int cursor_y;
    struct click_target *targets;
    size_t target_count;
};

/* Blank. Outside a UTF-8 locale it is always ASCII. The caller frees it; NULL is allowed. */
struct canvas *canvas_new(int width, int height, bool is_ascii) NEVER_NULL;
void canvas_free(struct canvas *canvas);
void canvas_clear(struct canvas *canvas);
struct rect canvas_area(const struct canvas *canvas);
/* NULL outside the canvas. */
const struct cell *canvas_cell(const struct canvas *canvas, int x, int y);
bool canvas_line_equal(const struct canvas *left, const struct canvas *right, int y);

/* `text` is one character, one column wide. */
void canvas_fill(struct canvas *canvas, struct rect area, enum style style, const char *text);
/* One narrow character by its code, such as a braille pattern. The caller checks `is_ascii`. */
void canvas_put(struct canvas *canvas, int x, int y, enum style style, wchar_t character);
/* Shows what is already drawn there as selected. */
void canvas_select(struct canvas *canvas, struct rect area);
/* Dims what is already drawn there. */
void canvas_fade(struct canvas *canvas, struct rect area);
void canvas_add_target(struct canvas *canvas, struct rect area, enum action action, int repeats);
/* Adds every line, without its trailing spaces. */
void canvas_add_text(const struct canvas *canvas, struct buffer *text);
/* Adds one cell's characters, in the locale's encoding. */
void cell_add_text(const struct cell *cell, struct buffer *text);

/* Writes along one line from left to right. */
struct pen {
    struct canvas *canvas;
    int x;
    int y;
    int end; /* the first column that it may not use */
};

/* At the start of line `row` of `area`. Outside the area the pen has no room. */
struct pen pen_at(struct canvas *canvas, struct rect area, int row);
int pen_room(const struct pen *pen);
void pen_skip(struct pen *pen, int columns);
/* Text that does not fit ends in an ellipsis, which never splits a number. */
void pen_text(struct pen *pen, enum style style, const char *text);
void pen_format(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* For text with a number in it. Draws nothing, and returns false, unless all of it fits. */
bool pen_whole(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, aligned right. The pen's `end` then moves to where the text starts. */
bool pen_right(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

enum symbol {
    SYMBOL_FOLDED,
    SYMBOL_UNFOLDED,
    SYMBOL_MARK,
    SYMBOL_BULLET,
    SYMBOL_SEPARATOR, /* a middle dot */
    SYMBOL_ELLIPSIS,
    SYMBOL_ARROW, /* to the right; two columns in ASCII */
    SYMBOL_UP,
    SYMBOL_DOWN,
    SYMBOL_TIMES,
    SYMBOL_PLAY,
    SYMBOL_DIAMOND,
    SYMBOL_SHADE,
    SYMBOL_BAR_SPENT,
    SYMBOL_BAR_PROMISED,
    SYMBOL_BAR_FREE,
    SYMBOL_BAR_BLOCKED,
    SYMBOL_BAR_TICK,
    SYMBOL_HORIZONTAL,
    SYMBOL_VERTICAL,
    SYMBOL_TOP_LEFT,
    SYMBOL_TOP_RIGHT,
    SYMBOL_BOTTOM_LEFT,
    SYMBOL_BOTTOM_RIGHT,
    SYMBOL_AXIS_LEFT,   /* a tick on a vertical axis */
    SYMBOL_AXIS_BOTTOM, /* a tick on a horizontal axis */
    SYMBOL_TEE_RIGHT,
    SYMBOL_CROSS,
    SYMBOL_THUMB, /* of a scroll bar */
};

/* As text for this canvas. */
const char *canvas_symbol(const struct canvas *canvas, enum symbol symbol);

#endif
