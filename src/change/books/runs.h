/* The runs of jobs that a refund or a recharge names, from the database. */
#ifndef BUDGETTOP_CHANGE_BOOKS_RUNS_H
#define BUDGETTOP_CHANGE_BOOKS_RUNS_H

#include "source/source.h"

#define RUNS_MAX 100000

/* Lists have commas. NULL or 0 leaves nothing out. */
struct run_filter {
    const char *job_ids; /* with these, a run that cannot be refunded is refused, not passed over */
    const char *nodes;   /* a host list */
    const char *states;
    const char *accounts;
    const char *users;
    struct time_range range; /* with a start, unless there are ids */
};

/* Zeroed, it is empty. Its owner calls run_list_free. */
struct run_list {
    struct job_run *items;
    size_t count;
    bool is_named; /* by ids */
    struct arena arena;
};

/* Fails on an id that the database lacks, an unknown state, and past RUNS_MAX. */
enum status run_list_read(struct source *source, const struct run_filter *filter,
                          struct run_list *list, struct error *error);
void run_list_free(struct run_list *list);

#endif
