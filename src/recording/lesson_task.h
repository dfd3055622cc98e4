/* What a recording asks its viewer to do in practice, from the moment at which it stands. */
#ifndef BUDGETTOP_RECORDING_LESSON_TASK_H
#define BUDGETTOP_RECORDING_LESSON_TASK_H

#include "recording/condition.h"
#include "recording/recording.h"

#define LESSON_TASK_MAX_DEMANDS 20

enum demand_kind {
    DEMAND_GOAL, /* false at the start, and must become true */
    DEMAND_RULE, /* true at the start, and must stay so */
    DEMAND_KIND_COUNT,
};

struct demand {
    enum demand_kind kind;
    struct condition condition;
    uint32_t line; /* of the trainer's text; else 0 */
};

struct lesson_task {
    const char *text; /* "" if its demands are to speak for it */
    struct demand demands[LESSON_TASK_MAX_DEMANDS];
    size_t demand_count;
};

/* "goal", "rule" */
const char *demand_kind_word(enum demand_kind kind);

/* The last task before `position`, or else the first; NULL if the recording has none. */
const struct record *lesson_task_near(const struct recording *recording, size_t position);
/* Its texts go into `arena`. Fails if it has no goal, or is more than this release can judge. */
enum status lesson_task_read(const struct recording *recording, const struct record *record,
                             struct arena *arena, struct lesson_task *task, struct error *error);
/* The body of its record, which the caller deletes. */
cJSON *lesson_task_to_json(const struct lesson_task *task) NEVER_NULL;

bool lesson_task_has_goal(const struct lesson_task *task);
/* Adds its text or, if it has none, its demands. */
void lesson_task_describe(const struct lesson_task *task, struct buffer *text);

#endif
