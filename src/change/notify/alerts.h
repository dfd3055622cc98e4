/* What is worth a mail now, whether or not one has gone. None of this does I/O. */
#ifndef BUDGETTOP_CHANGE_NOTIFY_ALERTS_H
#define BUDGETTOP_CHANGE_NOTIFY_ALERTS_H

#include "money/forecast.h"

/* Pointers are into the priced snapshot. */
struct alert {
    struct notice notice;       /* a percentage is the highest that has been reached */
    const struct holder *owner; /* whose people are told, and whose book has the notice */
    struct balance balance;     /* of the notice's holder */
    struct forecast forecast;
    const struct grant *grant; /* that ends */
    struct ratio grant_left;
    uint64_t held_jobs;
};

/* By owner in tree order, and then the most pressing first. The caller frees `items`. */
struct alerts {
    struct alert *items;
    size_t count;
};

/* The snapshot needs every part. `burns` is NULL where there is no history. */
struct alerts alerts_find(const struct priced_snapshot *priced, const struct burn_index *burns);

/* Whether the limit is not the owner's: its figures are then none of the owner's business. */
bool alert_is_of_another(const struct snapshot *snapshot, const struct alert *alert);

/* Whether mail tells of this limit: one that is seen and applies, and whose grants have not ended.
 */
bool alerts_watch(const struct priced_snapshot *priced, const struct balance *balance);

/* Whether a top-up or a new period has come since, so that it may be mailed again. */
bool notice_is_over(const struct priced_snapshot *priced, const struct notice *notice);

#endif
