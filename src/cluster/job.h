/* A job that the controller holds now. For finished jobs see history.h. */
#ifndef BUDGETTOP_CLUSTER_JOB_H
#define BUDGETTOP_CLUSTER_JOB_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/tres.h"

/* Not JOB_...: Slurm's headers have those names. */
enum job_phase {
    PHASE_PENDING,
    PHASE_RUNNING,
    PHASE_SUSPENDED,
};

/* What makes a pending job's allocation larger than the TRES that it asks for. 0 is "not given". */
struct job_needs {
    bool is_exclusive; /* Slurm says so too of a job that lists an exclusive partition */
    bool has_gpus_per_node;
    uint32_t max_nodes; /* Slurm gives this many if they are free */
    uint32_t min_cpus_per_node;
    uint32_t cpus_per_gpu;
    uint64_t mem_per_cpu_mb;
};

struct job {
    uint32_t id;
    uint32_t association_id; /* of the row that Slurm charges; 0 if not known */
    const char *label;       /* as squeue shows it: "17", "20_3", "20_[4-9]", "31+1" */
    const char *name;
    const char *user;
    const char *account;
    const char *partition; /* a pending job may list several, with commas */
    const char *qos;       /* likewise */
    enum job_phase phase;
    const char *reason; /* Slurm's word for why it waits, such as AssocGrpBillingMinutes */
    int64_t submit_time;
    int64_t start_time;          /* 0 while pending */
    int64_t end_time;            /* when the time limit ends it; 0 while pending or with no limit */
    int64_t elapsed_seconds;     /* at the snapshot's time, without time suspended */
    int64_t resize_time;         /* when it last changed size; 0 if it never did */
    uint64_t time_limit_minutes; /* the partition's where the job has none; or UNLIMITED */
    uint64_t time_min_minutes;   /* --time-min; 0 if not given */
    struct tres_list tres;       /* allocated, or requested while pending */
    struct job_needs needs;

    /* Set by snapshot_finish: positions of holders, or NO_INDEX. */
    int32_t holder; /* its user row or, while that is not loaded, its account */
    int32_t job_qos;
    int32_t partition_qos; /* of its first partition */
};

struct job_range {
    const struct job *first;
    size_t count;
};

/* The tasks that a record stands for: more than one for the part of an array that is pending. */
struct job_tasks {
    uint64_t count;
    uint64_t most_at_once; /* the array's "%2", or UNLIMITED */
    bool is_cut;           /* Slurm has cut a long list short, so there are more than `count` */
};

struct job_tasks job_tasks(const struct job *job);
/* Whether the pending part of an array has this index. */
bool job_has_task(const struct job *job, uint64_t task);
/* Whether it has changed size since it last started. */
bool job_was_resized(const struct job *job);
/* The id of its array, or 0. */
uint32_t job_array_id(const struct job *job);
/* The id of component 0 of its heterogeneous job, or 0. */
uint32_t job_leader_id(const struct job *job);

#endif
