#include "source/worker/pace.h"

#include "base/counts.h"

/* Up to this many holders and jobs, every poll reads all users and its cost is ignored. */
#define SMALL_ROWS 2000
#define SMALL_ROWS_READ_WHOLE 200
/* A whole read of more holders than this makes slurmrestd grow by about a gigabyte. */
#define MOST_HOLDERS_READ_WHOLE 5000

/*
 * A pause is so many times as long as the poll took. slurmctld's CPU time is at most 2/3 of a
 * read's time.
 */
#define PAUSE_PER_READ 120
#define PAUSE_PER_WHOLE_READ 20
#define PAUSE_PER_SWEEP 250
#define PAUSE_PER_REQUESTED_SWEEP 10
#define PAUSE_PER_OWN_CPU 500
#define PAUSE_PER_OWN_CPU_OF_SWEEP 1000

#define LONGEST_FOR_OWN_CPU_MS 75000
#define LONGEST_PAUSE_MS 300000
#define SHORTEST_SWEEP_PAUSE_MS 30000
#define FIRST_BACK_OFF_MS 1000
#define LONGEST_BACK_OFF_MS 15000
#define ACTIVE_FOR_MS 5000
#define IDLE_AFTER_MS 900000
#define IDLE_SLOWDOWN 4
/* One overrun may be chance. */
#define MOST_OVERRUNS 2
#define STALE_AFTER_MS 4000

static bool is_small(const struct pace *pace)
{
    size_t rows = pace->ordinary.holder_count + pace->ordinary.job_count;
    return rows <= (pace->reads_in_parts ? SMALL_ROWS : SMALL_ROWS_READ_WHOLE);
}

static int64_t pause_for_cost_ms(const struct pace *pace)
{
    int64_t per_read = pace->reads_in_parts ? PAUSE_PER_READ : PAUSE_PER_WHOLE_READ;
    return is_small(pace) ? 0 : pace->ordinary.read_us * per_read / 1000;
}

/* Our own CPU use is limited, except while the user is pressing keys. */
static bool spares_own_cpu(const struct pace *pace, int64_t now_ms)
{
    return !is_small(pace) && now_ms - pace->active_at_ms >= ACTIVE_FOR_MS;
}

static int64_t pause_for_own_cpu_ms(const struct pace *pace, int64_t now_ms)
{
    if (!spares_own_cpu(pace, now_ms))
        return 0;
    return signed_smaller(pace->ordinary.cpu_us * PAUSE_PER_OWN_CPU / 1000, LONGEST_FOR_OWN_CPU_MS);
}

bool pace_polls_only_when_asked(const struct pace *pace)
{
    if (pace->overruns >= MOST_OVERRUNS)
        return true;
    return !pace->reads_in_parts && (pace->ordinary.holder_count > MOST_HOLDERS_READ_WHOLE ||
                                     pause_for_cost_ms(pace) > LONGEST_PAUSE_MS);
}

/* Idle slowdown is for large clusters only: someone may be watching without pressing keys. */
static int64_t slowdown(const struct pace *pace, int64_t now_ms)
{
    return !is_small(pace) && now_ms - pace->active_at_ms >= IDLE_AFTER_MS ? IDLE_SLOWDOWN : 1;
}

static int64_t back_off_ms(int failures)
{
    return signed_smaller((int64_t)FIRST_BACK_OFF_MS << signed_smaller(failures - 1, 8),
                          LONGEST_BACK_OFF_MS);
}

int64_t pace_due_ms(const struct pace *pace, int64_t now_ms)
{
    if (pace->is_poll_requested)
        return now_ms;
    if (pace->failures)
        return pace->polled_at_ms + back_off_ms(pace->failures);
    if (pace_polls_only_when_asked(pace))
        return PACE_NEVER;
    if (pace->overruns)
        return pace->polled_at_ms + pace->overrun_pause_ms;
    if (!pace->has_swept || pace->wants_sweep)
        return now_ms;
    int64_t pause_ms =
        signed_larger(pace->shortest_ms, signed_smaller(pause_for_cost_ms(pace), LONGEST_PAUSE_MS));
    pause_ms = signed_larger(pause_ms, pause_for_own_cpu_ms(pace, now_ms));
    return pace->polled_at_ms + pause_ms * slowdown(pace, now_ms);
}

static bool is_sweep_due(const struct pace *pace, int64_t now_ms)
{
    int64_t pause_ms =
        signed_larger(SHORTEST_SWEEP_PAUSE_MS, pace->sweep.read_us * PAUSE_PER_SWEEP / 1000);
    if (spares_own_cpu(pace, now_ms))
        pause_ms = signed_larger(pause_ms, pace->sweep.cpu_us * PAUSE_PER_OWN_CPU_OF_SWEEP / 1000);
    return pace->wants_sweep || now_ms - pace->swept_at_ms >= pause_ms * slowdown(pace, now_ms);
}

enum poll_kind pace_begin(struct pace *pace, int64_t now_ms)
{
    bool was_requested = pace->is_poll_requested;
    pace->is_poll_requested = false;
    enum poll_kind kind = POLL_ORDINARY;
    if (pace->reads_in_parts && !pace->has_swept)
        kind = pace->next_start_step;
    else if (!pace->reads_in_parts || is_small(pace) ||
             (!was_requested && is_sweep_due(pace, now_ms)))
        kind = POLL_SWEEP;
    if (kind == POLL_SWEEP)
        pace->wants_sweep = false;
    return kind;
}

/* A lower cost counts in full. A higher one may be chance, so it is averaged with the last. */
static int64_t smooth(int64_t previous, int64_t latest)
{
    return previous && latest > previous ? (previous + latest) / 2 : latest;
}

void pace_succeeded(struct pace *pace, enum poll_kind kind, struct poll_cost cost, int64_t now_ms)
{
    bool was_starting = pace->reads_in_parts && !pace->has_swept;
    pace->failures = 0;
    pace->overruns = 0;
    pace->polled_at_ms = now_ms;
    pace->ordinary.holder_count = cost.holder_count;
    pace->ordinary.job_count = cost.job_count;
    /* Ignore the cost of start-up polls: they load every job, later ones only after a change. */
    if (!was_starting && (kind == POLL_ORDINARY || !pace->reads_in_parts)) {
        pace->ordinary.read_us = smooth(pace->ordinary.read_us, cost.read_us);
        pace->ordinary.cpu_us = smooth(pace->ordinary.cpu_us, cost.cpu_us);
    }
    if (kind == POLL_FIRST) {
        pace->ordinary = cost;
        pace->next_start_step = is_small(pace) ? POLL_SWEEP : POLL_ORDINARY;
    } else if (kind == POLL_ORDINARY) {
        pace->next_start_step = POLL_SWEEP;
    } else {
        pace->has_swept = true;
        pace->sweep = cost;
        pace->swept_at_ms = now_ms;
    }
}

void pace_failed(struct pace *pace, int64_t now_ms)
{
    pace->failures++;
    pace->polled_at_ms = now_ms;
}

void pace_overran(struct pace *pace, struct poll_cost cost, int64_t now_ms)
{
    if (pace->has_swept && is_small(pace)) {
        pace_failed(pace, now_ms);
        return;
    }
    pace->failures = 0;
    pace->overruns++;
    pace->overrun_pause_ms =
        signed_smaller(cost.read_us * PAUSE_PER_WHOLE_READ / 1000, LONGEST_PAUSE_MS);
    pace->overrun_pause_ms = signed_larger(pace->overrun_pause_ms, LONGEST_BACK_OFF_MS);
    pace->polled_at_ms = now_ms;
}

void pace_request_poll(struct pace *pace, bool with_users, int64_t now_ms)
{
    pace->is_poll_requested = true;
    if (with_users && pace->reads_in_parts &&
        now_ms - pace->swept_at_ms >= pace->sweep.read_us * PAUSE_PER_REQUESTED_SWEEP / 1000)
        pace->wants_sweep = true;
}

int64_t pace_stale_after_ms(const struct pace *pace, enum poll_kind kind)
{
    int64_t expected_us = kind == POLL_SWEEP ? pace->sweep.read_us : pace->ordinary.read_us;
    return STALE_AFTER_MS + 2 * expected_us / 1000;
}
