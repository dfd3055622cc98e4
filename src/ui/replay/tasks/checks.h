/* Whether each kind of condition is true of a sandbox. For judge.c alone. */
#ifndef BUDGETTOP_UI_REPLAY_TASKS_CHECKS_H
#define BUDGETTOP_UI_REPLAY_TASKS_CHECKS_H

#include "journal/journal.h"
#include "money/priced_snapshot.h"
#include "recording/lesson_task.h"

struct task_scene {
    const struct lesson_task *task;
    struct source *sandbox;
    struct journal *journal;
    struct priced_snapshot *start;
    struct priced_snapshot *now;
};

enum truth {
    TRUTH_TRUE,
    TRUTH_FALSE,
    TRUTH_UNKNOWN, /* it names what is not there, or has a part that cannot be read */
};

/* As `fail` does, these leave a message: how things stand, or why that is not known. */
#define is_false(why, ...) (error_format((why), __VA_ARGS__), TRUTH_FALSE)
#define is_unknown(why, ...) (error_format((why), __VA_ARGS__), TRUTH_UNKNOWN)

typedef enum truth check_function(const struct task_scene *scene, const struct condition *condition,
                                  struct error *why);
typedef check_function *condition_check;

/* job_checks.c */
check_function check_no_kill, check_job_starts, check_job_refunded, check_no_other_refund;
/* money_checks.c */
check_function check_budget, check_grant, check_charge, check_no_finding;

#endif
