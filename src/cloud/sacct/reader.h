/*
 * Reads jobs from whatever sacct writes: parsable with any delimiter, fixed width, or JSON. It is
 * fed the bytes as they come, and keeps no rows.
 */
#ifndef BUDGETTOP_CLOUD_SACCT_READER_H
#define BUDGETTOP_CLOUD_SACCT_READER_H

#include "base/memory.h"
#include "cloud/job.h"

/* Bits for the columns that the input lacks. */
enum missing_column {
    MISSING_STATE = 1 << 0, /* every job is taken as completed */
    MISSING_GPUS = 1 << 1,
    MISSING_NODES = 1 << 2,
    MISSING_TASKS = 1 << 3, /* there is MaxRSS, but not NTasks to multiply it by */
    MISSING_ACCOUNT = 1 << 4,
    MISSING_USER = 1 << 5,
};

struct sacct_options {
    const char *columns;       /* as for sacct's --format, where there is no header; else NULL */
    const char *delimiter;     /* NULL to detect it */
    uint32_t required_columns; /* bits for columns that must be there, to select jobs by */
};

struct sacct_reader;

/* Borrows its arguments. The caller frees the reader. */
struct sacct_reader *sacct_reader_new(const struct sacct_options *options,
                                      const struct job_sink *sink) NEVER_NULL;
void sacct_reader_free(struct sacct_reader *reader);

/*
 * A bad row goes to the sink's `reject`; these fail only if the input as a whole cannot be read.
 * `reader` is a struct sacct_reader, so that the first can be a sink of bytes.
 */
enum status sacct_reader_feed(void *reader, const char *bytes, size_t length, struct error *error);
enum status sacct_reader_finish(struct sacct_reader *reader, struct error *error);

/* Bits of enum sacct_gap. */
uint32_t sacct_reader_missing_columns(const struct sacct_reader *reader);

#endif
