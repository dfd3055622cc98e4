#include "cluster/schema.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

const struct schema schema_count = {&(const struct field){.type = FIELD_UINT64}, 1,
                                    sizeof(uint64_t), NULL};

const void *schema_field_in(const struct field *field, const void *row)
{
    return (const char *)row + field->offset;
}

struct field_list schema_field_list(const struct field *field, const void *row)
{
    struct field_list list;
    memcpy(&list, schema_field_in(field, row), sizeof list);
    return list;
}

const void *schema_row_at(const struct schema *schema, const void *rows, size_t position)
{
    return (const char *)rows + position * schema->size;
}

void *schema_clear(const struct schema *schema, void *row)
{
    if (schema->blank)
        return memcpy(row, schema->blank, schema->size);
    memset(row, 0, schema->size);
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        void *value = (char *)row + field->offset;
        if (field->type == FIELD_TEXT || field->type == FIELD_JSON)
            *(const char **)value = "";
        else if (field->type == FIELD_OBJECT)
            schema_clear(field->item, value);
    }
    return row;
}

void schema_adopt(const struct schema *schema, void *row, struct arena *arena)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        void *value = (char *)row + field->offset;
        if (field->type == FIELD_TEXT) {
            const char **text = value;
            *text = arena_text(arena, *text);
        } else if (field->type == FIELD_LIST) {
            struct field_list list = schema_field_list(field, row);
            char *items = arena_copy(arena, list.items, list.count, field->item->size);
            for (size_t item = 0; item < list.count; item++)
                schema_adopt(field->item, items + item * field->item->size, arena);
            list.items = items;
            memcpy(value, &list, sizeof list);
        }
    }
}

static bool lists_equal(const struct schema *item, struct field_list left, struct field_list right)
{
    if (left.count != right.count)
        return false;
    for (size_t i = 0; i < left.count; i++)
        if (!schema_equal(item, schema_row_at(item, left.items, i),
                          schema_row_at(item, right.items, i)))
            return false;
    return true;
}

static bool doubles_equal(double left, double right)
{
    return left == right || (isnan(left) && isnan(right));
}

bool schema_field_equal(const struct field *field, const void *left_row, const void *right_row)
{
    const void *left = schema_field_in(field, left_row);
    const void *right = schema_field_in(field, right_row);
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_JSON:
        return text_equal(*(const char *const *)left, *(const char *const *)right);
    case FIELD_BOOL:
        return *(const bool *)left == *(const bool *)right;
    case FIELD_ENUM:
    case FIELD_UINT32:
        return *(const uint32_t *)left == *(const uint32_t *)right;
    case FIELD_INT64:
    case FIELD_UINT64:
        return *(const uint64_t *)left == *(const uint64_t *)right;
    case FIELD_DOUBLE:
        return doubles_equal(*(const double *)left, *(const double *)right);
    case FIELD_RATIO:
        return memcmp(left, right, sizeof(struct ratio)) == 0;
    case FIELD_LIST:
        return lists_equal(field->item, schema_field_list(field, left_row),
                           schema_field_list(field, right_row));
    case FIELD_OBJECT:
        return schema_equal(field->item, left, right);
    }
    return false;
}

bool schema_equal(const struct schema *schema, const void *left_row, const void *right_row)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (!schema_field_equal(&schema->fields[i], left_row, right_row))
            return false;
    return true;
}
