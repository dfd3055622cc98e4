/* What every account, and on a small cluster every user, used on each of the last 30 days. */
#ifndef BUDGETTOP_SRC_QUERY_DAILY_USES_H
#define BUDGETTOP_SRC_QUERY_DAILY_USES_H

#include "money/burndown.h"
#include "query/query.h"

#define DAILY_USES_MOST_DAYS 30

struct daily_uses {
    int64_t starts;     /* the viewer's midnight that is nearest to slurmdbd's */
    uint64_t day_count; /* whole days, up to yesterday; fewer on a very large cluster */
    bool has_users;

    /* Private. */
    struct daily_uses_row *rows;
    size_t row_count;
    struct name_index by_holder;
    uint64_t *no_use;
};

/* Question: a struct priced_snapshot. Answer: a struct daily_uses, in each budget's own TRES. */
extern const struct query query_daily_uses;

/* Borrowed. It has no days where they are not known: for a QOS, or under PrivateData, say. */
struct daily_use daily_uses_of(const struct daily_uses *uses, const struct snapshot *snapshot,
                               const struct holder *holder, const char *tres);

/* An account's use without that of its sub-accounts. False if there is none, or none is known. */
bool daily_uses_of_members(const struct daily_uses *uses, const struct holder *account,
                           const char *tres, uint64_t seconds[DAILY_USES_MOST_DAYS]);

#endif
