/*
 * A forked process for work that may block, print or exit. It has no terminal and none of its
 * parent's signal handlers, and what it prints is kept to explain a fault.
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

/* What a child is doing. It is in shared memory, so the parent can read it after a hang or crash.
 */
struct progress {
    _Atomic int64_t since_ms; /* on clock_monotonic_ms */
    _Atomic enum daemon awaited;
    atomic_bool may_have_changed;
    atomic_bool has_overrun;
};

/* Zeroed, it is not running. */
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

/* As channel_receive. A frame counts as a sign of life. */
struct frame *child_receive(struct child *child);
/* Forgets what the child has printed or noted, and how long it has been silent. */
void child_begin_request(struct child *child);
int64_t child_silence_ms(const struct child *child);
void child_explain_silence(const struct child *child, struct error *error);

/* Each of these leaves the child not running. None waits for a process that is still at work. */
/* For a child whose channel closed before its outcome came: says why. */
void child_bury(struct child *child, struct error *error);
void child_kill(struct child *child);
void child_let_go(struct child *child);

/* These update the progress record from inside a child. Elsewhere they do nothing. */

/* Call before each request. The time-out starts anew, and names this daemon if it runs out. */
void progress_await(enum daemon daemon);
/* Whether the cluster might be left changed if this process ended now. */
void progress_note_change(bool may_have_changed);
/* A large request ran out of time though Slurm answers small ones, so asking again is costly. */
void progress_note_overrun(void);

#endif
