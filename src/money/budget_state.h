/*
 * Why a row is blocked, spent, low or fine, and the words for that.
 *
 * A row is BLOCKED if Slurm would hold even the smallest job, in every QOS and partition that the
 * holder may use, and its own budget is not the cause: an ancestor, a QOS or another TRES is spent
 * or, under `safe`, running jobs have claimed what is left. Without `safe`, it is also BLOCKED if a
 * limit that PrivateData hides is holding one of its jobs.
 *
 * rules/enforcement/blockage.c tries those jobs. state_when_blocked and state_when_jobs_start in
 * budget_state.c turn the result into a state.
 */
#ifndef BUDGETTOP_MONEY_BUDGET_STATE_H
#define BUDGETTOP_MONEY_BUDGET_STATE_H

#include "rules/enforcement/blockage.h"

struct balance;
struct priced_snapshot;

/* From best to worst. Only BUDGET_FINE may look green; from BUDGET_BLOCKED on, no job starts. */
enum budget_state {
    BUDGET_NO_LIMIT,
    BUDGET_FINE,
    BUDGET_UNSEEN,      /* its limit or usage is hidden or unknown */
    BUDGET_NOT_COUNTED, /* it has a limit, on a cluster that counts nothing */
    BUDGET_LOW,         /* 80% or more is spent, here or in `limited_by` */
    BUDGET_COMMITTED,   /* running jobs may use all that is left, here or in `limited_by` */
    BUDGET_MASKED,      /* its limit stops no job, spent or not: a QOS's comes first */
    BUDGET_RESTRICTED,  /* `limited_by` stops some jobs, and others start: see `blockage` */
    BUDGET_ENDED,       /* its configured period is over, and its jobs still start */
    BUDGET_BLOCKED,     /* by an ancestor, a QOS, another TRES, or running jobs */
    BUDGET_FROZEN,      /* by `freeze` or by sync, here or above: see `frozen` */
    BUDGET_SPENT,
};

/* What priced_snapshot.c passes in besides the balance's own figures. */
struct budget_state_input {
    struct route_map *map;
    struct blockages *blockages;
    bool has_any_usage;           /* anywhere in the snapshot */
    bool is_held_by_hidden_limit; /* Slurm holds one of its jobs for a hidden limit */
};

/* Fills in the members from `limited_by` on, for a balance that has its figures. */
void budget_state_fill(const struct priced_snapshot *priced, struct budget_state_input input,
                       struct balance *balance);
/* Quicker. If false, that would give no state from BUDGET_BLOCKED on. */
bool budget_state_may_stop(const struct snapshot *snapshot, struct budget_state_input input,
                           const struct holder *holder);
/* "SPENT", "BLOCKED by science", "no GPUs", "low on gres/gpu", "hidden"; "" if all is well. */
struct short_text balance_state_text(const struct balance *balance);
/* For programs: "fine", "not_counted", "blocked". */
const char *budget_state_word(enum budget_state budget_state);

#endif
