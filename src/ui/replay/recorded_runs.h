/* The ended jobs that a recording happens to list, so that they can be refunded in practice. */
#ifndef BUDGETTOP_UI_REPLAY_RECORDED_RUNS_H
#define BUDGETTOP_UI_REPLAY_RECORDED_RUNS_H

#include "recording/recording.h"
#include "source/source.h"

/*
 * Gives a sandbox, just opened on the `snapshot` at `position`, the jobs that had ended by then,
 * whenever the recording lists them. Returns how many. Those that had been refunded are left out,
 * since the sandbox's journal would not know it.
 */
size_t recorded_runs_give(const struct recording *recording, size_t position,
                          const struct snapshot *snapshot, struct source *sandbox);

#endif
