/* Brings a book up to what Slurm holds now: its counter, its limit and its rate. */
#ifndef BUDGETTOP_MONEY_BOOKS_FOLLOW_H
#define BUDGETTOP_MONEY_BOOKS_FOLLOW_H

#include "money/books/draft.h"

/* Fails, naming the way out, unless the holder has a counter that is known and never falls. */
enum status follow_check_counter(const struct snapshot *snapshot, const struct config *config,
                                 const struct holder *holder, struct error *error);

/*
 * Fails, naming the two ways on, if the configuration has revalued an open book: `rate` is not its
 * posted one. A first price, for books that are not in use, revalues nothing.
 */
enum status follow_check_rate(const struct book *book, const struct rate *rate,
                              struct error *error);

/* The present counter of an open book's TRES. */
uint64_t follow_used_minutes(const struct holder *holder, const struct book *book);

/* Moves the reading by so many minutes, as an adjustment: Slurm's usage moved, and no job ran. */
void follow_shift(struct draft *draft, const struct holder *holder, wide_int minutes);

/* Reads the counter. A fall is an adjustment. */
void follow_counter(struct draft *draft, const struct holder *holder);

/* The counter, then the rate, then the limit, of an open book. `actor` last edited the limit. */
void follow_slurm(struct draft *draft, const struct holder *holder, const char *actor);

/* Opens the holder's book, with Slurm's figures. */
const struct book *follow_open(struct draft *draft, const struct holder *holder);

/* The totals of a snapshot's open book, as follow_slurm would leave them. Cheap as a rule. */
struct book_totals follow_totals(const struct snapshot *snapshot, const struct config *config,
                                 const struct holder *holder, const struct rate *rate);

#endif
