/* Partitions and nodes: what decides the price of a job. */
#ifndef BUDGETTOP_CLUSTER_PARTITION_H
#define BUDGETTOP_CLUSTER_PARTITION_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/tres.h"

struct partition {
    const char *name;
    const char *billing_weights; /* TRESBillingWeights without quotes; "" if none */
    const char *qos;
    const char *nodes;          /* a host list, such as "hpc[1-2]" */
    const char *allow_accounts; /* "" for all, as for the next two */
    const char *allow_qos;
    const char *allow_groups;
    const char *deny_accounts;
    const char *deny_qos;
    bool is_default;
    bool is_exclusive;               /* OverSubscribe=EXCLUSIVE */
    bool is_closed;                  /* to ordinary jobs: not UP, RootOnly or ReqResv */
    bool has_zero_default_mem;       /* DefMemPerCPU=0 */
    bool has_over_time;              /* if not, the cluster's OverTimeLimit holds */
    uint64_t over_time_minutes;      /* or UNLIMITED */
    uint64_t max_time_minutes;       /* or UNLIMITED */
    uint64_t default_time_minutes;   /* 0 if not set; or UNLIMITED */
    uint64_t default_mem_per_cpu_mb; /* 0 if not set, as for the next five */
    uint64_t default_mem_per_node_mb;
    uint64_t default_mem_per_gpu_mb;
    uint64_t default_cpus_per_gpu;
    uint64_t max_mem_per_cpu_mb; /* UNLIMITED if the partition lifts the cluster's limit */
    uint64_t max_mem_per_node_mb;
    struct tres_list total; /* as in scontrol's TRES= */
};

struct node {
    const char *name;
    const char *partitions; /* with commas */
    const char *features;   /* with commas */
    const char *gres;       /* as in slurm.conf: "gpu:titanrtx:4" */
    uint32_t cpus;
    uint32_t sockets; /* on all boards */
    uint32_t cores_per_socket;
    uint32_t threads_per_core;
    uint64_t real_memory_mb;
    uint64_t mem_spec_limit_mb;
};

#endif
