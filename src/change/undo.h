/* The plan that takes a journal entry back. */
#ifndef BUDGETTOP_CHANGE_UNDO_H
#define BUDGETTOP_CHANGE_UNDO_H

#include <stdint.h>

#include "change/plan.h"
#include "journal/journal.h"
#include "source/source.h"

/* Fills zeroed entries with what plan_undo needs. The caller frees them even after a failure. */
enum status undo_read_entries(const struct journal *journal, const char *cluster, uint64_t number,
                              struct journal_entries *entries, struct error *error);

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
enum status undo_check_with_slurm(struct source *source, const struct journal *journal,
                                  const struct plan *plan, struct error *error);

#endif
