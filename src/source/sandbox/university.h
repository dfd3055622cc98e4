/* The demo's university as tables, from which the demo*.c files build the sandbox. */
#ifndef BUDGETTOP_SOURCE_SANDBOX_UNIVERSITY_H
#define BUDGETTOP_SOURCE_SANDBOX_UNIVERSITY_H

#include "config/config.h"
#include "source/sandbox/simulation.h"

#include <stddef.h>
#include <stdint.h>

/* The price of an hour of the billing TRES is a tenth of a cent. */
#define DEMO_BILLING_HOURS_PER_DOLLAR 1000
/* Funding began this many months before the present one. */
#define DEMO_MONTHS_PAST 5

struct demo_partition {
    const char *name;
    const char *node_prefix;
    const char *weights;
    uint32_t nodes;
    uint32_t cpus; /* of a node, as are the next two */
    uint32_t memory_gb;
    uint32_t gpus;
    uint32_t max_hours;
};

struct demo_holder {
    const char *name;
    const char *parent;
    int months_left;     /* of its funding, this month included; 0 for its parent's */
    const char *kept_in; /* the QOS that has its budget, as after `nodecay`; or NULL */
};

/* A limit that was set. Oldest first. */
struct demo_limit {
    int days_ago; /* 0: when funding began */
    const char *holder;
    const char *tres;
    uint64_t amount; /* dollars of billing, hours of any other TRES */
};

/* A grant or an allowance. Each started when funding began, and ends by one of the two, or never.
 */
struct demo_award {
    const char *holder;
    const char *name;
    uint32_t dollars;
    enum renewal every;
    int days_left; /* today included, like the month */
    int months_left;
};

struct demo_workload {
    const char *account;
    const char *user;
    const char *name;
    const char *partition;
    const char *qos;
    const char *tres;
    uint32_t hours;       /* that a job takes, roughly */
    uint32_t limit_hours; /* that it asks for */
    uint32_t spent_dollars;
    double growth;              /* spending so far follows time to this power */
    uint32_t running;           /* jobs when the demo opens */
    uint32_t waiting;           /* likewise */
    int stopped_days_ago;       /* if a limit has stopped it */
    const char *pending_reason; /* the reason of a job that waits for ever; else NULL */
};

extern const struct demo_partition demo_partitions[];
extern const struct demo_holder demo_holders[];
extern const struct demo_limit demo_limits[];
extern const struct demo_award demo_awards[];
extern const struct demo_workload demo_workloads[];
extern const size_t demo_partition_count, demo_holder_count, demo_limit_count, demo_award_count,
    demo_workload_count;

/*
 * Gives the empty university its limits, finished jobs, usage and queue. The jobs are placed along
 * each workload's spending curve instead of being simulated: that takes a millisecond, and gives
 * the same budget states for every seed and date. Fails only if the tables are wrong.
 */
enum status demo_past_generate(struct sandbox *sandbox, struct error *error);

/* Then gives it the books of its awards, and the limits that those call for. */
void demo_books_generate(struct sandbox *sandbox, const struct config *config);

#endif
