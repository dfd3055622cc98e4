/* What a list of postings did, in words. */
#ifndef BUDGETTOP_MONEY_BOOKS_SUMMARY_H
#define BUDGETTOP_MONEY_BOOKS_SUMMARY_H

#include "config/config.h"
#include "money/books/posting.h"

struct posting_summary {
    const char *holder;
    const char *text; /* "nsf ends; $96.00 in nsf lapses" */
};

struct posting_summaries {
    struct posting_summary *items; /* in the order of the postings */
    size_t count;
    struct name_index by_holder;
};

/*
 * One for each holder that had more than readings. Texts are in `arena`, and have dates in the
 * site's zone. `snapshot`, which may be NULL, tells money from hours.
 */
struct posting_summaries postings_summarise(struct posting_list postings,
                                            const struct config *config,
                                            const struct snapshot *snapshot, struct arena *arena);
void posting_summaries_free(struct posting_summaries *summaries);

#endif
