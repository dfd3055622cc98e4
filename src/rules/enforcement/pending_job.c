#include "rules/enforcement/pending_job.h"

#include <string.h>

#include "base/counts.h"
#include "rules/access.h"
#include "rules/billing/placement.h"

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

static struct tres_list with_gpus_of(struct tres_list list, struct tres_list other,
                                     struct arena *arena)
{
    const struct tres_list gpus = gpus_of(other, 1, arena);
    for (size_t i = 0; i < gpus.count; i++)
        list = with_count(list, gpus.items[i].tres, gpus.items[i].count, arena);
    return list;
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

/* If one of its partitions is exclusive, Slurm's flag may come from that and not from the job. */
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

static struct tres_list billed(const struct tariff *tariff, struct tres_list tres,
                               struct arena *arena)
{
    const struct bill bill = formula_bill(tariff->formula, &tariff->weights, tres);
    return with_count(tres, "billing", bill.billing, arena);
}

/* False if no nodes of the partition can hold the job. */
static bool round_up_to_allocation(const struct snapshot *snapshot, const struct tariff *tariff,
                                   const struct job *job, struct candidate *candidate,
                                   struct arena *arena)
{
    if (!tariff->shapes.count)
        return true;
    const struct job_request request = request_of(snapshot, tariff, job, arena);
    struct placement placement;
    struct error error;
    if (placement_find(snapshot, tariff, &request, arena, &placement, &error) != STATUS_OK)
        return false;
    struct tres_list *tres = &candidate->job.tres;
    const uint64_t nodes = tres_list_count(placement.allocated, "node");
    if (tres_list_count(placement.allocated, "cpu") > tres_list_count(*tres, "cpu") ||
        nodes > tres_list_count(*tres, "node")) {
        static const char *const rounded[] = {"cpu", "mem", "node"};
        for (size_t i = 0; i < COUNT_OF(rounded); i++)
            *tres = with_count(*tres, rounded[i], tres_list_count(placement.allocated, rounded[i]),
                               arena);
    }
    *tres = with_gpus_of(*tres, placement.asked, arena);
    if (tariff->shapes.count == 1 && request.max_nodes == request.min_nodes)
        candidate->least_tres = *tres;
    candidate->held_tres = with_gpus_of(*tres, placement.allocated, arena);
    return true;
}

static const struct tariff *tariff_for(struct pending_job_maker *maker,
                                       const struct partition *partition)
{
    const struct snapshot *snapshot = maker->snapshot;
    if (!maker->tariffs)
        maker->tariffs = arena_new(maker->arena, snapshot->partition_count, sizeof *maker->tariffs);
    struct tariff *tariff = &maker->tariffs[partition - snapshot->partitions];
    if (!tariff->partition)
        *tariff = tariff_of(snapshot, partition, maker->arena);
    return tariff;
}

static bool takes_job(const struct snapshot *snapshot, const struct partition *partition,
                      const struct job *job)
{
    const uint64_t minutes =
        job->time_min_minutes ? job->time_min_minutes : job->time_limit_minutes;
    return !partition->is_closed && access_admits_account(snapshot, partition, job->account) &&
           access_admits_qos(partition, job->qos) &&
           (!partition->max_time_minutes || minutes <= partition->max_time_minutes);
}

/* False if the partition is closed to the job, or too small. */
static bool make_candidate(struct pending_job_maker *maker, const struct job *job,
                           const char *partition_name, const char *qos, struct candidate *candidate)
{
    const struct snapshot *snapshot = maker->snapshot;
    *candidate = (struct candidate){*job, job->tres, job->tres, UNLIMITED};
    candidate->job.partition = partition_name;
    candidate->job.qos = qos;
    snapshot_link_job(snapshot, &candidate->job, partition_name);
    const struct partition *partition = snapshot_find_partition(snapshot, partition_name);
    if (!partition)
        return true;
    if (partition->max_time_minutes)
        candidate->max_time_minutes = partition->max_time_minutes;
    const bool is_taken = takes_job(snapshot, partition, &candidate->job);

    const struct tariff *tariff = tariff_for(maker, partition);
    if (!tariff->knows_formula || tariff->kind == TARIFF_INVALID)
        return is_taken;
    const bool fits = round_up_to_allocation(snapshot, tariff, job, candidate, maker->arena);
    candidate->job.tres = billed(tariff, candidate->job.tres, maker->arena);
    candidate->least_tres = billed(tariff, candidate->least_tres, maker->arena);
    candidate->held_tres = billed(tariff, candidate->held_tres, maker->arena);
    return is_taken && fits;
}

struct names {
    const char **items;
    size_t count;
};

/* An empty list has one name, which is empty. */
static struct names names_of(const char *list, struct arena *arena)
{
    struct names names = {.count = 1};
    for (const char *at = list; *at; at++)
        names.count += *at == ',';
    names.items = (const char **)arena_new(arena, names.count, sizeof *names.items);
    for (size_t i = 0; i < names.count; i++) {
        const size_t length = strcspn(list, ",");
        names.items[i] = arena_format(arena, "%.*s", (int)length, list);
        list += length + (list[length] == ',');
    }
    return names;
}

static struct component component_of(struct pending_job_maker *maker, const struct job *job)
{
    const struct names partitions = names_of(job->partition, maker->arena);
    const struct names qos = names_of(job->qos, maker->arena);
    const size_t total = partitions.count * qos.count;
    struct candidate *candidates = arena_new(maker->arena, total, sizeof *candidates);
    size_t possible = 0;
    for (size_t i = 0; i < total; i++)
        if (make_candidate(maker, job, partitions.items[i / qos.count], qos.items[i % qos.count],
                           &candidates[i]))
            candidates[possible++] = candidates[i];
    return (struct component){job, candidates, possible ? possible : total};
}

struct pending_job pending_job_of(struct pending_job_maker *maker, const struct job *job)
{
    const struct job_range jobs = snapshot_components(maker->snapshot, job);
    struct component *components = arena_new(maker->arena, jobs.count, sizeof *components);
    for (size_t i = 0; i < jobs.count; i++)
        components[i] = component_of(maker, &jobs.first[i]);
    return (struct pending_job){components, jobs.count};
}

struct pending_job pending_job_as_given(const struct job *job, struct arena *arena)
{
    const struct candidate candidate = {*job, job->tres, job->tres, UNLIMITED};
    const struct component component = {job, arena_copy(arena, &candidate, 1, sizeof candidate), 1};
    return (struct pending_job){arena_copy(arena, &component, 1, sizeof component), 1};
}

struct job candidate_started(const struct candidate *candidate)
{
    struct job job = candidate->job;
    job.tres = candidate->held_tres;
    return job;
}
