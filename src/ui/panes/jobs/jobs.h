/* What the files of the Jobs pane share, and the lists of jobs that other panes have in boxes. */
#ifndef BUDGETTOP_UI_PANES_JOBS_JOBS_H
#define BUDGETTOP_UI_PANES_JOBS_JOBS_H

#include "query/jobs.h"
#include "query/why.h"
#include "ui/frame/console.h"
#include "ui/widgets/table.h"

enum job_scope {
    SCOPE_ALL,
    SCOPE_HOLDER, /* those that count for the selected holder */
    SCOPE_HELD,   /* by a budget */
    SCOPE_ENDED,  /* of the selected holder: see ended.h */
    SCOPE_OWN,    /* the viewer's, and those in the accounts that the viewer coordinates */
    SCOPE_COUNT,
};

enum job_order {
    JOBS_BY_STATE, /* held by a budget, running, suspended, pending; within each, costliest first */
    JOBS_BY_PER_HOUR,
    JOBS_BY_SO_FAR,
    JOBS_BY_AT_MOST,
    JOBS_BY_ID,
    JOBS_BY_USER,
    JOBS_BY_ACCOUNT,
    JOB_ORDER_COUNT,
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

/* Whose jobs a box lists: a budget's, else a partition's, else the viewer's. */
struct job_subject {
    const struct holder *holder;
    const struct partition *partition;
};

/* A zeroed list is empty. Its jobs are the snapshot's. */
struct job_list {
    const struct console *console;
    struct listed_job *items;
    size_t count;
    size_t total; /* with those that job_list_of_first leaves out */
    struct job_counts counts;
    struct job_subject subject; /* of job_list_of_first */
    const char *resizes;        /* for resizes_find; it lasts until the console's next update */
};

/* The caller frees `items`. */
struct job_list job_list_of(struct console *console, struct job_choice choice);

/*
 * As many as a box can show: the held, the running by size, and then the rest. It is quick enough
 * for every key, and leaves `counts` empty.
 */
struct job_list job_list_of_first(struct console *console, struct job_subject subject);
/* diagnosis_of, with the cost of a resized job corrected. */
struct diagnosis job_list_diagnosis(const struct job_list *list, const struct job *job);

/* table.c. It lasts as long as the list. */
struct table_model job_list_model(const struct job_list *list, struct job_choice choice);
/* For a list of job_list_of_first. `sees_all`: whether PrivateData hides none of them. */
void job_list_draw_box(const struct job_list *list, const char *title, bool sees_all,
                       struct canvas *canvas, struct rect box);

/* The pane's lower part: why the selected job waits, or what it costs. */
void jobs_detail_draw(struct console *console, const struct job_list *list, const struct job *job,
                      struct canvas *canvas, struct rect area);
/* STYLE_DANGER for a job that a budget holds or will kill. */
enum style jobs_detail_style(const struct diagnosis *diagnosis);

#endif
