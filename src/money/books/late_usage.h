/* Where a counter stood at the dates that sync missed, estimated from the records of its jobs. */
#ifndef BUDGETTOP_MONEY_BOOKS_LATE_USAGE_H
#define BUDGETTOP_MONEY_BOOKS_LATE_USAGE_H

#include "cluster/history.h"
#include "money/books/draft.h"

enum {
    MOST_CHARGED_HOLDERS = 256
};

/* The rows whose counters a job's run moved: its association and those above, then its QOS. */
struct charged_rows {
    const struct holder *holders[MOST_CHARGED_HOLDERS];
    size_t count;
    const struct holder *qos; /* the job's own; or NULL */
};

void charged_rows_of(const struct snapshot *snapshot, const struct job_run *run,
                     struct charged_rows *rows);

struct late_usage;

/* For the estimated readings of a draft that was made without one. It keeps the snapshot only. */
struct late_usage *late_usage_new(const struct draft *rehearsal) NEVER_NULL;

/* NULL is allowed. */
void late_usage_free(struct late_usage *late);

/* The earliest of its dates, from which it needs the runs; 0 if it has none. */
int64_t late_usage_since(const struct late_usage *late);

/* A job_run_visitor for a struct late_usage. */
enum status late_usage_add_run(void *late, const struct job_run *run, struct error *error);

/* What the holder's jobs have used since `moment`. False for NULL, or a date that it lacks. */
bool late_usage_minutes_since(const struct late_usage *late, const struct holder *holder,
                              int64_t moment, double *minutes);

#endif
