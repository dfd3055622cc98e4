/* Judges a task by the state of a sandbox, however that came about. */
#ifndef BUDGETTOP_UI_REPLAY_TASKS_JUDGE_H
#define BUDGETTOP_UI_REPLAY_TASKS_JUDGE_H

#include "config/config.h"
#include "recording/lesson_task.h"
#include "source/source.h"

enum task_progress {
    TASK_NOT_YET,
    TASK_GONE_WRONG, /* a rule is broken, which an undo may put right */
    TASK_DONE,
};

struct task_verdict {
    enum task_progress progress;
    struct error cause; /* unless it is done: "job 45390 was killed" */
};

struct judge;

/* Borrows all three. The task starts from what the sandbox is now. */
struct judge *judge_open(const struct lesson_task *task, struct source *sandbox,
                         const struct config *config) NEVER_NULL;
/* NULL is allowed. The sandbox may be closed first. */
void judge_close(struct judge *judge);

/*
 * For one of the task's demands, at its start. Fails if it names what is not there, is a goal that
 * is met, or is a rule that is broken. It respells a holder's name as the cluster has it.
 */
enum status judge_check_demand(const struct judge *judge, struct demand *demand,
                               struct arena *arena, struct error *error);
struct task_verdict judge_verdict(const struct judge *judge);

#endif
