/* Finds out from Slurm what became of writes whose outcome the journal lacks. */
#ifndef BUDGETTOP_JOURNAL_SETTLE_H
#define BUDGETTOP_JOURNAL_SETTLE_H

#include "journal/journal.h"
#include "source/source.h"

/*
 * For every start: a task_work, for a struct journal. It changes nothing in Slurm, and does nothing
 * at all if no entry is open or this user cannot write the journal. Entries that this user could
 * not have made stay open. The answer is a line for the user on what was found, or empty.
 */
enum status settle_task(struct source *source, void *journal, struct buffer *answer,
                        struct error *error);

/* For the holder of the journal's lock. Updates `entries`, and adds to `news` as above. */
enum status settle_entries(struct source *source, struct journal *journal,
                           const struct snapshot *snapshot, struct journal_entries *entries,
                           struct buffer *news, struct error *error);

#endif
