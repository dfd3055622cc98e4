#include "source/task.h"

#include <stdlib.h>

#include "base/clock.h"
#include "source/worker/child.h"

#define SLICE_MS 2

struct task {
    struct source *source;
    enum task_kind kind;
    task_work work;
    void *context;
    struct child child;
    enum status status;
    struct buffer answer;
    struct error error;
};

static void work_and_report(struct channel *channel, void *context)
{
    struct task *task = context;
    enum status status = task->work(task->source, task->context, &task->answer, &task->error);
    for (size_t sent = 0; sent < task->answer.length; sent += FRAME_BYTES) {
        size_t left = task->answer.length - sent;
        struct frame_head head = {FRAME_ANSWER, 0, left < FRAME_BYTES ? left : FRAME_BYTES};
        channel_send(channel, head, task->answer.bytes + sent);
    }
    channel_send_outcome(channel, status, &task->error);
}

struct task *task_start(struct source *source, enum task_kind kind, task_work work, void *context)
{
    struct task *task = memory_new(1, sizeof *task);
    *task = (struct task){.source = source, .kind = kind, .work = work, .context = context};
    enum child_kind lifetime = kind == TASK_WRITES ? CHILD_FINISHES_ALONE : CHILD_DIES_WITH_PARENT;
    if (source->is_simulated)
        task->status = work(source, context, &task->answer, &task->error);
    else
        task->status = child_start(&task->child, lifetime, work_and_report, task, &task->error);
    return task;
}

int task_descriptor(const struct task *task)
{
    return child_is_running(&task->child) ? task->child.channel.descriptor : -1;
}

static void report_death(struct task *task)
{
    child_explain_exit(&task->child, &task->error);
    buffer_free(&task->answer);
    task->status = task->kind == TASK_WRITES ? STATUS_UNCERTAIN : STATUS_FAILED;
}

bool task_advance(struct task *task)
{
    int64_t slice_ends_ms = clock_monotonic_ms() + SLICE_MS;
    while (child_is_running(&task->child)) {
        struct frame *frame = child_receive(&task->child);
        if (frame && frame->head.type == FRAME_OUTCOME) {
            task->status = frame_outcome(frame, &task->error);
            child_detach(&task->child);
        } else if (frame) {
            buffer_add(&task->answer, frame->payload, frame->head.length);
        } else if (task->child.channel.is_closed) {
            report_death(task);
        }
        if (!frame || clock_monotonic_ms() >= slice_ends_ms)
            break;
    }
    return !child_is_running(&task->child);
}

enum status task_result(const struct task *task, const struct buffer **answer, struct error *error)
{
    *answer = &task->answer;
    if (task->status != STATUS_OK)
        *error = task->error;
    return task->status;
}

void task_free(struct task *task)
{
    if (!task)
        return;
    if (task->kind == TASK_WRITES)
        child_detach(&task->child);
    else
        child_kill(&task->child);
    buffer_free(&task->answer);
    free(task);
}
