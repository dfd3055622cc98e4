/* The past of one account, user or QOS: its use by day and by who spent it, and its limit. */
#ifndef BUDGETTOP_QUERY_BURNDOWN_H
#define BUDGETTOP_QUERY_BURNDOWN_H

#include "money/burndown.h"
#include "query/log.h"

#define BURNDOWN_MAX_DAYS 1830

struct burndown_question {
    const struct snapshot *snapshot;
    const struct holder *holder;
    const char *tres;
    int64_t starts; /* a midnight */
};

struct spender {
    const char *holder; /* a user's row or a sub-account; "" for those who cannot be named */
    uint64_t seconds;
};

struct burndown_answer {
    const char *tres;
    struct daily_use use;
    struct spender *spenders; /* most first */
    size_t spender_count;
    uint64_t total_seconds;
};

/* Question: a struct burndown_question. Answer: a struct burndown_answer. */
extern const struct query query_burndown;

/* The most days to ask the database for: fewer for a large tree. NULL is the whole cluster. */
int burndown_day_limit(const struct snapshot *snapshot, const struct holder *holder);
/* On average, since the answer's first day. */
struct ratio spender_minutes_per_day(const struct burndown_answer *answer,
                                     const struct spender *spender, int64_t now);

struct limit_change {
    int64_t time;
    uint64_t old_minutes; /* UNLIMITED if there was no limit, or it is not known */
    uint64_t new_minutes;
    const char *news;       /* log_news_word, or NULL */
    struct ratio old_price; /* if it came with a new price; else invalid */
};

/* The past of one limit. The caller frees `changes`. */
struct limit_history {
    struct limit_change *changes; /* oldest first */
    size_t count;
    uint64_t present_minutes;
    int64_t known_since; /* the last date of a grant that the log lacks; or 0 */
    int64_t now;
};

struct limit_history limit_history_of(const struct changelog *log,
                                      const struct priced_snapshot *priced,
                                      const struct balance *balance);
/* UNLIMITED where there was no limit, or the log does not tell. */
uint64_t limit_history_at(const struct limit_history *history, int64_t moment);
/* The same, but with the next limit that is known in place of UNLIMITED. */
uint64_t limit_history_next_known(const struct limit_history *history, int64_t moment);
/* The price at that moment, where a later one was posted; else invalid. */
struct ratio limit_history_price_at(const struct limit_history *history, int64_t moment);
/* What even spending would leave, for a forecast with a horizon. */
double burndown_even_minutes(const struct forecast *forecast, const struct balance *balance,
                             const struct limit_history *history, int64_t moment);
/* What will have been used by a future moment; never more than the limit. */
double burndown_projected_minutes(const struct forecast *forecast, const struct balance *balance,
                                  int64_t moment);

#endif
