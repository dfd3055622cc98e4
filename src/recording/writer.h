/*
 * Writes a recording. Each line is in the file when its call returns. After a failure the calls do
 * nothing: writer_problem gives the message. Times are in milliseconds since `started`.
 */
#ifndef BUDGETTOP_RECORDING_WRITER_H
#define BUDGETTOP_RECORDING_WRITER_H

#include <cjson/cJSON.h>

#include "cluster/snapshot.h"
#include "config/config.h"

struct writer;

/* Creates `path` with mode 0600. Fails if there is anything of that name. */
enum status writer_open(const char *path, int64_t started, struct writer **writer,
                        struct error *error);
/* Marks the end and frees the writer. Fails if any part was not written. */
enum status writer_close(struct writer *writer, int64_t time_ms, struct error *error);
/* NULL while all is well. */
const char *writer_problem(const struct writer *writer);
/* Whether there are lines that writer_sync has not yet put on the disk. */
bool writer_needs_sync(const struct writer *writer);
void writer_sync(struct writer *writer);

/* Call it first, and when the source changes. Of `config`, only the rates are recorded. */
void writer_add_source(struct writer *writer, int64_t time_ms, const char *mode,
                       const struct config *config);
/* These three leave out what has not changed. */
void writer_add_snapshot(struct writer *writer, int64_t time_ms, const struct snapshot *snapshot);
void writer_add_answer(struct writer *writer, int64_t time_ms, const char *name, bool has_failed,
                       const char *text);
void writer_add_view(struct writer *writer, int64_t time_ms, const cJSON *view);
/* With the view that it led to. `key` may be "". */
void writer_add_action(struct writer *writer, int64_t time_ms, const char *name, const char *key,
                       const cJSON *view);
void writer_add_caption(struct writer *writer, int64_t time_ms, const char *text);

#endif
