/* What a list of running and pending jobs adds up to, and the past of those that were resized. */
#ifndef BUDGETTOP_QUERY_JOBS_H
#define BUDGETTOP_QUERY_JOBS_H

#include "money/job_cost.h"
#include "query/query.h"

struct job_counts {
    size_t running;
    size_t pending;
    size_t held;
    struct ratio
        money_per_hour; /* of those running; starts at 0, and is invalid if one has no price */
};

/* Whether it is pending because of a budget. */
bool job_is_held(const struct job *job);
bool job_is_viewers(const struct snapshot *snapshot, const struct job *job);
void job_counts_add(struct job_counts *counts, const struct priced_snapshot *priced,
                    const struct job *job);
struct job_counts job_counts_of_viewer(const struct priced_snapshot *priced);

struct resizes_answer {
    const char *json; /* for resizes_find */
};

/* Question: a struct snapshot. Answer: a struct resizes_answer. */
extern const struct query query_resizes;

#endif
