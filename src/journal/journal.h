/* Who changed what, and why: an append-only file of JSON lines, described in doc/journal.md. */
#ifndef BUDGETTOP_JOURNAL_JOURNAL_H
#define BUDGETTOP_JOURNAL_JOURNAL_H

#include "config/config.h"
#include "journal/entry.h"
#include "source/source.h"

struct journal;

/*
 * The site's journal or, for a simulated source, an empty one in memory, which lasts until it is
 * closed. No file is touched yet. `source` may be NULL, which stands for a real cluster.
 */
struct journal *journal_open(const struct config *config, const struct source *source) NEVER_NULL;
/* NULL is allowed. */
void journal_close(struct journal *journal);

/* Fills zeroed `entries`, which the caller frees even after a failure. No file means no entries. */
enum status journal_read(const struct journal *journal, struct journal_entries *entries,
                         struct error *error);
/* Whether this user could add to it; if not, the message has the fix. It creates nothing. */
enum status journal_check(const struct journal *journal, struct error *error);
/* Makes the folder and the file if they are missing, and gives the file to `group` unless NULL. */
enum status journal_create(const char *path, const char *group, struct error *error);

/* The rest is for the gate, and for resolving interrupted writes. */

/* Waits for the exclusive lock, creating the file on first use. Forked children share the lock. */
enum status journal_lock(struct journal *journal, struct error *error);
void journal_unlock(struct journal *journal);
/* journal_has_grown tells whether anything was added since the mark, by a child process too. */
void journal_mark_length(struct journal *journal);
bool journal_has_grown(const struct journal *journal);
/*
 * An entry is two lines: the intent before Slurm is changed, and the outcome after. Each is on the
 * disk when the call returns, with a copy in syslog.
 */
enum status journal_add_intent(struct journal *journal, const struct journal_entry *entry,
                               struct error *error);
enum status journal_add_outcome(struct journal *journal, const struct journal_entry *entry,
                                struct error *error);

#endif
