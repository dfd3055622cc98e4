/*
 * What running jobs held before they were last resized, which only the database remembers. It
 * travels as JSON text, so that it can be fetched in the background and kept in recordings.
 */
#ifndef BUDGETTOP_SOURCE_RESIZES_H
#define BUDGETTOP_SOURCE_RESIZES_H

#include "source/source.h"

/* Adds the text for those of `jobs` that were resized: a query each, for the first twenty. */
enum status resizes_read(struct source *source, struct job_range jobs, struct buffer *text,
                         struct error *error);
/* In TRES-seconds, in `arena`. Empty if the text lacks the job, or its latest resize. */
struct tres_list resizes_find(const char *text, const struct job *job, struct arena *arena);

#endif
