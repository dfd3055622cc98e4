/*
 * What statements are read from: the cluster with the accounts and users that it no longer has,
 * their books, and the database's job records.
 */
#ifndef BUDGETTOP_SRC_QUERY_STATEMENT_ARCHIVE_H
#define BUDGETTOP_SRC_QUERY_STATEMENT_ARCHIVE_H

#include "money/books/movements.h"
#include "query/past_rates.h"
#include "source/source.h"

#define ARCHIVE_PARTS (PART_ACCOUNTS | PART_USERS | PART_PARTITIONS | PART_POLICY | PART_VIEWER)

/* Set the first three members, and the next two if wanted. The caller calls archive_close. */
struct archive {
    struct source *source;
    const struct journal *journal;
    const struct priced_snapshot *live; /* with ARCHIVE_PARTS */
    void (*show_progress)(void *context, uint64_t run_count);
    void *progress_context;

    const struct snapshot *snapshot; /* with the removed holders */
    struct priced_snapshot *priced;
    struct past_rates *rates;
    struct error books_problem; /* why this viewer has no books; else empty */
};

/* Fails if Slurm's database cannot be read. Dates are the site's only inside its zone
 * (base/zone.h). */
enum status archive_open(struct archive *archive, struct error *error);
/* The same without the database, so that a removed holder is known only if it has books. */
void archive_open_books(struct archive *archive);
void archive_close(struct archive *archive);

/* By a typed name. The QOS of `nodecay` is found as its account. Fails too if it is hidden. */
enum status archive_find(const struct archive *archive, const char *typed,
                         const struct holder **holder, struct error *error);
bool archive_is_removed(const struct archive *archive, const struct holder *holder);

/* The QOS that had the account's budget in that time; for any other holder, itself. */
const struct holder *archive_budget_holder(const struct archive *archive,
                                           const struct holder *holder, struct time_range range);

/* With what Slurm has counted since the books' last reading. What they point to is in `arena`. */
enum status archive_movements(const struct archive *archive, const struct holder *holder,
                              struct time_range range, struct movements *movements,
                              struct arena *arena, struct error *error);

/* The last reading of a holder that was removed, or whose counter now decays; else INT64_MAX. */
int64_t archive_books_end(const struct archive *archive, const struct holder *holder);

/* The day of a `price from` line before `moment` that sync has yet to post for it; else 0. */
uint32_t archive_due_price_day(const struct archive *archive, const struct holder *holder,
                               int64_t moment);

/* The end of the latest closed month; 0 if none is. */
int64_t archive_closed_until(const struct archive *archive);

/* The reason of an entry, in `arena`; "" for a viewer who cannot read the journal. */
const char *archive_reason(const struct archive *archive, uint64_t entry, struct arena *arena);

#endif
