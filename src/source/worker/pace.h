/* When the feed polls, and for how much: each kind of poll in proportion to what it costs. */
#ifndef BUDGETTOP_SOURCE_WORKER_PACE_H
#define BUDGETTOP_SOURCE_WORKER_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PACE_NEVER INT64_MAX

enum poll_kind {
    POLL_FIRST,    /* account rows alone, for the first screen */
    POLL_ORDINARY, /* with jobs, and the user rows that matter now */
    POLL_SWEEP,    /* with every user row */
};

struct poll_cost {
    int64_t read_us; /* the source's call, which is at least the controller's CPU time */
    int64_t cpu_us;  /* all of the worker's CPU time */
    size_t holder_count;
    size_t job_count;
};

/* Times are on one clock of the caller's, in ms. Start it zeroed but for the first three. */
struct pace {
    int64_t shortest_ms;
    bool reads_in_parts;
    int64_t active_at_ms; /* the last key */

    enum poll_kind next_start_step;
    bool has_swept;
    bool is_hurried;
    bool wants_sweep;
    int failures;              /* in a row */
    int overruns;              /* since the last success */
    int64_t overrun_pause_ms;  /* after the last of them */
    struct poll_cost ordinary; /* smoothed; of the sweep where every poll is one */
    int64_t sweep_us;
    int64_t polled_at_ms;
    int64_t swept_at_ms;
};

/* PACE_NEVER if only pace_hurry brings another poll. */
int64_t pace_due_ms(const struct pace *pace, int64_t now_ms);
bool pace_is_on_request(const struct pace *pace);
/* Gives the kind of the poll that starts now. */
enum poll_kind pace_begin(struct pace *pace, int64_t now_ms);
void pace_succeeded(struct pace *pace, enum poll_kind kind, struct poll_cost cost, int64_t now_ms);
void pace_failed(struct pace *pace, int64_t now_ms);
/* A poll ran out of time though Slurm answers. Unless the cluster is small, that is a cost. */
void pace_overran(struct pace *pace, struct poll_cost cost, int64_t now_ms);
/* A poll at once and, if `with_users` and the last sweep is not too recent, a sweep after it. */
void pace_hurry(struct pace *pace, bool with_users, int64_t now_ms);
/* How long a poll may be silent before the data on screen counts as stale. */
int64_t pace_patience_ms(const struct pace *pace, enum poll_kind kind);

#endif
