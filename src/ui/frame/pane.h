/*
 * What the console asks of a pane. Only `draw` is required; any other member may be left out.
 * From `update` on, the console has a snapshot, unless `needs_no_snapshot`. ui/panes/list.h lists
 * the panes.
 */
#ifndef BUDGETTOP_UI_FRAME_PANE_H
#define BUDGETTOP_UI_FRAME_PANE_H

#include <cjson/cJSON.h>

#include "ui/frame/console.h"
#include "ui/widgets/canvas.h"

struct pane_type {
    /* Its actions beyond those of every pane, such as ACTION_FILTER. ACTION_NONE ends the list. */
    const enum action *actions;
    const char *view_help; /* what ACTION_VIEW does here, if it applies */
    uint32_t parts; /* enum snapshot_part: what it needs beyond every poll's, such as nodes */

    /* If false, `update` also runs while the pane is hidden, so that a recording holds its answers.
     */
    bool updates_only_in_view;

    bool needs_no_snapshot; /* it works before the cluster in view has answered */

    /* The console allocates a zeroed `state` of this size, and frees it after `close`. */
    size_t state_size;
    void (*open)(void *state);
    void (*close)(void *state);
    /*
     * Runs before any operation below but `select`, `withholds`, `count`, `save` and `restore`, if
     * the snapshot, an answer, the selected holder, the filter or the units have changed, or the
     * pane was restored or has just come into view. Pointers into the earlier snapshot and answers
     * are invalid by then.
     */
    void (*update)(void *state, struct console *console);
    /* `area` is blank, has the screen's whole width, and may be of any size down to 1 by 1. */
    void (*draw)(void *state, struct console *console, struct canvas *canvas, struct rect area);
    /*
     * False leaves the action to the console, which then changes the selected holder (raise, lower,
     * set, move, clear, grants, freeze), undoes the last change, or goes back (the filter, then to
     * Budgets).
     */
    bool (*act)(void *state, struct console *console, enum action action);
    /* The text of console_prompt. A failure is shown, and the prompt stays open. */
    enum status (*submit)(void *state, struct console *console, const char *prompt_name,
                          const char *text, struct error *error);
    /* From the next `update` on, the row about this name is to be selected. */
    void (*select)(void *state, const char *name);
    /* Whether one of its `actions` does not apply in its present view. */
    bool (*withholds)(const void *state, enum action action);
    /* The number on its tab, 0 for none. It is asked in view or not. */
    size_t (*count)(void *state, struct console *console);

    /* All that the user chose here, as keys of the object `view`: names, never positions. */
    void (*save)(const void *state, cJSON *view);
    /* `view` comes from a file: any key may be missing or wrong, and it may be NULL. */
    void (*restore)(void *state, const cJSON *view);
};

/* For `restore`: which of `words` the string under `key` is. Anything else is the first. */
unsigned pane_word_position(const cJSON *view, const char *key, const char *const *words,
                            unsigned count);

#define PANE_DECLARATION(id, type, ...) extern const struct pane_type type;
PANE_TABLE(PANE_DECLARATION)

/* A row of ui/panes/list.h. */
struct pane_info {
    const struct pane_type *type;
    const char *name;
    const char *title;
    bool always_has_tab;
};

extern const struct pane_info all_panes[PANE_COUNT];

/* Whether the action applies in that pane, read-only mode aside. */
bool pane_has_action(enum pane_id pane, enum action action);

#endif
