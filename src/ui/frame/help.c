/* The keys on the screen: the bottom bar and the help, both from the action table. */
#include "change/permission.h"
#include "ui/frame/state.h"
#include "ui/widgets.h"

#define HINT_GAP 2
#define KEYS_COLUMNS 12
#define COLUMN_WIDTH 37
#define MAX_COLUMNS 3
#define MAX_LINES (ACTION_COUNT * 2)

/* A coordinator is offered a change only on a row that Slurm would let them change. */
static bool role_permits(const struct console *console, enum action action)
{
    struct error why;
    if (!action_info(action)->mutates || action == ACTION_UNDO || console->pane == PANE_JOBS)
        return true;
    const struct snapshot *snapshot = console->ledger->snapshot;
    if (action == ACTION_SET_WEIGHTS)
        return permission_check_weights(snapshot, &why) == STATUS_OK;
    const struct holder *holder = console_holder(console);
    return holder && permission_check_limit(snapshot, holder, &why) == STATUS_OK;
}

static bool is_bound_here(const struct console *console, enum action action)
{
    return console->keymap.keys[action][0] != PRESS_NONE && console_allows(console, action);
}

static int hint_width(const struct console *console, enum action action)
{
    const char *label = action_info(action)->label;
    if (!label || !is_bound_here(console, action) || !role_permits(console, action))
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

void help_draw_bar(const struct console *console, struct canvas *canvas, struct rect line)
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

struct help_line {
    struct short_text keys;
    const char *text; /* NULL for a blank line */
    bool is_title;
};

struct help {
    struct help_line lines[MAX_LINES];
    int count;
};

static void add_title(struct help *help, const char *title)
{
    help->count += help->count > 0;
    help->lines[help->count++] = (struct help_line){.text = title, .is_title = true};
}

static void add_line(struct help *help, const char *keys, const char *text)
{
    help->lines[help->count++] = (struct help_line){text_short("%s", keys), text, false};
}

static void add_action(struct help *help, const struct console *console, enum action action)
{
    struct short_text keys = console_key_name(console, action);
    for (size_t i = 1; i < KEYS_PER_ACTION && console->keymap.keys[action][i] != PRESS_NONE; i++) {
        struct short_text more =
            text_short("%s %s", keys.text, key_text(console->keymap.keys[action][i]).text);
        if (text_width(more.text) < KEYS_COLUMNS)
            keys = more;
    }
    add_line(help, keys.text, action_info(action)->help);
}

static void add_group(struct help *help, const struct console *console, enum action_group group,
                      const char *title)
{
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        if (action_info(action)->group != group || !is_bound_here(console, action))
            continue;
        if (title)
            add_title(help, title);
        title = NULL;
        add_action(help, console, action);
    }
}

static void gather(struct help *help, const struct console *console, const struct canvas *canvas)
{
    add_group(help, console, GROUP_CHANGING, "Changing (you confirm first)");
    add_group(help, console, GROUP_LOOKING, "Looking");
    add_group(help, console, GROUP_TRAINING, "Training");
    add_group(help, console, GROUP_PROGRAM, "The program");
    add_title(help, "In a bar");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_SPENT), "spent");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_PROMISED), "promised to running jobs");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_FREE), "free");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_BLOCKED), "left, but blocked");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_TICK), "today, at an even pace");
    add_group(help, console, GROUP_PANES, "Panes");
    add_group(help, console, GROUP_MOVING, "Moving");
}

static void draw_line(const struct help_line *line, struct pen pen)
{
    if (!line->text)
        return;
    if (!line->is_title) {
        pen_text(&pen, STYLE_KEY, line->keys.text);
        pen_skip(&pen, int_max(1, KEYS_COLUMNS - (int)text_width(line->keys.text)));
    }
    pen_text(&pen, line->is_title ? STYLE_STRONG : STYLE_NORMAL, line->text);
}

/* Fills `starts` with the first line of each column, never inside a group. Returns the height. */
static int break_columns(const struct help *help, int columns, int *starts)
{
    for (int height = help->count / columns;; height++) {
        for (int column = 0; column < columns; column++) {
            int next = int_min(help->count, starts[column] + height + 1);
            if (starts[column] + height >= help->count)
                next = help->count;
            else
                while (next > starts[column] &&
                       (next == help->count || !help->lines[next].is_title))
                    next--;
            starts[column + 1] = next;
        }
        if (starts[columns] == help->count)
            return height;
    }
}

void help_draw(struct console *console, struct canvas *canvas, struct rect area)
{
    struct help help = {0};
    int starts[MAX_COLUMNS + 1] = {0};
    gather(&help, console, canvas);
    int columns = int_max(1, int_min(MAX_COLUMNS, (area.width - 4) / COLUMN_WIDTH));
    int height = break_columns(&help, columns, starts);
    struct short_text title = text_short("Keys in %s", console->panes[console->pane].type->title);
    struct rect inside =
        widget_dialog(canvas, area, columns * COLUMN_WIDTH, height, STYLE_ACCENT, title.text);
    console->help_top = int_max(0, int_min(console->help_top, height - inside.height));
    widget_scroll_bar(canvas, (struct rect){inside.x + inside.width, inside.y, 1, inside.height},
                      (size_t)console->help_top, (size_t)height);
    for (int column = 0; column < columns; column++) {
        struct rect strip = rect_take_left(&inside, COLUMN_WIDTH);
        for (int i = starts[column]; i < starts[column + 1]; i++)
            draw_line(&help.lines[i],
                      pen_at(canvas, strip, i - starts[column] - console->help_top));
    }
}
