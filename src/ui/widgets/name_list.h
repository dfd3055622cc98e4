/* A set of names that the user has marked or folded, in that order. A zeroed list is empty. */
#ifndef BUDGETTOP_UI_WIDGETS_NAME_LIST_H
#define BUDGETTOP_UI_WIDGETS_NAME_LIST_H

#include <cjson/cJSON.h>
#include <stdbool.h>

#include "base/name_index.h"

struct name_list {
    char **names;
    size_t count;
    struct name_index positions;
};

bool name_list_has(const struct name_list *list, const char *name);
void name_list_set(struct name_list *list, const char *name, bool is_member);
void name_list_clear(struct name_list *list);

/* As the array `key` of a view, which an empty list leaves out. */
void name_list_save(const struct name_list *list, cJSON *view, const char *key);
void name_list_restore(struct name_list *list, const cJSON *view, const char *key);

#endif
