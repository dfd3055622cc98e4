#include "source/worker/progress.h"

#include "base/clock.h"

static struct progress *shared;

void progress_attach(struct progress *progress)
{
    shared = progress;
}

void progress_await(enum daemon daemon)
{
    if (!shared)
        return;
    shared->awaited = daemon;
    shared->since_ms = clock_monotonic_ms();
}

void progress_note_change(bool may_have_changed)
{
    if (shared)
        shared->may_have_changed = may_have_changed;
}

void progress_note_overrun(void)
{
    if (shared)
        shared->has_overrun = true;
}
