/* The plan that takes a journal entry back. */
#ifndef BUDGETTOP_CHANGE_UNDO_H
#define BUDGETTOP_CHANGE_UNDO_H

#include <stdint.h>

#include "change/plan.h"
#include "journal/entry.h"
#include "source/source.h"

/*
 * Of entry `number`, or with 0 of this cluster's last change that is still in force, so that
 * repeated undos walk back. Of a partial entry it takes back the changes that were applied. Fails
 * if a value has changed since. The entries need not outlive it.
 */
enum status plan_undo(const struct priced_snapshot *priced, const struct journal_entries *entries,
                      uint64_t number, struct plan **plan, struct error *error);
/*
 * Fails if Slurm's log disagrees with the entry that the plan undoes. Passes where the log is
 * purged or cannot be read. It may take long, so making the plan does not do it.
 */
enum status undo_check_with_slurm(struct source *source, const struct journal_entries *entries,
                                  const struct plan *plan, struct error *error);

#endif
