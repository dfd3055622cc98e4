/* One line on standard error that says how far long work has come, if that is a terminal. */
#ifndef BUDGETTOP_CLI_PROGRESS_H
#define BUDGETTOP_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress_line {
    const char *work; /* "Reading jobs"; borrowed */
    bool is_wanted;
    int64_t due_ms;
    int shown_columns;
};

/* Nothing shows in the first half second, so quick work leaves no trace. */
struct progress_line progress_line_begin(const char *work);
/* "Reading jobs: 1,200", or with a `total` that is not 0, "...: 1,200 of 2,000". Cheap to call. */
void progress_line_show(struct progress_line *line, uint64_t done, uint64_t total);
/* The same in two steps, for other words than a count. */
bool progress_line_is_due(const struct progress_line *line);
void progress_line_say(struct progress_line *line, const char *how_far);
/* Wipes it, which must be done before anything else is printed. It may be shown again. */
void progress_line_clear(struct progress_line *line);

#endif
