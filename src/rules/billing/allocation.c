#include "rules/billing/allocation.h"

#include <inttypes.h>

#include "base/counts.h"
#include "rules/billing/job_layout.h"
#include "rules/billing/tres_sum.h"

/* What one node gives. */
struct share {
    uint64_t cpus;
    uint64_t memory_mb;
    uint64_t gpus;
};

static uint64_t usable_threads(const struct job_layout *layout)
{
    uint64_t threads = shape_core_cpus(layout->site->shape);
    return smaller(threads, first_set(layout->request->threads_per_core, threads));
}

static bool has_core_per_task(const struct job_layout *layout)
{
    return first_set(layout->request->tasks_per_core, layout->site->policy->one_task_per_core) == 1;
}

/* The CPUs that Slurm counts: whole cores or sockets, with the threads that the job leaves idle. */
static uint64_t cpus_held(const struct job_layout *layout, uint64_t tasks, uint64_t gpus)
{
    const struct policy *policy = layout->site->policy;
    const struct node_shape *shape = layout->site->shape;
    uint64_t cpus = larger(larger(tasks * layout->cpus_per_task, layout->min_cpus_per_node),
                           gpus * layout->cpus_per_gpu);
    if (!policy->allocates_cores && !policy->allocates_sockets)
        return cpus;
    uint64_t threads = usable_threads(layout);
    uint64_t cores = divide_up(cpus, threads);
    if (has_core_per_task(layout))
        cores = divide_up(cpus, layout->cpus_per_task) * divide_up(layout->cpus_per_task, threads);
    if (!policy->allocates_sockets)
        return cores * shape_core_cpus(shape);
    /* Tasks of one CPU go to the sockets in turn. */
    uint64_t node_sockets = larger(shape->sockets, 1);
    uint64_t socket_cpus = larger(shape->cpus / node_sockets, 1);
    return socket_cpus * larger(divide_up(cores * shape_core_cpus(shape), socket_cpus),
                                layout->cpus_per_task == 1 ? smaller(cpus, node_sockets) : 1);
}

static bool fits(const struct node_shape *shape, struct share share)
{
    return share.cpus <= shape->cpus && share.memory_mb <= shape->memory_mb &&
           share.gpus <= shape_gpus(shape);
}

static struct share share_of(const struct job_layout *layout, uint64_t tasks, uint64_t gpus)
{
    const struct policy *policy = layout->site->policy;
    const struct node_shape *shape = layout->site->shape;
    gpus = larger(gpus, tasks * tres_list_count(layout->request->gres_per_task, TRES_GPU));
    struct share share = {.cpus = cpus_held(layout, tasks, gpus), .gpus = gpus};
    if (!fits(shape, share))
        return share;
    if (layout->is_whole_nodes)
        share = (struct share){.cpus = shape->cpus, .gpus = shape_gpus(shape)};
    uint64_t units = 1;
    if (layout->memory.basis == MEMORY_PER_GPU)
        units = share.gpus;
    else if (layout->memory.basis == MEMORY_PER_CPU && !policy->allocates_cores &&
             !policy->allocates_sockets && !layout->is_whole_nodes)
        units = share.cpus;
    else if (layout->memory.basis == MEMORY_PER_CPU)
        units = share.cpus * usable_threads(layout) / shape_core_cpus(shape);
    share.memory_mb = policy->allocates_memory ? units * layout->memory.mb : 0;
    return share;
}

/* The job's GPUs on node number `node`: spread evenly, with the remainder on the first nodes. */
static uint64_t gpus_on_node(const struct job_layout *layout, uint64_t node)
{
    if (tres_list_count(layout->request->gres_per_task, TRES_GPU) > 0)
        return 0;
    return layout->gpus / layout->nodes + (node < layout->gpus % layout->nodes);
}

static uint64_t most_tasks_on_node(const struct job_layout *layout)
{
    uint64_t low = 0;
    uint64_t high = smaller(first_set(layout->request->tasks_per_node, layout->tasks),
                            layout->site->shape->cpus);
    if (layout->request->tasks_per_socket > 0)
        high = smaller(high,
                       layout->request->tasks_per_socket * larger(layout->site->shape->sockets, 1));
    while (low < high) {
        uint64_t tasks = high - (high - low) / 2;
        if (fits(layout->site->shape, share_of(layout, tasks, gpus_on_node(layout, 0))))
            low = tasks;
        else
            high = tasks - 1;
    }
    return low;
}

/* The first generic resource of which the nodes have too few; NULL if there is none. */
static const char *missing_gres(const struct job_layout *layout, struct tres_list named)
{
    for (size_t i = 0; i < named.count; i++) {
        const char *tres = named.items[i].tres;
        if (job_layout_gres(layout, tres) >
            layout->nodes * tres_list_count(layout->site->shape->gres, tres))
            return tres;
    }
    return NULL;
}

static bool is_possible(const struct job_layout *layout, struct tres_list named)
{
    return !missing_gres(layout, named) &&
           most_tasks_on_node(layout) * layout->nodes >= layout->tasks;
}

/* Each node gets a task and what else fits on that task's cores; the rest fill nodes in turn. */
static struct share add_shares(const struct job_layout *layout)
{
    uint64_t most = most_tasks_on_node(layout);
    uint64_t gpus = gpus_on_node(layout, layout->nodes - 1);
    uint64_t least = 1;
    while (least < most && (least + 1) * layout->nodes <= layout->tasks &&
           cpus_held(layout, least + 1, gpus) == cpus_held(layout, 1, gpus))
        least++;
    uint64_t left = layout->tasks - smaller(layout->tasks, least * layout->nodes);
    struct share total = {0};
    for (uint64_t node = 0; node < layout->nodes; node++) {
        uint64_t more = smaller(left, most - least);
        struct share share = share_of(layout, least + more, gpus_on_node(layout, node));
        left -= more;
        total.cpus += share.cpus;
        total.memory_mb += share.memory_mb;
        total.gpus += share.gpus;
    }
    return total;
}

static void add_gres(const struct job_layout *layout, uint64_t gpus, struct tres_sum *sum)
{
    struct tres_list offered = layout->site->shape->gres;
    if (layout->is_whole_nodes) {
        tres_sum_add_list(sum, offered, layout->nodes);
        return;
    }
    struct tres_sum spare = {.arena = sum->arena};
    for (size_t i = 0; i < offered.count; i++) {
        const char *tres = offered.items[i].tres;
        uint64_t needed = text_equal(tres, TRES_GPU) ? gpus : job_layout_gres(layout, tres);
        tres_sum_add(sum, tres, needed);
        tres_sum_add(&spare, tres, offered.items[i].count * layout->nodes - needed);
    }
    /* What was asked for without a type is still of some type, and is billed as that too. */
    struct tres_list spare_list = tres_sum_list(&spare);
    for (size_t i = 0; i < offered.count; i++) {
        const char *tres = offered.items[i].tres;
        uint64_t untyped = text_equal(tres, TRES_GPU) ? gpus : job_layout_gres(layout, tres);
        for (size_t j = 0; j < offered.count; j++) {
            if (tres_is_type_of(offered.items[j].tres, tres))
                untyped -= smaller(untyped, job_layout_gres(layout, offered.items[j].tres));
        }
        tres_sum_add_types(sum, spare_list, tres, untyped);
    }
}

static const char *caveat_of(const struct job_layout *layout)
{
    uint64_t cpus_of_gpus = layout->gpus * layout->cpus_per_gpu;
    if (cpus_of_gpus > 0 && layout->tasks * layout->cpus_per_task > cpus_of_gpus)
        return "releases of Slurm differ: newer ones refuse more tasks than its GPUs bring CPUs";
    const struct job_request *request = layout->request;
    if (request->gres_per_task.count > 0 && request->tasks == 0 && request->tasks_per_node == 0 &&
        layout->tasks > layout->nodes)
        return "releases of Slurm differ: older ones start one task a node, whatever its GPUs";
    if (!*layout->site->release && layout->site->partition->has_zero_default_mem &&
        layout->memory.mb == 0)
        return "releases of Slurm differ: from 25.05 a partition's DefMemPerCPU=0 is passed over";
    if (request->tasks_per_socket > 0 && layout->nodes > larger(request->min_nodes, 1) &&
        request->tasks_per_node == 0)
        return "releases of Slurm differ: older ones add no nodes for --ntasks-per-socket";
    if (layout->is_whole_nodes)
        return "";
    const bool splits_core = !layout->site->policy->allocates_cores &&
                             cpus_of_gpus % shape_core_cpus(layout->site->shape) != 0;
    if (request->tasks > 1 && request->tasks_per_node * layout->nodes > request->tasks)
        return "releases of Slurm differ: some give no CPUs for the tasks that a node lacks";
    if (request->tasks > 0 &&
        request->min_cpus_per_node > layout->tasks / layout->nodes * layout->cpus_per_task)
        return "releases of Slurm differ: newer ones add no CPUs for --mincpus beside -n";
    if (cpus_of_gpus > 0 && (layout->nodes > 1 || has_core_per_task(layout) || splits_core))
        return "releases of Slurm differ in how many CPUs they add for its GPUs";
    if (layout->site->policy->allocates_sockets && layout->tasks > 1 &&
        (layout->cpus_per_task > 1 || cpus_of_gpus > 0 || request->tasks_per_node > 1 ||
         request->gres_per_task.count > 0 || request->memory.basis == MEMORY_PER_CPU))
        return "Slurm may lay its tasks over more or fewer sockets";
    bool has_wider_tasks = request->tasks_per_node == 0 &&
                           layout->cpus_per_task > larger(request->cpus_per_task, 1) &&
                           layout->tasks * layout->cpus_per_task > layout->min_cpus_per_node;
    bool has_part_of_task =
        layout->gpus > 0 && layout->min_cpus_per_node % larger(request->cpus_per_task, 1) != 0;
    if (layout->has_cpus_for_memory && (layout->nodes > 1 || has_wider_tasks || has_part_of_task))
        return "releases of Slurm differ in how many CPUs they add for MaxMemPerCPU";
    return "";
}

/* A GPU type that the job does not name is charged but not checked, except with whole nodes. */
static struct tres_list as_limits_see_it(const struct job_layout *layout, struct tres_list given,
                                         struct arena *arena)
{
    struct tres_sum sum = {.arena = arena};
    for (size_t i = 0; i < given.count; i++) {
        const struct tres_count *item = &given.items[i];
        const bool is_by_name = !layout->is_whole_nodes && tres_is_type_of(item->tres, TRES_GPU);
        tres_sum_add(&sum, item->tres,
                     is_by_name ? job_layout_gres(layout, item->tres) : item->count);
    }
    return tres_sum_list(&sum);
}

static struct allocation allocate(const struct job_layout *layout, struct arena *arena)
{
    struct share total = add_shares(layout);
    struct tres_sum sum = {.arena = arena};
    tres_sum_add(&sum, "cpu", total.cpus);
    tres_sum_add(&sum, "mem", total.memory_mb);
    tres_sum_add(&sum, "node", layout->nodes);
    add_gres(layout, total.gpus, &sum);
    tres_sum_add_list(&sum, layout->request->licenses, 1);
    tres_sum_add_list(&sum, layout->request->licenses_per_task, layout->tasks);
    const struct tres_list given = tres_sum_list(&sum);
    return (struct allocation){given, as_limits_see_it(layout, given, arena), caveat_of(layout)};
}

/* Without -N, a job may be spread as far as one task, or one of its --gpus, to a node. */
static uint64_t most_nodes(const struct job_request *request)
{
    if (request->max_nodes > 0)
        return smaller(request->max_nodes, first_set(request->tasks, UINT64_MAX));
    if (request->tasks > 0 && request->tasks_per_node > 0)
        return divide_up(request->tasks, request->tasks_per_node);
    return first_set(request->tasks, larger(tres_list_count(request->gpus, TRES_GPU), 1));
}

static enum status fail_to_fit(const struct job_layout *layout, struct tres_list named,
                               struct error *error)
{
    const char *gres = missing_gres(layout, named);
    if (gres && tres_list_count(layout->site->shape->gres, gres) == 0)
        return fail(error, "its nodes have no %s", gres);
    return fail(error, "it does not fit on %" PRIu64 " node%s of %s", layout->nodes,
                text_plural(layout->nodes), shape_text(layout->site->shape).text);
}

enum status allocation_make(const struct allocation_site *site, const struct job_request *request,
                            bool is_spread, struct arena *arena, struct allocation *allocation,
                            struct error *error)
{
    uint64_t fewest = smaller(larger(request->min_nodes, 1), most_nodes(request));
    if (fewest > site->node_count)
        return fail(error, "it needs %" PRIu64 " nodes, and there %s %" PRIu64, fewest,
                    site->node_count == 1 ? "is" : "are", site->node_count);
    uint64_t gpus = first_set(tres_list_count(request->gpus, TRES_GPU), UINT64_MAX);
    if (gpus < fewest)
        return fail(error, "it asks for fewer GPUs than nodes");
    uint64_t most = smaller(smaller(most_nodes(request), gpus), site->node_count);
    const struct tres_list named = request_all_gres(request, arena);
    for (uint64_t i = 0; fewest + i <= most; i++) {
        struct job_layout layout = job_layout_of(site, request, is_spread ? most - i : fewest + i);
        if (is_possible(&layout, named)) {
            *allocation = allocate(&layout, arena);
            return STATUS_OK;
        }
    }
    struct job_layout widest = job_layout_of(site, request, most);
    return fail_to_fit(&widest, named, error);
}
