/* The newest change of each budget, from the journal. */
#ifndef BUDGETTOP_QUERY_LAST_CHANGE_H
#define BUDGETTOP_QUERY_LAST_CHANGE_H

#include "journal/journal.h"
#include "query/query.h"

struct last_change_question {
    const struct journal *journal;
    const char *cluster;
};

struct last_changes {
    const struct last_change *items; /* private */
    size_t count;
};

/* Question: a struct last_change_question. Answer: a struct last_changes. */
extern const struct query query_last_changes;

/* "24 Dec, +$500.00"; "see the log" if the limit has changed since; "" if there is none. */
struct short_text last_change_text(const struct last_changes *changes, const struct holder *holder,
                                   int64_t now);

#endif
