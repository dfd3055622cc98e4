#include "ui/frame/keymap.h"

#include <stdlib.h>
#include <string.h>

#include "ui/frame/pane.h"

/* Ctrl-C and Ctrl-Z belong to the terminal. */
static enum status check_key(int32_t key, const char *name, struct error *error)
{
    if (key == PRESS_NONE)
        return fail(error,
                    "\"%s\" is not a key: give characters or names such as Space, Enter, PgUp, F5 "
                    "and Ctrl-R, with spaces between them",
                    name);
    if (key == CONTROL_KEY('C') || key == CONTROL_KEY('Z'))
        return fail(error, "%s cannot be bound", name);
    return STATUS_OK;
}

static enum status parse_keys(const char *names, int32_t *keys, struct error *error)
{
    memset(keys, 0, KEYS_PER_ACTION * sizeof *keys);
    if (text_equal_caseless(names, "none"))
        return STATUS_OK;
    char *copy = memory_copy_text(names);
    char *rest = NULL;
    enum status status = STATUS_OK;
    size_t count = 0;
    for (const char *name = strtok_r(copy, " \t", &rest); name && status == STATUS_OK;
         name = strtok_r(NULL, " \t", &rest)) {
        if (count == KEYS_PER_ACTION) {
            status = fail(error, "an action can have at most %d keys", KEYS_PER_ACTION);
        } else {
            keys[count] = key_from_name(name);
            status = check_key(keys[count++], name, error);
        }
    }
    free(copy);
    return status;
}

bool keymap_binds(const struct keymap *keymap, enum action action, int32_t key)
{
    for (size_t i = 0; i < KEYS_PER_ACTION; i++) {
        if (key != PRESS_NONE && keymap->keys[action][i] == key)
            return true;
    }
    return false;
}

static void unbind(struct keymap *keymap, enum action action, int32_t key)
{
    int32_t *keys = keymap->keys[action];
    size_t kept = 0;
    for (size_t i = 0; i < KEYS_PER_ACTION; i++) {
        if (keys[i] != key)
            keys[kept++] = keys[i];
    }
    while (kept < KEYS_PER_ACTION)
        keys[kept++] = PRESS_NONE;
}

/* The player's keys apply in a replay only, where nothing can be changed. */
static bool can_clash(enum action left, enum action right)
{
    bool left_plays = left >= ACTION_PAUSE && left <= ACTION_SLOWER;
    bool right_plays = right >= ACTION_PAUSE && right <= ACTION_SLOWER;
    if ((left_plays && action_info(right)->mutates) || (right_plays && action_info(left)->mutates))
        return false;
    for (enum pane_id pane = 0; pane < PANE_COUNT; pane++) {
        if (pane_has_action(pane, left) && pane_has_action(pane, right))
            return left != right;
    }
    return false;
}

static enum status claim_keys(struct keymap *keymap, enum action action, const bool *is_rebound,
                              struct error *error)
{
    for (size_t i = 0; i < KEYS_PER_ACTION; i++) {
        int32_t key = keymap->keys[action][i];
        for (enum action other = ACTION_NONE; other < ACTION_COUNT; other++) {
            if (!can_clash(action, other) || !keymap_binds(keymap, other, key))
                continue;
            if (is_rebound[other])
                return fail(error, "%s is bound to %s already", key_text(key).text,
                            action_info(other)->name);
            unbind(keymap, other, key);
        }
    }
    return STATUS_OK;
}

static enum status rebind(struct keymap *keymap, const struct key_binding *binding,
                          bool *is_rebound, struct error *error)
{
    enum action action = action_from_name(binding->action);
    if (action_info(action)->group == GROUP_DIALOG) {
        struct buffer names = {0};
        for (enum action known = ACTION_UP; known <= ACTION_QUIT; known++) {
            buffer_separate(&names, ", ");
            buffer_add_text(&names, action_info(known)->name);
        }
        error_format(error, "there is no action \"%s\"; there are %s", binding->action,
                     buffer_text(&names));
        buffer_free(&names);
        return STATUS_FAILED;
    }
    is_rebound[action] = true;
    if (parse_keys(binding->keys, keymap->keys[action], error) != STATUS_OK)
        return STATUS_FAILED;
    return claim_keys(keymap, action, is_rebound, error);
}

enum status keymap_load(struct keymap *keymap, const struct config *config, struct error *error)
{
    bool is_rebound[ACTION_COUNT] = {false};
    for (enum action action = ACTION_NONE; action < ACTION_COUNT; action++) {
        if (parse_keys(action_info(action)->keys, keymap->keys[action], error) != STATUS_OK)
            return STATUS_FAILED;
    }
    for (size_t i = 0; i < config->binding_count; i++) {
        const struct key_binding *binding = &config->bindings[i];
        if (rebind(keymap, binding, is_rebound, error) != STATUS_OK)
            return fail_within(error, "%s, line %d", binding->path, binding->line);
    }
    return STATUS_OK;
}
