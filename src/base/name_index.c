#include "base/name_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    SMALLEST_CAPACITY = 16
};

struct name_slot {
    const char *name; /* NULL if free */
    uint32_t hash;
    int32_t position;
};

/* FNV-1a */
static uint32_t hash_of(const char *name)
{
    uint32_t hash = 2166136261U;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return hash;
}

static struct name_slot *slot_for(const struct name_index *index, const char *name, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct name_slot *slot = &index->slots[at & (index->capacity - 1)];
        if (!slot->name || (slot->hash == hash && strcmp(slot->name, name) == 0))
            return slot;
    }
}

void name_index_reserve(struct name_index *index, size_t count)
{
    if (index->slots && 2 * count <= index->capacity)
        return;
    const struct name_index old = *index;
    index->capacity = SMALLEST_CAPACITY;
    while (index->capacity < 2 * count)
        index->capacity *= 2;
    index->slots = memory_new(index->capacity, sizeof *index->slots);
    for (size_t i = 0; old.slots && i < old.capacity; i++)
        if (old.slots[i].name)
            *slot_for(index, old.slots[i].name, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

void name_index_put(struct name_index *index, const char *name, int32_t position)
{
    name_index_reserve(index, index->count + 1);
    const uint32_t hash = hash_of(name);
    struct name_slot *slot = slot_for(index, name, hash);
    index->count += !slot->name;
    *slot = (struct name_slot){name, hash, position};
}

int32_t name_index_get(const struct name_index *index, const char *name)
{
    if (!index->slots)
        return NO_INDEX;
    const struct name_slot *slot = slot_for(index, name, hash_of(name));
    return slot->name ? slot->position : NO_INDEX;
}

void name_index_free(struct name_index *index)
{
    free(index->slots);
    *index = (struct name_index){0};
}
