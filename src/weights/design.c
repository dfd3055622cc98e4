#include "weights/design.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/counts.h"
#include "rules/billing/job_layout.h"

enum {
    MAX_DECIMALS = 12,
    MB_PER_TB = MB_PER_GB * MB_PER_GB,
    SHARES_TRIED = 1024,
};

/* As slurm.conf's manual spells them. */
static const char *conf_name(const char *tres, struct arena *arena)
{
    static const char *const names[] = {"CPU", "Mem", "Node"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal_caseless(tres, names[i]))
            return names[i];
    }
    return text_starts_with(tres, "gres/") ? arena_format(arena, "GRES/%s", tres + 5) : tres;
}

/* 0.29 x 100 is 28.999... in doubles, so even an exact decimal can bill a unit too few. */
static bool falls_short(struct ratio number, uint64_t per, uint64_t count, struct ratio billing)
{
    double per_unit = strtod(ratio_text(number, MAX_DECIMALS).text, NULL) / (double)per;
    uint64_t parts = count < SHARES_TRIED ? count : SHARES_TRIED;
    for (uint64_t part = 1; part <= parts; part++) {
        uint64_t held = (uint64_t)((wide_int)count * part / parts);
        uint64_t due = 0;
        if (ratio_to_count(ratio_multiply(billing, ratio_of(held, count)), ROUND_DOWN, &due) &&
            (double)held * per_unit < (double)due)
            return true;
    }
    return false;
}

/* The shortest decimal, for `per` units, that adds less than a tenth to the whole count's bill. */
static struct ratio rounded_up(uint64_t per, uint64_t count, struct ratio billing)
{
    struct ratio units = ratio_of(count, per);
    struct ratio exact = ratio_divide(billing, units);
    struct ratio too_much = ratio_add(billing, ratio_of(1, 10));
    struct ratio step = ratio_whole(1);
    struct ratio number = exact;
    for (int decimals = 0; decimals <= MAX_DECIMALS; decimals++) {
        number = ratio_round(exact, decimals, ROUND_UP);
        if (falls_short(number, per, count, billing))
            number = ratio_add(number, step);
        if (ratio_compare(ratio_multiply(number, units), too_much) < 0 &&
            ratio_compare(number, ratio_multiply(exact, ratio_of(1001, 1000))) <= 0)
            break;
        step = ratio_divide(step, ratio_whole(10));
    }
    return number;
}

const char *design_item(const char *tres, uint64_t count, struct ratio billing, struct arena *arena)
{
    uint64_t per = 1;
    const char *suffix = "";
    if (text_equal(tres, "mem")) {
        struct ratio per_gb = ratio_divide(billing, ratio_of(count, MB_PER_GB));
        bool is_round = ratio_compare(per_gb, ratio_round(per_gb, 4, ROUND_DOWN)) == 0;
        per = is_round ? MB_PER_GB : MB_PER_TB;
        suffix = is_round ? "G" : "T";
    }
    return arena_format(arena, "%s=%s%s", conf_name(tres, arena),
                        ratio_text_trimmed(rounded_up(per, count, billing), 0, MAX_DECIMALS).text,
                        suffix);
}

/* How many terms a whole node adds up. */
static int added_terms(const struct node_shape *shape, enum billing_formula formula)
{
    int gpu_terms = formula != FORMULA_MAX_TRES && shape_gpus(shape) > 0;
    int memory_terms = formula == FORMULA_SUM && shape->memory_mb > 0;
    return 1 + memory_terms + gpu_terms;
}

const char *design_node_share(const struct node_shape *shape, struct ratio node_billing,
                              struct ratio minimum, enum billing_formula formula,
                              struct arena *arena)
{
    struct ratio whole = ratio_round(node_billing, 0, ROUND_NEAREST);
    struct ratio term = ratio_divide(whole, ratio_whole(added_terms(shape, formula)));
    const char *text = design_item("cpu", shape->cpus, term, arena);
    if (shape->memory_mb > 0)
        text =
            arena_format(arena, "%s,%s", text, design_item("mem", shape->memory_mb, term, arena));
    if (ratio_sign(minimum) > 0 && formula != FORMULA_SUM)
        text = arena_format(arena, "%s,%s", text,
                            design_item("node", 1, ratio_multiply(whole, minimum), arena));
    if (shape_gpus(shape) > 0)
        text = arena_format(arena, "%s,%s", text,
                            design_item("gres/gpu", shape_gpus(shape), term, arena));
    return text;
}

struct ratio design_unit_price(struct ratio lowest_cpu_price)
{
    if (ratio_sign(lowest_cpu_price) <= 0)
        return RATIO_NONE;
    struct ratio highest = ratio_divide(lowest_cpu_price, ratio_whole(DESIGN_CPU_BILLING));
    struct ratio price = ratio_whole(1000000);
    while (ratio_compare(price, highest) > 0)
        price = ratio_divide(price, ratio_whole(10));
    return price;
}

const char *design_memory_setting(const struct policy *policy, struct arena *arena)
{
    const char *unit = "CPU_";
    if (policy->allocates_nodes)
        unit = "";
    else if (policy->allocates_sockets)
        unit = "Socket_";
    else if (policy->allocates_cores)
        unit = "Core_";
    return arena_format(arena, "SelectTypeParameters=CR_%sMemory", unit);
}

const struct node *design_node_without_memory(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->node_count; i++) {
        if (snapshot->nodes[i].real_memory_mb <= 1 && *snapshot->nodes[i].partitions)
            return &snapshot->nodes[i];
    }
    return NULL;
}

uint64_t design_default_memory_mb(const struct snapshot *snapshot, const struct tariff *tariff)
{
    const struct policy *policy = &snapshot->policy;
    const struct partition *partition = tariff->partition;
    const struct allocation_site site = {snapshot->cluster.release, policy, partition, NULL, 0};
    const struct memory_request usual = job_layout_default_memory(&site);
    if (!policy->is_known || policy->allocates_nodes || partition->is_exclusive ||
        usual.basis != MEMORY_PER_NODE || tariff->shapes.count == 0 ||
        (usual.mb > 0 && usual.mb * 2 <= shapes_smallest(tariff->shapes)->memory_mb))
        return 0;
    uint64_t mb =
        first_set(first_set(partition->max_mem_per_cpu_mb, policy->max_mem_per_cpu_mb), UNLIMITED);
    for (size_t i = 0; i < tariff->shapes.count; i++)
        mb = smaller(mb, tariff->shapes.items[i].memory_mb / tariff->shapes.items[i].cpus);
    /* Under MAX_TRES, a job with the default memory should pay for its cores, not its memory. */
    const double even_mb = tariff_units(tariff, NULL).even_gb_per_cpu * MB_PER_GB;
    if (tariff->formula != FORMULA_SUM && even_mb >= 1 && even_mb < (double)mb * 0.99)
        mb = (uint64_t)floor(even_mb);
    return mb > 1 ? mb : 0;
}

const char *design_partition_line(const struct partition *partition, const char *weights,
                                  uint64_t default_memory_mb, struct arena *arena)
{
    const char *line = weights ? weights_conf_line(partition->name, weights, arena)
                               : arena_format(arena, "PartitionName=%s", partition->name);
    return default_memory_mb > 0
               ? arena_format(
                     arena, "%s DefMemPerCPU=%" PRIu64 "%s", line, default_memory_mb,
                     partition->default_mem_per_node_mb > 0 ? "  # in place of DefMemPerNode" : "")
               : line;
}
