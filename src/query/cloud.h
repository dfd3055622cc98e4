/* The Cloud pane's figures: worked out in the background, and kept in recordings as JSON. */
#ifndef BUDGETTOP_QUERY_CLOUD_H
#define BUDGETTOP_QUERY_CLOUD_H

#include "base/ratio.h"
#include "cloud/provider.h"
#include "source/task.h"

struct cloud_question {
    const struct snapshot *snapshot;
    const struct holder *account; /* with all below it */
    const char *tres;             /* that the account is charged for */
    int days;
};

/* A task_work whose context is a struct cloud_question. The answer names no person or account. */
enum status cloud_answer_work(struct source *source, void *question, struct buffer *answer,
                              struct error *error);

struct cloud_usage {
    const char *key; /* the count and the instance */
    const char *instance;
    uint64_t count;
    uint64_t jobs;
    uint64_t minutes;
    struct ratio cost;
};

struct cloud_quote {
    const char *date;
    const char *region;
    struct ratio cost;         /* in USD; invalid if some job fits no instance */
    struct cloud_usage *usage; /* the dearest first */
    size_t usage_count;
};

/* A zeroed answer is empty. */
struct cloud_answer {
    uint64_t jobs;
    uint64_t requested_memory_jobs;
    uint64_t unpriced_jobs;
    uint64_t failed_left_out;
    bool includes_failed; /* as in the recordings of earlier releases */
    const char *tres;
    struct ratio charged_minutes;
    struct cloud_quote quotes[PROVIDER_COUNT];
    struct arena arena;
};

/* Fills an empty answer. The text may come from a file: false if it is not such an answer. */
bool cloud_answer_parse(const char *text, struct cloud_answer *answer);
void cloud_answer_free(struct cloud_answer *answer);

#endif
