/* Resolves interrupted writes: asks Slurm for the outcome of each entry that has none. */
#ifndef BUDGETTOP_JOURNAL_RESOLVE_H
#define BUDGETTOP_JOURNAL_RESOLVE_H

#include "journal/journal.h"
#include "source/source.h"

/*
 * A task_work for a struct journal, run at every start. It changes nothing in Slurm. For a user
 * who cannot write that journal it resolves their own, if they have one. It skips entries that this
 * user could not have made. The answer is a line for the user on what was found, or empty.
 */
enum status journal_resolve_task(struct source *source, void *site, struct buffer *answer,
                                 struct error *error);

/*
 * The same for a caller that has locked the journal, and selected at least its unresolved entries.
 * Updates `entries`, and adds to `summary`.
 */
enum status journal_resolve_entries(struct source *source, struct journal *journal,
                                    const struct snapshot *snapshot,
                                    struct journal_entries *entries, struct buffer *summary,
                                    struct error *error);

#endif
