#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define QUIET_MS 500
#define REDRAW_MS 200

struct progress_line progress_line_begin(const char *work)
{
    /* A job in the background must not write over what its shell shows. */
    const pid_t foreground = isatty(STDERR_FILENO) ? tcgetpgrp(STDERR_FILENO) : 0;
    return (struct progress_line){.work = work,
                                  .is_wanted = foreground < 0 || foreground == getpgrp(),
                                  .due_ms = clock_monotonic_ms() + QUIET_MS};
}

void progress_line_show(struct progress_line *line, uint64_t done, uint64_t total)
{
    if (!line->is_wanted || clock_monotonic_ms() < line->due_ms)
        return;
    const struct short_text text =
        text_short("%s: %s%s%s", line->work, text_grouped(done).text, total ? " of " : "",
                   total ? text_grouped(total).text : "");
    line->shown_columns = fprintf(stderr, "\r%-*s", line->shown_columns, text.text) - 1;
    line->due_ms = clock_monotonic_ms() + REDRAW_MS;
}

void progress_line_clear(struct progress_line *line)
{
    if (line->shown_columns > 0)
        fprintf(stderr, "\r%*s\r", line->shown_columns, "");
    line->shown_columns = 0;
}
