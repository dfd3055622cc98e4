/* Which jobs the Jobs pane lists, and in what order. */
#ifndef BUDGETTOP_UI_PANES_JOBS_JOBS_H
#define BUDGETTOP_UI_PANES_JOBS_JOBS_H

#include "query/why.h"
#include "ui/frame/console.h"

enum job_scope {
    SCOPE_ALL,
    SCOPE_HOLDER, /* those that count for the selected holder */
    SCOPE_HELD,   /* by a budget */
    SCOPE_COUNT,
};

enum job_order {
    ORDER_STATE, /* held by a budget, running, suspended, pending; within each, dearest first */
    ORDER_PER_HOUR,
    ORDER_SO_FAR,
    ORDER_AT_MOST,
    ORDER_ID,
    ORDER_USER,
    ORDER_ACCOUNT,
    ORDER_COUNT,
};

struct job_choice {
    enum job_scope scope;
    enum job_order order;
    bool is_reversed;
};

struct listed_job {
    const struct job *job;
    /* Compared in this order, and then the id. */
    const char *name;
    int rank;
    double figure;
};

/* A zeroed list is empty. Its jobs are the ledger's. */
struct job_list {
    struct listed_job *items;
    size_t count;
    size_t running;
    size_t pending;
    size_t held;
    struct ratio money_per_hour; /* of those running; invalid if one has no price */
    const char *resizes;         /* for resizes_find; it lasts until the console's next update */
};

/* The caller frees `items`. */
struct job_list job_list_of(struct console *console, struct job_choice choice);
/* diagnosis_of, with the cost of a resized job put right. */
struct diagnosis job_list_diagnosis(const struct job_list *list,
                                    const struct priced_snapshot *priced, const struct job *job);

#endif
