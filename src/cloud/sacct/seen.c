#include "cloud/sacct/seen.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 64,
    IDS_PER_SHARD = 2048,
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

static uint64_t mix_text(uint64_t hash, struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        hash = mix(hash, (unsigned char)text.start[i]);
    return mix(hash, text.length);
}

static uint64_t take_number(struct span *text)
{
    uint64_t number = 0;
    size_t digits = 0;
    for (; digits < text->length && (unsigned)(text->start[digits] - '0') <= 9; digits++)
        number = number * 10 + (uint64_t)(text->start[digits] - '0');
    *text = span_after(*text, digits);
    return number;
}

uint64_t seen_key(struct span id, struct span timestamp, uint64_t elapsed_seconds)
{
    struct span rest = id;
    uint64_t number = take_number(&rest);
    /* Adding the task number spreads a large job array over shards. */
    if (span_skip(&rest, "_"))
        number += take_number(&rest);
    uint64_t hash = mix(mix_text(mix_text(0, id), timestamp), elapsed_seconds);
    /* The top bits pick the shard, and the rest are the hash. 0 would mark an empty slot. */
    return number / IDS_PER_SHARD << (64 - SEEN_SHARD_BITS) | hash >> SEEN_SHARD_BITS | 1;
}

static bool insert(struct seen_shard *shard, uint64_t key)
{
    size_t slot = (key >> 1) % shard->capacity;
    for (; shard->keys[slot] != 0; slot = slot + 1 < shard->capacity ? slot + 1 : 0)
        if (shard->keys[slot] == key)
            return false;
    shard->keys[slot] = key;
    shard->count++;
    return true;
}

static void grow(struct seen_shard *shard, size_t expected_count)
{
    struct seen_shard grown = {.capacity = expected_count * 3 / 2 + FIRST_CAPACITY};
    grown.keys = memory_new(grown.capacity, sizeof *grown.keys);
    for (size_t slot = 0; slot < shard->capacity; slot++)
        if (shard->keys[slot] != 0)
            insert(&grown, shard->keys[slot]);
    free(shard->keys);
    *shard = grown;
}

bool seen_add(struct seen_runs *seen, uint64_t key)
{
    struct seen_shard *shard = &seen->shards[key >> (64 - SEEN_SHARD_BITS)];
    /* Ids come in order, so a new shard will be about as full as the one before it. */
    if (shard->capacity == 0)
        grow(shard, shard != seen->shards ? shard[-1].count : 0);
    else if (shard->count * 5 >= shard->capacity * 4)
        grow(shard, shard->capacity);
    return insert(shard, key);
}

void seen_free(struct seen_runs *seen)
{
    for (size_t i = 0; i < COUNT_OF(seen->shards); i++)
        free(seen->shards[i].keys);
}
