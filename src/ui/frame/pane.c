#include "ui/frame/pane.h"

#include "cluster/json.h"

#define PANE_INFO(id, type, name, title, keys, help, always_has_tab) \
    [id] = {&(type), name, title, always_has_tab},

const struct pane_info all_panes[PANE_COUNT] = {PANE_TABLE(PANE_INFO)};

bool pane_has_action(enum pane_id pane, enum action action)
{
    const enum action *own = all_panes[pane].type->actions;
    for (; own && *own != ACTION_NONE; own++) {
        if (*own == action)
            return true;
    }
    return action_info(action)->is_in_every_pane;
}

unsigned pane_word_position(const cJSON *view, const char *key, const char *const *words,
                            unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (words[i] && text_equal(words[i], json_text(view, key)))
            return i;
    }
    return 0;
}
