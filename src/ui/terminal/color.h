/* Colours, and the nearest that a terminal has. */
#ifndef BUDGETTOP_UI_TERMINAL_COLOR_H
#define BUDGETTOP_UI_TERMINAL_COLOR_H

#include <stdint.h>

enum color_kind {
    INK_DEFAULT, /* the terminal's own foreground or background */
    INK_PALETTE, /* one of the terminal's numbered colours */
    INK_RGB,
};

struct color {
    enum color_kind kind;
    uint32_t value; /* the number, or 0xRRGGBB */
};

enum color_depth {
    DEPTH_NONE,
    DEPTH_8,
    DEPTH_16,
    DEPTH_256,
    DEPTH_TRUE,
};

struct color color_reduce(struct color color, enum color_depth depth);
/* Half way between two RGB colours; otherwise `from`. */
struct color color_blend(struct color from, struct color to);
/* WCAG's ratio, from 1 to 21. Unless both are RGB it cannot be known, and is given as 21. */
double color_contrast(struct color one, struct color other);

#endif
