#include "ui/replay/ansi.h"

static void add_color(struct color color, uint32_t base, struct buffer *text)
{
    if (color.kind == INK_PALETTE)
        buffer_format(text, ";%u", base + color.value);
    else if (color.kind == INK_RGB)
        buffer_format(text, ";%u;2;%u;%u;%u", base + 8, color.value >> 16, color.value >> 8 & 0xff,
                      color.value & 0xff);
}

static void add_look(struct look look, struct buffer *text)
{
    buffer_format(text, "\033[0%s%s%s", look.is_bold ? ";1" : "", look.is_dim ? ";2" : "",
                  look.is_reversed ? ";7" : "");
    add_color(look.foreground, 30, text);
    add_color(look.background, 40, text);
    buffer_add_char(text, 'm');
}

static void add_line(const struct theme *theme, const struct canvas *canvas, int y,
                     struct buffer *text)
{
    const struct cell *cells = canvas_cell(canvas, 0, y);
    buffer_format(text, "\033[%d;1H", y + 1);
    for (int x = 0; x < canvas->width; x++) {
        const struct cell *cell = &cells[x];
        if (x == 0 || cell->style != cell[-1].style || cell->is_selected != cell[-1].is_selected)
            add_look(theme_look(theme, DEPTH_TRUE, cell->style, cell->is_selected), text);
        cell_add_text(cell, text);
    }
    buffer_add_text(text, "\033[0m");
}

void ansi_add_painting(const struct theme *theme, const struct canvas *canvas,
                       const struct canvas *before, struct buffer *text)
{
    size_t start = text->length;
    for (int y = 0; y < canvas->height; y++) {
        if (!before || !canvas_line_equal(canvas, before, y))
            add_line(theme, canvas, y, text);
    }
    if (before && text->length == start && before->cursor_x == canvas->cursor_x)
        return;
    if (canvas->cursor_x < 0)
        buffer_add_text(text, "\033[?25l");
    else
        buffer_format(text, "\033[%d;%dH\033[?25h", canvas->cursor_y + 1, canvas->cursor_x + 1);
}
