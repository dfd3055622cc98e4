/* The JSON form of rows. Integers past 15 digits are strings, so that all 64 bits survive. */
#ifndef BUDGETTOP_CLUSTER_JSON_H
#define BUDGETTOP_CLUSTER_JSON_H

#include <cjson/cJSON.h>

#include "base/error.h"
#include "cluster/schema.h"
#include "cluster/snapshot.h"

/* The fields in which `row` differs from `base` (NULL: the blank row). The caller deletes it. */
cJSON *row_to_json(const struct schema *schema, const void *row, const void *base);
/*
 * Sets the fields that `object` has, over whatever `row` holds; texts and lists go into `arena`.
 * Unknown keys are passed over. Fails, naming the key, on a value of the wrong type.
 */
enum status row_from_json(const struct schema *schema, const cJSON *object, void *row,
                          struct arena *arena, struct error *error);

cJSON *rows_to_json(const struct schema *schema, const void *rows, size_t count);
/* Appends to `*rows`, an array grown by APPEND. NULL is an empty array. */
enum status rows_from_json(const struct schema *schema, const cJSON *array, void **rows,
                           size_t *count, struct arena *arena, struct error *error);

cJSON *snapshot_to_json(const struct snapshot *snapshot);

/* Adds `tree` to `text` on one line, and deletes it. */
void json_add_and_delete(cJSON *tree, struct buffer *text);
cJSON *json_from_uint64(uint64_t value);
bool json_to_uint64(const cJSON *item, uint64_t *value);
/* The string under `key`, or "". */
const char *json_text(const cJSON *object, const char *key);

#endif
