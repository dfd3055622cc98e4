/* A diagnosis in words, for `why` and the Jobs pane alike. */
#ifndef BUDGETTOP_QUERY_WHY_TEXT_H
#define BUDGETTOP_QUERY_WHY_TEXT_H

#include "query/why.h"

#define EXPLANATION_MAX_LINES 20

struct explanation_line {
    const char *label;
    const char *text;
    bool is_command; /* to be copied, so never wrapped */
};

/* Most important first. Texts live in the diagnosis's arena. */
struct explanation {
    const char *headline; /* follows the job's name: "is held by the budget of science" */
    struct explanation_line lines[EXPLANATION_MAX_LINES];
    size_t count;
};

/* Without `shows_money`, amounts are in hours even where there is a price. */
struct explanation explanation_of(const struct priced_snapshot *priced, struct diagnosis *diagnosis,
                                  bool shows_money);

#endif
