#include "money/burn.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"

/* The database sends a record for each account, day and TRES. */
#define LARGE_CLUSTER_ACCOUNTS 2000
#define WEEK_DAYS 7
/* Midnight at UTC+13 is also midnight at UTC-11, where there are fewer clusters. */
#define FURTHEST_EAST_SECONDS (13 * HOUR_SECONDS)

struct burn_window burn_window_for(const struct snapshot *snapshot)
{
    size_t accounts = 0;
    for (size_t i = 0; i < snapshot->holder_count; i++)
        accounts += snapshot->holders[i].key.kind == HOLDER_ACCOUNT;
    const bool is_large = accounts > LARGE_CLUSTER_ACCOUNTS;
    const int64_t now = snapshot->cluster.taken_at;
    return (struct burn_window){
        .starts = date_midnight(now, is_large ? -WEEK_DAYS : -2 * WEEK_DAYS),
        .ends = date_midnight(now, 0),
        .has_users = !is_large,
    };
}

int burn_window_days(const struct burn_window *window)
{
    return (int)((window->ends - window->starts + HOUR_SECONDS) / DAY_SECONDS);
}

int64_t burn_window_moment(const struct burn_window *window, int64_t moment)
{
    struct tm viewers = {0};
    if (!window->ends || window->ends == date_midnight(window->ends, 0) ||
        !localtime_r(&(time_t){moment}, &viewers))
        return moment;
    const int64_t east_seconds =
        FURTHEST_EAST_SECONDS - ((window->ends + FURTHEST_EAST_SECONDS) % DAY_SECONDS);
    return moment + viewers.tm_gmtoff - east_seconds;
}

/* The head of the holder's chain, which has a burn for each TRES; NULL if it has none. */
static struct burn *newest_of(const struct burn_index *index, const char *holder)
{
    const int32_t at = name_index_get(&index->by_holder, holder);
    return index->burns && at != NO_INDEX ? &index->burns[at] : NULL;
}

struct burn *burn_index_find(const struct burn_index *index, const char *holder, const char *tres)
{
    struct burn *burn = newest_of(index, holder);
    while (burn && !text_equal(burn->tres, tres))
        burn = burn->next == NO_INDEX ? NULL : &index->burns[burn->next];
    return burn;
}

static void add_first(struct burn_index *index, struct burn first)
{
    const struct burn *newest = newest_of(index, first.holder);
    first.next = newest ? (int32_t)(newest - index->burns) : NO_INDEX;
    first.holder = newest ? newest->holder : arena_text(&index->arena, first.holder);
    first.tres = arena_text(&index->arena, first.tres);
    name_index_put(&index->by_holder, first.holder, (int32_t)index->count);
    *APPEND(index->burns, index->count) = first;
}

void burn_index_add(struct burn_index *index, struct burn more)
{
    if (!more.seconds || more.first_day < index->window.starts ||
        more.first_day >= index->window.ends)
        return;
    if (!index->first_day || more.first_day < index->first_day)
        index->first_day = more.first_day;
    struct burn *burn = burn_index_find(index, more.holder, more.tres);
    if (!burn) {
        add_first(index, more);
        return;
    }
    burn->seconds += more.seconds;
    burn->active_days += more.active_days;
    if (more.first_day < burn->first_day) {
        burn->first_day = more.first_day;
        burn->first_day_seconds = more.first_day_seconds;
    }
}

struct burn_index burn_index_of(struct burn_window window, const struct usage_history *history)
{
    struct burn_index index = {.window = window};
    for (size_t i = 0; i < history->count; i++) {
        const struct usage_sample *day = &history->samples[i];
        burn_index_add(&index, (struct burn){
                                   .holder = day->holder,
                                   .tres = day->tres,
                                   .seconds = day->seconds,
                                   .first_day = day->starts,
                                   .first_day_seconds = day->seconds,
                                   .active_days = 1,
                               });
    }
    return index;
}

void burn_index_free(struct burn_index *index)
{
    free(index->burns);
    name_index_free(&index->by_holder);
    arena_free(&index->arena);
    *index = (struct burn_index){0};
}

bool burn_index_covers(const struct burn_index *index, const struct holder *holder)
{
    return index->window.ends > index->window.starts && holder->key.kind != HOLDER_QOS &&
           (holder->key.kind == HOLDER_ACCOUNT || index->window.has_users);
}
