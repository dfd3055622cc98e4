/*
 * Writes a JSON document as it is produced, so that millions of rows need no tree and 64-bit
 * counts stay exact. `key` is NULL inside an array.
 */
#ifndef BUDGETTOP_OUTPUT_JSON_WRITER_H
#define BUDGETTOP_OUTPUT_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/money.h"

struct json_writer {
    FILE *stream;
    struct buffer pending;
    int depth;
    uint64_t arrays; /* bit N: the bracket that was opened at depth N is an array's */
    int outer_depth; /* the levels around the part that is laid out as a document */
    bool needs_comma;
};

/* Opens the outer object, with its "version". */
void json_begin_document(struct json_writer *json, FILE *stream);
/* Closes it, prints the rest and frees. */
void json_end_document(struct json_writer *json);
/* Frees without printing the rest, after a failure. A zeroed writer is allowed. */
void json_discard_document(struct json_writer *json);

void json_begin_object(struct json_writer *json, const char *key);
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);

/* Ends objects and arrays until that many are open. */
void json_end_to_depth(struct json_writer *json, int depth);

/* NULL is null. */
void json_put_text(struct json_writer *json, const char *key, const char *text);
void json_put_count(struct json_writer *json, const char *key, uint64_t count);
void json_put_flag(struct json_writer *json, const char *key, bool flag);
/* A decimal string; null if invalid. */
void json_put_money(struct json_writer *json, const char *key, const struct currency *currency,
                    struct ratio amount);
/* A number or null, already formatted as JSON. */
void json_put_literal(struct json_writer *json, const char *key, const char *literal);
/* Begins an element of an array, which the caller formats and adds to the returned buffer. */
struct buffer *json_begin_element(struct json_writer *json);

#endif
