/* A hash table from names to array positions. Empty when zeroed. The names must outlive it. */
#ifndef BUDGETTOP_BASE_NAME_INDEX_H
#define BUDGETTOP_BASE_NAME_INDEX_H

#include <stddef.h>
#include <stdint.h>

#define NO_INDEX (-1)

struct name_index {
    struct name_slot *slots;
    size_t capacity;
    size_t count;
};

/* Replaces the position of a name that is there already. */
void name_index_put(struct name_index *index, const char *name, int32_t position);
/* NO_INDEX if absent. */
int32_t name_index_get(const struct name_index *index, const char *name);
/* Makes room for `count` names, so that no later put has to move the others. */
void name_index_reserve(struct name_index *index, size_t count);
void name_index_free(struct name_index *index);

#endif
