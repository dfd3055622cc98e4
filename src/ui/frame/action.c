#include "ui/frame/action.h"

#include <stddef.h>

#include "base/text.h"

/* In which panes an action applies. A pane gets it first (`act`), then ui/frame/input.c. */
#define ALL true
#define SOME false

/* clang-format off */
#define PLAIN(name, keys, help, group, panes) {name, keys, help, group, panes, NULL, 0, false}
#define IN_BAR(name, keys, help, group, panes, label, rank) \
    {name, keys, help, group, panes, label, rank, false}
#define CHANGE(name, keys, help, label, rank) \
    {name, keys, help, GROUP_CHANGING, SOME, label, rank, true}
#define TRAINING(name, keys, help, label, rank) \
    {name, keys, help, GROUP_TRAINING, ALL, label, rank, false}
#define SHOW_PANE(id, type, name, title, keys, help, always_has_tab) \
    [ACTION_SHOW(id)] = PLAIN(name, keys, help, GROUP_PANES, ALL),
#define DIALOG(name) {name, "", "", GROUP_DIALOG, false, NULL, 0, false}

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

    PANE_TABLE(SHOW_PANE)
    [ACTION_NEXT_PANE] = PLAIN("next-pane", "Tab", "next pane", GROUP_PANES, ALL),
    [ACTION_PREVIOUS_PANE] = PLAIN("previous-pane", "Shift-Tab", "previous pane", GROUP_PANES, ALL),
    [ACTION_NEXT_CLUSTER] = IN_BAR("next-cluster", "M", "next cluster", GROUP_PANES, ALL, "Cluster", 1),

    [ACTION_FILTER] = IN_BAR("filter", "/ F4", "filter by name", GROUP_LOOKING, SOME, "Filter", 3),
    [ACTION_SORT_NEXT] = IN_BAR("sort-next", "> F6", "next order", GROUP_LOOKING, SOME, "Sort", 7),
    [ACTION_SORT_PREVIOUS] = PLAIN("sort-previous", "<", "previous order", GROUP_LOOKING, SOME),
    [ACTION_SORT_REVERSE] = PLAIN("sort-reverse", "I", "reverse the order", GROUP_LOOKING, SOME),
    [ACTION_FOLD_ALL] = PLAIN("fold-all", "*", "unfold or fold all", GROUP_LOOKING, SOME),
    [ACTION_UNITS] = IN_BAR("units", "U", "money, hours or raw", GROUP_LOOKING, SOME, "Units", 6),
    [ACTION_RANGE] = IN_BAR("range", "z", "next span of dates", GROUP_LOOKING, SOME, "Range", 3),
    [ACTION_VIEW] = IN_BAR("view", "v", "next view", GROUP_LOOKING, SOME, "View", 3),
    [ACTION_EDIT_SAMPLE] = IN_BAR("edit-sample", "e", "edit the sample job", GROUP_LOOKING, SOME,
                                  "Sample job", 2),
    [ACTION_BOXES] = IN_BAR("boxes", "b", "hide or show the boxes", GROUP_LOOKING, SOME, "Boxes", 9),

    [ACTION_RAISE] = CHANGE("raise", "+ F8", "raise a budget", "Raise", 2),
    [ACTION_LOWER] = CHANGE("lower", "- F7", "lower a budget", "Lower", 2),
    [ACTION_SET] = CHANGE("set", "=", "set a budget", "Set", 2),
    [ACTION_MOVE] = CHANGE("move", "m", "move money to another", "Move", 4),
    [ACTION_SPLIT] = CHANGE("split", "%", "split evenly among marks", "Split", 9),
    /* See ui/frame/undo.c. */
    [ACTION_UNDO] = CHANGE("undo", "u", "undo a change", "Undo", 4),
    [ACTION_CLEAR] = CHANGE("clear", "x", "remove the limit", NULL, 0),
    [ACTION_MARK] = CHANGE("mark", "Space", "mark, to change several", "Mark", 9),
    [ACTION_ADD_GRANT] = CHANGE("add-grant", "A", "add a grant or allowance", "Add grant", 8),
    [ACTION_END_GRANT] = CHANGE("end-grant", "E", "end a grant now", "End grant", 9),
    [ACTION_FREEZE] = CHANGE("freeze", "F", "freeze or unfreeze", "Freeze", 8),
    [ACTION_REFUND] = CHANGE("refund", "B", "give a job's cost back", "Refund", 2),
    [ACTION_SET_WEIGHTS] = CHANGE("set-weights", "w", "try new weights", "Set weights", 2),

    [ACTION_RECORD] = TRAINING("record", "R", "start or stop recording", "Record", 10),
    [ACTION_CAPTION] = TRAINING("caption", "N Ctrl-N", "add a caption", "Caption", 5),
    [ACTION_PRACTICE] = TRAINING("practice", "P", "enter or leave practice", "Practice", 2),
    [ACTION_FREE_PRACTICE] = TRAINING("free-practice", "p", "practise with no task", NULL, 0),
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
