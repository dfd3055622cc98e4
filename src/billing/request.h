/* A job as sbatch is asked for it: the options that bear on its price. */
#ifndef BUDGETTOP_BILLING_REQUEST_H
#define BUDGETTOP_BILLING_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

#include "cluster/tres.h"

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

/* A zeroed request is sbatch with no options: what is not given is 0, NULL or empty. */
struct job_request {
    const char *partitions; /* with commas */
    const char *account;
    const char *qos;
    const char *constraint;
    const char *node_list;
    const char *excluded_nodes;
    uint64_t min_nodes;
    uint64_t max_nodes;
    uint64_t tasks;
    uint64_t tasks_per_node;
    uint64_t tasks_per_core;
    uint64_t tasks_per_gpu;
    uint64_t cpus_per_task;
    uint64_t cpus_per_gpu;
    uint64_t min_cpus_per_node;
    uint64_t threads_per_core;
    struct memory_request memory;
    struct tres_list gres; /* on each node; here and below a typed one has both its names */
    struct tres_list gpus;
    struct tres_list gpus_per_node;
    struct tres_list gpus_per_task;
    struct tres_list licenses;
    bool is_exclusive;
    uint64_t time_minutes; /* or UNLIMITED */
    uint64_t time_min_minutes;
    uint64_t array_tasks;
    const char *ignored; /* with commas: what was given and may matter, but is not modelled */

    bool has_own_memory; /* private */
    struct arena arena;
};

void request_free(struct job_request *request);

/* The long name of sbatch's option with this letter, or that begins so; NULL if none is known. */
const char *request_option_of_letter(char letter);
const char *request_option_of_prefix(const char *prefix);
bool request_option_takes_value(const char *name);

/* Sets an option by its long name, and copies the value. Fails with the option and the cause. */
enum status request_set(struct job_request *request, const char *name, const char *value,
                        struct error *error);
/* Options from now on override those so far, as the command line overrides a script. */
void request_override(struct job_request *request);
void request_ignore(struct job_request *request, const char *what);

/* A time limit in Slurm's spellings, rounded up to minutes; "0" and "infinite" are UNLIMITED. */
bool request_parse_time(const char *text, uint64_t *minutes);

bool request_names_gpu_type(const struct job_request *request);

#endif
