/* One holder's past from the accounting database: by day, and by who spent it. */
#ifndef BUDGETTOP_QUERY_BURNDOWN_H
#define BUDGETTOP_QUERY_BURNDOWN_H

#include "money/burndown.h"
#include "source/task.h"

#define BURNDOWN_MAX_DAYS 1830

struct burndown_question {
    const struct snapshot *snapshot;
    const struct holder *holder;
    const char *tres;
    int64_t starts; /* a midnight */
};

struct spender {
    const char *holder; /* a user's row or a sub-account; "" for those who cannot be named */
    uint64_t seconds;
};

/* A zeroed answer is empty. */
struct burndown_answer {
    const char *tres;
    struct daily_use use;
    uint64_t total_seconds;
    struct spender *spenders; /* most first */
    size_t spender_count;
    struct arena arena;
};

/* The most days that it is fair to ask the database for: fewer for a large tree. */
int burndown_day_limit(const struct snapshot *snapshot, const struct holder *holder);
/* A task_work whose context is a burndown_question. */
enum status burndown_answer_work(struct source *source, void *context, struct buffer *answer,
                                 struct error *error);
/* Fills a zeroed answer. What is damaged is left out. */
void burndown_answer_parse(struct burndown_answer *answer, const char *text);
void burndown_answer_free(struct burndown_answer *answer);

#endif
