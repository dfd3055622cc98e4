#include "ui/frame/action.h"

#include <stddef.h>

#include "base/text.h"

#define ALL IN_ALL_PANES
#define BUDGETS IN_PANE(PANE_BUDGETS)
#define BURNDOWN IN_PANE(PANE_BURNDOWN)
#define JOBS IN_PANE(PANE_JOBS)
#define WEIGHTS IN_PANE(PANE_WEIGHTS)
#define LOG IN_PANE(PANE_LOG)
#define DOCTOR IN_PANE(PANE_DOCTOR)
#define CLOUD IN_PANE(PANE_CLOUD)

/* clang-format off */
#define PLAIN(name, keys, help, group, panes) {name, keys, help, group, panes, NULL, 0, false}
#define IN_BAR(name, keys, help, group, panes, label, rank) \
    {name, keys, help, group, panes, label, rank, false}
#define CHANGE(name, keys, help, panes, label, rank) \
    {name, keys, help, GROUP_CHANGING, panes, label, rank, true}
#define TRAINING(name, keys, help, label, rank) \
    {name, keys, help, GROUP_TRAINING, ALL, label, rank, false}
#define DIALOG(name) {name, "", "", GROUP_DIALOG, 0, NULL, 0, false}

static const struct action_info actions[ACTION_COUNT] = {
    [ACTION_NONE] = DIALOG(""),

    [ACTION_UP] = PLAIN("up", "Up k", "up", GROUP_MOVING, ALL),
    [ACTION_DOWN] = PLAIN("down", "Down j", "down", GROUP_MOVING, ALL),
    [ACTION_LEFT] = PLAIN("left", "Left h", "left, or fold", GROUP_MOVING, ALL),
    [ACTION_RIGHT] = PLAIN("right", "Right l", "right, or unfold", GROUP_MOVING, ALL),
    [ACTION_PAGE_UP] = PLAIN("page-up", "PgUp Ctrl-B", "a page up", GROUP_MOVING, ALL),
    [ACTION_PAGE_DOWN] = PLAIN("page-down", "PgDn Ctrl-F", "a page down", GROUP_MOVING, ALL),
    [ACTION_FIRST] = PLAIN("first", "Home g", "first row", GROUP_MOVING, ALL),
    [ACTION_LAST] = PLAIN("last", "End G", "last row", GROUP_MOVING, ALL),
    [ACTION_OPEN] = PLAIN("open", "Enter", "drill in", GROUP_MOVING, ALL),
    [ACTION_BACK] = PLAIN("back", "Esc", "back out", GROUP_MOVING, ALL),

    [ACTION_BUDGETS] = PLAIN("budgets", "1", "budgets", GROUP_PANES, ALL),
    [ACTION_BURNDOWN] = PLAIN("burndown", "2", "burn-down chart", GROUP_PANES, ALL),
    [ACTION_JOBS] = PLAIN("jobs", "3", "jobs, and why they wait", GROUP_PANES, ALL),
    [ACTION_WEIGHTS] = PLAIN("weights", "4", "billing weights", GROUP_PANES, ALL),
    [ACTION_LOG] = PLAIN("log", "5", "log of changes", GROUP_PANES, ALL),
    [ACTION_DOCTOR] = PLAIN("doctor", "6", "doctor", GROUP_PANES, ALL),
    [ACTION_CLOUD] = IN_BAR("cloud", "c", "cost in the cloud", GROUP_PANES, BUDGETS | BURNDOWN,
                            "Cloud", 8),
    [ACTION_NEXT_PANE] = PLAIN("next-pane", "Tab", "next pane", GROUP_PANES, ALL),
    [ACTION_PREVIOUS_PANE] = PLAIN("previous-pane", "Shift-Tab", "previous pane", GROUP_PANES, ALL),

    [ACTION_FILTER] = IN_BAR("filter", "/ F4", "filter by name", GROUP_LOOKING,
                             BUDGETS | JOBS | WEIGHTS | LOG | DOCTOR, "Filter", 3),
    [ACTION_SORT_NEXT] = IN_BAR("sort-next", "> F6", "next order", GROUP_LOOKING, BUDGETS | JOBS,
                                "Sort", 7),
    [ACTION_SORT_PREVIOUS] = PLAIN("sort-previous", "<", "previous order", GROUP_LOOKING,
                                   BUDGETS | JOBS),
    [ACTION_SORT_REVERSE] = PLAIN("sort-reverse", "I", "reverse the order", GROUP_LOOKING,
                                  BUDGETS | JOBS),
    [ACTION_FOLD_ALL] = PLAIN("fold-all", "*", "unfold or fold all", GROUP_LOOKING, BUDGETS),
    [ACTION_UNITS] = IN_BAR("units", "U", "money, hours or raw", GROUP_LOOKING,
                            BUDGETS | BURNDOWN | JOBS | WEIGHTS | LOG, "Units", 6),
    [ACTION_RANGE] = IN_BAR("range", "z", "next span of dates", GROUP_LOOKING, BURNDOWN | CLOUD,
                            "Range", 3),
    [ACTION_VIEW] = IN_BAR("view", "v", "next view", GROUP_LOOKING, BURNDOWN | JOBS | CLOUD,
                           "View", 3),
    [ACTION_EDIT_SAMPLE] = IN_BAR("edit-sample", "e", "edit the sample job", GROUP_LOOKING, WEIGHTS,
                                  "Sample job", 2),

    [ACTION_RAISE] = CHANGE("raise", "+ F8", "raise a budget", BUDGETS | BURNDOWN | JOBS,
                            "Raise", 2),
    [ACTION_LOWER] = CHANGE("lower", "- F7", "lower a budget", BUDGETS | BURNDOWN, "Lower", 2),
    [ACTION_SET] = CHANGE("set", "=", "set a budget", BUDGETS | BURNDOWN, "Set", 2),
    [ACTION_MOVE] = CHANGE("move", "m", "move money to another", BUDGETS | BURNDOWN, "Move", 4),
    [ACTION_UNDO] = CHANGE("undo", "u", "undo a change", BUDGETS | BURNDOWN | WEIGHTS | LOG,
                           "Undo", 4),
    [ACTION_CLEAR] = CHANGE("clear", "x", "remove the limit", BUDGETS, NULL, 0),
    [ACTION_MARK] = CHANGE("mark", "Space", "mark, to change several", BUDGETS, "Mark", 9),
    [ACTION_SET_WEIGHTS] = CHANGE("set-weights", "w", "try new weights", WEIGHTS, "Set weights", 2),

    [ACTION_RECORD] = TRAINING("record", "R", "start or stop recording", "Record", 10),
    [ACTION_CAPTION] = TRAINING("caption", "N Ctrl-N", "add a caption", "Caption", 5),
    [ACTION_PRACTICE] = TRAINING("practice", "P", "enter or leave practice", "Practice", 2),
    [ACTION_PAUSE] = TRAINING("pause", "Space", "pause or play", "Play/pause", 1),
    [ACTION_STEP_FORWARD] = TRAINING("step-forward", ". t", "one step on", "Step", 2),
    [ACTION_STEP_BACK] = TRAINING("step-back", ", T", "one step back", NULL, 0),
    [ACTION_NEXT_CHAPTER] = TRAINING("next-chapter", "]", "next chapter", "Chapter", 2),
    [ACTION_PREVIOUS_CHAPTER] = TRAINING("previous-chapter", "[", "previous chapter", NULL, 0),
    [ACTION_SEEK_FORWARD] = TRAINING("seek-forward", ")", "seek on", "Seek", 5),
    [ACTION_SEEK_BACK] = TRAINING("seek-back", "(", "seek back", NULL, 0),
    [ACTION_SEEK_START] = TRAINING("seek-start", "0", "to the start", NULL, 0),
    [ACTION_SEEK_END] = TRAINING("seek-end", "Z", "to the end", NULL, 0),
    [ACTION_FASTER] = TRAINING("faster", "}", "play faster", "Faster", 6),
    [ACTION_SLOWER] = TRAINING("slower", "{", "play slower", NULL, 0),

    [ACTION_THEME] = IN_BAR("theme", "C", "next theme", GROUP_PROGRAM, ALL, "Theme", 11),
    [ACTION_REFRESH] = PLAIN("refresh", "r F5", "ask Slurm now", GROUP_PROGRAM, ALL),
    [ACTION_REDRAW] = PLAIN("redraw", "Ctrl-L", "paint the screen again", GROUP_PROGRAM, ALL),
    [ACTION_HELP] = IN_BAR("help", "? F1", "this help", GROUP_PROGRAM, ALL, "Help", 0),
    [ACTION_QUIT] = IN_BAR("quit", "q F10", "quit", GROUP_PROGRAM, ALL, "Quit", 0),

    [ACTION_TYPE] = DIALOG("type"),
    [ACTION_ACCEPT] = DIALOG("accept"),
    [ACTION_CANCEL] = DIALOG("cancel"),
    [ACTION_CONFIRM] = DIALOG("confirm"),
    [ACTION_REASON] = DIALOG("reason"),
    [ACTION_TAKE_SAFE] = DIALOG("take-safe"),
};
/* clang-format on */

const struct action_info *action_info(enum action action)
{
    return &actions[action];
}

enum action action_from_name(const char *name)
{
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        if (text_equal_caseless(actions[action].name, name))
            return action;
    }
    return ACTION_NONE;
}
