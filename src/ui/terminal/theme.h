/* Themes, in btop's file format, and how a style looks in one on a given terminal. */
#ifndef BUDGETTOP_UI_TERMINAL_THEME_H
#define BUDGETTOP_UI_TERMINAL_THEME_H

#include "base/text.h"
#include "ui/widgets/canvas.h"

enum color_kind {
    COLOR_KIND_DEFAULT, /* the terminal's own foreground or background */
    COLOR_KIND_PALETTE, /* one of the terminal's numbered colours */
    COLOR_KIND_RGB,
};

enum palette {
    PALETTE_RED = 1,
    PALETTE_GREEN = 2,
    PALETTE_YELLOW = 3,
    PALETTE_MAGENTA = 5,
    PALETTE_CYAN = 6,
    PALETTE_GREY = 8,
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

/* These three are in color.c. The nearest colour that a terminal of that depth has. */
struct color color_reduce(struct color color, enum color_depth depth);
/* Half way between two RGB colours; otherwise `from`. */
struct color color_blend(struct color from, struct color to);
/* WCAG's ratio, from 1 to 21. Unless both are RGB it cannot be known, and is given as 21. */
double color_contrast(struct color one, struct color other);

/* The keys of a theme file that budgettop uses. */
enum theme_key {
    THEME_MAIN_BG,
    THEME_MAIN_FG,
    THEME_TITLE,
    THEME_HI_FG,
    THEME_SELECTED_BG,
    THEME_SELECTED_FG,
    THEME_INACTIVE_FG,
    THEME_GRAPH_TEXT,
    THEME_METER_BG,
    THEME_PROC_MISC,
    THEME_DIV_LINE,
    THEME_CPU_START,
    THEME_CPU_MID,
    THEME_CPU_END,
    THEME_KEY_COUNT,
};

struct theme {
    char name[64];
    struct color colors[THEME_KEY_COUNT];
};

#define THEME_MAX_BYTES ((size_t)64 * 1024)

/* The terminal's own colours, which also stand for any key that a file leaves out. */
void theme_set_default(struct theme *theme);
/* Fails, naming the line, on a colour that cannot be read, and if no line sets a colour. */
enum status theme_parse(const char *text, struct theme *theme, struct error *error);

struct appearance {
    struct color foreground;
    struct color background;
    bool is_bold;
    bool is_dim;
    bool is_reversed;
};

/* Uses only colours that a terminal of this depth has. */
struct appearance theme_appearance(const struct theme *theme, enum color_depth depth,
                                   enum style style, bool is_selected);

#endif
