/* One budget's grants as they stand now, and what is amiss with its books. */
#ifndef BUDGETTOP_QUERY_BUDGET_GRANTS_H
#define BUDGETTOP_QUERY_BUDGET_GRANTS_H

#include "query/recent_use.h"

/* Values are in the balance's rate, and dates in the site's zone. */
struct grant_line {
    const char *name; /* "" for the undated money */
    enum grant_state state;
    enum renewal every;
    struct ratio amount; /* of its present period, or of the first */
    struct ratio left;
    struct ratio held_back;  /* due to lapse, but running jobs need it */
    struct ratio lapsed;     /* in all its periods */
    struct ratio will_lapse; /* at the recent burn, when its period ends; invalid if none will */
    double spent_share;
    double even_share;       /* of its period that has passed; or 0 */
    struct short_text dates; /* "1 Jul to 10 Jan", "monthly, renews 1 Feb, carrying 50%" */
    struct short_text brief; /* "ends 10 Jan", "renews 1 Feb" */
    bool is_due;             /* its next date has come, and sync has not */
};

/* The live grants in the order in which they pay, those to come, then the ended, latest first. */
struct grant_lines {
    struct grant_line *items;
    size_t count;
    struct arena arena;
};

/* None unless the balance has a named grant. The caller calls grant_lines_free. */
struct grant_lines grant_lines_of(const struct forecast_inputs *inputs,
                                  const struct balance *balance);
void grant_lines_free(struct grant_lines *lines);

/* What waits for sync, as calendar_due_text has it. */
struct short_text budget_due_text(const struct priced_snapshot *priced,
                                  const struct balance *balance);

/* Adds a sentence if sync leaves this budget alone, for a lost counter or an edited price. */
void budget_add_doubt(const struct priced_snapshot *priced, const struct balance *balance,
                      struct buffer *text);

/* "Frozen by ana on 3 Jan"; "" unless `balance->frozen` is set. */
struct short_text budget_freeze_text(const struct priced_snapshot *priced,
                                     const struct balance *balance);

#endif
