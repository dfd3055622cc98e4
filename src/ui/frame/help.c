/* The help: the keys of the pane in view, from the action table. */
#include "ui/frame/state.h"
#include "ui/widgets/widgets.h"

#define KEYS_COLUMNS 12
#define COLUMN_WIDTH 37
#define MAX_COLUMNS 3
#define MAX_LINES (ACTION_COUNT * 2)

struct help_line {
    struct short_text keys;
    const char *text; /* NULL for a blank line */
    bool is_title;
    int keys_columns; /* the same throughout a group */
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
    struct help_line *line = &help->lines[help->count++];
    int columns = int_max(line[-1].keys_columns, (int)text_width(keys) + 2);
    *line = (struct help_line){text_short("%s", keys), text, false, columns};
    while (!(--line)->is_title)
        line->keys_columns = columns;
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
    add_line(help, keys.text,
             action == ACTION_VIEW ? console->panes[console->pane].type->view_help
                                   : action_info(action)->help);
}

static void add_group(struct help *help, const struct console *console, enum action_group group,
                      const char *title)
{
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        if (action_info(action)->group != group || !console_has_key_for(console, action))
            continue;
        if (title)
            add_title(help, title);
        title = NULL;
        add_action(help, console, action);
    }
}

static void add_legend(struct help *help, const struct canvas *canvas)
{
    add_title(help, "In a bar");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_SPENT), "spent");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_PROMISED), "promised to running jobs");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_FREE), "free");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_BLOCKED), "left, but blocked");
    add_line(help, canvas_symbol(canvas, SYMBOL_BAR_TICK), "today, at an even pace");
}

static void collect_lines(struct help *help, const struct console *console,
                          const struct canvas *canvas)
{
    add_group(help, console, GROUP_CHANGING, "Changing (you confirm first)");
    add_group(help, console, GROUP_TRAINING, "Training");
    add_group(help, console, GROUP_LOOKING, "Looking");
    add_group(help, console, GROUP_PANES, "Panes");
    if (console->pane == PANE_BUDGETS)
        add_legend(help, canvas);
    add_group(help, console, GROUP_PROGRAM, "The program");
    add_group(help, console, GROUP_MOVING, "Moving");
}

static void draw_line(const struct help_line *line, struct pen pen)
{
    if (!line->text)
        return;
    if (!line->is_title) {
        pen_text(&pen, STYLE_KEY, line->keys.text);
        pen_skip(&pen, line->keys_columns - (int)text_width(line->keys.text));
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
    collect_lines(&help, console, canvas);
    int columns = int_max(1, int_min(MAX_COLUMNS, (area.width - 4) / COLUMN_WIDTH));
    int height = break_columns(&help, columns, starts);
    struct short_text title = text_short("Keys in %s", all_panes[console->pane].title);
    struct rect inside =
        widget_dialog(canvas, area, columns * COLUMN_WIDTH, height, STYLE_ACCENT, title.text);
    console->help_top = int_max(0, int_min(console->help_top, height - inside.height));
    widget_scroll_bar(canvas, (struct rect){inside.x + inside.width, inside.y, 1, inside.height},
                      (size_t)console->help_top, (size_t)height);
    struct pen edge = {canvas, inside.x, inside.y + inside.height, inside.x + inside.width};
    if (console->help_top + inside.height < height)
        pen_right(&edge, STYLE_KEY, " %s more ", canvas_symbol(canvas, SYMBOL_DOWN));
    for (int column = 0; column < columns; column++) {
        struct rect strip = rect_take_left(&inside, COLUMN_WIDTH);
        for (int i = starts[column]; i < starts[column + 1]; i++)
            draw_line(&help.lines[i],
                      pen_at(canvas, strip, i - starts[column] - console->help_top));
    }
}
