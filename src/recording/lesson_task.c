#include "recording/lesson_task.h"

#include <inttypes.h>

static const char *const list_keys[DEMAND_KIND_COUNT] = {"goals", "rules"};

const char *demand_kind_word(enum demand_kind kind)
{
    return kind == DEMAND_GOAL ? "goal" : "rule";
}

const struct record *lesson_task_near(const struct recording *recording, size_t position)
{
    const struct record *task = NULL;

    for (size_t i = 0; i < recording->record_count && (i < position || !task); i++)
        if (recording->records[i].kind == RECORD_TASK)
            task = &recording->records[i];
    return task;
}

static bool add_demands(const cJSON *body, enum demand_kind kind, struct arena *arena,
                        struct lesson_task *task)
{
    const cJSON *item = NULL;

    cJSON_ArrayForEach(item, cJSON_GetObjectItemCaseSensitive(body, list_keys[kind]))
    {
        const struct condition condition = condition_from_json(item, arena);

        if (condition.kind == CONDITION_UNKNOWN || task->demand_count == LESSON_TASK_MAX_DEMANDS)
            return false;
        task->demands[task->demand_count++] = (struct demand){kind, condition, 0};
    }
    return true;
}

enum status lesson_task_read(const struct recording *recording, const struct record *record,
                             struct arena *arena, struct lesson_task *task, struct error *error)
{
    cJSON *body = NULL;

    if (recording_body(recording, record, &body, error) != STATUS_OK)
        return STATUS_FAILED;
    *task = (struct lesson_task){.text = arena_text(arena, record->name)};

    const bool is_known =
        add_demands(body, DEMAND_GOAL, arena, task) && add_demands(body, DEMAND_RULE, arena, task);

    cJSON_Delete(body);
    if (is_known && lesson_task_has_goal(task))
        return STATUS_OK;
    return fail(error, "the task at line %" PRIu32 " of %s %s", record->line, recording->path,
                is_known ? "has no goal" : "needs a later budgettop");
}

cJSON *lesson_task_to_json(const struct lesson_task *task)
{
    cJSON *body = memory_require(cJSON_CreateObject());

    cJSON_AddStringToObject(body, "text", task->text);
    for (enum demand_kind kind = 0; kind < DEMAND_KIND_COUNT; kind++) {
        cJSON *list = cJSON_AddArrayToObject(body, list_keys[kind]);

        for (size_t i = 0; i < task->demand_count; i++)
            if (task->demands[i].kind == kind)
                cJSON_AddItemToArray(list, condition_to_json(&task->demands[i].condition));
    }
    return body;
}

bool lesson_task_has_goal(const struct lesson_task *task)
{
    for (size_t i = 0; i < task->demand_count; i++)
        if (task->demands[i].kind == DEMAND_GOAL)
            return true;
    return false;
}

void lesson_task_describe(const struct lesson_task *task, struct buffer *text)
{
    if (task->text[0] != '\0') {
        buffer_add_text(text, task->text);
        return;
    }
    for (size_t i = 0; i < task->demand_count; i++) {
        const bool is_first_rule = i > 0 && task->demands[i].kind != task->demands[i - 1].kind;

        buffer_add_text(text, i == 0          ? "See to it that "
                              : is_first_rule ? ". All the while: "
                                              : "; ");
        condition_add_text(&task->demands[i].condition, text);
    }
    buffer_add_char(text, '.');
}
