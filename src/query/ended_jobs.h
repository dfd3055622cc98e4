/* The dearest of the jobs of one account, user or QOS that have ended, for the console. */
#ifndef BUDGETTOP_QUERY_ENDED_JOBS_H
#define BUDGETTOP_QUERY_ENDED_JOBS_H

#include "money/priced_snapshot.h"
#include "query/query.h"

#define ENDED_JOBS_MAX 1000

struct ended_jobs_question {
    const struct priced_snapshot *priced;
    const struct holder *holder;
    int64_t starts;
};

struct ended_run {
    const char *label;
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *state;
    const char *nodes;
    const char *tres;
    uint32_t start_time;
    uint32_t end_time;
    uint64_t cpus;
    uint64_t gpus;
    struct ratio price;          /* at its end; invalid for none */
    struct ratio minutes;        /* of that TRES, with the UsageFactor */
    struct ratio cost;           /* money, or hours where there is no price */
    struct ratio returned_share; /* invalid if it is not known */
    bool is_edited;
};

struct ended_jobs_answer {
    struct ended_run *runs; /* dearest first */
    size_t run_count;
    uint64_t total_count; /* which may be more */
    /* Of them all; invalid unless each has a price. */
    struct ratio cost;
    struct ratio refunded;
    bool may_hide; /* PrivateData may have kept others out */
};

/* Question: a struct ended_jobs_question. Answer: a struct ended_jobs_answer. */
extern const struct query query_ended_jobs;

#endif
