/* Which keys do what: the action table's defaults, with the lines of [keys] laid over them. */
#ifndef BUDGETTOP_UI_FRAME_KEYMAP_H
#define BUDGETTOP_UI_FRAME_KEYMAP_H

#include "config/config.h"
#include "ui/frame/action.h"
#include "ui/frame/key.h"

#define KEYS_PER_ACTION 4

struct keymap {
    int32_t keys[ACTION_COUNT][KEYS_PER_ACTION]; /* PRESS_NONE after the last */
};

/*
 * A line replaces its action's keys, and takes them from any default that would clash. Fails,
 * naming the file and the line, on an unknown action or key and on two lines that clash.
 */
enum status keymap_load(struct keymap *keymap, const struct config *config, struct error *error);
bool keymap_binds(const struct keymap *keymap, enum action action, int32_t key);

#endif
