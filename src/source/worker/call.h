/* Runs one piece of work in a child process and waits for it, with a time-out. */
#ifndef BUDGETTOP_SOURCE_WORKER_CALL_H
#define BUDGETTOP_SOURCE_WORKER_CALL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "source/worker/child.h"

struct call {
    /* Runs in the child, on a copy of the caller's memory, and sends its results. */
    enum status (*work)(const struct channel *channel, void *context, struct error *error);
    /* Runs in the caller, for each frame that was sent. A failure ends the call. */
    enum status (*take)(struct frame *frame, void *context, struct error *error);
    void *context;
    int64_t timeout_seconds; /* for each request that the work makes: see progress_await */
    bool writes;
    /* If not NULL, a child that has answered is put here, to exit while the caller goes on. */
    struct child *exiting;
};

/*
 * Returns the work's status, or STATUS_FAILED if the child hangs or dies. For a write that is
 * STATUS_UNCERTAIN instead, unless the child died before it could have changed anything.
 */
enum status call_run(const struct call *call, struct error *error);
/* Reaps what a call has put in `exiting`. A zeroed child is allowed. */
void call_await_exit(struct child *child);

#endif
