#include "query/query.h"

#include "cluster/json.h"

static void make_blank(const struct query *query, struct query_answer *answer)
{
    *answer = (struct query_answer){0};
    answer->value = schema_clear(query->schema, arena_new(&answer->arena, 1, query->schema->size));
}

enum status query_run_to_json(const struct query *query, struct source *source,
                              const void *question, struct buffer *json, struct error *error)
{
    struct query_answer answer;
    make_blank(query, &answer);
    const enum status status = query->run(source, question, &answer, error);
    if (status == STATUS_OK)
        json_add_and_delete(row_to_json(query->schema, answer.value, NULL), json);
    query_answer_free(query, &answer);
    return status;
}

enum status query_parse(const struct query *query, const char *json, struct query_answer *answer,
                        struct error *error)
{
    make_blank(query, answer);
    if (!json)
        return STATUS_OK;
    cJSON *tree = cJSON_Parse(json);
    enum status status = row_from_json(query->schema, tree, answer->value, &answer->arena, error);
    if (status == STATUS_OK && query->finish && !query->finish(answer, tree))
        status = fail(error, "a value is out of range");
    cJSON_Delete(tree);
    if (status == STATUS_OK)
        return STATUS_OK;
    query_answer_free(query, answer);
    make_blank(query, answer);
    return fail_within(error, "the answer is damaged");
}

void query_answer_free(const struct query *query, struct query_answer *answer)
{
    if (answer->value && query->release)
        query->release(answer->value);
    arena_free(&answer->arena);
    answer->value = NULL;
}
