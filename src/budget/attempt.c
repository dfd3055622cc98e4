#include "budget/attempt.h"

#include "base/counts.h"
#include "billing/placement.h"
#include "budget/access.h"

static struct tres_list with_count(struct tres_list list, const char *tres, uint64_t count,
                                   struct arena *arena)
{
    struct tres_count *items = arena_new(arena, list.count + 1, sizeof *items);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++)
        if (!text_equal(list.items[i].tres, tres))
            items[kept++] = list.items[i];
    if (count)
        items[kept++] = (struct tres_count){tres, count};
    return (struct tres_list){items, kept};
}

static struct tres_list gpus_of(struct tres_list list, uint64_t divisor, struct arena *arena)
{
    struct tres_count *items = arena_new(arena, list.count + 1, sizeof *items);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++)
        if (text_starts_with(list.items[i].tres, "gres/gpu"))
            items[kept++] =
                (struct tres_count){list.items[i].tres, divide_up(list.items[i].count, divisor)};
    return (struct tres_list){items, kept};
}

/* Memory that is the default for the job's CPUs is taken to be the default. */
static struct memory_request memory_of(const struct policy *policy,
                                       const struct partition *partition, const struct job *job,
                                       uint64_t nodes)
{
    const uint64_t mb = tres_list_count(job->tres, "mem");
    const uint64_t usual_mb = partition->default_mem_per_cpu_mb ? partition->default_mem_per_cpu_mb
                                                                : policy->default_mem_per_cpu_mb;
    if (!mb || mb == usual_mb * tres_list_count(job->tres, "cpu"))
        return (struct memory_request){MEMORY_DEFAULT, 0};
    if (job->needs.mem_per_cpu_mb)
        return (struct memory_request){MEMORY_PER_CPU, job->needs.mem_per_cpu_mb};
    return (struct memory_request){MEMORY_PER_NODE, divide_up(mb, nodes)};
}

/* Where one of its partitions is exclusive, Slurm's word may be that partition's, not the job's. */
static bool asks_for_whole_nodes(const struct snapshot *snapshot, const struct job *job)
{
    for (size_t i = 0; job->needs.is_exclusive && i < snapshot->partition_count; i++)
        if (snapshot->partitions[i].is_exclusive &&
            text_list_has(job->partition, snapshot->partitions[i].name))
            return false;
    return job->needs.is_exclusive;
}

/* The queue has only totals for the fewest nodes, so each CPU stands for a task. */
static struct job_request request_of(const struct snapshot *snapshot, const struct tariff *tariff,
                                     const struct job *job, struct arena *arena)
{
    const struct job_needs *needs = &job->needs;
    const uint64_t nodes = larger(tres_list_count(job->tres, "node"), 1);
    const uint64_t most_nodes = larger(nodes, needs->max_nodes);
    struct job_request request = {
        .min_nodes = most_nodes > 1 ? nodes : 0,
        .max_nodes = most_nodes > 1 ? most_nodes : 0,
        .tasks = larger(tres_list_count(job->tres, "cpu"), most_nodes),
        .tasks_per_core =
            snapshot->policy.one_task_per_core ? tariff->shapes.items[0].cpus_per_core : 0,
        .cpus_per_gpu = needs->cpus_per_gpu,
        .min_cpus_per_node = needs->min_cpus_per_node,
        .memory = memory_of(&snapshot->policy, tariff->partition, job, nodes),
        .is_exclusive = asks_for_whole_nodes(snapshot, job),
    };
    if (needs->has_gpus_per_node)
        request.gpus_per_node = gpus_of(job->tres, nodes, arena);
    else
        request.gpus = gpus_of(job->tres, 1, arena);
    return request;
}

/* False if no nodes of the partition can hold the job. */
static bool round_up(const struct snapshot *snapshot, const struct tariff *tariff,
                     const struct job *job, struct tres_list *tres, struct arena *arena)
{
    if (!tariff->shapes.count)
        return true;
    const struct job_request request = request_of(snapshot, tariff, job, arena);
    struct placement placement;
    struct error error;
    if (placement_find(snapshot, tariff, &request, arena, &placement, &error) != STATUS_OK)
        return false;
    const uint64_t nodes = tres_list_count(placement.allocated, "node");
    if (tres_list_count(placement.allocated, "cpu") <= tres_list_count(*tres, "cpu") &&
        nodes <= tres_list_count(*tres, "node"))
        return true;
    static const char *const rounded[] = {"cpu", "mem", "node"};
    for (size_t i = 0; i < COUNT_OF(rounded); i++)
        *tres =
            with_count(*tres, rounded[i], tres_list_count(placement.allocated, rounded[i]), arena);
    for (size_t i = 0; i < request.gpus_per_node.count; i++) {
        const struct tres_count *gpus = &request.gpus_per_node.items[i];
        *tres = with_count(*tres, gpus->tres, gpus->count * nodes, arena);
    }
    return true;
}

struct attempt attempt_in(const struct snapshot *snapshot, const struct job *job,
                          const char *partition_name, struct arena *arena)
{
    struct attempt attempt = {*job, UNLIMITED, true};
    attempt.job.partition = arena_text(arena, partition_name);
    snapshot_link_job(snapshot, &attempt.job, partition_name);
    const struct partition *partition = snapshot_find_partition(snapshot, partition_name);
    if (!partition)
        return attempt;
    attempt.max_time_minutes = partition->max_time_minutes;
    attempt.is_possible = access_admits_account(snapshot, partition, job->account) &&
                          access_admits_qos(partition, job->qos);

    const struct tariff tariff = tariff_of(snapshot, partition, arena);
    if (!tariff.knows_formula || tariff.kind == TARIFF_INVALID)
        return attempt;
    struct tres_list *tres = &attempt.job.tres;
    if (!round_up(snapshot, &tariff, job, tres, arena))
        attempt.is_possible = false;
    *tres = with_count(*tres, "billing",
                       formula_bill(tariff.formula, &tariff.weights, *tres).billing, arena);
    return attempt;
}
