/* Keeps a million runs in about 60 MB, by storing once each text that they share, and sorts them.
 */
#ifndef BUDGETTOP_QUERY_RUN_STORE_H
#define BUDGETTOP_QUERY_RUN_STORE_H

#include "cluster/history.h"

enum run_order {
    RUNS_BY_ID,
    RUNS_BY_START,
    RUNS_BY_END,  /* those that still run are last */
    RUNS_BY_TIME, /* longest first */
    RUNS_BY_COST, /* dearest first */
    RUNS_BY_USER,
    RUNS_BY_ACCOUNT,
    RUNS_BY_STATE,
};

/* "id", "start", ..., then NULL. */
extern const char *const run_order_words[];

/* Zeroed, it is empty. Its owner calls run_store_free. All but `count` is private. */
struct run_store {
    size_t count;
    struct stored_run *runs;
    struct shared_text *texts;
    size_t text_count;
    struct name_index by_text;
    struct buffer labels;
    struct buffer scratch;
    struct arena arena;
};

/* `figure` is its time or its cost, if it is to be sorted by one of those. */
void run_store_add(struct run_store *store, const struct job_run *run, double figure);
/* Runs that tie are in the order of their ids, and then of their starts. */
void run_store_sort(struct run_store *store, enum run_order order, bool is_reversed);
/*
 * Its texts last until the store changes. It lacks the id, the time limit and all that was
 * measured, and its elapsed time is 0.
 */
struct job_run run_store_at(const struct run_store *store, size_t position);
void run_store_free(struct run_store *store);

#endif
