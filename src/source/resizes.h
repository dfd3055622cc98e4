/*
 * What running jobs used before they were last resized, which only the database records. It is kept
 * as JSON text, so that it can be fetched in the background and stored in recordings.
 */
#ifndef BUDGETTOP_SOURCE_RESIZES_H
#define BUDGETTOP_SOURCE_RESIZES_H

#include "source/source.h"

/* Adds the JSON for the resized jobs among `jobs`. Each costs a query, so only the first 20. */
enum status resizes_read(struct source *source, struct job_range jobs, struct buffer *text,
                         struct error *error);
/* TRES-seconds, in `arena`. Empty if the text lacks the job or predates its latest resize. */
struct tres_list resizes_find(const char *text, const struct job *job, struct arena *arena);

#endif
