/* The Jobs pane's lower part: why the selected job waits, or what it costs. */
#include <stdlib.h>

#include "query/why_text.h"
#include "ui/panes/jobs/jobs.h"
#include "ui/widgets/widgets.h"

#define LABEL_COLUMNS 14

enum style jobs_detail_style(const struct diagnosis *diagnosis)
{
    const bool is_held =
        diagnosis->cause == CAUSE_BUDGET || diagnosis->cause == CAUSE_UNSEEN_BUDGET;
    const bool will_be_killed = diagnosis->cause == CAUSE_NONE && diagnosis->shortfall_count;
    return is_held || will_be_killed ? STYLE_DANGER : STYLE_NORMAL;
}

static void draw_title(struct canvas *canvas, struct rect line, const struct job *job)
{
    char *title = memory_format("%s%s%s", job->label, *job->name ? " " : "", job->name);
    widget_rule(canvas, line, title);
    free(title);
}

/* At the right end of the rule, where it takes no line from the explanation. */
static void draw_raise_hint(struct console *console, const struct diagnosis *diagnosis,
                            struct canvas *canvas, struct rect line)
{
    if (!diagnosis->shortfall_count || diagnosis->shortfalls[0].raise_minutes == UNLIMITED ||
        !console_offers(console, ACTION_RAISE))
        return;
    const struct shortfall *first = &diagnosis->shortfalls[0];
    const struct short_text key = console_key_name(console, ACTION_RAISE);
    struct pen pen = pen_at(canvas, rect_inset(line, 2, 0), 0);
    pen_skip(&pen, line.width / 3);
    if (pen_right(
            &pen, STYLE_NORMAL, " Raise %s to %s it ",
            budget_owner_of(console_priced_snapshot(console)->snapshot, first->limit.holder)->name,
            diagnosis->cause == CAUSE_NONE || diagnosis->would_be_killed ? "save" : "release"))
        pen_right(&pen, STYLE_KEY, " %s", key.text);
}

/* Whole or not at all, so that no figure or command is cut. False once the area is too short. */
static bool draw_line(const struct explanation_line *line, struct canvas *canvas, struct rect *area)
{
    const int label_columns = int_max(LABEL_COLUMNS, (int)text_width(line->label) + 1);
    const int height = widget_paragraph_height(line->text, int_max(1, area->width - label_columns));
    const bool fits = height <= area->height;
    if (fits && (!line->is_command || height == 1))
        widget_field(canvas, area, label_columns, line->label,
                     line->is_command ? STYLE_ACCENT : STYLE_NORMAL, line->text);
    return fits;
}

void jobs_detail_draw(struct console *console, const struct job_list *list, const struct job *job,
                      struct canvas *canvas, struct rect area)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    struct diagnosis diagnosis = job_list_diagnosis(list, job);
    const struct explanation explanation =
        explanation_of(priced, &diagnosis, console_units(console) == UNITS_MONEY);
    const struct rect rule = rect_take_top(&area, 1);
    draw_title(canvas, rule, job);
    draw_raise_hint(console, &diagnosis, canvas, rule);
    area = rect_inset(area, 1, 0);
    widget_paragraph(canvas, &area, jobs_detail_style(&diagnosis),
                     arena_format(&diagnosis.arena, "It %s.", explanation.headline));
    /* A later line would be read as belonging to the limit above the one that was left out. */
    size_t drawn = 0;
    while (drawn < explanation.count && draw_line(&explanation.lines[drawn], canvas, &area))
        drawn++;
    diagnosis_free(&diagnosis);
}
