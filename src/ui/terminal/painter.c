#include "ui/terminal/painter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ui/frame/key.h"
#include "ui/terminal/ncurses.h"

#define ESCAPE_DELAY_MS 25
#define DIRECT_COLORS (1 << 24)
#define PALETTE_IN_DIRECT 8 /* a direct-colour terminal reads these numbers as its palette's */
#define MAX_SIDE 2000
#define KEY_PASTE_START (KEY_MAX + 1000) /* past the codes that curses gives to terminfo's keys */
#define KEY_PASTE_END (KEY_PASTE_START + 1)

struct curses_style {
    attr_t attributes;
    int pair;
};

struct painter {
    SCREEN *screen;
    WINDOW *window; /* all of the screen, which owns it */
    enum color_depth depth;
    bool has_default_colors;
    bool is_type_unknown;
    struct curses_style styles[STYLE_COUNT][2]; /* plain, selected */
    struct canvas *next;
    struct canvas *shown;
};

/* Curses ignores COLORTERM, so for true colour this tries terminfo's entry NAME-direct. */
static SCREEN *open_screen(void)
{
    static const char suffix[] = "-256color";
    const char *type = getenv("TERM");
    const char *colors = getenv("COLORTERM");
    const char *end = type ? strstr(type, suffix) : NULL;
    SCREEN *screen = NULL;
    if (end && colors && (text_equal(colors, "truecolor") || text_equal(colors, "24bit")))
        screen =
            ncurses.newterm(text_short("%.*s-direct", (int)(end - type), type).text, stdout, stdin);
    return screen ? screen : ncurses.newterm(NULL, stdout, stdin);
}

static enum color_depth start_colors(void)
{
    const char *no_color = getenv("NO_COLOR");
    if ((no_color && no_color[0] != '\0') || !ncurses.has_colors() ||
        ncurses.start_color() == ERR || ncurses.tigetnum("pairs") <= 2 * STYLE_COUNT)
        return DEPTH_NONE;
    const int colors = ncurses.tigetnum("colors");
    if (colors >= DIRECT_COLORS)
        return DEPTH_TRUE;
    if (colors >= 256)
        return DEPTH_256;
    if (colors >= 16)
        return DEPTH_16;
    return colors >= 8 ? DEPTH_8 : DEPTH_NONE;
}

enum status painter_open(bool has_mouse, struct painter **opened, struct error *error)
{
    if (ncurses_load(error) != STATUS_OK)
        return STATUS_FAILED;
    const char *type = getenv("TERM");
    SCREEN *screen = open_screen();
    const bool is_type_unknown = !screen && type && *type;
    if (is_type_unknown)
        screen = ncurses.newterm(PAINTER_USUAL_TYPE, stdout, stdin);
    if (!screen || !ncurses.tigetstr("cup")) {
        if (screen) {
            ncurses.endwin();
            ncurses.delscreen(screen);
        }
        return fail(error,
                    "the terminal type \"%s\" cannot show the console: set TERM (to xterm, say), "
                    "or run budgettop show",
                    type ? type : "");
    }
    struct painter *painter = memory_new(1, sizeof *painter);
    painter->screen = screen;
    painter->window = memory_require(ncurses.newwin(0, 0, 0, 0));
    painter->is_type_unknown = is_type_unknown;
    painter->depth = start_colors();
    painter->has_default_colors =
        painter->depth != DEPTH_NONE && ncurses.use_default_colors() == OK;
    /* Raw, so that Ctrl-C is a key and never reaches a child that is in the middle of a write. */
    ncurses.raw();
    ncurses.noecho();
    ncurses.nodelay(painter->window, true);
    ncurses.keypad(painter->window, true);
    ncurses.define_key("\033[200~", KEY_PASTE_START);
    ncurses.define_key("\033[201~", KEY_PASTE_END);
    ncurses.typeahead(-1);
    ncurses.set_escdelay(ESCAPE_DELAY_MS);
    if (has_mouse) {
        ncurses.mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
        ncurses.mouseinterval(0);
    }
    *opened = painter;
    return STATUS_OK;
}

bool painter_is_type_unknown(const struct painter *painter)
{
    return painter->is_type_unknown;
}

void painter_suspend(struct painter *painter)
{
    ncurses.endwin();
    canvas_free(painter->shown);
    painter->shown = NULL;
}

void painter_close(struct painter *painter)
{
    painter_suspend(painter);
    ncurses.delscreen(painter->screen);
    canvas_free(painter->next);
    free(painter);
}

struct canvas *painter_next_canvas(struct painter *painter, bool is_ascii)
{
    struct winsize size = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0) {
        int width = int_min(size.ws_col, MAX_SIDE);
        int height = int_min(size.ws_row, MAX_SIDE);
        if (ncurses.is_term_resized(height, width)) {
            ncurses.resize_term(height, width);
            canvas_free(painter->shown);
            painter->shown = NULL;
        }
    }
    const int columns = ncurses.getmaxx(painter->window);
    const int rows = ncurses.getmaxy(painter->window);
    if (!painter->next || painter->next->width != columns || painter->next->height != rows) {
        canvas_free(painter->next);
        painter->next = canvas_new(columns, rows, is_ascii);
    }
    return painter->next;
}

const struct canvas *painter_shown_canvas(const struct painter *painter)
{
    return painter->shown;
}

static int color_number(const struct painter *painter, struct color color, int fallback)
{
    if (color.kind == COLOR_KIND_DEFAULT)
        return painter->has_default_colors ? -1 : fallback;
    return color.kind == COLOR_KIND_RGB ? int_max((int)color.value, PALETTE_IN_DIRECT)
                                        : (int)color.value;
}

static void define_styles(struct painter *painter, const struct theme *theme)
{
    for (int i = 0; i < 2 * STYLE_COUNT; i++) {
        struct appearance appearance =
            theme_appearance(theme, painter->depth, (enum style)(i / 2), i % 2);
        struct curses_style *style = &painter->styles[i / 2][i % 2];
        style->attributes = (appearance.is_bold ? A_BOLD : 0) | (appearance.is_dim ? A_DIM : 0) |
                            (appearance.is_reversed ? A_REVERSE : 0);
        style->pair = painter->depth == DEPTH_NONE ? 0 : i + 1;
        if (style->pair != 0)
            ncurses.init_extended_pair(style->pair,
                                       color_number(painter, appearance.foreground, COLOR_WHITE),
                                       color_number(painter, appearance.background, COLOR_BLACK));
    }
}

static void paint_line(const struct painter *painter, const struct canvas *canvas, int y)
{
    const struct cell *cells = canvas_cell(canvas, 0, y);
    for (int x = 0; x < canvas->width; x++) {
        if (cells[x].columns == 0)
            continue;
        const struct curses_style *style = &painter->styles[cells[x].style][cells[x].is_selected];
        wchar_t characters[CELL_CHARACTERS + 1] = {0};
        cchar_t character;
        memcpy(characters, cells[x].characters, sizeof cells[x].characters);
        ncurses.setcchar(&character, characters, style->attributes, (short)style->pair, NULL);
        ncurses.mvwadd_wch(painter->window, y, x, &character);
    }
}

void painter_paint(struct painter *painter, const struct theme *theme, bool is_full_redraw)
{
    struct canvas *canvas = painter->next;
    if (is_full_redraw || !painter->shown) {
        is_full_redraw = true;
        define_styles(painter, theme);
        ncurses.wclear(painter->window);
    }
    for (int y = 0; y < canvas->height; y++) {
        if (is_full_redraw || !canvas_line_equal(canvas, painter->shown, y))
            paint_line(painter, canvas, y);
    }
    /* A terminal that cannot hide its cursor gets it in a corner. */
    bool has_cursor = canvas->cursor_x >= 0;
    ncurses.leaveok(painter->window, ncurses.curs_set(has_cursor) != ERR && !has_cursor);
    ncurses.wmove(painter->window, has_cursor ? canvas->cursor_y : canvas->height - 1,
                  has_cursor ? canvas->cursor_x : canvas->width - 1);
    ncurses.wrefresh(painter->window);
    painter->next = painter->shown;
    painter->shown = canvas;
}

static int32_t function_key(wint_t code)
{
    static const struct {
        wint_t code;
        int32_t key;
    } keys[] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},     {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},   {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},       {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB}, {KEY_ENTER, PRESS_ENTER},   {KEY_BACKSPACE, PRESS_BACKSPACE},
    };
    if (code == KEY_PASTE_START || code == KEY_PASTE_END)
        return code == KEY_PASTE_START ? PRESS_PASTE_START : PRESS_PASTE_END;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i].code == code)
            return keys[i].key;
    }
    return code >= KEY_F(1) && code <= KEY_F(12) ? PRESS_F1 + (int32_t)code - KEY_F(1) : PRESS_NONE;
}

static struct input read_mouse(void)
{
    MEVENT event = {0};
    struct input input = {.kind = INPUT_KEY, .key = PRESS_NONE};
    if (ncurses.getmouse(&event) != OK)
        return input;
    if (event.bstate & BUTTON1_PRESSED)
        return (struct input){INPUT_CLICK, PRESS_NONE, event.x, event.y};
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        input.key = event.bstate & BUTTON4_PRESSED ? PRESS_UP : PRESS_DOWN;
    return input;
}

struct input painter_read(struct painter *painter)
{
    wint_t code = 0;
    int kind = ncurses.wget_wch(painter->window, &code);
    if (kind == ERR)
        return (struct input){.kind = INPUT_NONE};
    if (kind == KEY_CODE_YES)
        return code == KEY_MOUSE ? read_mouse()
                                 : (struct input){.kind = INPUT_KEY, .key = function_key(code)};
    if (code == '\r')
        code = PRESS_ENTER;
    else if (code == '\b')
        code = PRESS_BACKSPACE;
    return (struct input){.kind = INPUT_KEY, .key = code < PRESS_UP ? (int32_t)code : PRESS_NONE};
}
