#include "ui/replay/practice.h"

#include <stdlib.h>

#include "base/clock.h"
#include "source/daily_history.h"
#include "source/sandbox/sandbox.h"
#include "ui/replay/recorded_runs.h"
#include "ui/widgets/widgets.h"

struct practice {
    struct source *sandbox; /* NULL while it is idle */
    struct short_text cluster_name;
    struct buffer assumptions; /* shown until the first key */
};

static void end_practice(struct practice *practice)
{
    source_close(practice->sandbox);
    practice->sandbox = NULL;
    buffer_free(&practice->assumptions);
}

/* Takes over `history`, and adds `history_note` to the assumptions on screen. */
static void begin(struct practice *practice, struct console *console,
                  const struct snapshot *snapshot, struct usage_history *history,
                  const char *history_note)
{
    const struct connection *before = console_connection(console);
    struct buffer assumptions = {0};
    const struct short_text cluster_name = text_short("%s", snapshot->cluster.name);
    const struct connection connection = {
        .mode = CONSOLE_PRACTICE,
        .config = before->config,
        .source = sandbox_open(snapshot, SANDBOX_SPEED, &assumptions),
        .is_readonly = before->mode != CONSOLE_REPLAY && before->is_readonly,
    };

    sandbox_inherit_history(connection.source, history);
    buffer_add_text(&assumptions, history_note);
    console_connect(console, &connection);
    *practice = (struct practice){connection.source, cluster_name, assumptions};
}

/* The sandbox uses the viewer's time zone, so each day's usage moves to the viewer's midnight. */
static enum status read_history(struct source *source, const struct snapshot *snapshot,
                                struct burn_window viewer_days, struct usage_history *history,
                                struct error *error)
{
    struct burn_window cluster_days = viewer_days;
    const enum status status = daily_history_read(source, snapshot, &cluster_days, history, error);

    for (size_t i = 0; cluster_days.starts != viewer_days.starts && i < history->count; i++) {
        const int day = (int)((history->samples[i].starts - cluster_days.starts) / DAY_SECONDS);

        history->samples[i].starts = date_midnight(viewer_days.starts, day);
    }
    return status;
}

enum status practice_begin_on_source(struct practice *practice, struct console *console,
                                     struct error *error)
{
    struct source *source = console_connection(console)->source;
    struct snapshot *snapshot = NULL;
    struct usage_history history = {0};

    if (source_read(source, &(struct read_request){.parts = PART_ALL}, &snapshot, error) !=
        STATUS_OK)
        return fail_within(error, "cannot copy the cluster for practice");

    const struct burn_window window = burn_window_for(snapshot);
    struct short_text history_note =
        text_short("History begins on %s.", date_brief_text(window.starts, window.ends).text);

    if (read_history(source, snapshot, window, &history, error) != STATUS_OK) {
        usage_history_free(&history);
        history = (struct usage_history){0};
        history_note = text_short("The cluster's history could not be read, so it begins today.");
    }
    begin(practice, console, snapshot, &history, history_note.text);
    snapshot_release(snapshot);
    return STATUS_OK;
}

static void add_steady_days(struct usage_history *history, struct burn_window window,
                            const struct holder *holder, const char *tres, struct ratio minutes)
{
    uint64_t seconds = 0;

    if (!ratio_to_count(ratio_multiply(minutes, ratio_whole(60)), ROUND_NEAREST, &seconds) ||
        seconds == 0)
        return;

    struct usage_sample sample = {arena_text(&history->arena, holder->name),
                                  arena_text(&history->arena, tres), 0, seconds};

    for (int day = 0; day < burn_window_days(&window); day++) {
        sample.starts = date_midnight(window.starts, day);
        *APPEND(history->samples, history->count) = sample;
    }
}

/* A recording keeps forecasts but no history, so history is made up from each daily rate. */
void practice_begin_on_screen(struct practice *practice, struct console *console,
                              const struct recording *recording, size_t position)
{
    const struct forecast_inputs *forecasts = console_forecasts(console);
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct snapshot *snapshot = snapshot_retain(priced->snapshot);
    const struct burn_window window = burn_window_for(snapshot);
    struct usage_history history = {0};

    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];

        for (size_t j = 0; j < holder->counters.count; j++) {
            const char *tres = holder->counters.items[j].tres;
            const struct balance balance = balance_of(priced, holder, tres);

            if (balance.is_own_tres || balance.limit_state == LIMIT_SET)
                add_steady_days(
                    &history, window, holder, tres,
                    forecast_summary_of(forecasts, &balance, &balance.rate).minutes_per_day);
        }
    }
    begin(practice, console, snapshot, &history,
          text_short("History is made up: steady use at the recorded pace since %s.",
                     date_brief_text(window.starts, window.ends).text)
              .text);
    if (recorded_runs_give(recording, position, snapshot, practice->sandbox) > 0)
        buffer_add_text(&practice->assumptions,
                        "\nOf the jobs that have ended, there are only those that were listed.");
    snapshot_release(snapshot);
    /* Keys that were typed ahead must find the first snapshot there. */
    console_advance(console);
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
               practice->cluster_name.text);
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
