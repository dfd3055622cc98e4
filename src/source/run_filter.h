/* Runs of jobs from the database, chosen by more than Slurm's own filters are trusted with. */
#ifndef BUDGETTOP_SOURCE_RUN_FILTER_H
#define BUDGETTOP_SOURCE_RUN_FILTER_H

#include "source/source.h"

/* Lists have commas. NULL or 0 leaves nothing out. */
struct run_filter {
    const char *job_ids;
    const char *nodes; /* a host list */
    const char *states;
    const char *accounts;
    const char *users;
    struct time_range range; /* with a start, unless there are ids */
    bool wants_steps;
};

/* Fails on a state or a host list that makes no sense, and on an id that no chosen run has. */
enum status run_filter_each(struct source *source, const struct run_filter *filter,
                            job_run_visitor visit, void *context, struct error *error);

#endif
