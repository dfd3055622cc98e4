#include "ui/replay/practice.h"

#include <stdlib.h>

#include "base/clock.h"
#include "source/daily_history.h"
#include "source/sandbox/sandbox.h"
#include "ui/widgets/widgets.h"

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

/* Takes over `past`, and says `about_past` among its assumptions. */
static void begin(struct practice *practice, struct console *console,
                  const struct snapshot *snapshot, struct usage_history *past,
                  const char *about_past)
{
    const struct connection *before = console_connection(console);
    struct buffer assumptions = {0};
    const struct short_text origin = text_short("%s", snapshot->cluster.name);
    const struct connection connection = {
        .mode = CONSOLE_PRACTICE,
        .config = before->config,
        .source = sandbox_open(snapshot, SANDBOX_SPEED, &assumptions),
        .is_readonly = before->mode != CONSOLE_REPLAY && before->is_readonly,
    };

    sandbox_inherit_history(connection.source, past);
    buffer_add_text(&assumptions, about_past);
    console_connect(console, &connection);
    *practice = (struct practice){connection.source, origin, assumptions};
}

/* The copy keeps the viewer's time, so each of the cluster's days becomes one of the viewer's. */
static enum status read_days(struct source *source, const struct snapshot *snapshot,
                             struct burn_window viewers, struct usage_history *past,
                             struct error *error)
{
    struct burn_window clusters = viewers;
    const enum status status = daily_history_read(source, snapshot, &clusters, past, error);

    for (size_t i = 0; clusters.starts != viewers.starts && i < past->count; i++) {
        const int day = (int)((past->samples[i].starts - clusters.starts) / DAY_SECONDS);

        past->samples[i].starts = date_midnight(viewers.starts, day);
    }
    return status;
}

enum status practice_begin_on_source(struct practice *practice, struct console *console,
                                     struct error *error)
{
    struct source *source = console_connection(console)->source;
    struct snapshot *snapshot = NULL;
    struct usage_history past = {0};

    if (source_read(source, &(struct read_request){.parts = PART_ALL}, &snapshot, error) !=
        STATUS_OK)
        return fail_within(error, "cannot copy the cluster for practice");

    const struct burn_window window = burn_window_for(snapshot);
    struct short_text about_past =
        text_short("History begins on %s.", date_brief_text(window.starts, window.ends).text);

    if (read_days(source, snapshot, window, &past, error) != STATUS_OK) {
        usage_history_free(&past);
        past = (struct usage_history){0};
        about_past = text_short("The cluster's history could not be read, so it begins today.");
    }
    begin(practice, console, snapshot, &past, about_past.text);
    snapshot_release(snapshot);
    return STATUS_OK;
}

static void add_steady_days(struct usage_history *past, struct burn_window window,
                            const struct holder *holder, const char *tres, struct ratio minutes)
{
    uint64_t seconds = 0;

    if (!ratio_to_count(ratio_multiply(minutes, ratio_whole(60)), ROUND_NEAREST, &seconds) ||
        seconds == 0)
        return;

    struct usage_sample sample = {arena_text(&past->arena, holder->name),
                                  arena_text(&past->arena, tres), 0, seconds};

    for (int day = 0; day < burn_window_days(&window); day++) {
        sample.starts = date_midnight(window.starts, day);
        *APPEND(past->samples, past->count) = sample;
    }
}

/* A recording has no history but what forecasts made of it, so that is worked backwards. */
void practice_begin_on_screen(struct practice *practice, struct console *console)
{
    const struct forecast_inputs *forecasts = console_forecasts(console);
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct snapshot *snapshot = priced->snapshot;
    const struct burn_window window = burn_window_for(snapshot);
    struct usage_history past = {0};

    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];

        for (size_t j = 0; j < holder->counters.count; j++) {
            const char *tres = holder->counters.items[j].tres;
            const struct balance balance = balance_of(priced, holder, tres);

            if (balance.is_own_tres || balance.limit_state == LIMIT_SET)
                add_steady_days(
                    &past, window, holder, tres,
                    forecast_summary_of(forecasts, &balance, &balance.rate).minutes_per_day);
        }
    }
    begin(practice, console, snapshot, &past,
          text_short("History is made up: steady use at the recorded pace since %s.",
                     date_brief_text(window.starts, window.ends).text)
              .text);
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

    if (!practice->sandbox)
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
