/*
 * What the console asks of a pane. `state` is what `open` returned. From `update` on, the console
 * has a ledger. Operations marked optional may be NULL.
 */
#ifndef BUDGETTOP_UI_FRAME_PANE_H
#define BUDGETTOP_UI_FRAME_PANE_H

#include <cjson/cJSON.h>

#include "ui/frame/console.h"
#include "ui/widgets/canvas.h"

struct pane_type {
    const char *name;      /* in recordings, so it never changes: "burndown" */
    const char *title;     /* on its tab: "Burn-down" */
    const char *view_help; /* what ACTION_VIEW does here, if it applies */
    uint32_t parts; /* enum snapshot_part: what it needs beyond every poll's, such as nodes */

    void *(*open)(void);
    void (*close)(void *state);
    /*
     * Runs before any operation below but `select`, `count`, `save` and `restore`, if the ledger,
     * an answer, the selected holder, the filter or the units have changed, or the pane was
     * restored or has just come into view. Pointers into the earlier ledger and answers are dead by
     * then.
     */
    void (*update)(void *state, struct console *console);
    /* `area` is blank, has the screen's whole width, and may be of any size down to 1 by 1. */
    void (*draw)(void *state, struct console *console, struct canvas *canvas, struct rect area);
    /*
     * False leaves the action to the console, which then changes the selected holder (raise, lower,
     * set, move, clear), undoes the last change, or goes back (the filter, then to Budgets).
     */
    bool (*act)(void *state, struct console *console, enum action action);
    /* Optional: the text of console_prompt. A failure is shown, and the prompt stays open. */
    enum status (*submit)(void *state, struct console *console, const char *prompt_name,
                          const char *text, struct error *error);
    /* Optional: from the next `update` on, the row about this name is to be selected. */
    void (*select)(void *state, const char *name);
    /* Optional: the number on its tab, 0 for none. It is asked in view or not. */
    size_t (*count)(void *state, struct console *console);

    /* All that the user chose here, as keys of the object `view`: names, never positions. */
    void (*save)(const void *state, cJSON *view);
    /* `view` comes from a file: any key may be missing or wrong, and it may be NULL. */
    void (*restore)(void *state, const cJSON *view);
};

/* For `restore`: which of `words` the string under `key` is. Anything else is the first. */
unsigned pane_word_position(const cJSON *view, const char *key, const char *const *words,
                            unsigned count);

extern const struct pane_type pane_budgets, pane_burndown, pane_jobs, pane_weights, pane_log,
    pane_doctor, pane_cloud;

#endif
