/* The runs of jobs that a refund or a recharge names, from the database. */
#ifndef BUDGETTOP_CHANGE_BOOKS_RUNS_H
#define BUDGETTOP_CHANGE_BOOKS_RUNS_H

#include "source/run_filter.h"

#define RUNS_MAX 100000

/* Zeroed, it is empty. Its owner calls run_list_free. */
struct run_list {
    struct job_run *items;
    size_t count;
    bool is_named; /* by ids: a run that cannot be refunded is refused, not passed over */
    struct arena arena;
};

/* Fails as run_filter_each does, and past RUNS_MAX. */
enum status run_list_read(struct source *source, const struct run_filter *filter,
                          struct run_list *list, struct error *error);
void run_list_free(struct run_list *list);

#endif
