/* What each holder used in the last whole days, summed for the forecast. */
#ifndef BUDGETTOP_MONEY_BURN_H
#define BUDGETTOP_MONEY_BURN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/name_index.h"
#include "cluster/history.h"
#include "cluster/snapshot.h"

/* Whole days. daily_history_read makes them those of slurmdbd's time zone. */
struct burn_window {
    int64_t starts;
    int64_t ends;
    bool has_users;
};

/* Whole weeks, so that weekends even out: two, or on a large cluster one, without user rows. */
struct burn_window burn_window_for(const struct snapshot *snapshot);
int burn_window_days(const struct burn_window *window);
/* Converts a local time of the viewer's to the same clock time in the window's time zone. */
int64_t burn_window_moment(const struct burn_window *window, int64_t moment);

/* One TRES of one holder, over a window. */
struct burn {
    const char *holder;
    const char *tres;
    uint64_t seconds;
    int64_t first_day; /* the start of the first day with any use */
    uint64_t first_day_seconds;
    uint32_t active_days;
    int32_t next; /* private */
};

/* With a window and otherwise zeroed, it is empty. Its owner calls burn_index_free. */
struct burn_index {
    struct burn_window window;
    struct burn *burns;
    size_t count;
    int64_t first_day; /* of any holder; 0 if nothing was used */
    struct name_index by_holder;
    struct arena arena;
};

/* Keeps no pointer into `history`. */
struct burn_index burn_index_of(struct burn_window window, const struct usage_history *history);
/* Adds the use of further days. Texts are copied. */
void burn_index_add(struct burn_index *index, struct burn more);
void burn_index_free(struct burn_index *index);

/* NULL if there was no use. */
struct burn *burn_index_find(const struct burn_index *index, const char *holder, const char *tres);
/* Whether the history covers this kind of holder. It never covers a QOS. */
bool burn_index_covers(const struct burn_index *index, const struct holder *holder);

#endif
