/* Who changed what, and why: an append-only file of JSON lines. See doc/budgettop-journal.5. */
#ifndef BUDGETTOP_JOURNAL_JOURNAL_H
#define BUDGETTOP_JOURNAL_JOURNAL_H

#include "config/config.h"
#include "journal/entry.h"
#include "money/books/ledger.h"
#include "money/books/past.h"
#include "source/source.h"

struct journal;

/*
 * The site's journal or, for a simulated source, one in memory. No file is touched yet. `source`
 * may be NULL, which stands for a real cluster.
 *
 * Until it is closed, every snapshot of the source has its holders' books. A simulated source's
 * start as those of its own first snapshot. Opening it again for the same source gives the same
 * journal, to be closed as often. The source may be closed first.
 */
struct journal *journal_open(const struct config *config, struct source *source) NEVER_NULL;
/* NULL is allowed. */
void journal_close(struct journal *journal);

/*
 * Where this viewer's changes go: the site's journal or, for a coordinator who cannot write that,
 * one of their own, which never has books. It lasts as long as `site`, and gives itself.
 */
struct journal *journal_for_changes(struct journal *site,
                                    const struct snapshot *snapshot) NEVER_NULL;
/* Whether that is their own. */
bool journal_gives_own(const struct journal *site, const struct snapshot *snapshot);
bool journal_is_own(const struct journal *journal);

/* Each member that is not zero narrows the selection. */
struct journal_filter {
    const char *cluster;
    uint64_t number;
    const char *key;
    int64_t since; /* by the intent's time, from `since` up to `until` */
    int64_t until;
    bool has_backdated; /* with `since`: and all that follow one of those, whatever their time */
    size_t newest;      /* so many of those that match the rest */
    bool is_unresolved;
    bool skips_routine;
    bool skips_readings; /* see entry_has_only_readings */
    bool is_last_change; /* the last applied change of some holder's limit, or the last with a price
                          */
};

/*
 * Fills zeroed `entries`, which the caller frees even after a failure, with those that match and
 * the later ones that undo them. Their numbering and counts of lines are those of the whole
 * journal. No file means no entries. With an index, the cost does not grow with the journal.
 */
enum status journal_select(const struct journal *journal, const struct journal_filter *filter,
                           struct journal_entries *entries, struct error *error);
/* The same for all of them. */
enum status journal_read(const struct journal *journal, struct journal_entries *entries,
                         struct error *error);
/*
 * The same for showing to this user, in order of time, with the entries of their own journal. Of
 * a site's journal that they cannot read it has, where the site opens reasons, the parts about
 * their own budgets of the entries that give one; for those it needs a `snapshot` with PART_VIEWER.
 * Fails as journal_select does only if it has neither.
 */
enum status journal_select_visible(const struct journal *site, const struct snapshot *snapshot,
                                   const struct journal_filter *filter,
                                   struct journal_entries *entries, struct error *error);

/* These fail if there are books that this user cannot read. */

/* A holder's spans, oldest first, in `arena`. */
enum status journal_spans(const struct journal *journal, const char *cluster, const char *holder,
                          struct charge_span **spans, size_t *count, struct arena *arena,
                          struct error *error);
/* How much of the job's run that started then has been given back; 0 for none. */
enum status journal_job_share(const struct journal *journal, const char *cluster, const char *job,
                              int64_t start_time, struct ratio *share, struct error *error);

struct job_share {
    const char *job;
    int64_t start_time;
    struct ratio share;
};

/* What those sums are made of, for every run, in order of job and in `arena`. */
enum status journal_job_shares(const struct journal *journal, const char *cluster,
                               struct job_share **shares, size_t *count, struct arena *arena,
                               struct error *error);

/* The next three give what is in `arena`. */

/* All of them, also of holders that Slurm no longer has. */
enum status journal_books(const struct journal *journal, const char *cluster, struct book **books,
                          size_t *count, struct arena *arena, struct error *error);
/* At least the steps that count in `range`, or any of whose usage does. */
enum status journal_book_past(const struct journal *journal, const char *cluster,
                              const char *holder, struct time_range range, struct book_past *past,
                              struct arena *arena, struct error *error);
/* The POSTING_MONTH of `holder`, or with NULL of each by name; none unless the month is closed. */
enum status journal_month(const struct journal *journal, const char *cluster, int64_t starts,
                          const char *holder, struct posting_list *postings, struct arena *arena,
                          struct error *error);

/* Fails, naming the ways on, if the index has books that the journal lacks. */
enum status journal_check_not_cut(const struct journal *journal, struct error *error);
/* Saves what reading has added to the index, if this user can and no writer is at work. */
void journal_keep_index(struct journal *journal);
/* Reads on from an index that is built from the journal alone, as if its file had been deleted. */
enum status journal_rebuild_index(struct journal *journal, struct error *error);

/* Whether this user could add to it; if not, the message has the fix. It creates nothing. */
enum status journal_check(const struct journal *journal, struct error *error);
/* Makes the folder and the file if they are missing, and gives the file to `group` unless NULL. */
enum status journal_create(const char *path, const char *group, struct error *error);

/* The rest is for the gate, and for resolving interrupted writes. */

/*
 * Waits for the exclusive lock, creating the file on first use. Forked children share the lock.
 * Calls nest; the last unlock brings the index up to date, if it can.
 */
enum status journal_lock(struct journal *journal, struct error *error);
void journal_unlock(struct journal *journal);
/* For `entries` that were selected from it: a number that no entry has. */
uint64_t journal_next_number(const struct journal *journal, const struct journal_entries *entries);
/* journal_has_grown tells whether anything was added since the mark, by a child process too. */
void journal_mark_length(struct journal *journal);
bool journal_has_grown(const struct journal *journal);
/*
 * An entry is two lines: the intent before Slurm is changed, and the outcome after. Each is on the
 * disk when the call returns, with a copy in syslog of all but readings. An intent with postings
 * is refused while the journal is cut.
 */
enum status journal_add_intent(struct journal *journal, const struct journal_entry *entry,
                               struct error *error);
enum status journal_add_outcome(struct journal *journal, const struct journal_entry *entry,
                                struct error *error);

#endif
