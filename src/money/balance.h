/* What an account, user or QOS has, has spent and is spending. priced_snapshot.h makes these. */
#ifndef BUDGETTOP_MONEY_BALANCE_H
#define BUDGETTOP_MONEY_BALANCE_H

#include <stdbool.h>
#include <stdint.h>

#include "config/rate.h"
#include "money/books/figures.h"
#include "money/budget_state.h"

enum limit_state {
    LIMIT_SET,
    LIMIT_NONE,
    LIMIT_HIDDEN,
    LIMIT_UNKNOWN,
};

/* One TRES of one holder. Pointers are into the priced snapshot and its configuration. */
struct balance {
    const struct holder *holder;
    struct rate rate;
    bool is_own_tres; /* the TRES that the holder's budget is kept in */
    enum limit_state limit_state;
    enum knowledge usage;
    uint64_t limit_minutes;    /* UNLIMITED unless LIMIT_SET */
    uint64_t used_minutes;     /* as sshare truncates it; 0 unless the usage is known */
    uint64_t promised_minutes; /* to running jobs; UNLIMITED if one has no time limit */

    /* Of its own TRES, where the books are in use: then they give the budget and what is spent. */
    const struct book *book;      /* else NULL */
    struct book_totals totals;    /* with all that Slurm has counted since their last entry */
    const struct holder *kept_in; /* the QOS that `nodecay` gave this account; or NULL */

    bool jobs_known;        /* if not, the next four are 0 */
    double burn_per_minute; /* TRES-minutes, by running and suspended jobs */
    uint32_t running_jobs;
    uint32_t pending_jobs;
    uint32_t held_jobs; /* pending because of a budget */

    /* The state. Of the limits on its jobs, that of `limited_by` blocks them or runs out first. */
    const struct holder *limited_by; /* NULL if there is no limit anywhere */
    const char *limiting_tres;
    enum budget_state budget_state;
    struct blockage blockage;
    const struct holder *frozen;    /* itself or one above it, if budgettop froze that; or NULL */
    const struct holder *masked_by; /* a QOS, if this limit is masked wherever the jobs go */
    const struct holder *budget_in; /* the default QOS, if that has the budget instead; or NULL */
};

/* Values in the rate's unit (see rate_text). Each is invalid where there is no such figure. */
struct ratio balance_budget(const struct balance *balance);
struct ratio balance_spent(const struct balance *balance);
struct ratio balance_left(const struct balance *balance); /* negative when overspent */
/* The reserve: the budget less spent and left, each rounded as shown, so that they add up. */
struct ratio balance_reserve(const struct balance *balance);
struct ratio balance_promised(const struct balance *balance);
struct ratio balance_burn_per_hour(const struct balance *balance);
/* Spent, of what is spent and left: 0 to 100 and beyond. Nothing of nothing is 100%. */
struct ratio balance_percent(const struct balance *balance);

/* Slurm's own usage, of its own limit. A limit of 0 is 100% used. */
struct ratio balance_used_percent(const struct balance *balance);
/* "62%", rounded down, so that 100% means spent; "-" if there is no figure. */
struct short_text balance_percent_text(const struct balance *balance);

/* Whether the usage has reached this limit, whether or not that blocks jobs. */
bool balance_is_spent(const struct balance *balance);
/* Whether it had grants, all have ended, and it has no other money to spend. */
bool balance_grants_have_ended(const struct balance *balance);

/* Whether `limited_by` and `limiting_tres` name a limit other than this balance's own. */
bool balance_is_limited_elsewhere(const struct balance *balance);

/* Words for programs, such as "set", "hidden" and "not_counted". */
const char *limit_state_word(enum limit_state state);
const char *knowledge_word(enum knowledge knowledge);

#endif
