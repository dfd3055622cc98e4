/* The log of changes: the journal's entries with Slurm's transactions, for `log` and the panes. */
#ifndef BUDGETTOP_QUERY_LOG_H
#define BUDGETTOP_QUERY_LOG_H

#include "journal/changelog.h"
#include "journal/journal.h"
#include "query/query.h"

struct log_question {
    const struct journal *journal;
    int64_t now;
    const struct snapshot *snapshot; /* whose viewer is shown the reasons that the site opens */
};

/* changelog_merge makes rows of the first two. */
struct log_answer {
    struct journal_entries entries;
    struct transaction_log transactions;
    const char *problem;      /* which of the two could not be read, and why; or "" */
    const char *journal_json; /* private: `entries` as recordings keep them */
};

/*
 * Question: a struct log_question. Answer: a struct log_answer, with the newest 2,000 rows of each
 * kind. It fails only if neither can be read.
 */
extern const struct query query_log;

/* Whether the row changes `holder` or, for an account, anything under it or kept for it in a QOS.
 */
bool log_row_is_within(const struct changelog_row *row, const struct snapshot *snapshot,
                       const struct holder *holder);

#endif
