/* Checks a partition's weights by billing sample jobs on its nodes. */
#include <inttypes.h>
#include <math.h>

#include "base/counts.h"
#include "rules/billing/tres_sum.h"
#include "weights/checker.h"
#include "weights/design.h"

/* The share of a job's billing that truncation may take before that is worth a warning. */
#define NOTABLE_LOSS 0.1
#define NEARLY_EVEN 0.98
/* Rate cards are uneven on purpose, but a memory weight this much higher lacks its G or T. */
#define SUFFIX_GAP 256

/* What all of one resource of a node bills by itself. */
struct term {
    const char *tres;
    const char *name;
    uint64_t count;
    double whole;
};

static double weight_of(const struct checker *checker, const char *tres)
{
    return weights_per_unit(&checker->tariff->weights, tres);
}

/* The weights at which `count` of `tres` bills what the whole node does now. */
static const char *weights_billing_all(const struct checker *checker,
                                       const struct node_shape *shape, const char *tres,
                                       uint64_t count)
{
    double whole = fmax(tariff_bill_whole(checker->tariff, shape).exact, 1);
    struct ratio billing = ratio_round(ratio_from_double(whole), 0, ROUND_NEAREST);
    return weights_with_item(&checker->tariff->weights, tres,
                             design_item(tres, count, billing, checker->arena), checker->arena);
}

/* An explicit weight of 0 is taken to be intended. */
static enum severity severity_of_unbilled(const struct checker *checker, const char *tres)
{
    return weights_have(&checker->tariff->weights, tres) ? SEVERITY_NOTE : SEVERITY_WARNING;
}

static struct short_text exact_text(double exact)
{
    return ratio_text_trimmed(ratio_from_double(exact), 0, 3);
}

static struct weight_fix scaling_fix(const struct checker *checker)
{
    return (struct weight_fix){
        checker_scaled_weights(&checker->tariff->weights, DESIGN_CPU_BILLING, checker->arena),
        .scales_all = true};
}

static bool check_smallest_job(const struct checker *checker, const struct node_shape *shape,
                               uint64_t cpus)
{
    struct bill bill = tariff_bill_part(checker->tariff, shape, cpus, 1, 0);
    if (bill.billing > 0)
        return true;
    if (weight_of(checker, "cpu") > 0) {
        struct finding *finding = checker_add(checker, SEVERITY_ERROR, "truncates-to-zero");
        finding->text = arena_format(
            checker->arena, "a job of %s CPU%s comes to %s, which Slurm truncates to 0",
            text_grouped(cpus).text, text_plural(cpus), exact_text(bill.exact).text);
        finding->effect = "small jobs are never charged to a budget";
        checker_suggest(checker, scaling_fix(checker));
    } else {
        struct finding *finding = checker_add(checker, SEVERITY_WARNING, "cpus-unbilled");
        finding->text = "CPUs are not billed: once there are weights, what has none weighs 0";
        finding->effect = "a job can hold every core of a node and bill 0";
        checker_suggest(checker, (struct weight_fix){.weights = weights_billing_all(
                                                         checker, shape, "cpu", shape->cpus)});
    }
    return false;
}

static void check_truncation(const struct checker *checker, const struct node_shape *shape,
                             uint64_t cpus)
{
    uint64_t share_mb = shape->memory_mb * cpus / shape->cpus;
    const uint64_t sizes_mb[] = {share_mb, share_mb / 2, share_mb * 3 / 2, 1};
    for (size_t i = 0; i < COUNT_OF(sizes_mb); i++) {
        uint64_t memory_mb = checker->tariff->ignores_memory ? 0 : sizes_mb[i];
        struct bill bill = tariff_bill_part(checker->tariff, shape, cpus, memory_mb, 0);
        double loss = 1 - (double)bill.billing / bill.exact;
        if (loss < NOTABLE_LOSS || memory_mb > shape->memory_mb)
            continue;
        struct finding *finding = checker_add(checker, SEVERITY_WARNING, "truncation-loss");
        finding->text = arena_format(
            checker->arena, "a job of %s CPU%s and %s comes to %s, which Slurm truncates to %s",
            text_grouped(cpus).text, text_plural(cpus), shape_memory_text(memory_mb).text,
            exact_text(bill.exact).text, text_grouped(bill.billing).text);
        finding->effect =
            arena_format(checker->arena, "budgets miss %.0f%% of what such jobs use", loss * 100);
        checker_suggest(checker, scaling_fix(checker));
        return;
    }
}

/* The same for every partition. Without a default, each job would take all of a node's memory. */
static const char *memory_allocation_line(const struct checker *checker)
{
    const struct snapshot *snapshot = checker->snapshot;
    const struct node *bare = design_node_without_memory(snapshot);
    if (bare)
        return arena_format(checker->arena,
                            "NodeName=%s RealMemory=MB  # first, for every node; see slurmd -C",
                            bare->name);
    uint64_t default_mb = 0;
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct tariff tariff = tariff_of(snapshot, &snapshot->partitions[i], checker->arena);
        const uint64_t mb = design_default_memory_mb(snapshot, &tariff);
        default_mb = smaller(first_set(default_mb, mb), first_set(mb, default_mb));
    }
    return arena_format(checker->arena, "%s%s  # keep any other flags",
                        design_memory_setting(&snapshot->policy, checker->arena),
                        default_mb > 0 ? text_short(" DefMemPerCPU=%" PRIu64, default_mb).text
                                       : "");
}

static void check_unallocated_memory(const struct checker *checker)
{
    if (weight_of(checker, "mem") <= 0)
        return;
    struct finding *finding = checker_add(checker, SEVERITY_WARNING, "memory-unallocated");
    finding->text = "memory is not billed despite its weight, as Slurm does not allocate memory";
    finding->effect = "a job pays the same whatever memory it asks for";
    finding->fix = memory_allocation_line(checker);
}

static void check_memory(const struct checker *checker, const struct node_shape *shape,
                         uint64_t cpus)
{
    if (weight_of(checker, "mem") > 0 || !shape_has_memory(shape) || cpus >= shape->cpus)
        return;
    struct bill bill = tariff_bill_part(checker->tariff, shape, cpus, shape->memory_mb / 2, 0);
    struct finding *finding =
        checker_add(checker, severity_of_unbilled(checker, "mem"), "memory-unbilled");
    finding->text = "memory is not billed";
    finding->effect = arena_format(
        checker->arena, "one core with half a node's memory (%s) bills %s of the node's %s",
        shape_memory_text(shape->memory_mb / 2).text, text_grouped(bill.billing).text,
        text_grouped(tariff_bill_whole(checker->tariff, shape).billing).text);
    checker_suggest(
        checker, (struct weight_fix){weights_billing_all(checker, shape, "mem", shape->memory_mb),
                                     .needs_max_tres = checker->tariff->formula == FORMULA_SUM});
}

static void check_default_memory(const struct checker *checker, const struct node_shape *shape,
                                 uint64_t cpus)
{
    const uint64_t default_mb = design_default_memory_mb(checker->snapshot, checker->tariff);
    if (weight_of(checker, "mem") <= 0 || default_mb == 0 || cpus >= shape->cpus)
        return;
    const struct tariff *tariff = checker->tariff;
    struct finding *finding = checker_add(checker, SEVERITY_WARNING, "no-default-memory");
    const uint64_t node_mb = first_set(tariff->partition->default_mem_per_node_mb,
                                       checker->snapshot->policy.default_mem_per_node_mb);
    finding->text =
        node_mb > 0
            ? "DefMemPerNode gives a job without --mem most of a node's memory"
            : "there is no DefMemPerCPU, so a job without --mem gets all of a node's memory";
    finding->effect = arena_format(
        checker->arena, "a one-core job bills %s, where with its share of memory it would bill %s",
        text_grouped(
            tariff_bill_part(tariff, shape, cpus, first_set(node_mb, shape->memory_mb), 0).billing)
            .text,
        text_grouped(tariff_bill_part(tariff, shape, cpus, cpus * default_mb, 0).billing).text);
    checker_set_fix_kind(checker, FIX_DEFAULT_MEMORY);
}

static bool check_gpu_billed_once(const struct checker *checker, const char *typed)
{
    double untyped = weight_of(checker, "gres/gpu");
    if (checker->tariff->formula == FORMULA_MAX_TRES || untyped <= 0 ||
        weight_of(checker, typed) <= 0)
        return true;
    struct finding *finding = checker_add(checker, SEVERITY_WARNING, "gpu-billed-twice");
    finding->text =
        arena_format(checker->arena, "a GPU is billed twice, as gres/gpu and as %s", typed);
    finding->effect = arena_format(checker->arena, "the formula adds the two, so each bills %s",
                                   exact_text(untyped + weight_of(checker, typed)).text);
    checker_suggest(checker,
                    (struct weight_fix){.weights = weights_with_item(&checker->tariff->weights,
                                                                     typed, NULL, checker->arena)});
    return false;
}

static void add_gpu_unbilled(const struct checker *checker, const struct node_shape *shape,
                             const char *tres)
{
    struct finding *finding =
        checker_add(checker, severity_of_unbilled(checker, tres), "gpu-unbilled");
    finding->text = arena_format(checker->arena, "its GPUs (%s) are not billed", tres);
    finding->effect = "a job can hold every GPU of a node for the price of one core";
    checker_suggest(checker, (struct weight_fix){
                                 weights_billing_all(checker, shape, tres, shape_gpus(shape)),
                                 .needs_max_tres = checker->tariff->formula != FORMULA_MAX_TRES});
}

/* False after the first finding: one says enough about a partition. */
static bool check_gpus(const struct checker *checker, const struct node_shape *shape,
                       bool is_shared)
{
    uint64_t billed = 0;
    const char *unbilled = "gres/gpu";
    for (size_t i = 0; i < shape->gres.count; i++) {
        const struct tres_count *gres = &shape->gres.items[i];
        if (!tres_is_type_of(gres->tres, "gres/gpu"))
            continue;
        if (!check_gpu_billed_once(checker, gres->tres))
            return false;
        if (weight_of(checker, gres->tres) > 0)
            billed += gres->count;
        else
            unbilled = gres->tres;
    }
    if (!is_shared || weight_of(checker, "gres/gpu") > 0 || billed >= shape_gpus(shape))
        return true;
    bool bills_by_type = false;
    const struct weights *weights = &checker->tariff->weights;
    for (size_t i = 0; i < weights->count; i++)
        bills_by_type |= tres_is_type_of(weights->items[i].tres, "gres/gpu");
    add_gpu_unbilled(checker, shape, bills_by_type ? unbilled : "gres/gpu");
    return false;
}

/* Those that are billed, of the resources that should each stand for the whole node. */
static size_t list_terms(const struct checker *checker, const struct node_shape *shape,
                         struct term *terms)
{
    bool has_memory = shape_has_memory(shape) && !checker->tariff->ignores_memory;
    struct term all[] = {{"cpu", "cores", shape->cpus, 0},
                         {"mem", "memory", has_memory ? shape->memory_mb : 0, 0},
                         {"gres/gpu", "GPUs", shape_gpus(shape), 0}};
    size_t considered = checker->tariff->formula == FORMULA_MAX_TRES ? 3 : 2;
    size_t count = 0;
    for (size_t i = 0; i < considered; i++) {
        double each =
            i == 2 ? tariff_units(checker->tariff, shape).gpu : weight_of(checker, all[i].tres);
        all[i].whole = each * (double)all[i].count;
        if (all[i].whole > 0)
            terms[count++] = all[i];
    }
    return count;
}

static const char *even_weights(const struct checker *checker, const struct term *terms,
                                size_t count, double whole)
{
    struct tariff fixed = *checker->tariff;
    struct ratio billing = ratio_round(ratio_from_double(fmax(whole, 1)), 0, ROUND_NEAREST);
    const char *text = fixed.partition->billing_weights;
    for (size_t i = 0; i < count; i++) {
        if (floor(terms[i].whole) == ratio_to_double(billing))
            continue;
        const char *item = design_item(terms[i].tres, terms[i].count, billing, checker->arena);
        text = weights_with_item(&fixed.weights, terms[i].tres, item, checker->arena);
        fixed = tariff_reweighted(&fixed, text, checker->arena);
    }
    return text;
}

/* Where weights nearly agree, that of memory was worked out from the price of the others. */
static double whole_without_memory(const struct term *terms, size_t count)
{
    double whole = 0;
    for (size_t i = 0; i < count; i++) {
        if (!text_equal(terms[i].tres, "mem"))
            whole = fmax(whole, terms[i].whole);
    }
    return whole;
}

static void check_added_terms(const struct checker *checker, const struct node_shape *shape,
                              const struct term *low, const struct term *high)
{
    if (low == high || low->whole < high->whole * NEARLY_EVEN)
        return;
    struct finding *finding = checker_add(checker, SEVERITY_NOTE, "terms-added");
    finding->text = arena_format(
        checker->arena,
        "all of a node's cores bill %.0f, and so does its memory, but the sum adds them",
        high->whole);
    finding->effect =
        arena_format(checker->arena,
                     "a whole node bills %.0f; weights like these are usually meant for MAX_TRES",
                     floor(tariff_bill_whole(checker->tariff, shape).exact));
    finding->fix = "PriorityFlags=MAX_TRES";
}

static void check_whole_node(const struct checker *checker, const struct node_shape *shape)
{
    struct term terms[3];
    size_t count = list_terms(checker, shape, terms);
    if (count < 2)
        return;
    const struct term *low = &terms[count - 1];
    const struct term *high = &terms[0];
    for (size_t i = 0; i < count; i++) {
        low = terms[i].whole < low->whole ? &terms[i] : low;
        high = terms[i].whole > high->whole ? &terms[i] : high;
    }
    if (checker->tariff->formula == FORMULA_SUM) {
        check_added_terms(checker, shape, low, high);
        return;
    }
    if (floor(low->whole) == floor(high->whole))
        return;
    bool is_near = low->whole >= high->whole * NEARLY_EVEN;
    bool lacks_suffix = high->whole >= whole_without_memory(terms, count) * SUFFIX_GAP;
    bool by_halves = floor(low->whole / 2) != floor(high->whole / 2);
    double part = by_halves ? 0.5 : 1;
    struct finding *finding = checker_add(checker, lacks_suffix ? SEVERITY_WARNING : SEVERITY_NOTE,
                                          is_near ? "share-short" : "node-uneven");
    finding->text =
        arena_format(checker->arena, "a node does not add up: %s its %s bills %.0f, %s its %s %.0f",
                     by_halves ? "half of" : "all of", low->name, floor(low->whole * part),
                     by_halves ? "half of" : "all of", high->name, floor(high->whole * part));
    finding->effect =
        is_near ? "one weight is a little short, so equal shares of a node bill differently"
                : arena_format(checker->arena,
                               "a job can block a node by its %s and pay %.0f%% of the node",
                               low->name, floor(100 * low->whole / high->whole));
    checker_suggest(checker, (struct weight_fix){
                                 .weights = even_weights(checker, terms, count,
                                                         is_near || lacks_suffix
                                                             ? whole_without_memory(terms, count)
                                                             : high->whole)});
}

void checker_check_jobs(const struct checker *checker)
{
    const struct policy *policy = &checker->snapshot->policy;
    struct shape_list shapes = checker->tariff->shapes;
    const struct node_shape *shape = shapes_smallest(shapes);
    bool is_shared = !policy->allocates_nodes && !checker->tariff->partition->is_exclusive;
    bool gets_cores = policy->allocates_cores || policy->allocates_sockets;
    uint64_t cpus = !is_shared ? shape->cpus : gets_cores ? shape_core_cpus(shape) : 1;

    if (is_shared || tariff_bill_whole(checker->tariff, shape).billing == 0) {
        if (check_smallest_job(checker, shape, cpus))
            check_truncation(checker, shape, cpus);
    }
    if (checker->tariff->ignores_memory) {
        check_unallocated_memory(checker);
    } else {
        check_memory(checker, shape, cpus);
        check_default_memory(checker, shape, cpus);
    }
    size_t without_finding = 0;
    while (without_finding < shapes.count &&
           check_gpus(checker, &shapes.items[without_finding], is_shared))
        without_finding++;
    if (is_shared && !shapes_are_mixed(shapes))
        check_whole_node(checker, shape);
}
