/*
 * The stored fields of each kind of row, described once for all that copies, compares, encodes or
 * rewrites rows. Field names are the keys in recordings, so they never change.
 */
#ifndef BUDGETTOP_CLUSTER_SCHEMA_H
#define BUDGETTOP_CLUSTER_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

enum field_type {
    FIELD_TEXT, /* const char * */
    FIELD_BOOL,
    FIELD_ENUM,
    FIELD_UINT32,
    FIELD_INT64,
    FIELD_UINT64,
    FIELD_DOUBLE,
    FIELD_LIST, /* struct tres_list or struct counter_list */
};

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const char *const *words;  /* FIELD_ENUM: the name of each value, then NULL */
    const struct schema *item; /* FIELD_LIST */
};

struct schema {
    const struct field *fields;
    size_t field_count;
    size_t size;
    const void *blank; /* the row that has no field set */
};

/* The layout that every FIELD_LIST has. */
struct field_list {
    const void *items;
    size_t count;
};

extern const struct schema schema_cluster_facts, schema_policy, schema_viewer, schema_holder,
    schema_job, schema_partition, schema_node, schema_usage_sample, schema_transaction,
    schema_job_run;

/* The value of a field, by its type. */
const void *schema_field_in(const struct field *field, const void *row);
struct field_list schema_field_list(const struct field *field, const void *row);
const void *schema_row_at(const struct schema *schema, const void *rows, size_t position);

/* Makes the row's texts and lists copies in `arena`. */
void schema_adopt(const struct schema *schema, void *row, struct arena *arena);
bool schema_field_equal(const struct field *field, const void *left_row, const void *right_row);
bool schema_equal(const struct schema *schema, const void *left_row, const void *right_row);

#endif
