/*
 * The feed's worker. For each FRAME_READ_REQUEST it sends a finished snapshot, with the user rows
 * that were not asked for carried over from the last one, then FRAME_POLL_COST and the outcome.
 */
#ifndef BUDGETTOP_SOURCE_WORKER_POLLER_H
#define BUDGETTOP_SOURCE_WORKER_POLLER_H

#include <stddef.h>

#include "source/source.h"
#include "source/worker/channel.h"

struct poller {
    struct source *source;
    struct snapshot_hook *hook;      /* of the source that wraps it; or NULL */
    const struct snapshot *previous; /* or NULL; the poller owns this reference */
    size_t next_held_job;            /* where the last search for held jobs stopped */
    int64_t nodes_due_ms;            /* when to read the nodes again, even if not requested */
};

/* A child_main whose context is a poller. Returns when the channel closes. */
void poller_main(struct channel *channel, void *context);

#endif
