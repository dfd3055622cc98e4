/*
 * Slurm's rules for GrpTRESMins: which limits apply to a job, when it may start, when it is killed.
 * To ask "what if", alter a snapshot_copy with enforcement_set_limit and ask about that.
 */
#ifndef BUDGETTOP_BUDGET_ENFORCEMENT_H
#define BUDGETTOP_BUDGET_ENFORCEMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/snapshot.h"

/* One limit that Slurm checks for a job. Pointers are into the snapshot. */
struct job_limit {
    const struct holder *holder;
    struct counter counter;
    uint64_t job_count; /* how much of that TRES the job holds */
};

/* Return false to stop. */
typedef bool (*job_limit_visitor)(void *context, const struct job_limit *limit);

/*
 * Visits the limits in Slurm's order: the first QOS, the second, then the association and each of
 * its ancestors. The first QOS with a limit on a TRES masks all later limits on it.
 */
void enforcement_each_limit(const struct snapshot *snapshot, const struct job *job,
                            job_limit_visitor visit, void *context);

/* The UsageFactor of the job's QOS, by which its usage is scaled for every holder. */
double enforcement_usage_factor(const struct snapshot *snapshot, const struct job *job);

/* False if a limit that may apply to the job, or the usage under one, is hidden or unknown. */
bool enforcement_sees_all(const struct snapshot *snapshot, const struct job *job);

enum admission_verdict {
    ADMISSION_ALLOWED,
    ADMISSION_SPENT,     /* the usage has reached a limit */
    ADMISSION_TOO_LARGE, /* under `safe`: it would not fit beside the running jobs */
    ADMISSION_UNCERTAIN, /* no visible limit holds it, but some figures are hidden or unknown */
};

struct admission {
    enum admission_verdict verdict;
    struct job_limit binding;      /* if held: the limit that Slurm meets first */
    uint64_t needed_limit_minutes; /* the lowest binding limit that passes, or UNLIMITED */
    uint64_t max_time_minutes;     /* the longest --time that passes now, or UNLIMITED */
};

/* Whether budgets let a pending job start. Unknown enforcement is taken as `limits`. */
struct admission enforcement_admit(const struct snapshot *snapshot, const struct job *job);

/*
 * Whether Slurm's next check ends this running job, on the usage counted so far; if so, `cause`
 * (which may be NULL) is the limit. Unknown enforcement is taken as killing.
 */
bool enforcement_kills(const struct snapshot *snapshot, const struct job *job,
                       struct job_limit *cause);
/* Whether that check looks at this limit at all. */
bool enforcement_can_kill(const struct snapshot *snapshot, const struct job_limit *limit);

/* Slurm's word for a job held by this limit, such as "AssocGrpCPUMinutesLimit". */
struct short_text enforcement_reason(const struct job_limit *limit);
/* Whether a job's reason is one of those words. */
bool enforcement_is_budget_reason(const char *reason);

/* Alters a holder of a copied snapshot. */
void enforcement_set_limit(struct snapshot *copy, int32_t position, const char *tres,
                           uint64_t limit_minutes);
/* Under `safe`, takes the room that a pending job of the copy would hold once it has started. */
void enforcement_reserve(struct snapshot *copy, const struct job *job);

#endif
