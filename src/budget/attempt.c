#include "budget/attempt.h"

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

static struct tres_list gpus_of(struct tres_list list, struct arena *arena)
{
    struct tres_count *items = arena_new(arena, list.count + 1, sizeof *items);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++)
        if (text_starts_with(list.items[i].tres, "gres/gpu"))
            items[kept++] = list.items[i];
    return (struct tres_list){items, kept};
}

/* The queue has only the total: one that is the default for its CPUs is taken to be the default. */
static struct memory_request memory_of(const struct policy *policy,
                                       const struct partition *partition, struct tres_list asked,
                                       uint64_t nodes)
{
    const uint64_t mb = tres_list_count(asked, "mem");
    const uint64_t usual_mb = partition->default_mem_per_cpu_mb ? partition->default_mem_per_cpu_mb
                                                                : policy->default_mem_per_cpu_mb;
    if (!mb || mb == usual_mb * tres_list_count(asked, "cpu"))
        return (struct memory_request){MEMORY_DEFAULT, 0};
    return (struct memory_request){MEMORY_PER_NODE, (mb + nodes - 1) / nodes};
}

/* False if no nodes of the partition can hold the job. */
static bool round_up(const struct snapshot *snapshot, const struct tariff *tariff,
                     struct tres_list *tres, struct arena *arena)
{
    const uint64_t cpus = tres_list_count(*tres, "cpu");
    const uint64_t nodes = tres_list_count(*tres, "node");
    const struct job_request request = {
        .min_nodes = nodes > 1 ? nodes : 0,
        .max_nodes = nodes > 1 ? nodes : 0,
        .tasks = cpus,
        .tasks_per_core = snapshot->policy.one_task_per_core && tariff->shapes.count
                              ? tariff->shapes.items[0].cpus_per_core
                              : 0,
        .memory = memory_of(&snapshot->policy, tariff->partition, *tres, nodes > 1 ? nodes : 1),
        .gpus = gpus_of(*tres, arena),
    };
    struct placement placement;
    struct error error;
    if (!tariff->shapes.count)
        return true;
    if (placement_find(snapshot, tariff, &request, arena, &placement, &error) != STATUS_OK)
        return false;
    if (tres_list_count(placement.allocated, "cpu") <= cpus)
        return true;
    static const char *const rounded[] = {"cpu", "mem", "node"};
    for (size_t i = 0; i < COUNT_OF(rounded); i++)
        *tres =
            with_count(*tres, rounded[i], tres_list_count(placement.allocated, rounded[i]), arena);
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
    if (!round_up(snapshot, &tariff, tres, arena))
        attempt.is_possible = false;
    *tres = with_count(*tres, "billing",
                       formula_bill(tariff.formula, &tariff.weights, *tres).billing, arena);
    return attempt;
}
