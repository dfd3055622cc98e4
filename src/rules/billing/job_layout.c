#include "rules/billing/job_layout.h"

#include <inttypes.h>
#include <string.h>

#include "base/counts.h"

/* The sockets that a job is taken to hold on a node: those named, or more if its CPUs need more. */
static uint64_t sockets_held(const struct job_layout *layout)
{
    const struct node_shape *shape = layout->site->shape;
    const uint64_t sockets = larger(shape->sockets, 1);
    const uint64_t cpus = divide_up(layout->tasks, layout->nodes) * layout->cpus_per_task;
    return smaller(sockets, larger(layout->request->sockets_per_node,
                                   divide_up(cpus, larger(shape->cpus / sockets, 1))));
}

uint64_t job_layout_gres(const struct job_layout *layout, const char *tres)
{
    const struct job_request *request = layout->request;
    uint64_t on_each_node = larger(
        larger(tres_list_count(request->gres, tres), tres_list_count(request->gpus_per_node, tres)),
        tres_list_count(request->gpus_per_socket, tres) * sockets_held(layout));
    return larger(tres_list_count(request->gpus, tres),
                  larger(on_each_node * layout->nodes,
                         tres_list_count(request->gres_per_task, tres) * layout->tasks));
}

static void count_tasks(struct job_layout *layout)
{
    const struct job_request *request = layout->request;
    uint64_t gpus = job_layout_gres(layout, TRES_GPU);
    uint64_t gpus_per_task = tres_list_count(request->gres_per_task, TRES_GPU);
    if (request->tasks > 0)
        layout->tasks = request->tasks;
    else if (request->tasks_per_node > 0)
        layout->tasks = request->tasks_per_node * layout->nodes;
    else if (gpus > 0 && request->tasks_per_gpu > 0)
        layout->tasks = gpus * request->tasks_per_gpu;
    else if (gpus > 0 && gpus_per_task > 0)
        layout->tasks = larger(gpus / gpus_per_task, 1);
    else
        layout->tasks = layout->nodes;
    layout->gpus = job_layout_gres(layout, TRES_GPU);
    if (request->tasks_per_gpu > 0)
        layout->gpus = larger(layout->gpus, divide_up(layout->tasks, request->tasks_per_gpu));
}

struct memory_request job_layout_default_memory(const struct allocation_site *site)
{
    const struct partition *partition = site->partition;
    const struct policy *policy = site->policy;
    const bool obeys_zero = !*site->release || strcmp(site->release, "25.05") < 0;
    if (partition->default_mem_per_node_mb > 0)
        return (struct memory_request){MEMORY_PER_NODE, partition->default_mem_per_node_mb};
    if (partition->default_mem_per_cpu_mb > 0 || (partition->has_zero_default_mem && obeys_zero))
        return (struct memory_request){MEMORY_PER_CPU, partition->default_mem_per_cpu_mb};
    if (policy->default_mem_per_cpu_mb > 0 || policy->has_zero_default_mem)
        return (struct memory_request){MEMORY_PER_CPU, policy->default_mem_per_cpu_mb};
    return (struct memory_request){MEMORY_PER_NODE, policy->default_mem_per_node_mb};
}

static void choose_memory(struct job_layout *layout)
{
    const struct allocation_site *site = layout->site;
    struct memory_request asked = layout->request->memory;
    uint64_t per_gpu_mb =
        first_set(site->partition->default_mem_per_gpu_mb, site->policy->default_mem_per_gpu_mb);
    if (asked.basis == MEMORY_DEFAULT && per_gpu_mb > 0)
        asked = (struct memory_request){MEMORY_PER_GPU, per_gpu_mb};
    bool applies = asked.basis == MEMORY_PER_GPU ? layout->gpus > 0 : asked.basis != MEMORY_DEFAULT;
    layout->memory = applies ? asked : job_layout_default_memory(site);
    if (layout->memory.basis == MEMORY_PER_NODE && layout->memory.mb == 0)
        layout->memory.mb = site->shape->memory_mb;
}

/* A partition's limit of either kind replaces the cluster's. */
static struct memory_request memory_limit(const struct allocation_site *site)
{
    const struct memory_request limits[] = {
        {MEMORY_PER_NODE, site->partition->max_mem_per_node_mb},
        {MEMORY_PER_CPU, site->partition->max_mem_per_cpu_mb},
        {MEMORY_PER_NODE, site->policy->max_mem_per_node_mb},
        {MEMORY_PER_CPU, site->policy->max_mem_per_cpu_mb},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (limits[i].mb > 0)
            return limits[i];
    }
    return (struct memory_request){MEMORY_PER_CPU, UNLIMITED};
}

static bool asks_for_memory(const struct job_request *request)
{
    return request->memory.basis == MEMORY_PER_NODE || request->memory.basis == MEMORY_PER_CPU;
}

/* The memory that Slurm checks against the limit. For --mem-per-gpu it checks the default. */
static struct memory_request checked_memory(const struct allocation_site *site,
                                            const struct job_request *request)
{
    struct memory_request memory =
        asks_for_memory(request) ? request->memory : job_layout_default_memory(site);
    if (memory.basis == MEMORY_PER_NODE)
        memory.mb = first_set(memory.mb, site->shape->memory_mb);
    return memory;
}

/* Slurm checks before it places the job, so tasks count only if the options fix them per node. */
static uint64_t cpus_assumed_on_node(const struct allocation_site *site,
                                     const struct job_request *request)
{
    if (request->is_exclusive || site->partition->is_exclusive)
        return site->shape->cpus;
    uint64_t tasks = larger(request->tasks_per_node, 1);
    if (request->max_nodes > 0)
        tasks = larger(tasks, divide_up(request->tasks, request->max_nodes));
    return larger(smaller(tasks * larger(request->cpus_per_task, 1), UINT16_MAX),
                  request->min_cpus_per_node);
}

enum status job_layout_check_memory(const struct allocation_site *site,
                                    const struct job_request *request, struct error *error)
{
    const struct memory_request limit = memory_limit(site);
    const struct memory_request asked = checked_memory(site, request);
    const uint64_t mb =
        asked.mb * (asked.basis == MEMORY_PER_CPU ? cpus_assumed_on_node(site, request) : 1);
    if (limit.basis != MEMORY_PER_NODE || mb <= limit.mb)
        return STATUS_OK;
    return fail(error, "%s %" PRIu64 " MB on a node, and MaxMemPerNode is %" PRIu64,
                asks_for_memory(request) ? "it asks for" : "with no --mem it asks for", mb,
                limit.mb);
}

/* Slurm meets MaxMemPerCPU by giving the job more CPUs. */
static void obey_memory_limit(struct job_layout *layout)
{
    const struct job_request *request = layout->request;
    const struct memory_request limit = memory_limit(layout->site);
    const struct memory_request asked = checked_memory(layout->site, request);
    if (limit.basis != MEMORY_PER_CPU || asked.mb == 0)
        return;
    uint64_t cpus = divide_up(asked.mb, limit.mb);
    if (asked.basis == MEMORY_PER_CPU) {
        layout->cpus_per_task =
            smaller(layout->cpus_per_task * smaller(cpus, UINT16_MAX), UINT32_MAX);
        if (layout->memory.basis == MEMORY_PER_CPU)
            layout->memory.mb = divide_up(asked.mb, cpus);
        return;
    }
    uint64_t tasks_per_node = larger(request->tasks_per_node, 1);
    if (cpus <= larger(layout->min_cpus_per_node, layout->cpus_per_task * tasks_per_node))
        return;
    layout->min_cpus_per_node = cpus;
    layout->has_cpus_for_memory = true;
    if (request->tasks_per_node > 0) {
        layout->cpus_per_task = divide_up(cpus, tasks_per_node);
    } else if (request->tasks > 0) {
        const uint64_t nodes = larger(request->min_nodes, 1);
        const uint64_t wider = divide_up(cpus * nodes, request->tasks);
        if (nodes == 1 || wider * divide_up(request->tasks, nodes) <= layout->site->shape->cpus)
            layout->cpus_per_task = larger(layout->cpus_per_task, wider);
    }
}

struct job_layout job_layout_of(const struct allocation_site *site,
                                const struct job_request *request, uint64_t nodes)
{
    struct job_layout layout = {
        .site = site,
        .request = request,
        .nodes = nodes,
        .cpus_per_task = larger(request->cpus_per_task, 1),
        .min_cpus_per_node = request->min_cpus_per_node,
        .cpus_per_gpu = request->cpus_per_gpu,
        .is_whole_nodes =
            request->is_exclusive || site->partition->is_exclusive || site->policy->allocates_nodes,
    };
    if (request->cpus_per_task == 0 && request->cpus_per_gpu == 0)
        layout.cpus_per_gpu =
            first_set(site->partition->default_cpus_per_gpu, site->policy->default_cpus_per_gpu);
    count_tasks(&layout);
    choose_memory(&layout);
    obey_memory_limit(&layout);
    /* Even a node with fewer tasks gives CPUs for --ntasks-per-node, though not in 24.11. */
    if (request->tasks > 1)
        layout.min_cpus_per_node =
            larger(layout.min_cpus_per_node, layout.cpus_per_task * request->tasks_per_node);
    return layout;
}
