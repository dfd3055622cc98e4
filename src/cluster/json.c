#include "cluster/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

/* cJSON prints 15 digits, and takes a near miss for exact. */
#define LARGEST_PLAIN_NUMBER INT64_C(999999999999999)

void json_add_and_delete(cJSON *tree, struct buffer *text)
{
    char *line = memory_require(cJSON_PrintUnformatted(tree));
    buffer_add_text(text, line);
    cJSON_free(line);
    cJSON_Delete(tree);
}

cJSON *json_from_uint64(uint64_t value)
{
    if (value <= LARGEST_PLAIN_NUMBER)
        return memory_require(cJSON_CreateNumber((double)value));
    return memory_require(cJSON_CreateString(text_short("%" PRIu64, value).text));
}

/* Moments and spans of time, which are far from 15 digits: sums of them cannot overflow. */
static bool json_to_int64(const cJSON *item, int64_t *value)
{
    if (!cJSON_IsNumber(item) || !(fabs(item->valuedouble) <= (double)LARGEST_PLAIN_NUMBER) ||
        item->valuedouble != floor(item->valuedouble))
        return false;
    *value = (int64_t)item->valuedouble;
    return true;
}

bool json_to_uint64(const cJSON *item, uint64_t *value)
{
    if (cJSON_IsString(item))
        return text_to_count(item->valuestring, value);
    if (!cJSON_IsNumber(item) || !(item->valuedouble >= 0 && item->valuedouble <= 0x1p53) ||
        item->valuedouble != floor(item->valuedouble))
        return false;
    *value = (uint64_t)item->valuedouble;
    return true;
}

const char *json_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

static cJSON *ratio_to_json(struct ratio value)
{
    return ratio_is_valid(value) ? cJSON_CreateString(ratio_text_exact(value).text)
                                 : cJSON_CreateNull();
}

static bool ratio_from_json(const cJSON *item, struct ratio *value)
{
    const char *text = cJSON_GetStringValue(item);
    *value = RATIO_NONE;
    if (!text || !ratio_parse(text + (*text == '-'), value))
        return cJSON_IsNull(item);
    if (*text == '-')
        *value = ratio_negate(*value);
    return true;
}

static cJSON *field_to_json(const struct field *field, const void *row)
{
    const void *value = schema_field_in(field, row);
    switch (field->type) {
    case FIELD_TEXT:
        return cJSON_CreateString(*(const char *const *)value);
    case FIELD_BOOL:
        return cJSON_CreateBool(*(const bool *)value);
    case FIELD_ENUM:
        return cJSON_CreateString(field->words[*(const uint32_t *)value]);
    case FIELD_UINT32:
        return json_from_uint64(*(const uint32_t *)value);
    case FIELD_INT64:
        return cJSON_CreateNumber((double)*(const int64_t *)value);
    case FIELD_UINT64:
        return json_from_uint64(*(const uint64_t *)value);
    case FIELD_DOUBLE:
        return isfinite(*(const double *)value) ? cJSON_CreateNumber(*(const double *)value)
                                                : cJSON_CreateNull();
    case FIELD_RATIO:
        return ratio_to_json(*(const struct ratio *)value);
    case FIELD_OBJECT:
        return row_to_json(field->item, value, NULL);
    case FIELD_JSON:
        return cJSON_CreateRaw(*(const char *const *)value);
    case FIELD_LIST:
        break;
    }
    const struct field_list list = schema_field_list(field, row);
    return rows_to_json(field->item, list.items, list.count);
}

cJSON *row_to_json(const struct schema *schema, const void *row, const void *base)
{
    if (!schema->fields[0].name)
        return memory_require(field_to_json(schema->fields, row));
    base = base ? base : schema->blank;
    cJSON *object = memory_require(cJSON_CreateObject());
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        if (!base || !schema_field_equal(field, row, base))
            cJSON_AddItemToObjectCS(object, field->name, memory_require(field_to_json(field, row)));
    }
    return object;
}

cJSON *rows_to_json(const struct schema *schema, const void *rows, size_t count)
{
    cJSON *array = memory_require(cJSON_CreateArray());
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, row_to_json(schema, schema_row_at(schema, rows, i), NULL));
    return array;
}

static bool word_from_json(const char *const *words, const cJSON *item, uint32_t *value)
{
    for (uint32_t i = 0; cJSON_IsString(item) && words[i]; i++) {
        if (text_equal(words[i], item->valuestring)) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool list_from_json(const struct schema *schema, const cJSON *array, void *value,
                           struct arena *arena, struct error *error)
{
    if (!cJSON_IsArray(array))
        return false;
    char *row = arena_new(arena, (size_t)cJSON_GetArraySize(array), schema->size);
    struct field_list list = {row, 0};
    for (const cJSON *item = array->child; item;
         item = item->next, row += schema->size, list.count++)
        if (row_from_json(schema, item, schema_clear(schema, row), arena, error) != STATUS_OK)
            return false;
    memcpy(value, &list, sizeof list);
    return true;
}

static bool field_from_json(const struct field *field, const cJSON *item, void *value,
                            struct arena *arena, struct error *error)
{
    uint64_t count = 0;
    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)value = arena_text(arena, cJSON_GetStringValue(item));
        return cJSON_IsString(item);
    case FIELD_BOOL:
        *(bool *)value = cJSON_IsTrue(item);
        return cJSON_IsBool(item);
    case FIELD_ENUM:
        return word_from_json(field->words, item, value);
    case FIELD_UINT32:
        if (!json_to_uint64(item, &count) || count > UINT32_MAX)
            return false;
        *(uint32_t *)value = (uint32_t)count;
        return true;
    case FIELD_INT64:
        return json_to_int64(item, value);
    case FIELD_UINT64:
        return json_to_uint64(item, value);
    case FIELD_DOUBLE:
        *(double *)value = cJSON_IsNumber(item) ? item->valuedouble : (double)NAN;
        return cJSON_IsNumber(item) || cJSON_IsNull(item);
    case FIELD_RATIO:
        return ratio_from_json(item, value);
    case FIELD_LIST:
        return list_from_json(field->item, item, value, arena, error);
    case FIELD_OBJECT:
        return row_from_json(field->item, item, value, arena, error) == STATUS_OK;
    case FIELD_JSON:
        return true;
    }
    return false;
}

enum status row_from_json(const struct schema *schema, const cJSON *object, void *row,
                          struct arena *arena, struct error *error)
{
    const struct field *first = schema->fields;
    if (!first->name)
        return object && field_from_json(first, object, (char *)row + first->offset, arena, error)
                   ? STATUS_OK
                   : fail(error, "a value is not valid");
    if (!cJSON_IsObject(object))
        return fail(error, "a row is not a JSON object");
    for (const cJSON *item = object->child; item; item = item->next) {
        const struct field *field = first;
        const struct field *end = field + schema->field_count;
        while (field < end && !text_equal(field->name, item->string))
            field++;
        if (field < end && !field_from_json(field, item, (char *)row + field->offset, arena, error))
            return fail(error, "the value of \"%s\" is not valid", field->name);
    }
    return STATUS_OK;
}

enum status rows_from_json(const struct schema *schema, const cJSON *array, void **rows,
                           size_t *count, struct arena *arena, struct error *error)
{
    if (array && !cJSON_IsArray(array))
        return fail(error, "a list of rows is not a JSON array");
    for (const cJSON *item = array ? array->child : NULL; item; item = item->next) {
        *rows = memory_grow(*rows, *count, schema->size);
        void *row = schema_clear(schema, (char *)*rows + (*count)++ * schema->size);
        if (row_from_json(schema, item, row, arena, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

cJSON *snapshot_to_json(const struct snapshot *snapshot)
{
    cJSON *object = memory_require(cJSON_CreateObject());
    cJSON_AddItemToObjectCS(object, "cluster",
                            row_to_json(&schema_cluster_facts, &snapshot->cluster, NULL));
    cJSON_AddItemToObjectCS(object, "policy", row_to_json(&schema_policy, &snapshot->policy, NULL));
    cJSON_AddItemToObjectCS(object, "viewer", row_to_json(&schema_viewer, &snapshot->viewer, NULL));
    cJSON_AddItemToObjectCS(
        object, "holders", rows_to_json(&schema_holder, snapshot->holders, snapshot->holder_count));
    cJSON_AddItemToObjectCS(object, "jobs",
                            rows_to_json(&schema_job, snapshot->jobs, snapshot->job_count));
    cJSON_AddItemToObjectCS(
        object, "partitions",
        rows_to_json(&schema_partition, snapshot->partitions, snapshot->partition_count));
    cJSON_AddItemToObjectCS(object, "nodes",
                            rows_to_json(&schema_node, snapshot->nodes, snapshot->node_count));
    return object;
}
