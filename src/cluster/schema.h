/*
 * The stored fields of each kind of row, described once for all that copies, compares, encodes or
 * rewrites rows. Field names are the keys in recordings, so they never change.
 */
#ifndef BUDGETTOP_CLUSTER_SCHEMA_H
#define BUDGETTOP_CLUSTER_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/ratio.h"

enum field_type {
    FIELD_TEXT, /* const char * */
    FIELD_BOOL,
    FIELD_ENUM,
    FIELD_UINT32,
    FIELD_INT64,
    FIELD_UINT64,
    FIELD_DOUBLE,
    FIELD_RATIO, /* in JSON, exact text such as "-0.5" or "1/3"; null if invalid */
    FIELD_LIST,  /* a pointer and then a count, as in struct field_list */
    /* These two are only for the answers of queries, which travel as JSON alone. */
    FIELD_OBJECT, /* a struct */
    FIELD_JSON,   /* const char *: written as it is, and passed over in reading */
};

struct field {
    const char *name; /* NULL in a schema of one field, whose JSON is then the bare value */
    enum field_type type;
    size_t offset;
    const char *const *words;  /* FIELD_ENUM: the name of each value, then NULL */
    const struct schema *item; /* FIELD_LIST and FIELD_OBJECT */
};

struct schema {
    const struct field *fields;
    size_t field_count;
    size_t size;
    const void *blank; /* the row that has no field set; with NULL, JSON has every field */
};

/* clang-format off */
/* A member of any other type does not compile. */
#define FIELD_TYPE_OF(member) \
    _Generic((member), const char *: FIELD_TEXT, bool: FIELD_BOOL, uint32_t: FIELD_UINT32, \
             int64_t: FIELD_INT64, uint64_t: FIELD_UINT64, double: FIELD_DOUBLE, \
             struct ratio: FIELD_RATIO)

/* Initialisers of a struct field, for a member of `struct row`, and of a schema with no blank. */
#define FIELD_AS(key, row, member) \
    {key, FIELD_TYPE_OF(((struct row *)0)->member), offsetof(struct row, member), NULL, NULL}
#define FIELD(row, member) FIELD_AS(#member, row, member)
#define FIELD_WORDS(key, row, member, words) \
    {key, FIELD_ENUM, offsetof(struct row, member), words, NULL}
#define FIELD_NESTED(type, key, row, member, item) \
    {key, type, offsetof(struct row, member), NULL, item}
#define SCHEMA_OF(row, fields) {fields, COUNT_OF(fields), sizeof(struct row), NULL}
/* clang-format on */

/* The layout that every FIELD_LIST has. */
struct field_list {
    const void *items;
    size_t count;
};

extern const struct schema schema_cluster_facts, schema_policy, schema_viewer, schema_holder,
    schema_job, schema_partition, schema_node, schema_usage_sample, schema_transaction,
    schema_job_run;
/* For lists of plain uint64_t. */
extern const struct schema schema_count;

/* The value of a field, by its type. */
const void *schema_field_in(const struct field *field, const void *row);
struct field_list schema_field_list(const struct field *field, const void *row);
const void *schema_row_at(const struct schema *schema, const void *rows, size_t position);

/* Makes `row` the blank one; if the schema has none, zeroes with empty texts. Returns `row`. */
void *schema_clear(const struct schema *schema, void *row);
/* Makes the row's texts and lists copies in `arena`. */
void schema_adopt(const struct schema *schema, void *row, struct arena *arena);
bool schema_field_equal(const struct field *field, const void *left_row, const void *right_row);
bool schema_equal(const struct schema *schema, const void *left_row, const void *right_row);

#endif
