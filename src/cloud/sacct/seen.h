/* The runs that have been read, so that one which overlapping exports repeat is priced once. */
#ifndef BUDGETTOP_CLOUD_SACCT_SEEN_H
#define BUDGETTOP_CLOUD_SACCT_SEEN_H

#include "cloud/span.h"

enum {
    SEEN_SHARD_BITS = 12
};

/*
 * A hash set, empty when zeroed. Neighbouring job ids share a shard, so that it stays in the CPU's
 * cache. Shards grow one at a time, so growth needs little extra memory.
 */
struct seen_runs {
    struct seen_shard {
        uint64_t *keys;
        size_t capacity;
        size_t count;
    } shards[1 << SEEN_SHARD_BITS];
};

/* `moment` tells the runs of a requeued job apart. The key is never 0. */
uint64_t seen_key(struct span id, struct span timestamp, uint64_t elapsed_seconds);
/* False if the key was there already. */
bool seen_add(struct seen_runs *seen, uint64_t key);
void seen_free(struct seen_runs *seen);

#endif
