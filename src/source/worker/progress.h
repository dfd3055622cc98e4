/*
 * What a child is doing, kept in memory that its parent shares, so that the parent can still tell
 * after the child has stuck or died. Outside a child the calls do nothing.
 */
#ifndef BUDGETTOP_SOURCE_WORKER_PROGRESS_H
#define BUDGETTOP_SOURCE_WORKER_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum daemon {
    DAEMON_NONE,
    DAEMON_SLURMCTLD,
    DAEMON_SLURMDBD,
    DAEMON_SLURMRESTD,
    DAEMON_BOTH, /* slurmdbd answers a commit only once slurmctld has taken the change */
};

struct progress {
    _Atomic int64_t since_ms; /* on clock_monotonic_ms */
    _Atomic enum daemon awaited;
    atomic_bool may_have_changed;
    atomic_bool has_overrun;
};

/* Called by a new child: the calls below then fill in `progress`. */
void progress_attach(struct progress *progress);
/* Call before each request. The time-out starts anew, and names this daemon if it runs out. */
void progress_await(enum daemon daemon);
/* Whether the cluster might be left changed if this process ended now. */
void progress_note_change(bool may_have_changed);
/* A large request ran out of time though Slurm answers small ones, so asking again is costly. */
void progress_note_overrun(void);

#endif
