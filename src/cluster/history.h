/* History from the accounting database. Zeroed lists are empty; their texts are never NULL. */
#ifndef BUDGETTOP_CLUSTER_HISTORY_H
#define BUDGETTOP_CLUSTER_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "cluster/snapshot.h"

/* One holder's use of one TRES in one hour, day or month, as sreport counts it. */
struct usage_sample {
    const char *holder; /* an account's samples include all below it */
    const char *tres;
    int64_t starts;
    uint64_t seconds;
};

/* One sample for each holder, TRES and start, in no particular order. */
struct usage_history {
    struct usage_sample *samples;
    size_t count;
    struct holder *removed; /* those asked for that Slurm no longer has, used in the range or not */
    size_t removed_count;
    struct arena arena;
};

/* Texts are copied. `parent_account` matters for an account only. */
void usage_history_add_removed(struct usage_history *history, const struct holder_key *key,
                               const char *parent_account);
/* The snapshot with the removed holders where they were. The caller releases it. */
const struct snapshot *usage_history_restore_removed(const struct usage_history *history,
                                                     const struct snapshot *snapshot);
void usage_history_free(struct usage_history *history);

/* A change of GrpTRESMins in Slurm's transaction log, which does not keep the old value. */
struct transaction {
    uint64_t id;
    int64_t time;
    const char *actor;
    const char *holder;      /* "" if the row was deleted, or is hidden */
    struct tres_list limits; /* all that the row has afterwards, in minutes; empty if none */
    bool adds_row;           /* such a one is listed only with limits, or if the row has others */
};

/* Oldest first. */
struct transaction_log {
    struct transaction *entries;
    size_t count;
    int64_t complete_since; /* nothing later has been purged or left out; 0 if not known */
    struct arena arena;
};

void transaction_log_free(struct transaction_log *log);

/* From `starts` up to `ends`. */
struct time_range {
    int64_t starts;
    int64_t ends;
};

/* The part of a run in `range`, of which `end_time` is 0 while it lasts. False if there is none. */
bool run_within(int64_t start_time, int64_t end_time, struct time_range range,
                struct time_range *part);

/* What a job's steps used, with every task of a step taken to be its largest. 0 if not measured. */
struct measured_memory {
    uint64_t step_kb;    /* the largest MaxRSS × NTasks of a step */
    uint64_t step_tasks; /* of that step */
    uint64_t node_kb;    /* the most that a step had on one of its nodes */
    uint64_t task_kb;    /* the largest MaxRSS */
};

/* A count of 0 is taken as 1. */
void measured_memory_add_step(struct measured_memory *memory, uint64_t task_kb, uint64_t tasks,
                              uint64_t nodes);

/* One run of a job; a requeued job has several. */
struct job_run {
    const char *label; /* sacct's JobID */
    uint32_t id;       /* its JobIDRaw; 0 if not known */
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *state;  /* sacct's word: COMPLETED, CANCELLED, RUNNING */
    int64_t start_time; /* 0 if it never started */
    int64_t end_time;   /* 0 while it runs */
    int64_t elapsed_seconds;
    uint64_t time_limit_minutes; /* 0 if not known, or it had none */
    struct tres_list allocated;
    uint64_t requested_mem_mb; /* for the whole job; 0 if not known */
    struct measured_memory measured;
    uint64_t used_cpu_ms;   /* by its steps, sacct's TotalCPU; 0 if not measured */
    uint64_t energy_joules; /* 0 if not measured */
    const char *nodes;      /* a host list */
    bool is_edited;         /* its TRES were changed afterwards; false unless that was asked for */
};

/* Adds one step's. Slurm's words for "not set" add nothing. */
void job_run_add_cpu_time(struct job_run *run, uint64_t seconds, uint64_t microseconds);

/* One job or more, as sacct's --jobs names them. */
struct job_selector {
    uint32_t id;
    char part;      /* '_' for a task of an array, '+' for a component; else 0, for all of them */
    uint32_t index; /* of that part */
};

/* Reads the next of "17,20_3,31+1" and moves `*rest` on. False at the end, and at anything else. */
bool job_selector_next(const char **rest, struct job_selector *selector);
/* Fails, naming the text, unless it is such a list. */
enum status job_ids_check(const char *job_ids, struct error *error);
bool job_ids_name_run(const char *job_ids, const struct job_run *run);

/* The run and its texts last for the call only. A failure ends the listing and is passed on. */
typedef enum status (*job_run_visitor)(void *context, const struct job_run *run,
                                       struct error *error);

#endif
