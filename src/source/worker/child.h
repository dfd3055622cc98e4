/*
 * A forked process for work that may block, print or exit. It has no terminal and none of its
 * parent's signal handlers. Its standard error is captured, to explain a failure.
 */
#ifndef BUDGETTOP_SOURCE_WORKER_CHILD_H
#define BUDGETTOP_SOURCE_WORKER_CHILD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "source/worker/channel.h"
#include "source/worker/fault.h"

/* What a child is doing, in shared memory so that the parent can read it after a hang or crash. */
struct progress {
    _Atomic int64_t since_ms; /* on clock_monotonic_ms */
    _Atomic enum daemon awaited;
    atomic_bool may_have_changed;
    atomic_bool has_overrun;
};

/* A zeroed child is not running. */
struct child {
    pid_t pid;
    struct channel channel;
    int log; /* its standard error */
    struct progress *progress;
};

enum child_kind {
    CHILD_DIES_WITH_PARENT,
    CHILD_FINISHES_ALONE,
};

typedef void (*child_main)(struct channel *channel, void *context);

enum status child_start(struct child *child, enum child_kind kind, child_main run, void *context,
                        struct error *error);
bool child_is_running(const struct child *child);

/* Like channel_receive. A frame restarts the time-out. */
struct frame *child_receive(struct child *child);
/* Clears the child's captured output and its overrun flag, and restarts the time-out. */
void child_begin_request(struct child *child);
int64_t child_silence_ms(const struct child *child);
void child_explain_silence(const struct child *child, struct error *error);

/* Each of these leaves the child not running. None waits for a process that is still at work. */
/* For a child that exited without sending its outcome: reaps it and explains why. */
void child_explain_exit(struct child *child, struct error *error);
void child_kill(struct child *child);
void child_detach(struct child *child);

/* These update the progress record from inside a child. Elsewhere they do nothing. */

/* Call before each request. Restarts the time-out, whose message will name this daemon. */
void progress_await(enum daemon daemon);
/* Whether the cluster might be left changed if this process ended now. */
void progress_note_change(bool may_have_changed);
/* A large request timed out although small ones work, so repeating it is expensive. */
void progress_note_overrun(void);

#endif
