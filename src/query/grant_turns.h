/* A budget's grants over time, for the burn-down chart. */
#ifndef BUDGETTOP_QUERY_GRANT_TURNS_H
#define BUDGETTOP_QUERY_GRANT_TURNS_H

#include "money/forecast.h"

/* Zeroed, it has none. Its owner calls grant_turns_free. */
struct grant_turns {
    struct turn *items; /* those that have passed, with no figures, and then the outlook's */
    size_t count;
    struct outlook outlook;
};

/* All that fall in `range`, and perhaps more. None unless the balance's books are in use. */
struct grant_turns grant_turns_of(const struct priced_snapshot *priced,
                                  const struct balance *balance, const struct forecast *forecast,
                                  struct time_range range);
void grant_turns_free(struct grant_turns *turns);

/* What will be left at a later moment, in minutes at today's price; never below 0. */
double grant_turns_left_minutes(const struct grant_turns *turns, const struct balance *balance,
                                const struct forecast *forecast, int64_t moment);

#endif
