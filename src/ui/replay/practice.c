#include "ui/replay/practice.h"

#include <stdlib.h>

#include "base/clock.h"
#include "source/sandbox/sandbox.h"
#include "ui/widgets.h"

struct practice {
    struct source *sandbox; /* NULL while it is idle */
    struct short_text origin;
    struct buffer assumptions; /* shown until the first key */
};

static void end_practice(struct practice *practice)
{
    source_close(practice->sandbox);
    practice->sandbox = NULL;
    buffer_free(&practice->assumptions);
}

void practice_begin(struct practice *practice, struct console *console,
                    const struct snapshot *snapshot, bool is_readonly)
{
    struct buffer assumptions = {0};
    const struct short_text origin = text_short("%s", snapshot->cluster.name);
    const struct connection connection = {
        .mode = CONSOLE_PRACTICE,
        .config = console_connection(console)->config,
        .source = sandbox_open(snapshot, SANDBOX_SPEED, &assumptions),
        .is_readonly = is_readonly,
    };

    console_connect(console, &connection);
    buffer_truncate(&assumptions, assumptions.length - 1);
    *practice = (struct practice){connection.source, origin, assumptions};
}

static void observe(void *context, struct console *console, const struct console_event *event)
{
    (void)console;
    if (event->kind == EVENT_CONNECTED)
        end_practice(context);
}

static bool act(void *context, struct console *console, enum action action)
{
    struct practice *practice = context;

    (void)console;
    (void)action;
    buffer_free(&practice->assumptions);
    return false;
}

static int footer_height(const void *context, int width)
{
    const struct practice *practice = context;

    if (practice->sandbox == NULL)
        return 0;
    if (practice->assumptions.length == 0)
        return 1;
    return 1 + widget_paragraph_height(practice->assumptions.bytes, width - 2);
}

static void draw_footer(void *context, struct console *console, struct canvas *canvas,
                        struct rect area)
{
    const struct practice *practice = context;
    const struct rect band = rect_take_bottom(&area, 1);
    struct rect notes = rect_inset(area, 1, 0);
    struct pen pen = pen_at(canvas, band, 0);

    (void)console;
    widget_paragraph(canvas, &notes, STYLE_WARNING, buffer_text(&practice->assumptions));
    canvas_fill(canvas, band, STYLE_BADGE_WARNING, " ");
    pen_format(&pen, STYLE_BADGE_WARNING, " PRACTICE on a copy of %s: nothing here is real.",
               practice->origin.text);
    pen_right(&pen, STYLE_BADGE_WARNING, " %s a second ", duration_brief_text(SANDBOX_SPEED).text);
}

static void close_practice(void *context)
{
    end_practice(context);
    free(context);
}

struct practice *practice_attach(struct console *console)
{
    static const struct companion_type type = {
        .observe = observe,
        .act = act,
        .footer_height = footer_height,
        .draw_footer = draw_footer,
        .close = close_practice,
    };
    struct practice *practice = memory_new(1, sizeof *practice);

    console_add_companion(console, &type, practice);
    return practice;
}
