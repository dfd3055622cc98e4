/*
 * Daily usage, with days that begin at midnight in slurmdbd's time zone, so that every viewer gets
 * the same figures. Slurm does not report that zone, so it has to be detected.
 */
#ifndef BUDGETTOP_SOURCE_DAILY_HISTORY_H
#define BUDGETTOP_SOURCE_DAILY_HISTORY_H

#include "money/burn.h"
#include "source/source.h"

/*
 * `window` comes from burn_window_for, and is moved to slurmdbd's midnights if those differ from
 * the viewer's. Fills a zeroed history, which the caller frees even after a failure.
 */
enum status daily_history_read(struct source *source, const struct snapshot *snapshot,
                               struct burn_window *window, struct usage_history *history,
                               struct error *error);

#endif
