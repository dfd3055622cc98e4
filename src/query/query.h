/*
 * A query is a question and its answer as data. Its schema describes the answer once, and so gives
 * the JSON that crosses the pipe from a background task and that recordings keep: keys never
 * change.
 */
#ifndef BUDGETTOP_QUERY_QUERY_H
#define BUDGETTOP_QUERY_QUERY_H

#include <cjson/cJSON.h>

#include "cluster/schema.h"
#include "source/source.h"

/* `value` is the query's own struct, whose texts and lists are in `arena`. Zeroed, it is empty. */
struct query_answer {
    void *value;
    struct arena arena;
};

struct query {
    const struct schema *schema;
    /* Fills a blank answer. It may wait for Slurm or read a file. */
    enum status (*run)(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error);
    /*
     * Optional: after parsing, fills the members that the schema leaves out. False if a value is
     * out of range, as in a damaged recording.
     */
    bool (*finish)(struct query_answer *answer, const cJSON *json);
    /* Optional: frees what `run` or `finish` keeps outside the arena. */
    void (*release)(void *value);
};

/* Runs the query, and adds its answer to `json`. */
enum status query_run_to_json(const struct query *query, struct source *source,
                              const void *question, struct buffer *json, struct error *error);
/* The caller frees the answer, which is blank after a failure or if `json` is NULL. */
enum status query_parse(const struct query *query, const char *json, struct query_answer *answer,
                        struct error *error);
void query_answer_free(const struct query *query, struct query_answer *answer);

#endif
