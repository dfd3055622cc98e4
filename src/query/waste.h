/* What each user's jobs cost for nothing: those that failed, and CPUs that stood idle. */
#ifndef BUDGETTOP_QUERY_WASTE_H
#define BUDGETTOP_QUERY_WASTE_H

#include "query/run_costs.h"

enum loss {
    LOSS_FAILED, /* also out of memory */
    LOSS_TIMED_OUT,
    LOSS_NODE_FAILED,
    LOSS_COUNT, /* stands for none */
};

enum loss loss_of_state(const char *state);

/* Values are at the rate of `all`. Someone with priced and unpriced runs has a row for each. */
struct waste_row {
    const char *user;
    struct run_total all;
    uint64_t lost_counts[LOSS_COUNT];
    struct ratio lost[LOSS_COUNT];
    struct ratio lost_refunded; /* invalid if it is not known */

    /* Of the other ended runs, where Slurm recorded CPU time; so nothing is counted twice. */
    uint64_t measured_count;
    uint64_t measured_cpu_ms; /* allocated */
    uint64_t idle_cpu_ms;
    struct ratio idle_cost; /* of those without GPUs: a GPU job's idle CPUs may waste nothing */
};

struct ratio waste_row_lost(const struct waste_row *row);

/* Zeroed, it is empty. Its owner calls waste_free. */
struct waste {
    struct waste_row *rows;
    size_t count;
    struct waste_row sums[2]; /* of the rows with no price, and of those with one */
    struct name_index by_user[2];
    struct arena arena;
};

/* The run must have been read with its steps. */
void waste_add(struct waste *waste, const struct costed_run *costed);
/* Puts those who wasted most first. Nothing may be added afterwards. */
void waste_finish(struct waste *waste);
void waste_free(struct waste *waste);

#endif
