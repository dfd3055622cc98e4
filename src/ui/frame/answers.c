#include "ui/frame/answers.h"

#include <stdlib.h>

#include "base/clock.h"

#define MAX_KEPT 64
#define RETRY_MS 15000
/*
 * The database goes on with a query that timed out. So a box, which nobody asked for, waits long
 * before another try, and so does any query that has failed twice.
 */
#define RETRY_PER_DURATION 20
/* A simulated clock can run so fast that every answer is old at once. */
#define MIN_PAUSE_MS 1000

static struct answer as_recorded(const struct stored_answer *stored)
{
    return (struct answer){stored->name, stored->state, stored->text ? stored->text : "",
                           stored->serial};
}

static struct stored_answer *find_or_add(struct answers *answers, const char *name)
{
    for (size_t i = 0; i < answers->count; i++) {
        if (text_equal(answers->items[i].name, name))
            return &answers->items[i];
    }
    struct stored_answer *stored = APPEND(answers->items, answers->count);
    stored->name = memory_copy_text(name);
    stored->is_expired = true;
    return stored;
}

static void store(struct answers *answers, struct stored_answer *stored, enum answer_state state,
                  const char *text)
{
    if (stored->state == state && text_equal(as_recorded(stored).text, text)) {
        answers->listener(answers->context, NULL);
        return;
    }
    char *copy = memory_copy_text(text);
    free(stored->text);
    stored->text = copy;
    stored->state = state;
    stored->serial = ++answers->counter;
    struct answer answer = as_recorded(stored);
    answers->listener(answers->context, &answer);
}

static void collect(struct answers *answers, struct stored_answer *stored)
{
    struct task *task = stored->task;
    if (!task || !task_advance(task))
        return;
    const struct buffer *bytes = NULL;
    struct error error;
    stored->task = NULL;
    stored->retry_ms = RETRY_MS;
    if (stored->is_for_box || stored->state == ANSWER_FAILED)
        stored->retry_ms += RETRY_PER_DURATION * (clock_monotonic_ms() - stored->asked_ms);
    if (task_result(task, &bytes, &error) == STATUS_OK)
        store(answers, stored, ANSWER_READY, buffer_text(bytes));
    else
        store(answers, stored, ANSWER_FAILED, error.message);
    task_free(task);
}

static bool has_room_for(const struct answers *answers, const struct fetch *fetch)
{
    size_t running = 0;
    for (size_t i = 0; i < answers->count; i++) {
        const struct stored_answer *stored = &answers->items[i];
        if (stored->task && stored->is_for_box && fetch->is_for_box)
            return false;
        running += stored->task != NULL;
    }
    return running < ANSWERS_MAX_TASKS;
}

static bool is_due(const struct stored_answer *stored, const struct fetch *fetch)
{
    int64_t waited_ms = clock_monotonic_ms() - stored->asked_ms;
    if (stored->is_expired || (stored->state == ANSWER_FAILED && waited_ms > stored->retry_ms))
        return true;
    return fetch->now - stored->asked_at > fetch->max_age_seconds && waited_ms > MIN_PAUSE_MS;
}

static enum status run_query(struct source *source, void *context, struct buffer *json,
                             struct error *error)
{
    const struct fetch *fetch = context;
    return query_run_to_json(fetch->query, source, fetch->question, json, error);
}

static struct query_result parsed_result(struct stored_answer *stored, const struct query *query)
{
    if (stored->query != query || stored->parsed_serial != stored->serial) {
        query_answer_free(stored->query, &stored->parsed);
        stored->query = query;
        stored->parsed_serial = stored->serial;
        const char *json = stored->state == ANSWER_READY ? stored->text : NULL;
        struct error error;
        stored->parse_error = query_parse(query, json, &stored->parsed, &error) == STATUS_OK
                                  ? NULL
                                  : arena_text(&stored->parsed.arena, error.message);
    }
    if (stored->parse_error)
        return (struct query_result){ANSWER_FAILED, stored->parsed.value, stored->parse_error,
                                     stored->serial};
    return (struct query_result){stored->state, stored->parsed.value,
                                 stored->state == ANSWER_FAILED ? stored->text : "",
                                 stored->serial};
}

struct query_result answers_fetch(struct answers *answers, const struct fetch *fetch)
{
    struct stored_answer *stored = find_or_add(answers, fetch->name);
    if (fetch->source && !stored->task && is_due(stored, fetch) && has_room_for(answers, fetch)) {
        stored->is_for_box = fetch->is_for_box;
        stored->is_expired = false;
        stored->asked_at = fetch->now;
        stored->asked_ms = clock_monotonic_ms();
        struct fetch context = *fetch;
        stored->task = task_start(fetch->source, TASK_READS, run_query, &context);
        collect(answers, stored);
    }
    /* The rows that a held key passes over must not push real answers out. */
    if (stored->task || stored->text)
        stored->last_use = ++answers->counter;
    return parsed_result(stored, fetch->query);
}

void answers_put(struct answers *answers, const struct answer *answer)
{
    struct stored_answer *stored = find_or_add(answers, answer->name);
    stored->last_use = ++answers->counter;
    store(answers, stored, answer->state, answer->text);
}

bool answers_at(const struct answers *answers, size_t position, struct answer *answer)
{
    for (size_t i = 0; i < answers->count; i++) {
        if (answers->items[i].state != ANSWER_AWAITED && position-- == 0) {
            *answer = as_recorded(&answers->items[i]);
            return true;
        }
    }
    return false;
}

void answers_expire(struct answers *answers)
{
    for (size_t i = 0; i < answers->count; i++)
        answers->items[i].is_expired = true;
}

static void drop(struct answers *answers, struct stored_answer *stored)
{
    task_free(stored->task);
    query_answer_free(stored->query, &stored->parsed);
    free(stored->name);
    free(stored->text);
    *stored = answers->items[--answers->count];
}

bool answers_trim(struct answers *answers)
{
    bool has_too_many = answers->count > MAX_KEPT;
    while (answers->count > MAX_KEPT) {
        struct stored_answer *oldest = answers->items;
        for (size_t i = 1; i < answers->count; i++) {
            if (answers->items[i].last_use < oldest->last_use)
                oldest = &answers->items[i];
        }
        drop(answers, oldest);
    }
    return has_too_many;
}

void answers_clear(struct answers *answers)
{
    while (answers->count > 0)
        drop(answers, &answers->items[answers->count - 1]);
    free(answers->items);
    answers->items = NULL;
}

size_t answers_descriptors(const struct answers *answers, struct pollfd *descriptors)
{
    size_t count = 0;
    for (size_t i = 0; i < answers->count; i++) {
        if (answers->items[i].task)
            descriptors[count++] =
                (struct pollfd){task_descriptor(answers->items[i].task), POLLIN, 0};
    }
    return count;
}

void answers_advance(struct answers *answers)
{
    for (size_t i = 0; i < answers->count; i++)
        collect(answers, &answers->items[i]);
}
