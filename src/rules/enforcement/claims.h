/* What jobs that have not started yet will add to TRESRunMins, and so take from each limit. */
#ifndef BUDGETTOP_RULES_ENFORCEMENT_CLAIMS_H
#define BUDGETTOP_RULES_ENFORCEMENT_CLAIMS_H

#include "base/ratio.h"
#include "cluster/snapshot.h"

/* Zeroed, it is empty. It points into one snapshot, and the owner calls claims_free. */
struct claims {
    struct claim *items;
    size_t count;
};

/* `tasks` times the job, on every limit that it counts for, masked or not. */
void claims_add_job(struct claims *claims, const struct snapshot *snapshot, const struct job *job,
                    uint64_t tasks);
void claims_add(struct claims *claims, const struct claims *more);
/* Takes back what claims_add added. */
void claims_remove(struct claims *claims, const struct claims *added);
/* Keeps, for each limit, the larger of the two. */
void claims_keep_larger(struct claims *claims, const struct claims *other);
/* In TRES-seconds. `claims` may be NULL. */
wide_int claims_on(const struct claims *claims, const struct holder *holder, const char *tres);
/* Leaves it empty. */
void claims_free(struct claims *claims);

#endif
