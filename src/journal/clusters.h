/* The clusters that one journal keeps books for. */
#ifndef BUDGETTOP_JOURNAL_CLUSTERS_H
#define BUDGETTOP_JOURNAL_CLUSTERS_H

#include "journal/journal.h"

/*
 * Fills the empty `names` with those that have any posting, by name and with commas. Fails if there
 * are books that this user cannot read.
 */
enum status journal_clusters(const struct journal *journal, struct buffer *names,
                             struct error *error);
/* Whether it has a book that is open or has a posted price, and so needs sync. */
bool journal_keeps_books_of(const struct journal *journal, const char *cluster);

#endif
