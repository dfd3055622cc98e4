#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define QUIET_MS 500
#define REDRAW_MS 200

struct progress_line progress_line_begin(const char *work)
{
    /* A job in the background must not write over what its shell shows. */
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    const bool is_wanted = isatty(STDERR_FILENO) && (foreground < 0 || foreground == getpgrp());
    return (struct progress_line){
        .work = work, .is_wanted = is_wanted, .due_ms = clock_monotonic_ms() + QUIET_MS};
}

bool progress_line_is_due(const struct progress_line *line)
{
    return line->is_wanted && clock_monotonic_ms() >= line->due_ms;
}

/* The cursor goes back, so that a line of output on the same terminal replaces this one. */
void progress_line_say(struct progress_line *line, const char *how_far)
{
    const struct short_text text = text_short("%s: %s", line->work, how_far);
    line->shown_columns = fprintf(stderr, "%-*s\r", line->shown_columns, text.text) - 1;
    line->due_ms = clock_monotonic_ms() + REDRAW_MS;
}

void progress_line_show(struct progress_line *line, uint64_t done, uint64_t total)
{
    if (progress_line_is_due(line))
        progress_line_say(line, text_short("%s%s%s", text_grouped(done).text, total ? " of " : "",
                                           total ? text_grouped(total).text : "")
                                    .text);
}

void progress_line_clear(struct progress_line *line)
{
    if (line->shown_columns > 0)
        (void)fprintf(stderr, "%*s\r", line->shown_columns, "");
    line->shown_columns = 0;
}
