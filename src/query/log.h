/*
 * The Log pane's background fetch. Recordings keep its answer:
 * {"journal": [its lines], "transactions": [rows], "complete_since": their time,
 *  "problem": "what is missing, if anything"}
 */
#ifndef BUDGETTOP_QUERY_LOG_H
#define BUDGETTOP_QUERY_LOG_H

#include "journal/journal.h"

struct log_question {
    const struct journal *journal;
    int64_t now;
};

/* A task_work, for a struct log_question. */
enum status log_answer_work(struct source *source, void *question, struct buffer *answer,
                            struct error *error);

/* A zeroed answer is empty. */
struct log_answer {
    struct journal_entries entries;
    struct transaction_log transactions;
    struct error problem;
};

/* What cannot be read is left out. */
void log_answer_parse(struct log_answer *answer, const char *text);
void log_answer_free(struct log_answer *answer);

#endif
