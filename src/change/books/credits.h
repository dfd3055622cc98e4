/* Adds up what many runs give back to, or take from, each row, and then posts that once a row. */
#ifndef BUDGETTOP_CHANGE_BOOKS_CREDITS_H
#define BUDGETTOP_CHANGE_BOOKS_CREDITS_H

#include "change/books/bookkeeping.h"
#include "money/books/past_charge.h"

/* Set the first two members, and leave the rest zero. The owner calls credits_free. */
struct credits {
    struct bookkeeping *books;
    const struct journal *journal;

    struct row_credits **rows; /* by the position of a holder */
    struct arena arena;
};

/* The holder's spans, with those of the plan's own readings. It touches a book that it can. */
enum status credits_spans(struct credits *credits, const struct holder *holder,
                          struct span_list *spans, struct error *error);

/*
 * Gives the row `seconds` of the run, in each TRES that it has a limit or books in. With `seconds`
 * below 0 the row is charged, at the price of the run's day.
 */
enum status credits_add_run(struct credits *credits, const struct holder *holder,
                            const struct job_run *run, double seconds, struct error *error);

/* What `seconds` of the run were worth to the holder then. */
enum status credits_value_of_run(struct credits *credits, const struct holder *holder,
                                 const struct job_run *run, double seconds, struct ratio *value,
                                 struct error *error);

/* Posts the sums in whole minutes, and changes the limits that have no books. */
enum status credits_post(struct credits *credits, struct error *error);

void credits_free(struct credits *credits);

#endif
