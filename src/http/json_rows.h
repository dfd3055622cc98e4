/*
 * Reads a JSON document of any size in little memory. It is fed the bytes as they arrive, and hands
 * over the elements or members of the chosen arrays or objects one at a time.
 *
 * What a double cannot hold becomes a string: a number whose whole part is past 2^53 (as its own
 * text, which json_to_uint64 reads) and a bare inf, Infinity or nan (as "inf", "-inf" or "nan").
 */
#ifndef BUDGETTOP_HTTP_JSON_ROWS_H
#define BUDGETTOP_HTTP_JSON_ROWS_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

/* Of one row, and of all that lies outside the rows, without white space. */
#define JSON_ROW_MAX_BYTES ((size_t)16 << 20)
#define JSON_ROW_MAX_VALUES ((size_t)1000000)
#define JSON_MAX_DEPTH 64

/* `key` is NULL for an array's element. Both last for the call only. A failure is passed on. */
typedef enum status (*json_row_visitor)(void *context, const char *key, const cJSON *row,
                                        struct error *error);
/* Sees the text of a row, without white space, and saves parsing it by returning false. */
typedef bool (*json_row_filter)(void *context, const char *key, const char *text);

struct json_rows_path {
    const char *path; /* keys joined by dots, "terms.OnDemand"; "": a document that is an array */
    json_row_visitor visit; /* NULL: the rows are skipped, at any size */
    json_row_filter wants;  /* NULL: every row */
};

struct json_rows;

/* Borrows `paths`. The caller frees the reader. */
struct json_rows *json_rows_new(const struct json_rows_path *paths, size_t count,
                                void *context) NEVER_NULL;
/* NULL is allowed. */
void json_rows_free(struct json_rows *rows);

/*
 * Lets the input be several documents in a row, which may also be strings. `visit` gets each as
 * json_rows_finish would give it, with a NULL key, and that call then gives NULL.
 */
void json_rows_expect_several(struct json_rows *rows, json_row_visitor visit);

/* `reader` is a struct json_rows, so that this can be an http_sink. Do not feed after a failure. */
enum status json_rows_feed(void *reader, const char *bytes, size_t length, struct error *error);
/*
 * Fails if the document was cut short. Else gives the document with each path's array or object
 * left empty, which the caller deletes. A path that is missing there was never seen.
 */
enum status json_rows_finish(struct json_rows *rows, cJSON **remainder, struct error *error);

#endif
