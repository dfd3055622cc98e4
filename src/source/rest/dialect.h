/* A "dialect" is a version's features and field paths in slurmrestd's API (v0.0.N). */
#ifndef BUDGETTOP_SOURCE_REST_DIALECT_H
#define BUDGETTOP_SOURCE_REST_DIALECT_H

#include <stdbool.h>

/* The N of v0.0.N. */
#define DIALECT_OLDEST 38
#define DIALECT_NEWEST 45

/* Paths within a partition's row. NULL where that version has no such field. */
struct partition_paths {
    const char *billing_weights;
    const char *qos;
    const char *nodes;
    const char *allow_accounts;
    const char *allow_qos;
    const char *allow_groups;
    const char *deny_accounts;
    const char *deny_qos;
    const char *state;
    const char *over_time;
    const char *max_time;
    const char *default_time;
    const char *total;
    const char *job_defaults;
};

struct memory_paths {
    const char *default_per_cpu;
    const char *default_per_node;
    const char *max_per_cpu;
    const char *max_per_node;
    bool is_tagged; /* one field serves for both kinds, and its top bit means "per CPU" */
};

/* Bit flags. */
enum api_feature {
    API_SHARES = 1 << 0,        /* usage, by TRES */
    API_QUERY_FLAGS = 1 << 1,   /* queries take flags such as ALL, and jobs have a last_update */
    API_QOS_LIMITS = 1 << 2,    /* a QOS's GrpTRESMins */
    API_SAFE_WRITES = 1 << 3,   /* a limit can be posted without touching anything else */
    API_CONFIGURATION = 1 << 4, /* slurm.conf's settings, and which partition is the default */
    API_PARTITION_WRITES = 1 << 5,
    API_JOB_SHARING = 1 << 6, /* whether a job is --exclusive; v0.0.45 dropped it */
    API_FLAG_CHECK = 1 << 7,  /* ignored query flags can be detected: see query_flags.c */
};

struct dialect {
    int since;
    unsigned features;
    const char *slurm_facts; /* the path of the release and the cluster's name in each reply */
    const char *qos_rows;    /* the key of the list of QOS */
    const char *const *history_flags; /* for usage and sub-accounts; NULL if there is no history */
    const struct partition_paths *partition;
    const struct memory_paths *memory;
};

/* Versions newer than DIALECT_NEWEST get its dialect. */
const struct dialect *dialect_of(int version);

#endif
