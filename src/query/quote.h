/* What a job would cost before it is submitted, and whether its budgets afford it. */
#ifndef BUDGETTOP_QUERY_QUOTE_H
#define BUDGETTOP_QUERY_QUOTE_H

#include "config/rate.h"
#include "rules/billing/placement.h"

/* Who would run the job. */
struct quote_payer {
    struct rate rate;
    const char *account; /* "" if none is named: then no budget is checked */
    const char *user;    /* "" for anyone in the account */
    const char *qos;     /* "" for the association's default */
};

enum quote_verdict {
    QUOTE_NOT_ASKED,
    QUOTE_AFFORDED,
    QUOTE_REFUSED,   /* by a budget, or for an obstacle */
    QUOTE_UNCERTAIN, /* some budget that applies is hidden or unknown */
};

/* Pointers are into the snapshot, the request and the arena. */
struct quote {
    struct placement placement;
    const char *qos;
    double usage_factor;
    uint64_t time_minutes; /* the job's limit, else the one that Slurm gives it; or UNLIMITED */
    uint64_t jobs;         /* more than 1 for an array */
    struct ratio minutes_an_hour; /* of the payer's TRES, charged to one job */
    struct ratio minutes;         /* charged to all, at the time limit; invalid if there is none */
    struct ratio per_hour;        /* those two as money; invalid without a price */
    struct ratio cost;
    const char *obstacle; /* why Slurm would not start it, whatever is left to spend; else "" */

    enum quote_verdict verdict;  /* whether all can run to the time limit */
    enum quote_verdict starts;   /* whether Slurm would start the first one now */
    uint64_t starting_jobs;      /* how many the visible limits let start now */
    bool is_checked_as_endless;  /* it has no time limit but MaxTime, which limits do not see */
    bool needs_time_min;         /* only its --time-min fits, yet Slurm gives it all its time */
    const char *free_qos;        /* for a job that is not afforded: where it runs free; or NULL */
    const struct holder *frozen; /* whose GrpJobs=0 holds it, or NULL; not in the verdicts */
    const struct holder *paid_from;  /* of the limits it is charged to, has least left; or NULL */
    const struct holder *limited_by; /* whose limit lasts the shortest; NULL if there is no limit */
    const char *limiting_tres;
    uint64_t afforded_minutes; /* the longest --time within it, beside running jobs; or UNLIMITED */
};

struct quote quote_make(const struct snapshot *snapshot, const struct partition *partition,
                        const struct job_request *request, const struct placement *placement,
                        const struct quote_payer *payer, struct arena *arena);

/* "yes", "no", "unknown"; "" if it was not asked. */
const char *quote_verdict_word(enum quote_verdict verdict);
/* "2:00:00", or "no limit". */
struct short_text quote_time_text(uint64_t minutes);

#endif
