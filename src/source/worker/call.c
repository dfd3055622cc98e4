#include "source/worker/call.h"

#include <inttypes.h>

#define LONGEST_WAIT_MS 1000

static void run_work(struct channel *channel, void *context)
{
    const struct call *call = context;
    struct error error = {""};
    channel_send_outcome(channel, call->work(channel, call->context, &error), &error);
}

static enum status report_death(const struct call *call, struct child *child, struct error *error)
{
    bool may_have_changed = call->writes && child->progress->may_have_changed;
    child_explain_exit(child, error);
    return may_have_changed ? STATUS_UNCERTAIN : STATUS_FAILED;
}

static enum status fail_timed_out(const struct call *call, struct child *child, struct error *error)
{
    child_explain_silence(child, error);
    error_prefix(error, "timed out after %" PRId64 " s", call->timeout_seconds);
    child_kill(child);
    return call->writes ? STATUS_UNCERTAIN : STATUS_FAILED;
}

/* Reaping the child makes its time and memory count in this process's resource usage. */
void call_await_exit(struct child *child)
{
    if (!child_is_running(child))
        return;
    channel_wait(&child->channel, LONGEST_WAIT_MS);
    child_receive(child);
    child_detach(child);
}

static enum status collect(const struct call *call, struct child *child, struct error *error)
{
    for (;;) {
        struct frame *frame = child_receive(child);
        if (frame && frame->head.type == FRAME_OUTCOME) {
            enum status status = frame_outcome(frame, error);
            if (call->exiting)
                *call->exiting = *child;
            else
                call_await_exit(child);
            return status;
        }
        if (frame) {
            enum status status = call->take(frame, call->context, error);
            if (status == STATUS_OK)
                continue;
            child_kill(child);
            return status;
        }
        if (child->channel.is_closed)
            return report_death(call, child, error);
        int64_t left_ms = call->timeout_seconds * 1000 - child_silence_ms(child);
        if (left_ms <= 0)
            return fail_timed_out(call, child, error);
        channel_wait(&child->channel, left_ms < LONGEST_WAIT_MS ? (int)left_ms : LONGEST_WAIT_MS);
    }
}

enum status call_run(const struct call *call, struct error *error)
{
    struct call copy = *call;
    struct child child;
    enum child_kind kind = call->writes ? CHILD_FINISHES_ALONE : CHILD_DIES_WITH_PARENT;
    if (child_start(&child, kind, run_work, &copy, error) != STATUS_OK)
        return STATUS_FAILED;
    return collect(call, &child, error);
}
