/* One run of a job, reduced to what its price depends on, whichever reader it came from. */
#ifndef BUDGETTOP_CLOUD_JOB_H
#define BUDGETTOP_CLOUD_JOB_H

#include <stdbool.h>
#include <stdint.h>

#include "base/counts.h"
#include "base/error.h"
#include "cloud/span.h"
#include "cluster/history.h"

enum run_state {
    RUN_COMPLETED,
    RUN_FAILED,
    RUN_CANCELLED,
    RUN_TIMEOUT,
    RUN_OUT_OF_MEMORY,
    RUN_NODE_FAIL,
    RUN_REQUEUED,
    RUN_PREEMPTED,
    RUN_DEADLINE,
    RUN_BOOT_FAIL,
    RUN_RESIZED,
    RUN_REVOKED,
    RUN_PENDING, /* this state and those after it have not ended */
    RUN_RUNNING,
    RUN_SUSPENDED,
    RUN_STATE_COUNT,
};

/* sacct's word. */
const char *run_state_word(enum run_state state);
/* Also "CANCELLED by 1234" and the cut "OUT_OF_ME+", in any letter case. */
bool run_state_parse(struct span text, enum run_state *state);

/* Texts are never NULL, and last for the call to which the job is passed. */
struct cloud_job {
    const char *id;
    const char *account;
    const char *user;
    const char *qos;
    struct span tres; /* AllocTRES; empty if it is not known */
    uint64_t line;    /* in the input; 0 if that has no lines */
    enum run_state state;
    bool never_started;
    uint64_t elapsed_seconds;
    uint64_t cpus;
    uint64_t gpus;
    uint64_t nodes;
    struct measured_memory measured;
    uint64_t requested_kb; /* for the whole job; 0 if not known */
};

/* Where a reader sends what it finds, in the input's order. */
struct job_sink {
    void (*job)(void *context, const struct cloud_job *job);
    /* A row that gives no job. `id` is "" if it is not known. */
    void (*reject)(void *context, uint64_t line, const char *id, const char *reason);
    void *context;
};

/* What a list of TRES says of a job's size; 0 for what it leaves out. */
struct job_size {
    uint64_t cpus;
    uint64_t gpus;
    uint64_t nodes;
    uint64_t memory_kb;
};

/* False if the list is malformed or cut. */
bool job_size_parse(struct span tres, struct job_size *size);
/* How much of a TRES the job held, memory in MB. False if the input does not say. */
bool cloud_job_tres_count(const struct cloud_job *job, const char *tres, uint64_t *count);

/* Converts a run from slurmdbd or sacct --json, and passes it to the sink. */
void job_sink_add_run(const struct job_sink *sink, const struct job_run *run);

#endif
