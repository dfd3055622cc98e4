/*
 * Supplies the console with snapshots without blocking it. A worker process polls a real cluster,
 * less often the more a poll costs, and is replaced if it dies or hangs. A simulated source is read
 * in this process.
 */
#ifndef BUDGETTOP_SOURCE_FEED_H
#define BUDGETTOP_SOURCE_FEED_H

#include <stdbool.h>
#include <stdint.h>

#include "source/source.h"

struct feed;

struct feed_state {
    const struct snapshot *snapshot; /* the last good one, or NULL; retain it to keep it */
    int64_t received_ms;             /* on clock_monotonic_ms */
    bool is_stale;                   /* the last poll failed, or is overdue */
    struct error problem;            /* if stale: the cause, and what to do */
    bool is_on_request;              /* polls cost so much that only feed_refresh makes one */
};

/* Borrows the source. The caller closes the feed, which ends the worker at once. */
struct feed *feed_open(struct source *source, int64_t poll_seconds) NEVER_NULL;
void feed_close(struct feed *feed);

/* For poll(): the descriptor to watch for input (-1 for none), and the longest wait. */
int feed_descriptor(const struct feed *feed);
int feed_timeout_ms(const struct feed *feed);
/* Call after every wake-up. Works for a few milliseconds at most. True if the state changed. */
bool feed_advance(struct feed *feed);
const struct feed_state *feed_state(const struct feed *feed);

/*
 * Every poll reads accounts, QOS, jobs, partitions, policy and viewer. This adds the user rows on
 * screen, nodes or fair share; the other user rows are read only now and then. Copies `request`.
 */
void feed_focus(struct feed *feed, const struct read_request *request);
/* Polls as soon as possible. */
void feed_refresh(struct feed *feed);
/* Call on a key press. Polling slows down when there has been none for a while. */
void feed_note_activity(struct feed *feed);

#endif
