#include "cloud/fit.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/counts.h"

#define MAX_COUNT UINT64_C(100000000) /* of CPUs, GPUs or nodes */
#define MAX_MEMORY_KB (UINT64_C(1) << 46)
#define MAX_SECONDS ((uint64_t)DAY_SECONDS * 36525)

enum {
    HASH_BITS = 15,
    CACHE_SIZE = 8192,
    FAMILY_MB_PER_GB = 1000,
    FAMILY_COMPUTE_MB_PER_CPU = 2000,
    FAMILY_SCALE_PER_KB = 11, /* K / 1000 × 1.1, in MEMORY_SCALE */
};

struct family_sizes {
    const struct instance *smallest;
    size_t count;
};

struct cheapest_fits {
    struct fit split;    /* over any number of instances */
    struct fit per_node; /* one instance a node, or as few more as the catalogue allows */
};

struct cached_fit {
    struct demand demand;
    struct cheapest_fits fits;
};

struct fitter {
    enum fit_rule rule;
    bool any_nodes;
    struct family_sizes families[FAMILY_GPU + 1];
    const struct instance **candidates; /* cheapest first */
    size_t candidate_count;
    /*
     * A power of two that divides every candidate's memory. Rounding a demand up to it changes no
     * fit, and lets more jobs share a cache entry.
     */
    uint64_t memory_step_mb;
    /* Filled in order, not by hash, so that the few common job sizes are close in memory. */
    struct cached_fit cache[CACHE_SIZE];
    size_t cached_count;
    uint16_t cache_slots_by_hash[1 << HASH_BITS];
};

bool fit_demand(enum fit_rule rule, const struct cloud_job *job, struct demand *demand)
{
    if (job->cpus > MAX_COUNT || job->gpus > MAX_COUNT || job->nodes > MAX_COUNT ||
        job->measured.step_kb > MAX_MEMORY_KB || job->requested_kb > MAX_MEMORY_KB ||
        job->elapsed_seconds > MAX_SECONDS)
        return false;
    uint64_t memory_kb = job->measured.step_kb > 0 ? job->measured.step_kb : job->requested_kb;
    *demand = (struct demand){
        .cpus = larger(job->cpus, 1),
        .gpus = job->gpus,
        .nodes = larger(job->nodes, 1),
        .memory = rule == FIT_FAMILY && job->measured.step_kb > 0
                      ? memory_kb * FAMILY_SCALE_PER_KB
                      : divide_up(memory_kb * MEMORY_SCALE, KILO),
        .tasks = job->measured.step_tasks,
        .node_mb = divide_up(job->measured.node_kb, KILO),
        .task_mb = divide_up(job->measured.task_kb, KILO),
    };
    return true;
}

/* The fewest such instances that cover the demand; 0 if no number does. */
static uint64_t instances_needed(const struct instance *instance, uint64_t memory_mb,
                                 const struct demand *demand)
{
    if (demand->gpus > 0 && instance->gpus == 0)
        return 0;
    return larger(larger(divide_up(demand->cpus, instance->cpus),
                         divide_up(demand->memory, memory_mb * MEMORY_SCALE)),
                  demand->gpus > 0 ? divide_up(demand->gpus, instance->gpus) : 0);
}

static wide_int hourly_cost(struct fit fit)
{
    return (wide_int)fit.count * fit.instance->hourly;
}

/* The fewest instances, `least` or more, that make exactly `units` base instances. */
static struct fit spread_over(struct family_sizes sizes, uint64_t units, uint64_t least)
{
    for (size_t i = sizes.count; i-- > 0;) {
        uint64_t multiple = sizes.smallest[i].multiple;
        if (units % multiple == 0 && units / multiple >= least)
            return (struct fit){&sizes.smallest[i], units / multiple, false};
    }
    return (struct fit){sizes.smallest, least, false};
}

static struct fit fit_on_one(struct family_sizes sizes, uint64_t units)
{
    for (size_t i = 0; i < sizes.count; i++)
        if (sizes.smallest[i].multiple >= units)
            return (struct fit){&sizes.smallest[i], 1, false};
    return spread_over(sizes, units, 2);
}

static enum family family_of(const struct demand *demand)
{
    if (demand->gpus > 0)
        return FAMILY_GPU;
    return demand->memory > demand->cpus * FAMILY_COMPUTE_MB_PER_CPU * MEMORY_SCALE
               ? FAMILY_MEMORY
               : FAMILY_COMPUTE;
}

static struct fit fit_family(const struct fitter *fitter, const struct demand *demand)
{
    struct family_sizes sizes = fitter->families[family_of(demand)];
    if (sizes.count == 0)
        return (struct fit){0};
    const struct instance *base = sizes.smallest;
    uint64_t units = instances_needed(base, base->memory_mb / KILO * FAMILY_MB_PER_GB, demand);
    struct fit fit = !fitter->any_nodes && demand->nodes == 1
                         ? fit_on_one(sizes, units)
                         : spread_over(sizes, units, fitter->any_nodes ? 1 : demand->nodes);
    fit.is_larger = hourly_cost(fit) > (wide_int)units * base->hourly;
    return fit;
}

/* Fewer instances are better, but a job that must be split anyway should not get idle GPUs. */
static bool is_better_per_node_fit(struct fit fit, struct fit best, const struct demand *demand)
{
    if (!best.instance)
        return true;
    bool are_both_split = fit.count > demand->nodes && best.count > demand->nodes;
    if (demand->gpus == 0 && are_both_split &&
        (fit.instance->gpus == 0) != (best.instance->gpus == 0))
        return fit.instance->gpus == 0;
    return fit.count < best.count;
}

/* The fewest such instances that hold the job with every task whole; 0 if no number does. */
static uint64_t instances_for_whole_tasks(const struct instance *instance,
                                          const struct demand *demand)
{
    const uint64_t count = instances_needed(instance, instance->memory_mb, demand);
    if (count == 0 || instance->memory_mb < demand->task_mb)
        return 0;
    if (count == 1 || demand->tasks <= 1)
        return count;
    const uint64_t tasks_each =
        instance->memory_mb * MEMORY_SCALE / divide_up(demand->memory, demand->tasks);
    return larger(count, divide_up(demand->tasks, larger(tasks_each, 1)));
}

static struct cheapest_fits search_cheapest(const struct fitter *fitter,
                                            const struct demand *demand)
{
    struct cheapest_fits best = {0};
    for (size_t i = 0; i < fitter->candidate_count; i++) {
        const struct instance *instance = fitter->candidates[i];
        struct fit fit = {instance, instances_for_whole_tasks(instance, demand), false};
        if (fit.count == 0)
            continue;
        if (!best.split.instance || hourly_cost(fit) < hourly_cost(best.split) ||
            (hourly_cost(fit) == hourly_cost(best.split) && fit.count < best.split.count))
            best.split = fit;
        const uint64_t for_fullest_node =
            larger(divide_up(demand->node_mb, instance->memory_mb), 1);
        fit.count = larger(fit.count, demand->nodes - 1 + for_fullest_node);
        if (is_better_per_node_fit(fit, best.per_node, demand))
            best.per_node = fit;
    }
    return best;
}

static uint64_t round_up_to_step(const struct fitter *fitter, uint64_t memory_mb)
{
    return (memory_mb + fitter->memory_step_mb - 1) & -fitter->memory_step_mb;
}

/* Ignores how tasks pack into instances, which needs the exact memory: the caller checks it. */
static struct cheapest_fits cached_cheapest(struct fitter *fitter, const struct demand *demand)
{
    const struct demand key = {
        .cpus = demand->cpus,
        .gpus = demand->gpus,
        .nodes = demand->nodes,
        .memory = round_up_to_step(fitter, divide_up(demand->memory, MEMORY_SCALE)) * MEMORY_SCALE,
        .node_mb = round_up_to_step(fitter, demand->node_mb),
        .task_mb = round_up_to_step(fitter, demand->task_mb),
    };
    const uint64_t parts[] = {key.memory, key.node_mb, key.task_mb, key.cpus, key.gpus, key.nodes};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = (hash + parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    uint16_t *slot = &fitter->cache_slots_by_hash[hash >> (64 - HASH_BITS)];
    if (memcmp(&fitter->cache[*slot].demand, &key, sizeof key) != 0) {
        *slot = (uint16_t)(fitter->cached_count++ % CACHE_SIZE);
        fitter->cache[*slot] = (struct cached_fit){key, search_cheapest(fitter, &key)};
    }
    return fitter->cache[*slot].fits;
}

static bool splits_a_task(struct fit fit, const struct demand *demand)
{
    return fit.count > 1 && demand->tasks > 1 &&
           fit.count < instances_for_whole_tasks(fit.instance, demand);
}

struct fit fitter_fit(struct fitter *fitter, const struct demand *demand)
{
    if (fitter->rule == FIT_FAMILY)
        return fit_family(fitter, demand);
    struct cheapest_fits fits = cached_cheapest(fitter, demand);
    if (splits_a_task(fits.split, demand) || splits_a_task(fits.per_node, demand))
        fits = search_cheapest(fitter, demand);
    if (fitter->any_nodes || !fits.per_node.instance || !fits.split.instance)
        return fits.split;
    fits.per_node.is_larger = hourly_cost(fits.per_node) > hourly_cost(fits.split);
    return fits.per_node;
}

static int compare_prices(const void *left_item, const void *right_item)
{
    const struct instance *left = *(const struct instance *const *)left_item;
    const struct instance *right = *(const struct instance *const *)right_item;
    if (left->hourly != right->hourly)
        return left->hourly < right->hourly ? -1 : 1;
    if (left->is_restricted != right->is_restricted)
        return left->is_restricted ? 1 : -1;
    return (left > right) - (left < right);
}

static bool has_cheaper_substitute(const struct fitter *fitter, const struct instance *instance)
{
    for (size_t i = 0; i < fitter->candidate_count; i++) {
        const struct instance *cheaper = fitter->candidates[i];
        if (cheaper->cpus >= instance->cpus && cheaper->gpus >= instance->gpus &&
            cheaper->memory_mb >= instance->memory_mb)
            return true;
    }
    return false;
}

static void choose_candidates(struct fitter *fitter, const struct catalog *catalog)
{
    fitter->candidates = memory_new(catalog->count, sizeof(const struct instance *));
    for (size_t i = 0; i < catalog->count; i++)
        fitter->candidates[i] = &catalog->instances[i];
    qsort(fitter->candidates, catalog->count, sizeof(const struct instance *), compare_prices);
    uint64_t memory_bits = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const struct instance *instance = fitter->candidates[i];
        if (has_cheaper_substitute(fitter, instance))
            continue;
        fitter->candidates[fitter->candidate_count++] = instance;
        memory_bits |= instance->memory_mb;
    }
    fitter->memory_step_mb = larger(memory_bits & -memory_bits, 1);
}

struct fitter *fitter_new(const struct catalog *catalog, enum fit_rule rule, bool any_nodes)
{
    struct fitter *fitter = memory_new(1, sizeof *fitter);
    fitter->rule = rule;
    fitter->any_nodes = any_nodes;
    choose_candidates(fitter, catalog);
    for (size_t i = 0; i < catalog->count; i++) {
        struct family_sizes *sizes = &fitter->families[catalog->instances[i].family];
        if (sizes->count++ == 0)
            sizes->smallest = &catalog->instances[i];
    }
    return fitter;
}

void fitter_free(struct fitter *fitter)
{
    if (fitter)
        free(fitter->candidates);
    free(fitter);
}
