/* All that a key can do. One table drives the keys, the help, the bottom bar and read-only mode. */
#ifndef BUDGETTOP_UI_FRAME_ACTION_H
#define BUDGETTOP_UI_FRAME_ACTION_H

#include <stdbool.h>

#include "ui/panes/list.h"

enum action {
    ACTION_NONE,

    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_OPEN,
    ACTION_BACK,

    ACTION_FIRST_PANE, /* one for each pane: see ACTION_SHOW */
    ACTION_LAST_PANE = ACTION_FIRST_PANE + PANE_COUNT - 1,
    ACTION_NEXT_PANE,
    ACTION_PREVIOUS_PANE,
    ACTION_NEXT_CLUSTER,

    ACTION_FILTER,
    ACTION_SORT_NEXT,
    ACTION_SORT_PREVIOUS,
    ACTION_SORT_REVERSE,
    ACTION_FOLD_ALL,
    ACTION_UNITS,
    ACTION_RANGE, /* the next span of dates */
    ACTION_VIEW,  /* the pane's next grouping or choice of rows */
    ACTION_EDIT_SAMPLE,
    ACTION_BOXES,

    ACTION_RAISE,
    ACTION_LOWER,
    ACTION_SET,
    ACTION_MOVE,
    ACTION_SPLIT,
    ACTION_UNDO,
    ACTION_CLEAR,
    ACTION_MARK,
    ACTION_ADD_GRANT,
    ACTION_END_GRANT,
    ACTION_FREEZE,
    ACTION_REFUND,
    ACTION_SET_WEIGHTS,

    ACTION_RECORD,
    ACTION_CAPTION,
    ACTION_PRACTICE,
    ACTION_FREE_PRACTICE,
    ACTION_PAUSE,
    ACTION_STEP_FORWARD,
    ACTION_STEP_BACK,
    ACTION_NEXT_CHAPTER,
    ACTION_PREVIOUS_CHAPTER,
    ACTION_SEEK_FORWARD,
    ACTION_SEEK_BACK,
    ACTION_SEEK_START,
    ACTION_SEEK_END,
    ACTION_FASTER,
    ACTION_SLOWER,

    ACTION_THEME,
    ACTION_REFRESH,
    ACTION_REDRAW,
    ACTION_HELP,
    ACTION_QUIT,

    /* In prompts and dialogs, whose keys are fixed. */
    ACTION_TYPE,
    ACTION_ACCEPT,
    ACTION_CANCEL,
    ACTION_CONFIRM,
    ACTION_REASON,
    ACTION_TAKE_SAFE,

    ACTION_COUNT,
};

/* The action that brings a pane into view. */
#define ACTION_SHOW(pane) ((enum action)(ACTION_FIRST_PANE + (pane)))

enum action_group {
    GROUP_MOVING,
    GROUP_PANES,
    GROUP_LOOKING,
    GROUP_CHANGING,
    GROUP_TRAINING, /* only while a companion (ui/frame/control.h) offers it; wins a shared key */
    GROUP_PROGRAM,
    GROUP_DIALOG,
};

struct action_info {
    const char *name; /* in [keys] and in recordings, so it never changes */
    const char *keys; /* the default: names of keys, with spaces */
    const char *help;
    enum action_group group;
    bool is_in_every_pane; /* or else only in those that list it among their `actions` */
    const char *label;     /* in the bottom bar; NULL if it is never there */
    int bar_rank;          /* when the bar is short, the highest goes first */
    bool mutates;          /* leads to a write, so read-only mode has no such action */
};

const struct action_info *action_info(enum action action);
/* ACTION_NONE if there is none. */
enum action action_from_name(const char *name);

#endif
