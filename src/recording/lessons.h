/* The recordings that ship with the program. */
#ifndef BUDGETTOP_RECORDING_LESSONS_H
#define BUDGETTOP_RECORDING_LESSONS_H

#include "recording/recording.h"

/* `name` is what `budgettop replay` takes. The lesson lasts only for the call. */
typedef void (*lesson_visitor)(void *context, const char *name, const struct recording *lesson);

/* In the order of their names. Fails if there are none, or one cannot be read. */
enum status lessons_each(lesson_visitor visit, void *context, struct error *error);
/* The path of the lesson of that name, or NULL if there is none. The caller frees it. */
char *lessons_find(const char *name);
/* Opens the file `name` or, if there is no such file, the lesson of that name. */
enum status lessons_open_file_or_lesson(const char *name, struct recording **recording,
                                        struct error *error);
/* Its first caption, or "". */
const char *lesson_title(const struct recording *lesson);

#endif
