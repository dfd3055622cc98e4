/* The settings of slurm.conf that decide what a budget means. */
#ifndef BUDGETTOP_CLUSTER_POLICY_H
#define BUDGETTOP_CLUSTER_POLICY_H

#include <stdbool.h>
#include <stdint.h>

enum reset_period {
    RESET_NONE,
    RESET_NOW, /* at every start and reconfigure */
    RESET_DAILY,
    RESET_WEEKLY,
    RESET_MONTHLY,
    RESET_QUARTERLY,
    RESET_YEARLY,
};

enum billing_formula {
    FORMULA_SUM,
    FORMULA_MAX_TRES,
    FORMULA_MAX_TRES_GRES,
};

struct policy {
    bool is_known;        /* if not, nothing below means anything */
    bool is_multifactor;  /* PriorityType=priority/multifactor */
    bool enforces_limits; /* AccountingStorageEnforce has limits, or safe */
    bool is_safe;
    bool allows_any_qos;             /* it lacks qos, so a job may use any QOS */
    bool lacks_backfill;             /* SchedulerType=sched/builtin */
    uint64_t over_time_minutes;      /* OverTimeLimit, or UNLIMITED */
    int64_t decay_half_life_seconds; /* 0: no decay */
    int64_t calc_period_seconds;
    enum reset_period reset_period;
    enum billing_formula formula;
    bool private_usage;
    bool private_jobs;
    bool private_users;
    bool allocates_cores;            /* CR_Core: a job gets every thread of its cores */
    bool allocates_sockets;          /* CR_Socket */
    bool allocates_nodes;            /* select/linear */
    bool allocates_memory;           /* CR_..._Memory */
    bool one_task_per_core;          /* CR_ONE_TASK_PER_CORE */
    bool has_zero_default_mem;       /* DefMemPerCPU=0, with which a job is given no memory */
    uint64_t default_mem_per_cpu_mb; /* 0 if not set, as for the next four */
    uint64_t default_mem_per_node_mb;
    uint64_t default_mem_per_gpu_mb;
    uint64_t default_cpus_per_gpu;
    uint64_t max_mem_per_cpu_mb;
    uint64_t max_mem_per_node_mb;
    const char *priority_weight_tres;
    const char *slurm_conf_path;
};

/* What happens when usage reaches a limit. */
enum enforcement {
    ENFORCEMENT_UNKNOWN, /* to be treated as killing */
    ENFORCEMENT_NOT_COUNTED,
    ENFORCEMENT_KILLS,
    ENFORCEMENT_HOLDS,
};

enum enforcement policy_enforcement(const struct policy *policy);
/* "jobs are killed", "jobs are held", "nothing is counted", "unknown". */
const char *enforcement_text(enum enforcement enforcement);
/* The reset period that holds `now`, in local time. False if resets have no calendar. */
bool policy_reset_window(const struct policy *policy, int64_t now, int64_t *starts, int64_t *ends);

#endif
