#include "ui/replay/tasks/panel.h"

#include <stdlib.h>

#include "ui/replay/tasks/judge.h"
#include "ui/widgets/widgets.h"

#define TASK_MAX_LINES 7
#define VERDICT_MAX_LINES 2

struct task_panel {
    struct judge *judge; /* NULL while it is idle */
    struct lesson_task task;
    struct arena arena;
    struct buffer description;
    enum task_progress progress;
    struct error verdict; /* as a sentence */
    uint64_t judged_serial;
};

static void end_task(struct task_panel *panel)
{
    judge_close(panel->judge);
    arena_free(&panel->arena);
    buffer_free(&panel->description);
    *panel = (struct task_panel){0};
}

static void take_verdict(struct task_panel *panel)
{
    const struct task_verdict verdict = judge_verdict(panel->judge);

    panel->progress = verdict.progress;
    if (verdict.progress == TASK_DONE)
        error_format(&panel->verdict, "Well done: the task is complete.");
    else
        error_format(&panel->verdict, "%s: %s.",
                     verdict.progress == TASK_NOT_YET ? "Not yet" : "That went wrong",
                     verdict.cause.message);
}

enum status task_panel_begin(struct task_panel *panel, struct console *console,
                             const struct recording *recording, const struct record *task,
                             struct error *error)
{
    const struct connection *connection = console_connection(console);
    enum status status = lesson_task_read(recording, task, &panel->arena, &panel->task, error);

    if (status == STATUS_OK)
        panel->judge = judge_open(&panel->task, connection->source, connection->config);
    for (size_t i = 0; status == STATUS_OK && i < panel->task.demand_count; i++)
        status = judge_check_demand(panel->judge, &panel->task.demands[i], &panel->arena, error);
    if (status != STATUS_OK) {
        end_task(panel);
        return status;
    }
    lesson_task_describe(&panel->task, &panel->description);
    take_verdict(panel);
    return STATUS_OK;
}

static void observe(void *context, struct console *console, const struct console_event *event)
{
    (void)console;
    if (event->kind == EVENT_CONNECTED)
        end_task(context);
}

/* Once it is done, the trainee is free to play on. */
static void advance(void *context, struct console *console)
{
    struct task_panel *panel = context;

    if (!panel->judge || panel->progress == TASK_DONE ||
        panel->judged_serial == console_snapshot_serial(console))
        return;
    panel->judged_serial = console_snapshot_serial(console);
    take_verdict(panel);
}

static int verdict_height(const struct task_panel *panel, int width)
{
    return int_min(widget_paragraph_height(panel->verdict.message, width), VERDICT_MAX_LINES);
}

static int footer_height(const void *context, int width)
{
    const struct task_panel *panel = context;

    if (!panel->judge)
        return 0;
    return 1 + verdict_height(panel, width - 2) +
           int_min(widget_paragraph_height(panel->description.bytes, width - 2), TASK_MAX_LINES);
}

static void draw_key(struct pen *pen, const struct console *console, enum action action,
                     const char *label)
{
    const struct short_text key = console_key_name(console, action);

    if (key.text[0] == '\0' || pen_room(pen) < (int)(text_width(key.text) + text_width(label)) + 3)
        return;
    pen_right(pen, STYLE_DIM, " %s ", label);
    pen_right(pen, STYLE_KEY, " %s", key.text);
}

static void draw_footer(void *context, struct console *console, struct canvas *canvas,
                        struct rect area)
{
    static const enum style styles[] = {
        [TASK_NOT_YET] = STYLE_DIM, [TASK_GONE_WRONG] = STYLE_DANGER, [TASK_DONE] = STYLE_GOOD};
    const struct task_panel *panel = context;
    struct pen pen = pen_at(canvas, rect_inset(area, 2, 0), 0);
    struct rect inside = widget_box(canvas, area, "Your task");
    struct rect verdict = rect_take_bottom(&inside, verdict_height(panel, inside.width));

    pen.x += (int)text_width(" Your task ");
    draw_key(&pen, console, ACTION_PRACTICE, "Back to the replay");
    draw_key(&pen, console, ACTION_SEEK_START, "Start again");
    widget_paragraph(canvas, &inside, STYLE_STRONG, panel->description.bytes);
    widget_paragraph(canvas, &verdict, styles[panel->progress], panel->verdict.message);
}

static void close_panel(void *context)
{
    end_task(context);
    free(context);
}

struct task_panel *task_panel_attach(struct console *console)
{
    static const struct companion_type type = {
        .observe = observe,
        .advance = advance,
        .footer_height = footer_height,
        .draw_footer = draw_footer,
        .close = close_panel,
    };
    struct task_panel *panel = memory_new(1, sizeof *panel);

    console_add_companion(console, &type, panel);
    return panel;
}
