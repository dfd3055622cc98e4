/* The console's cache of query answers, by name, with the tasks that are refreshing them. */
#ifndef BUDGETTOP_UI_FRAME_ANSWERS_H
#define BUDGETTOP_UI_FRAME_ANSWERS_H

#include <poll.h>

#include "source/task.h"
#include "ui/frame/console.h"

#define ANSWERS_MAX_TASKS 4

struct stored_answer {
    char *name;
    enum answer_state state;
    char *text;
    uint64_t serial;
    uint64_t last_use;
    int64_t asked_at; /* on the snapshots' clock */
    int64_t asked_ms; /* on clock_monotonic_ms */
    int64_t retry_ms; /* how long after that a failed one is asked again */
    bool is_expired;
    struct task *task;
    bool is_for_box; /* that task */

    /* `text` as data, parsed when it is first asked for. `query` is NULL before that. */
    const struct query *query;
    struct query_answer parsed;
    uint64_t parsed_serial;
    const char *parse_error; /* in the arena of `parsed`; NULL if there was none */
};

/* Called when a fetch has ended; `answer` is NULL if that brought nothing new. */
typedef void (*answer_listener)(void *context, const struct answer *answer);

struct answers {
    struct stored_answer *items;
    size_t count;
    uint64_t counter; /* for `serial` and `last_use` */
    answer_listener listener;
    void *context;
};

struct fetch {
    const char *name;
    struct source *source; /* NULL: no query is run */
    int64_t now;
    int64_t max_age_seconds;
    const struct query *query;
    const void *question;
    bool is_for_box; /* only one such query runs at a time */
};

struct query_result answers_fetch(struct answers *answers, const struct fetch *fetch);
void answers_put(struct answers *answers, const struct answer *answer);
bool answers_at(const struct answers *answers, size_t position, struct answer *answer);
/* Each is fetched again when it is next asked for. */
void answers_expire(struct answers *answers);
/* Drops the least recently used answers if there are too many. True if any went. */
bool answers_trim(struct answers *answers);
void answers_clear(struct answers *answers);

size_t answers_descriptors(const struct answers *answers, struct pollfd *descriptors);
void answers_advance(struct answers *answers);

#endif
