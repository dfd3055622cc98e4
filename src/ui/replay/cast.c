#include "ui/replay/cast.h"

#include <inttypes.h>
#include <stdlib.h>

#include "ui/replay/playback.h"
#include "ui/terminal/theme.h"

/* Data that changes faster than this is not drawn each time; an action always is. */
#define SHORTEST_FRAME_MS 100
#define LONGEST_FRAME_MS 1000

static int64_t recorded_clock(const void *playback)
{
    return playback_clock(playback);
}

static int cast_footer_height(const void *playback, int width)
{
    return playback_footer_height(playback, width);
}

static void draw_footer(void *playback, struct console *console, struct canvas *canvas,
                        struct rect area)
{
    (void)console;
    playback_draw_footer(playback, "Replay", canvas, area);
}

static void close_playback(void *playback)
{
    playback_close(playback);
    free(playback);
}

static void add_color(struct color color, uint32_t base, struct buffer *text)
{
    if (color.kind == COLOR_KIND_PALETTE)
        buffer_format(text, ";%u", base + color.value);
    else if (color.kind == COLOR_KIND_RGB)
        buffer_format(text, ";%u;2;%u;%u;%u", base + 8, color.value >> 16, color.value >> 8 & 0xff,
                      color.value & 0xff);
}

static void add_appearance(struct appearance appearance, struct buffer *text)
{
    buffer_format(text, "\033[0%s%s%s", appearance.is_bold ? ";1" : "",
                  appearance.is_dim ? ";2" : "", appearance.is_reversed ? ";7" : "");
    add_color(appearance.foreground, 30, text);
    add_color(appearance.background, 40, text);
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
            add_appearance(theme_appearance(theme, DEPTH_TRUE, cell->style, cell->is_selected),
                           text);
        cell_add_text(cell, text);
    }
    buffer_add_text(text, "\033[0m");
}

/* Adds escape sequences for the lines that differ from `before`, or for all if that is NULL. */
static void add_screen(const struct theme *theme, const struct canvas *canvas,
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

static void write_event(FILE *output, int64_t play_ms, char code, const char *text)
{
    struct buffer line = {0};

    buffer_format(&line, "[%" PRId64 ".%03d, \"%c\", ", play_ms / 1000, (int)(play_ms % 1000),
                  code);
    text_add_json(&line, text);
    (void)fprintf(output, "%s]\n", line.bytes);
    buffer_free(&line);
}

static void write_chapters(FILE *output, const struct playback *playback, size_t from)
{
    for (size_t i = from; i < playback->position; i++) {
        const struct record *record = &playback->recording->records[i];
        struct buffer label = {0};

        if (record->kind != RECORD_CAPTION)
            continue;
        text_add_safe(&label, record->name);
        write_event(output, playback->play_ms, 'm', buffer_text(&label));
        buffer_free(&label);
    }
}

/* Returns the new screen, and frees the one before. */
static struct canvas *write_screen(FILE *output, struct console *console, int64_t play_ms,
                                   struct rect size, struct canvas *before)
{
    struct canvas *screen = canvas_new(size.width, size.height, console_is_ascii(console));
    struct buffer escapes = {0};

    console_advance(console);
    console_draw(console, screen);
    add_screen(console_theme(console), screen, before, &escapes);
    if (escapes.length > 0)
        write_event(output, play_ms, 'o', escapes.bytes);
    buffer_free(&escapes);
    canvas_free(before);
    return screen;
}

static int64_t next_frame_ms(const struct playback *playback)
{
    const struct recording *recording = playback->recording;
    const int64_t *play_ms = playback->timeline.play_ms;
    const int64_t latest_ms = playback->play_ms + LONGEST_FRAME_MS;

    for (size_t i = playback->position; i < recording->record_count && play_ms[i] < latest_ms; i++)
        if (recording->records[i].kind == RECORD_ACTION ||
            play_ms[i] >= playback->play_ms + SHORTEST_FRAME_MS)
            return play_ms[i];
    return latest_ms;
}

enum status cast_export(struct console *console, struct recording *recording, int width, int height,
                        FILE *output, struct error *error)
{
    static const struct companion_type type = {
        .clock = recorded_clock,
        .footer_height = cast_footer_height,
        .draw_footer = draw_footer,
        .close = close_playback,
    };
    struct playback *playback = memory_new(1, sizeof *playback);
    const enum status status = playback_open(playback, recording, console, error);
    struct canvas *screen = NULL;

    console_add_companion(console, &type, playback);
    if (status != STATUS_OK)
        return status;
    (void)fprintf(output,
                  "{\"version\": 2, \"width\": %d, \"height\": %d, \"timestamp\": %" PRId64 "}\n",
                  width, height, recording->started);
    for (size_t written = 0; playback->damage.message[0] == '\0';) {
        write_chapters(output, playback, written);
        written = playback->position;
        screen = write_screen(output, console, playback->play_ms,
                              (struct rect){0, 0, width, height}, screen);
        if (written == recording->record_count)
            break;
        playback_go_to_time(playback, console, next_frame_ms(playback));
    }
    canvas_free(screen);
    return playback->damage.message[0] == '\0' ? STATUS_OK
                                               : fail(error, "%s", playback->damage.message);
}
