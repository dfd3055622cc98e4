#include "rules/billing/job_layout.h"

#include <inttypes.h>
#include <string.h>

#include "base/counts.h"

#define GPU "gres/gpu"

/* The sockets that a job is taken to hold on a node: those named, or more if its CPUs need more. */
static uint64_t sockets_held(const struct demand *demand)
{
    const struct node_shape *shape = demand->site->shape;
    const uint64_t sockets = larger(shape->sockets, 1);
    const uint64_t cpus = divide_up(demand->tasks, demand->nodes) * demand->cpus_per_task;
    return smaller(sockets, larger(demand->request->sockets_per_node,
                                   divide_up(cpus, larger(shape->cpus / sockets, 1))));
}

uint64_t demand_gres(const struct demand *demand, const char *tres)
{
    const struct job_request *request = demand->request;
    uint64_t on_each_node = larger(
        larger(tres_list_count(request->gres, tres), tres_list_count(request->gpus_per_node, tres)),
        tres_list_count(request->gpus_per_socket, tres) * sockets_held(demand));
    return larger(tres_list_count(request->gpus, tres),
                  larger(on_each_node * demand->nodes,
                         tres_list_count(request->gres_per_task, tres) * demand->tasks));
}

static void count_tasks(struct demand *demand)
{
    const struct job_request *request = demand->request;
    uint64_t gpus = demand_gres(demand, GPU);
    uint64_t gpus_per_task = tres_list_count(request->gres_per_task, GPU);
    if (request->tasks > 0)
        demand->tasks = request->tasks;
    else if (request->tasks_per_node > 0)
        demand->tasks = request->tasks_per_node * demand->nodes;
    else if (gpus > 0 && request->tasks_per_gpu > 0)
        demand->tasks = gpus * request->tasks_per_gpu;
    else if (gpus > 0 && gpus_per_task > 0)
        demand->tasks = larger(gpus / gpus_per_task, 1);
    else
        demand->tasks = demand->nodes;
    demand->gpus = demand_gres(demand, GPU);
    if (request->tasks_per_gpu > 0)
        demand->gpus = larger(demand->gpus, divide_up(demand->tasks, request->tasks_per_gpu));
}

struct memory_request demand_default_memory(const struct allocation_site *site)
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

static void choose_memory(struct demand *demand)
{
    const struct allocation_site *site = demand->site;
    struct memory_request asked = demand->request->memory;
    uint64_t per_gpu_mb =
        first_set(site->partition->default_mem_per_gpu_mb, site->policy->default_mem_per_gpu_mb);
    if (asked.basis == MEMORY_DEFAULT && per_gpu_mb > 0)
        asked = (struct memory_request){MEMORY_PER_GPU, per_gpu_mb};
    bool applies = asked.basis == MEMORY_PER_GPU ? demand->gpus > 0 : asked.basis != MEMORY_DEFAULT;
    demand->memory = applies ? asked : demand_default_memory(site);
    if (demand->memory.basis == MEMORY_PER_NODE && demand->memory.mb == 0)
        demand->memory.mb = site->shape->memory_mb;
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

/* What Slurm holds against the limit: for memory by the GPU, the default that it replaces. */
static struct memory_request judged_memory(const struct allocation_site *site,
                                           const struct job_request *request)
{
    struct memory_request memory =
        asks_for_memory(request) ? request->memory : demand_default_memory(site);
    if (memory.basis == MEMORY_PER_NODE)
        memory.mb = first_set(memory.mb, site->shape->memory_mb);
    return memory;
}

/* Slurm judges this before it places the job, so tasks count only if the options say where. */
static uint64_t cpus_foreseen_on_node(const struct allocation_site *site,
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

enum status demand_check_memory(const struct allocation_site *site,
                                const struct job_request *request, struct error *error)
{
    const struct memory_request limit = memory_limit(site);
    const struct memory_request asked = judged_memory(site, request);
    const uint64_t mb =
        asked.mb * (asked.basis == MEMORY_PER_CPU ? cpus_foreseen_on_node(site, request) : 1);
    if (limit.basis != MEMORY_PER_NODE || mb <= limit.mb)
        return STATUS_OK;
    return fail(error, "%s %" PRIu64 " MB on a node, and MaxMemPerNode is %" PRIu64,
                asks_for_memory(request) ? "it asks for" : "with no --mem it asks for", mb,
                limit.mb);
}

/* Slurm meets MaxMemPerCPU by giving the job more CPUs. */
static void obey_memory_limit(struct demand *demand)
{
    const struct job_request *request = demand->request;
    const struct memory_request limit = memory_limit(demand->site);
    const struct memory_request asked = judged_memory(demand->site, request);
    if (limit.basis != MEMORY_PER_CPU || asked.mb == 0)
        return;
    uint64_t cpus = divide_up(asked.mb, limit.mb);
    if (asked.basis == MEMORY_PER_CPU) {
        demand->cpus_per_task =
            smaller(demand->cpus_per_task * smaller(cpus, UINT16_MAX), UINT32_MAX);
        if (demand->memory.basis == MEMORY_PER_CPU)
            demand->memory.mb = divide_up(asked.mb, cpus);
        return;
    }
    uint64_t tasks_per_node = larger(request->tasks_per_node, 1);
    if (cpus <= larger(demand->min_cpus_per_node, demand->cpus_per_task * tasks_per_node))
        return;
    demand->min_cpus_per_node = cpus;
    demand->has_cpus_for_memory = true;
    if (request->tasks_per_node > 0) {
        demand->cpus_per_task = divide_up(cpus, tasks_per_node);
    } else if (request->tasks > 0) {
        const uint64_t nodes = larger(request->min_nodes, 1);
        const uint64_t wider = divide_up(cpus * nodes, request->tasks);
        if (nodes == 1 || wider * divide_up(request->tasks, nodes) <= demand->site->shape->cpus)
            demand->cpus_per_task = larger(demand->cpus_per_task, wider);
    }
}

struct demand demand_on(const struct allocation_site *site, const struct job_request *request,
                        uint64_t nodes)
{
    struct demand demand = {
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
        demand.cpus_per_gpu =
            first_set(site->partition->default_cpus_per_gpu, site->policy->default_cpus_per_gpu);
    count_tasks(&demand);
    choose_memory(&demand);
    obey_memory_limit(&demand);
    /* Even a node with fewer tasks gives CPUs for --ntasks-per-node, though not in 24.11. */
    if (request->tasks > 1)
        demand.min_cpus_per_node =
            larger(demand.min_cpus_per_node, demand.cpus_per_task * request->tasks_per_node);
    return demand;
}
