/*
 * Usage by slurmdbd's own days, which are the same for every viewer. They begin at midnight in its
 * time zone, which Slurm does not tell.
 */
#ifndef BUDGETTOP_SOURCE_DAILY_HISTORY_H
#define BUDGETTOP_SOURCE_DAILY_HISTORY_H

#include "money/burn.h"
#include "source/source.h"

/*
 * Takes a window of burn_window_for, and moves it to slurmdbd's midnights if they are not the
 * viewer's. Fills a zeroed history with its days, which the caller frees even after a failure.
 */
enum status daily_history_read(struct source *source, const struct snapshot *snapshot,
                               struct burn_window *window, struct usage_history *history,
                               struct error *error);

#endif
