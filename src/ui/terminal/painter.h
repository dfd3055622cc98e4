/* The only module that calls curses: it paints canvases and reads keys. */
#ifndef BUDGETTOP_UI_TERMINAL_PAINTER_H
#define BUDGETTOP_UI_TERMINAL_PAINTER_H

#include "ui/terminal/theme.h"

#define PAINTER_USUAL_TYPE "xterm-256color"

struct painter;

/* Takes over the terminal. The caller closes the painter, which gives it back as it was. */
enum status painter_open(bool has_mouse, struct painter **opened, struct error *error);
void painter_close(struct painter *painter);
/* Whether terminfo lacks TERM, so that PAINTER_USUAL_TYPE stands in. */
bool painter_is_type_unknown(const struct painter *painter);
/* Gives the terminal back until the next paint. */
void painter_suspend(struct painter *painter);

/* A canvas of the terminal's present size, to draw the next frame on. The painter keeps it. */
struct canvas *painter_next_canvas(struct painter *painter, bool is_ascii) NEVER_NULL;
/* Shows that canvas. With `is_full_redraw` it sets the colours and paints every line. */
void painter_paint(struct painter *painter, const struct theme *theme, bool is_full_redraw);
/* The canvas that is on the screen; NULL before the first paint. */
const struct canvas *painter_shown_canvas(const struct painter *painter);

enum input_kind {
    INPUT_NONE, /* nothing more has been typed */
    INPUT_KEY,  /* PRESS_NONE for one that means nothing here */
    INPUT_CLICK,
};

struct input {
    enum input_kind kind;
    int32_t key;
    int x;
    int y;
};

/* Never waits. The mouse's wheel gives the keys Up and Down. */
struct input painter_read(struct painter *painter);

#endif
