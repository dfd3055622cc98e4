#include "source/feed.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "source/worker/child.h"
#include "source/worker/isolated.h"
#include "source/worker/pace.h"
#include "source/worker/poller.h"
#include "source/worker/wire.h"

#define SLICE_MS 2
#define LONGEST_WAIT_MS 60000
#define SIMULATED_PAUSE_MS 500
/* On a smaller cluster the full poll follows so soon that a partial screen would only flash. */
#define FEWEST_HOLDERS_SHOWN_EARLY 100

/* glibc's own first value. Left to itself it raises that, and then keeps an old snapshot's memory.
 */
#define SMALLEST_MAPPED_BYTES (128 * 1024)

#define FIRST_PARTS (PART_ACCOUNTS | PART_POLICY | PART_VIEWER)
#define ORDINARY_PARTS (FIRST_PARTS | PART_JOBS | PART_PARTITIONS)

struct feed {
    struct source *source;
    struct feed_state state;
    struct pace pace;
    struct read_request focus;
    struct arena focus_arena;
    struct child worker;

    /* The poll in progress. */
    bool is_polling;
    enum poll_kind kind;
    struct snapshot *arriving;
    struct poll_cost cost;
    int64_t receiving_cpu_us;
};

static void publish(struct feed *feed, const struct snapshot *snapshot)
{
    snapshot_release(feed->state.snapshot);
    feed->state = (struct feed_state){
        .snapshot = snapshot,
        .received_ms = clock_monotonic_ms(),
        .is_on_request = pace_polls_only_when_asked(&feed->pace),
    };
}

/* The caller has already set state.problem. */
static void abandon_poll(struct feed *feed)
{
    snapshot_release(feed->arriving);
    feed->arriving = NULL;
    feed->is_polling = false;
    feed->state.is_stale = true;
    feed->state.is_on_request = false;
}

static void end_in_failure(struct feed *feed)
{
    abandon_poll(feed);
    pace_failed(&feed->pace, clock_monotonic_ms());
}

static void end_in_overrun(struct feed *feed)
{
    struct error *problem = &feed->state.problem;
    abandon_poll(feed);
    pace_overran(&feed->pace, feed->cost, clock_monotonic_ms());
    if (feed->pace.failures)
        return;
    feed->state.is_on_request = pace_polls_only_when_asked(&feed->pace);
    if (!feed->state.is_on_request)
        error_format(problem, "%s; the request is expensive, so the next try is in %s",
                     problem->message,
                     duration_brief_text(feed->pace.overrun_pause_ms / 1000).text);
}

static void end_in_success(struct feed *feed)
{
    struct snapshot *snapshot = feed->arriving;
    feed->arriving = NULL;
    feed->is_polling = false;
    feed->cost.cpu_us += feed->receiving_cpu_us;
    pace_succeeded(&feed->pace, feed->kind, feed->cost, clock_monotonic_ms());
    if (feed->kind == POLL_FIRST && snapshot->holder_count < FEWEST_HOLDERS_SHOWN_EARLY)
        snapshot_release(snapshot);
    else
        publish(feed, snapshot);
}

static struct read_request request_for(const struct feed *feed, enum poll_kind kind)
{
    if (kind == POLL_FIRST)
        return (struct read_request){.parts = FIRST_PARTS};
    struct read_request request = feed->focus;
    request.parts = ORDINARY_PARTS | (feed->focus.parts & PART_NODES);
    if (kind == POLL_SWEEP)
        request.parts |= PART_USERS;
    return request;
}

static enum status start_worker(struct feed *feed)
{
    /* A replacement inherits the last snapshot, and so carries its user rows over. */
    struct poller poller = {.source = isolated_inner(feed->source),
                            .hook = feed->source->hook,
                            .previous = feed->state.snapshot};
    return child_start(&feed->worker, CHILD_DIES_WITH_PARENT, poller_main, &poller,
                       &feed->state.problem);
}

static void begin_poll(struct feed *feed)
{
    feed->kind = pace_begin(&feed->pace, clock_monotonic_ms());
    if (!child_is_running(&feed->worker) && start_worker(feed) != STATUS_OK) {
        end_in_failure(feed);
        return;
    }
    struct read_request request = request_for(feed, feed->kind);
    child_begin_request(&feed->worker);
    wire_send_rows(&feed->worker.channel, FRAME_READ_REQUEST, &request, 1);
    feed->is_polling = true;
    feed->receiving_cpu_us = 0;
}

static void take_rows(struct feed *feed, struct frame *frame)
{
    const clock_t before_us = clock();
    wire_receive_snapshot(frame, &feed->arriving);
    feed->receiving_cpu_us += clock() - before_us;
}

static void take_frame(struct feed *feed, struct frame *frame)
{
    if (frame->head.type == FRAME_POLL_COST)
        memcpy(&feed->cost, frame->payload, sizeof feed->cost);
    else if (frame->head.type != FRAME_OUTCOME)
        take_rows(feed, frame);
    else if (frame_outcome(frame, &feed->state.problem) == STATUS_OK)
        end_in_success(feed);
    else if (feed->worker.progress->has_overrun)
        end_in_overrun(feed);
    else
        end_in_failure(feed);
}

static int64_t timeout_ms(const struct feed *feed)
{
    return isolated_timeout_seconds(feed->source) * 1000;
}

/* How long the worker may be silent before the data turns stale, or if it is, the poll fails. */
static int64_t allowed_silence_ms(const struct feed *feed)
{
    int64_t stale_after_ms = pace_stale_after_ms(&feed->pace, feed->kind);
    return feed->state.is_stale || stale_after_ms > timeout_ms(feed) ? timeout_ms(feed)
                                                                     : stale_after_ms;
}

static bool check_silence(struct feed *feed)
{
    int64_t silence_ms = child_silence_ms(&feed->worker);
    if (silence_ms < allowed_silence_ms(feed))
        return false;
    child_explain_silence(&feed->worker, &feed->state.problem);
    feed->state.is_stale = true;
    if (silence_ms >= timeout_ms(feed)) {
        child_kill(&feed->worker);
        end_in_failure(feed);
    }
    return true;
}

/* The caller draws a screen after each slice, so a slice waits for the rest of a snapshot. */
static struct frame *next_frame(struct feed *feed, int64_t slice_ends_ms)
{
    for (;;) {
        struct frame *frame = child_receive(&feed->worker);
        const int64_t left_ms = slice_ends_ms - clock_monotonic_ms();
        if (frame || !feed->arriving || feed->worker.channel.is_closed || left_ms <= 0)
            return frame;
        channel_wait(&feed->worker.channel, (int)left_ms);
    }
}

static bool continue_poll(struct feed *feed)
{
    int64_t slice_ends_ms = clock_monotonic_ms() + SLICE_MS;
    for (struct frame *frame; (frame = next_frame(feed, slice_ends_ms));) {
        take_frame(feed, frame);
        if (!feed->is_polling)
            return true;
        if (clock_monotonic_ms() >= slice_ends_ms)
            return false;
    }
    if (!feed->worker.channel.is_closed)
        return check_silence(feed);
    child_explain_exit(&feed->worker, &feed->state.problem);
    end_in_failure(feed);
    return true;
}

static void read_simulation(struct feed *feed)
{
    struct read_request request = {.parts = PART_ALL, .wants_fair_share = true};
    struct snapshot *snapshot = NULL;
    if (source_read(feed->source, &request, &snapshot, &feed->state.problem) == STATUS_OK)
        publish(feed, snapshot);
    else
        feed->state.is_stale = true;
    feed->pace.is_poll_requested = false;
    feed->pace.polled_at_ms = clock_monotonic_ms();
}

static int64_t wait_for_next_poll_ms(const struct feed *feed)
{
    int64_t now_ms = clock_monotonic_ms();
    if (feed->source->is_simulated && !feed->pace.is_poll_requested)
        return feed->pace.polled_at_ms + SIMULATED_PAUSE_MS - now_ms;
    return pace_due_ms(&feed->pace, now_ms) - now_ms;
}

struct feed *feed_open(struct source *source, int64_t poll_seconds)
{
    mallopt(M_MMAP_THRESHOLD, SMALLEST_MAPPED_BYTES);
    struct feed *feed = memory_new(1, sizeof *feed);
    feed->source = source;
    feed->pace = (struct pace){
        .shortest_ms = poll_seconds * 1000,
        .reads_in_parts = source->reads_in_parts,
        .active_at_ms = clock_monotonic_ms(),
        .is_poll_requested = true,
    };
    if (!source->is_simulated)
        begin_poll(feed);
    return feed;
}

void feed_close(struct feed *feed)
{
    if (!feed)
        return;
    child_kill(&feed->worker);
    snapshot_release(feed->arriving);
    snapshot_release(feed->state.snapshot);
    arena_free(&feed->focus_arena);
    free(feed);
}

int feed_descriptor(const struct feed *feed)
{
    return child_is_running(&feed->worker) ? feed->worker.channel.descriptor : -1;
}

int feed_timeout_ms(const struct feed *feed)
{
    int64_t wait_ms = feed->is_polling ? allowed_silence_ms(feed) - child_silence_ms(&feed->worker)
                                       : wait_for_next_poll_ms(feed);
    if (wait_ms < 0)
        return 0;
    return wait_ms < LONGEST_WAIT_MS ? (int)wait_ms : LONGEST_WAIT_MS;
}

/* A worker that dies between polls has lost nothing: the next poll starts another. */
static void check_idle_worker(struct feed *feed)
{
    if (child_is_running(&feed->worker) && !child_receive(&feed->worker) &&
        feed->worker.channel.is_closed)
        child_detach(&feed->worker);
}

bool feed_advance(struct feed *feed)
{
    bool has_changed = false;
    if (feed->is_polling)
        has_changed = continue_poll(feed);
    else
        check_idle_worker(feed);
    if (feed->is_polling || wait_for_next_poll_ms(feed) > 0)
        return has_changed;
    if (feed->source->is_simulated)
        read_simulation(feed);
    else
        begin_poll(feed);
    return has_changed || !feed->is_polling;
}

const struct feed_state *feed_state(const struct feed *feed)
{
    return &feed->state;
}

void feed_focus(struct feed *feed, const struct read_request *request)
{
    /* User rows need no extra poll: the last sweep has them, and the next poll updates them. */
    bool needs_more = (request->parts & ~feed->focus.parts & PART_NODES) ||
                      (request->wants_fair_share && !feed->focus.wants_fair_share);
    struct arena arena = {0};
    struct read_request focus = *request;
    focus.users_of_accounts = arena_text(&arena, request->users_of_accounts);
    focus.users = arena_text(&arena, request->users);
    arena_free(&feed->focus_arena);
    feed->focus = focus;
    feed->focus_arena = arena;
    if (needs_more && !pace_polls_only_when_asked(&feed->pace))
        pace_request_poll(&feed->pace, false, clock_monotonic_ms());
}

void feed_refresh(struct feed *feed)
{
    pace_request_poll(&feed->pace, true, clock_monotonic_ms());
}

void feed_note_activity(struct feed *feed)
{
    feed->pace.active_at_ms = clock_monotonic_ms();
}
