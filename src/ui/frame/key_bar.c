/* The bottom bar: as many of the action table's keys as fit. */
#include "rules/permission.h"
#include "ui/frame/state.h"
#include "ui/widgets/widgets.h"

#define HINT_GAP 2

/* A coordinator is offered a change only on a row that Slurm would let them change. */
static bool role_permits(const struct console *console, enum action action)
{
    struct error why;
    if (!action_info(action)->mutates || action == ACTION_UNDO || console->pane == PANE_JOBS)
        return true;
    const struct snapshot *snapshot = console->priced->snapshot;
    if (action == ACTION_SET_WEIGHTS)
        return permission_check_weights(snapshot, &why) == STATUS_OK;
    const struct holder *holder = console_holder(console);
    return holder && permission_check_limit(snapshot, holder, &why) == STATUS_OK;
}

static int hint_width(const struct console *console, enum action action)
{
    const char *label = action_info(action)->label;
    if (!label || !console_has_key_for(console, action) || !role_permits(console, action))
        return 0;
    return (int)(text_width(console_key_name(console, action).text) + 1 + text_width(label)) +
           HINT_GAP;
}

static void draw_hint(const struct console *console, enum action action, struct pen *pen)
{
    int start = pen->x;
    widget_hint(pen, console_key_name(console, action).text, action_info(action)->label);
    canvas_add_target(pen->canvas, (struct rect){start, pen->y, pen->x - start, 1}, action, 1);
}

void key_bar_draw(const struct console *console, struct canvas *canvas, struct rect line)
{
    struct pen pen = pen_at(canvas, rect_inset(line, 1, 0), 0);
    int widths[ACTION_COUNT];
    int total = -HINT_GAP;
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        widths[action] = hint_width(console, action);
        total += widths[action];
    }
    while (total > pen_room(&pen)) {
        enum action worst = ACTION_NONE;
        for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
            if (widths[action] > 0 && action_info(action)->bar_rank >= action_info(worst)->bar_rank)
                worst = action;
        }
        total -= widths[worst];
        widths[worst] = 0;
    }
    int spare = pen_room(&pen) - total;
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        if (action == ACTION_HELP)
            pen_skip(&pen, spare);
        if (widths[action] > 0)
            draw_hint(console, action, &pen);
    }
}
