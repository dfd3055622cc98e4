/* A recording's captions and tasks as text that a trainer edits: see budgettop-recording(5). */
#ifndef BUDGETTOP_RECORDING_CAPTIONS_H
#define BUDGETTOP_RECORDING_CAPTIONS_H

#include "recording/lesson_task.h"

#define CAPTIONS_MAX_BYTES ((size_t)1 << 20)

struct caption {
    int64_t time_ms;
    uint32_t line;
    size_t position;          /* in the recording: so many records come before it */
    const char *text;         /* "" for a task */
    struct lesson_task *task; /* or NULL */
};

/* In order of time. Zeroed, it is empty. */
struct captions {
    struct caption *items;
    size_t count;
    struct arena arena;
};

/* Adds them to `text`, with the keys that were pressed as comments. Fails as lesson_task_read. */
enum status captions_list(const struct recording *recording, struct buffer *text,
                          struct error *error);

/*
 * Reads such a text for this recording. A failure names `path` and the line. The caller frees the
 * captions either way. Whether the tasks can be done is not checked here.
 */
enum status captions_parse(const char *text, const char *path, const struct recording *recording,
                           struct captions *captions, struct error *error);
void captions_free(struct captions *captions);

/* Adds the lines of the recording to `copy`, with these in place of its own captions and tasks. */
void captions_write(const struct captions *captions, const struct recording *recording,
                    struct buffer *copy);

#endif
