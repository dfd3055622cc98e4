/*
 * Slurm's rules for GrpTRESMins: which limits apply to a job, when it may start, when it is killed.
 * To ask "what if", alter a snapshot_copy with enforcement_set_limit and ask about that.
 */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_ENFORCEMENT_H
#define BUDGETTOP_RULES_ENFORCEMENT_ENFORCEMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/ratio.h"
#include "cluster/snapshot.h"

/* One limit that Slurm checks for a job. Pointers are into the snapshot. */
struct job_limit {
    const struct holder *holder;
    struct counter counter;
    uint64_t job_count; /* how much of that TRES the job holds */
};

/*
 * Goes through a job's limits in Slurm's order: the first QOS, the second, then the association and
 * each of its ancestors. The first QOS with a limit on a TRES masks all later limits on that TRES.
 *
 *     for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);)
 */
struct limit_walk {
    struct job_limit limit; /* the current one; the other members are private */
    const struct snapshot *snapshot;
    const struct job *job;
    const struct holder *holders[3]; /* the two QOS, and the association or an ancestor */
    size_t stage;
    size_t next_counter;
};

/* Borrows both. */
struct limit_walk limit_walk_of(const struct snapshot *snapshot, const struct job *job);
bool limit_walk_next(struct limit_walk *walk);

/* For how long the job could run on what is neither spent nor promised; may be negative. */
double job_limit_room_minutes(const struct job_limit *limit);

/* The partition's QOS and the job's, in the order that their limits apply. Either may be NULL. */
void enforcement_qos_in_order(const struct snapshot *snapshot, const struct job *job,
                              const struct holder **first, const struct holder **second);
/* The job's QOS whose limit on `tres` masks the associations'; NULL if neither has one. */
const struct holder *enforcement_mask(const struct snapshot *snapshot, const struct job *job,
                                      const char *tres);

/* The UsageFactor of the job's QOS, by which its usage is scaled for every holder. */
double enforcement_usage_factor(const struct snapshot *snapshot, const struct job *job);
/* What Slurm scales the job's time by when it checks limits: 1 without UsageFactorSafe. */
double enforcement_checked_factor(const struct snapshot *snapshot, const struct job *job);
/* The job's time limit, so scaled. */
uint64_t enforcement_checked_minutes(const struct snapshot *snapshot, const struct job *job);

/* False if a limit that may apply to the job, or the usage under one, is hidden or unknown. */
bool enforcement_sees_all(const struct snapshot *snapshot, const struct job *job);

/* A limit that keeps a pending job from starting. */
struct hold {
    struct job_limit limit;
    bool is_spent;                 /* else, under `safe`: the job would not fit in what is left */
    uint64_t asked_minutes;        /* by the job, with the claims before it; UNLIMITED if endless */
    uint64_t needed_limit_minutes; /* the lowest limit that passes, or UNLIMITED */
};

/*
 * Whether the limit holds the job, once `claimed_seconds` of it have gone to jobs that start first;
 * if so, fills `hold`. Unknown enforcement is taken as `limits`, and unknown usage as none.
 */
bool enforcement_holds(const struct snapshot *snapshot, const struct job *job,
                       const struct job_limit *limit, wide_int claimed_seconds, struct hold *hold);
/* The first limit that holds a job in the one partition and QOS that it is linked to. */
bool enforcement_find_hold(const struct snapshot *snapshot, const struct job *job,
                           struct hold *hold);
/* For how long Slurm sets the job's TRES aside when it starts. */
double enforcement_claimed_seconds(const struct snapshot *snapshot, const struct job *job);

/*
 * Whether Slurm's next check ends this running job, on the usage counted so far; if so, `cause`
 * (which may be NULL) is the limit. Unknown enforcement is taken as killing.
 */
bool enforcement_kills(const struct snapshot *snapshot, const struct job *job,
                       struct job_limit *cause);
/* Whether that check looks at this limit at all. */
bool enforcement_can_kill(const struct snapshot *snapshot, const struct job_limit *limit);
/*
 * Whether a limit holds the pending job, or would kill it as soon as it started: a job with
 * UsageFactor=0 may start on a spent budget. If so, `hold` has the limit.
 */
bool enforcement_stops(const struct snapshot *snapshot, const struct job *job, struct hold *hold);
/* For a job that got past `safe` by --time-min: whose budget it may overspend. Otherwise NULL. */
const struct holder *enforcement_overdrawn_by_time_min(const struct snapshot *snapshot,
                                                       const struct job *job);

/* Slurm's word for a job held by this limit, such as "AssocGrpCPUMinutesLimit". */
struct short_text enforcement_reason(const struct job_limit *limit);
/* The TRES that the job's reason names; NULL if it names none that the job has. */
const char *enforcement_tres_of_reason(const struct job *job);
/* Whether a job's reason is one of those words. */
bool enforcement_is_budget_reason(const char *reason);
/* Whether the job only waits for priority or nodes: Slurm may not have checked its budgets. */
bool enforcement_is_queueing_reason(const char *reason);

/* Sets a limit in a snapshot_copy. */
void enforcement_set_limit(struct snapshot *copy, int32_t position, const char *tres,
                           uint64_t limit_minutes);

#endif
