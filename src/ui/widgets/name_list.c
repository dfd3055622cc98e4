#include "ui/widgets/name_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

bool name_list_has(const struct name_list *list, const char *name)
{
    return list->count > 0 && name_index_get(&list->positions, name) != NO_INDEX;
}

static void remove_name(struct name_list *list, const char *name)
{
    size_t position = (size_t)name_index_get(&list->positions, name);
    name_index_free(&list->positions);
    free(list->names[position]);
    list->count--;
    memmove((void *)&list->names[position], (void *)&list->names[position + 1],
            (list->count - position) * sizeof *list->names);
    for (size_t i = 0; i < list->count; i++)
        name_index_put(&list->positions, list->names[i], (int32_t)i);
}

void name_list_set(struct name_list *list, const char *name, bool is_member)
{
    if (name_list_has(list, name) == is_member)
        return;
    if (!is_member) {
        remove_name(list, name);
        return;
    }
    char *copy = memory_copy_text(name);
    name_index_put(&list->positions, copy, (int32_t)list->count);
    list->names = (char **)memory_grow((void *)list->names, list->count, sizeof *list->names);
    list->names[list->count++] = copy;
}

void name_list_clear(struct name_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free((void *)list->names);
    name_index_free(&list->positions);
    *list = (struct name_list){0};
}

void name_list_save(const struct name_list *list, cJSON *view, const char *key)
{
    cJSON *array = list->count > 0 ? cJSON_AddArrayToObject(view, key) : NULL;
    for (size_t i = 0; i < list->count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(list->names[i]));
}

void name_list_restore(struct name_list *list, const cJSON *view, const char *key)
{
    const cJSON *item = NULL;
    name_list_clear(list);
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(view, key))
    {
        if (cJSON_IsString(item))
            name_list_set(list, item->valuestring, true);
    }
}
