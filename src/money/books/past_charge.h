/* What a job's run was charged then, and who paid: read from a holder's spans. */
#ifndef BUDGETTOP_MONEY_BOOKS_PAST_CHARGE_H
#define BUDGETTOP_MONEY_BOOKS_PAST_CHARGE_H

#include "cluster/history.h"
#include "money/books/ledger.h"

/* Of one holder, oldest first. */
struct span_list {
    const struct charge_span *items;
    size_t count;
};

/* The part of a run that one grant paid for, at one price. */
struct paid_part {
    const struct charge_span *span; /* NULL for the part that ran before the first charge */
    double share;                   /* of the run */
};

/*
 * The shares add up to 1, unless the run took no time. Where grants
 * shared a reading, they share each of its jobs alike. The caller frees the array.
 */
struct paid_part *past_charge_parts(struct span_list spans, struct time_range run, size_t *count);

struct past_factor {
    double factor;
    bool is_unsure; /* it changed between the two readings that the run lies between */
};

/*
 * A QOS's UsageFactor when a run began; `present` if the spans note none. In doubt it is the larger
 * of the two if the QOS's counter moved enough for that, by `minutes`, the run's without a factor.
 */
struct past_factor past_charge_factor(struct span_list spans, int64_t start_time, double minutes,
                                      double present);

#endif
