/*
 * Decides when the feed polls and how much it reads: the more a poll costs, the longer the pause. A
 * "sweep" is a poll that reads every user row. An "overrun" is a poll that timed out because of its
 * size, while Slurm still answers small requests.
 */
#ifndef BUDGETTOP_SOURCE_WORKER_PACE_H
#define BUDGETTOP_SOURCE_WORKER_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PACE_NEVER INT64_MAX

enum poll_kind {
    POLL_FIRST,    /* account rows alone, for the first screen */
    POLL_ORDINARY, /* also jobs, and the user rows on screen or with held jobs */
    POLL_SWEEP,    /* with every user row */
};

struct poll_cost {
    int64_t read_us; /* the source's call, which is at least the controller's CPU time */
    int64_t cpu_us;  /* all of the worker's CPU time, to which the feed adds its own */
    size_t holder_count;
    size_t job_count;
};

/* Times are in ms on any one clock. Set the first three members and zero the rest. */
struct pace {
    int64_t shortest_ms;
    bool reads_in_parts;
    int64_t active_at_ms; /* the last key press */

    enum poll_kind next_start_step;
    bool has_swept;
    bool is_poll_requested;
    bool wants_sweep;
    int failures;              /* in a row */
    int overruns;              /* since the last success */
    int64_t overrun_pause_ms;  /* after the last of them */
    struct poll_cost ordinary; /* smoothed; of sweeps, if the source can only read everything */
    struct poll_cost sweep;
    int64_t polled_at_ms;
    int64_t swept_at_ms;
};

/* When the next poll is due; PACE_NEVER if only pace_request_poll will cause one. */
int64_t pace_due_ms(const struct pace *pace, int64_t now_ms);
bool pace_polls_only_when_asked(const struct pace *pace);
/* Gives the kind of the poll that starts now. */
enum poll_kind pace_begin(struct pace *pace, int64_t now_ms);
void pace_succeeded(struct pace *pace, enum poll_kind kind, struct poll_cost cost, int64_t now_ms);
void pace_failed(struct pace *pace, int64_t now_ms);
/* Records an overrun. On a small cluster it counts as a plain failure. */
void pace_overran(struct pace *pace, struct poll_cost cost, int64_t now_ms);
/* Makes a poll due now. With `with_users` a sweep follows, unless the last was very recent. */
void pace_request_poll(struct pace *pace, bool with_users, int64_t now_ms);
/* How long a poll may be silent before the data on screen counts as stale. */
int64_t pace_stale_after_ms(const struct pace *pace, enum poll_kind kind);

#endif
