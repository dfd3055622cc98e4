/*
 * One piece of blocking work for the console, such as a write or a database query, done in a
 * short-lived child whose answer is collected without waiting.
 */
#ifndef BUDGETTOP_SOURCE_TASK_H
#define BUDGETTOP_SOURCE_TASK_H

#include <stdbool.h>

#include "base/buffer.h"
#include "source/source.h"

struct task;

/* Runs in the child, on a copy of the caller's memory: only `answer` and `error` come back. */
typedef enum status (*task_work)(struct source *source, void *context, struct buffer *answer,
                                 struct error *error);

enum task_kind {
    TASK_READS,  /* killed with the console; if its child dies, STATUS_FAILED */
    TASK_WRITES, /* left to finish; if its child dies, STATUS_UNCERTAIN */
};

/* With a simulated source the work runs at once, in this process. */
struct task *task_start(struct source *source, enum task_kind kind, task_work work,
                        void *context) NEVER_NULL;
/* For poll(); -1 once there is nothing more to wait for. */
int task_descriptor(const struct task *task);
/* Reads what has arrived. True when the task has ended. */
bool task_advance(struct task *task);
/* For a task that has ended. `answer` is set whatever the status, and lasts until task_free. */
enum status task_result(const struct task *task, const struct buffer **answer, struct error *error);
/* NULL is allowed. */
void task_free(struct task *task);

#endif
