/* A holder's postings over some time, each with the moment that it counts at in a statement. */
#ifndef BUDGETTOP_SRC_MONEY_BOOKS_PAST_H
#define BUDGETTOP_SRC_MONEY_BOOKS_PAST_H

#include "money/books/posting.h"

/* What the entry did to jobs. It posts to every row that they counted against. */
enum job_business {
    JOBS_UNTOUCHED,
    JOBS_REFUNDED,
    JOBS_RECHARGED,
};

struct book_step {
    struct posting posting;
    uint64_t entry; /* 0 for one that is in no journal yet */
    enum job_business business;
    int64_t moment; /* the second that it belongs to */
    int64_t since;  /* a reading's usage is spread evenly from this second to that one */
};

struct book_past {
    const struct book *before; /* or NULL */
    struct book_step *steps;   /* in the journal's order */
    size_t count;
};

/*
 * `book` and `root` are as before the posting, and may be NULL. What ends at midnight belongs to
 * the day before, and nothing belongs to a month that was closed before it was posted.
 */
struct book_step book_step_of(const struct posting *posting, const struct book *book,
                              const struct book *root);

#endif
