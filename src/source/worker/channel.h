/*
 * Frames over the socket between a child and its parent. Both ends are the same program, so
 * structures are sent as raw memory, and the format is private.
 */
#ifndef BUDGETTOP_SOURCE_WORKER_CHANNEL_H
#define BUDGETTOP_SOURCE_WORKER_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Senders cut frames at about this size, so that handling one takes well under a millisecond. */
#define FRAME_BYTES ((size_t)64 * 1024)

enum frame_type {
    FRAME_SNAPSHOT, /* no payload; the count is the number of holders to follow */
    FRAME_FACTS,
    FRAME_POLICY,
    FRAME_VIEWER,
    FRAME_HOLDERS,
    FRAME_JOBS,
    FRAME_PARTITIONS,
    FRAME_NODES,
    FRAME_SAMPLES,
    FRAME_TRANSACTIONS,
    FRAME_COMPLETE_SINCE, /* of the transactions: one int64_t */
    FRAME_JOB_RUNS,
    FRAME_WRITE_ITEMS,
    FRAME_READ_REQUEST,
    FRAME_POLL_COST,
    FRAME_ANSWER,
    FRAME_OUTCOME, /* ends every reply; the count is the status, the payload its message */
};

struct frame_head {
    enum frame_type type;
    uint32_t count;
    size_t length;
};

struct frame {
    struct frame_head head;
    char *payload; /* the receiver may alter it */
};

/* One end's receiving state. Zero it and set the descriptor. */
struct channel {
    int descriptor;
    bool is_closed; /* by the other end */
    struct frame frame;
    size_t capacity;
    size_t received; /* of the head and payload together */
};

/* Blocks. If the other end has gone the frame is dropped, which the next receive shows. */
void channel_send(const struct channel *channel, struct frame_head head, const void *payload);
void channel_send_outcome(const struct channel *channel, enum status status,
                          const struct error *error);
enum status frame_outcome(const struct frame *frame, struct error *error);

/*
 * Never blocks: NULL until a frame is complete. The frame lasts until the next call. Nothing is
 * read ahead, so poll() on the descriptor tells whether there is more.
 */
struct frame *channel_receive(struct channel *channel);
/* Waits until there is something to receive, a signal comes or the time is up (-1: never). */
void channel_wait(const struct channel *channel, int timeout_ms);
void channel_close(struct channel *channel);

#endif
