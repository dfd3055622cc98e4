/* What the files of the Jobs pane share. */
#ifndef BUDGETTOP_UI_PANES_JOBS_JOBS_H
#define BUDGETTOP_UI_PANES_JOBS_JOBS_H

#include "query/jobs.h"
#include "query/why.h"
#include "ui/frame/console.h"
#include "ui/widgets/canvas.h"

enum job_scope {
    SCOPE_ALL,
    SCOPE_HOLDER, /* those that count for the selected holder */
    SCOPE_HELD,   /* by a budget */
    SCOPE_ENDED,  /* of the selected holder: see ended.h */
    SCOPE_COUNT,
};

enum job_order {
    ORDER_STATE, /* held by a budget, running, suspended, pending; within each, costliest first */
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

/* A zeroed list is empty. Its jobs are the snapshot's. */
struct job_list {
    struct listed_job *items;
    size_t count;
    struct job_counts counts;
    const char *resizes; /* for resizes_find; it lasts until the console's next update */
};

/* The caller frees `items`. */
struct job_list job_list_of(struct console *console, struct job_choice choice);
/* diagnosis_of, with the cost of a resized job corrected. */
struct diagnosis job_list_diagnosis(const struct job_list *list,
                                    const struct priced_snapshot *priced, const struct job *job);

/* The pane's lower part: why the selected job waits, or what it costs. */
void jobs_detail_draw(struct console *console, const struct job_list *list, const struct job *job,
                      struct canvas *canvas, struct rect area);
/* STYLE_DANGER for a job that a budget holds or will kill. */
enum style jobs_detail_style(const struct diagnosis *diagnosis);

#endif
