/*
 * An index of a journal: where each entry is, and the books that their postings add up to. It has
 * no --id or address, and reasons only once they are opened, as more people may read it than the
 * journal.
 *
 * Changes stay in memory until index_save. Any call may find the index damaged; it is then broken
 * for good, and what the call gave is incomplete.
 */
#ifndef BUDGETTOP_JOURNAL_INDEX_INDEX_H
#define BUDGETTOP_JOURNAL_INDEX_INDEX_H

#include "journal/index/pages.h"
#include "journal/journal.h"
#include "journal/lines.h"

struct index;

/* Stands for all the postings so far. */
struct books_mark {
    uint64_t posting_count;
    uint64_t checksum;
};

/* What has been taken in. */
struct index_state {
    uint64_t layout;
    uint64_t journal_bytes;
    uint64_t journal_checksum;
    uint64_t journal_stamp;
    uint64_t last_number;
    uint64_t damaged_lines;
    uint64_t newer_lines;
    uint64_t lost_entry; /* the first of the books that has an outcome, but no intent; or 0 */
    struct books_mark books;
    int64_t era; /* the latest; see pasts.h */
};

/* Must have succeeded before an index is opened. */
enum status index_load_sqlite(struct error *error);

/* tables.c */

/* The one in `file`, which it borrows; with NULL, an empty one. Another layout counts as damage. */
struct index *index_open(const struct page_file *file) NEVER_NULL;
/* NULL is allowed. */
void index_close(struct index *index);
const struct index_state *index_state(const struct index *index);
bool index_is_broken(const struct index *index);
/* Whether it differs from its file. */
bool index_is_changed(const struct index *index);
/* As pages_save. */
bool index_save(struct index *index, struct page_file *file);

/* fold.c */

/* Whether the journal still begins with what was taken in. Reads it all, unless it is untouched. */
bool index_matches(const struct index *index, const struct journal_bytes *bytes);
/* Takes in the rest of the journal. If that cannot be read, it fails and the index is broken. */
enum status index_catch_up(struct index *index, const struct journal_bytes *bytes,
                           struct error *error);
/* For an empty index: the books that a cluster has before the first entry. */
void index_start_from(struct index *index, const char *cluster, const struct ledger *ledger);
/* For an empty index: index_lacks_books is true until its postings have come to `mark`. */
void index_await(struct index *index, struct books_mark mark);
bool index_lacks_books(const struct index *index);

/* lookup.c. The first four are as the journal's calls of the same names. */

void index_select(struct index *index, const struct journal_bytes *bytes,
                  const struct journal_filter *filter, struct journal_entries *entries);
void index_spans(struct index *index, const char *cluster, const char *holder,
                 struct charge_span **spans, size_t *count, struct arena *arena);
struct ratio index_job_share(struct index *index, const char *cluster, const char *job,
                             int64_t start_time);
void index_job_shares(struct index *index, const char *cluster, struct job_share **shares,
                      size_t *count, struct arena *arena);
/* Gives a cluster's books one by one, each in `arena`. */
void index_each_book(struct index *index, const char *cluster, struct arena *arena,
                     void (*visit)(void *context, const struct book *book), void *context);

/* Whether everyone may read a cluster's books. They may not until this says so. */
void index_set_public(struct index *index, const char *cluster, bool is_public);
/* Whether that is so of every cluster that has books. */
bool index_is_public(struct index *index);

/* reasons.c */

/* Copies in the cluster's entries that give a reason, and those to come. */
void index_open_reasons(struct index *index, const struct journal_bytes *bytes,
                        const char *cluster);
/* Wipes them out. For these two, "" stands for any cluster. */
void index_close_reasons(struct index *index, const char *cluster);
bool index_has_reasons(struct index *index, const char *cluster);
/* Visits the copies that match, newest first and whatever `newest` is, while `visit` gives true. */
void index_each_reason(struct index *index, const struct journal_filter *filter,
                       bool (*visit)(void *context, const struct journal_entry *entry),
                       void *context);

/* pasts.c. As journal_book_past and journal_month. */

void index_book_past(struct index *index, const char *cluster, const char *holder,
                     struct time_range range, struct book_past *past, struct arena *arena);
struct posting_list index_month(struct index *index, const char *cluster, int64_t starts,
                                const char *holder, struct arena *arena);

#endif
