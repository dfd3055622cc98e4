/*
 * Packs rows into frames. A frame holds the rows as raw memory, then a heap of their texts and
 * lists, which the rows refer to by offset. The receiver copies the heap and turns offsets into
 * pointers.
 */
#ifndef BUDGETTOP_SOURCE_WORKER_WIRE_H
#define BUDGETTOP_SOURCE_WORKER_WIRE_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "cluster/snapshot.h"
#include "source/worker/channel.h"

#define WIRE_RECENT_TEXTS 256

/* For sending rows one at a time. Set the channel and the type, and zero the rest. */
struct wire_writer {
    const struct channel *channel;
    enum frame_type type;
    struct buffer rows;
    struct buffer heap;
    uint32_t recent_texts[WIRE_RECENT_TEXTS]; /* offsets by hash, so that repeats are sent once */
};

void wire_add(struct wire_writer *writer, const void *row);
/* Sends what is left and frees the writer's memory. */
void wire_finish(struct wire_writer *writer);
void wire_send_rows(const struct channel *channel, enum frame_type type, const void *rows,
                    size_t count);

/* Gives the frame's rows, which last as long as the frame. Their texts and lists go to `arena`. */
const void *wire_rows(struct frame *frame, struct arena *arena);

/* Sends a finished snapshot in order, so the receiver need not call snapshot_finish. */
void wire_send_snapshot(const struct channel *channel, const struct snapshot *snapshot);
/* Takes one of a snapshot's frames. The first creates `*snapshot`, which the caller releases. */
void wire_receive_snapshot(struct frame *frame, struct snapshot **snapshot);

#endif
