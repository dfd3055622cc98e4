/* The theme key. Themes are files, often in a home folder on NFS, so a child reads them. */
#include <string.h>

#include "ui/frame/state.h"
#include "ui/terminal/theme_search.h"

static enum status read_theme(struct source *source, void *context, struct buffer *answer,
                              struct error *error)
{
    (void)source;
    (void)error;
    const struct console *console = context;
    struct theme theme = console->theme;
    for (int step = 0; step < console->theme_steps; step++)
        theme_load_next(&theme);
    buffer_add(answer, &theme, sizeof theme);
    return STATUS_OK;
}

static void announce_theme(struct console *console)
{
    console_say(console, STYLE_DIM, "Theme: %s", console->theme.name);
    console->wants_redraw = true;
}

bool console_collect_theme(struct console *console)
{
    if (!console->theme_read || !task_advance(console->theme_read))
        return false;
    const struct buffer *bytes = NULL;
    struct error error;
    if (task_result(console->theme_read, &bytes, &error) == STATUS_OK &&
        bytes->length == sizeof console->theme)
        memcpy(&console->theme, bytes->bytes, sizeof console->theme);
    task_free(console->theme_read);
    console->theme_read = NULL;
    announce_theme(console);
    return true;
}

void console_begin_next_theme(struct console *console)
{
    /* A replay has no source, and so no tasks. */
    if (!console->connection.source) {
        theme_load_next(&console->theme);
        announce_theme(console);
        return;
    }
    console->theme_steps = console->theme_read ? console->theme_steps + 1 : 1;
    task_free(console->theme_read);
    console->theme_read = task_start(console->connection.source, TASK_READS, read_theme, console);
    console_collect_theme(console);
}
