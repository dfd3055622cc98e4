/* A job as it is submitted to sbatch: the options that affect its cost. */
#ifndef BUDGETTOP_RULES_BILLING_REQUEST_H
#define BUDGETTOP_RULES_BILLING_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/tres.h"

#define TRES_GPU "gres/gpu"

enum memory_basis {
    MEMORY_DEFAULT,
    MEMORY_PER_NODE, /* 0 MB is all that the node has */
    MEMORY_PER_CPU,
    MEMORY_PER_GPU,
};

struct memory_request {
    enum memory_basis basis;
    uint64_t mb;
};

/* Sentences in lower case, with no full stop. Any past the first few are dropped. */
struct remarks {
    const char *items[8];
    size_t count;
};

/* A zeroed request is sbatch with no options: what is not given is 0, NULL or empty. */
struct job_request {
    const char *partitions; /* with commas */
    const char *account;
    const char *qos;
    const char *constraint;
    const char *node_list;
    const char *excluded_nodes;
    const char *clusters;
    uint64_t min_nodes;
    uint64_t max_nodes;
    uint64_t tasks;
    uint64_t tasks_per_node;
    uint64_t tasks_per_socket;
    uint64_t tasks_per_core;
    uint64_t tasks_per_gpu;
    uint64_t cpus_per_task;
    uint64_t cpus_per_gpu;
    uint64_t min_cpus_per_node;
    uint64_t sockets_per_node; /* a minimum, as is cores_per_socket */
    uint64_t cores_per_socket;
    uint64_t threads_per_core;
    struct memory_request memory;
    struct tres_list gres; /* on each node; here and below a typed one has both its names */
    struct tres_list gpus;
    struct tres_list gpus_per_node;
    struct tres_list gpus_per_socket;
    struct tres_list gres_per_task;
    struct tres_list licenses;
    struct tres_list licenses_per_task;
    bool is_exclusive;
    uint64_t time_minutes; /* or UNLIMITED */
    uint64_t time_min_minutes;
    uint64_t array_tasks;
    struct remarks unpriced;      /* what can change the cost, and is not modelled */
    struct remarks warnings;      /* what sbatch may read differently than intended */
    struct remarks gres_as_typed; /* such as "gpu:A100:2"; the lists above are in lower case */
    const char *newest_option;    /* of those given, the one that needs the newest Slurm */
    const char *newest_option_release;

    /* Private: what request_finish works into the above. */
    bool has_own_memory;
    bool hints_one_thread;
    bool oversubscribes;
    bool uses_min_nodes;
    bool ignores_pbs;
    uint64_t cpus_per_task_as_tres;
    struct tres_list gpus_per_task;
    struct arena arena;
};

void request_free(struct job_request *request);

/* Copies `text` into the request, and adds it to one of its lists unless it is there. */
void request_remark(struct job_request *request, struct remarks *remarks, const char *text);
/* After the last option: applies those that act on others. Fails where sbatch refuses a pair. */
enum status request_finish(struct job_request *request, struct error *error);

/* A time limit in Slurm's spellings, rounded up to minutes; "0" and "infinite" are UNLIMITED. */
bool request_parse_time(const char *text, uint64_t *minutes);

/* All that its options name, each under its typed and untyped name. The counts mean nothing. */
struct tres_list request_all_gres(const struct job_request *request, struct arena *arena);
bool request_names_gpu_type(const struct job_request *request);

#endif
