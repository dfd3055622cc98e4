/* A snapshot read with a configuration: what each holder has, has spent and is spending. */
#ifndef BUDGETTOP_MONEY_PRICED_SNAPSHOT_H
#define BUDGETTOP_MONEY_PRICED_SNAPSHOT_H

#include <stdbool.h>
#include <stdint.h>

#include "config/config.h"
#include "rules/enforcement/blockage.h"

struct priced_snapshot {
    const struct snapshot *snapshot;
    const struct config *config;
    struct holder_activity *activity; /* private */
};

/* Retains the snapshot and borrows the configuration. Costs one pass over the jobs. */
struct priced_snapshot *priced_snapshot_new(const struct snapshot *snapshot,
                                            const struct config *config) NEVER_NULL;
/* NULL is allowed. */
void priced_snapshot_free(struct priced_snapshot *priced);

enum limit_state {
    LIMIT_SET,
    LIMIT_NONE,
    LIMIT_HIDDEN,
    LIMIT_UNKNOWN,
};

/* In rising order of trouble. Only BUDGET_FINE may look green; from BLOCKED on, no job starts. */
enum budget_state {
    BUDGET_NO_LIMIT,
    BUDGET_FINE,
    BUDGET_UNSEEN,      /* its limit or usage is hidden or unknown */
    BUDGET_NOT_COUNTED, /* it has a limit, on a cluster that counts nothing */
    BUDGET_LOW,         /* 80% or more is spent, here or in `binding` */
    BUDGET_COMMITTED,   /* running jobs may use all that is left, here or in `binding` */
    BUDGET_MASKED,      /* its limit stops no job, spent or not: a QOS's comes first */
    BUDGET_RESTRICTED,  /* `binding` stops some jobs, and others start: see `stoppage` */
    BUDGET_ENDED,       /* its configured period is over, and its jobs still start */
    BUDGET_BLOCKED,     /* by `binding`: an ancestor, a QOS, another TRES, or running jobs */
    BUDGET_SPENT,
};

/* One TRES of one holder. Pointers are into the ledger's snapshot and configuration. */
struct balance {
    const struct holder *holder;
    struct rate rate;
    bool is_own_tres; /* the TRES that the holder's budget is kept in */
    enum limit_state limit_state;
    enum knowledge usage;
    uint64_t limit_minutes;    /* UNLIMITED unless LIMIT_SET */
    uint64_t used_minutes;     /* as sshare truncates it; 0 unless the usage is known */
    uint64_t promised_minutes; /* to running jobs; UNLIMITED if one has no time limit */

    bool jobs_known;        /* if not, the next four are 0 */
    double burn_per_minute; /* TRES-minutes, by running and suspended jobs */
    uint32_t running_jobs;
    uint32_t pending_jobs;
    uint32_t held_jobs; /* pending because of a budget */

    /* The verdict. Of the limits on the holder's jobs, `binding` stops them or ends first. */
    const struct holder *limited_by; /* NULL if there is no limit anywhere */
    const char *limiting_tres;
    enum budget_state budget_state;
    struct blockage blockage;
    const struct holder *masked_by; /* a QOS, if this limit is masked wherever the jobs go */
    const struct holder *budget_in; /* the usual QOS, if that has the budget instead; or NULL */
};

/* For `tres`, or for the holder's own TRES if that is NULL. Cheap enough to call while drawing. */
struct balance balance_of(const struct priced_snapshot *priced, const struct holder *holder,
                          const char *tres);

/* The figures for a table's row: those of `budget_in` for an account with none of its own. */
struct balance balance_shown(const struct priced_snapshot *priced, const struct balance *balance);
/* The holder or its nearest ancestor whose usage is hidden or unknown; NULL if there is none. */
const struct holder *nearest_unseen_holder(const struct snapshot *snapshot,
                                           const struct holder *holder);

/* Values in the rate's unit (see rate_text). Each is invalid where there is no such figure. */
struct ratio balance_budget(const struct balance *balance);
struct ratio balance_spent(const struct balance *balance);
struct ratio balance_left(const struct balance *balance); /* negative when overspent */
/* What makes the three above add up once each is rounded for display. */
struct ratio balance_reserve(const struct balance *balance);
struct ratio balance_promised(const struct balance *balance);
struct ratio balance_burn_per_hour(const struct balance *balance);
/* 0 to 100 and beyond. A limit of 0 is 100% used. */
struct ratio balance_percent(const struct balance *balance);
/* "62%", rounded down, so that 100% means spent; "-" if there is no figure. */
struct short_text balance_percent_text(const struct balance *balance);

/* Whether the usage has reached this limit, whatever that stops. */
bool balance_is_spent(const struct balance *balance);
/* Whether another limit than this balance's own is nearest its end. */
bool balance_bound_elsewhere(const struct balance *balance);
/* "SPENT", "BLOCKED by science", "no GPUs", "low on gres/gpu", "hidden"; "" if all is well. */
struct short_text balance_state_text(const struct balance *balance);
/* Of a stoppage that leaves some jobs: "no GPUs", "only free jobs", "only in qos:low". */
struct short_text blockage_text(const struct blockage *blockage);

/* Words for programs, such as "set", "hidden" and "not_counted". */
const char *limit_state_word(enum limit_state state);
const char *knowledge_word(enum knowledge knowledge);
const char *budget_state_word(enum budget_state budget_state);

#endif
