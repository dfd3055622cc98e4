/* The lines of a recording, as doc/budgettop-recording.5 describes them. */
#ifndef BUDGETTOP_RECORDING_RECORD_H
#define BUDGETTOP_RECORDING_RECORD_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

#define RECORDING_FORMAT "budgettop recording"
#define RECORDING_VERSION 1
#define RECORDING_MAX_BYTES ((size_t)512 * 1024 * 1024)
#define RECORDING_MAX_LINES 2000000
#define RECORD_MAX_VALUES 4000000

enum record_kind {
    RECORD_SOURCE, /* what the console is connected to, and its prices */
    RECORD_FRAME,  /* a whole snapshot */
    RECORD_CHANGE, /* how a snapshot differs from the one before */
    RECORD_ANSWER, /* of a query */
    RECORD_VIEW,   /* the pane, the selection and any dialog */
    RECORD_ACTION,
    RECORD_CAPTION,
    RECORD_TASK, /* see lesson_task.h */
    RECORD_END,
    RECORD_UNKNOWN, /* added by a later release, and skipped */
};

/* Of any kind but RECORD_UNKNOWN. */
const char *record_kind_word(enum record_kind kind);

/* Each adds one line. `started` is in seconds since the epoch; `time_ms` counts from it. */
void record_format_header(struct buffer *line, int64_t started);
void record_format(struct buffer *line, int64_t time_ms, enum record_kind kind, const cJSON *body);

/* Reads `[time,"kind",` and gives where the body starts, or NULL if the line is not a record. */
const char *record_parse_start(const char *line, int64_t *time_ms, enum record_kind *kind);
/* Whether the first line of `text` has over RECORD_MAX_VALUES values. */
bool record_is_too_large(const char *text);
/*
 * The first JSON value of `text`, which the caller deletes, and in `end` (which may be NULL) what
 * follows it. NULL if it is not JSON, or if its line is too large.
 */
cJSON *record_parse_json(const char *text, const char **end);
/* Adds `value` on one line, without a line break. */
void record_add_json(struct buffer *text, const cJSON *value);

#endif
