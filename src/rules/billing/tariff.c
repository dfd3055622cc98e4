#include "rules/billing/tariff.h"

#include <math.h>

#include "base/ratio.h"
#include "rules/billing/tres_sum.h"

static bool is_restricted(const struct partition *partition)
{
    return *partition->allow_accounts || *partition->allow_qos || *partition->allow_groups ||
           *partition->deny_accounts || *partition->deny_qos;
}

struct tariff tariff_reweighted(const struct tariff *tariff, const char *weights_text,
                                struct arena *arena)
{
    struct tariff result = *tariff;
    struct error error;
    result.kind = TARIFF_BILLED;
    result.fault = "";
    if (weights_parse(weights_text, arena, &result.weights, &error) != STATUS_OK) {
        result.kind = TARIFF_INVALID;
        result.fault = arena_text(arena, error.message);
    } else if (weights_are_free(&result.weights)) {
        result.kind = is_restricted(tariff->partition) ? TARIFF_SPONSORED : TARIFF_FREE;
    }
    return result;
}

struct tariff tariff_of(const struct snapshot *snapshot, const struct partition *partition,
                        struct arena *arena)
{
    struct tariff unweighted = {.partition = partition,
                                .formula = snapshot->policy.formula,
                                .knows_formula = snapshot->policy.is_known,
                                .ignores_memory =
                                    snapshot->policy.is_known && !snapshot->policy.allocates_memory,
                                .shapes = shapes_of_partition(snapshot, partition, arena)};
    return tariff_reweighted(&unweighted, partition->billing_weights, arena);
}

static double gpu_billing(const struct tariff *tariff, const struct node_shape *shape)
{
    double costliest = weights_per_unit(&tariff->weights, "gres/gpu");
    if (!shape)
        return costliest > 0 ? costliest : NAN;
    for (size_t i = 0; i < shape->gres.count; i++) {
        if (!tres_is_type_of(shape->gres.items[i].tres, "gres/gpu"))
            continue;
        const struct tres_count one[] = {{"gres/gpu", 1}, {shape->gres.items[i].tres, 1}};
        struct tres_list allocated = {one, COUNT_OF(one)};
        costliest =
            fmax(costliest, formula_bill(tariff->formula, &tariff->weights, allocated).exact);
    }
    return shape_gpus(shape) > 0 ? costliest : NAN;
}

static double node_billing(const struct tariff *tariff, const struct node_shape *shape)
{
    return shape ? (double)tariff_bill_whole(tariff, shape).billing : NAN;
}

/* The sum with memory bills the most that any settings could, and MAX_TRES without it the least. */
static bool is_unknown(const struct tariff *tariff, const struct node_shape *shape,
                       double (*billing)(const struct tariff *, const struct node_shape *))
{
    struct tariff costliest = *tariff;
    struct tariff cheapest = *tariff;
    costliest.formula = FORMULA_SUM;
    cheapest.formula = FORMULA_MAX_TRES;
    cheapest.ignores_memory = true;
    return !tariff->knows_formula && billing(&costliest, shape) > billing(&cheapest, shape);
}

struct unit_billing tariff_units(const struct tariff *tariff, const struct node_shape *shape)
{
    if (tariff->kind == TARIFF_INVALID)
        return (struct unit_billing){NAN, NAN, NAN, NAN, NAN, false, false};
    struct unit_billing units = {
        .cpu = weights_per_unit(&tariff->weights, "cpu"),
        .gb = tariff->ignores_memory ? 0 : weights_per_unit(&tariff->weights, "mem") * MB_PER_GB,
        .is_gpu_unknown = is_unknown(tariff, shape, gpu_billing),
        .is_node_unknown = is_unknown(tariff, shape, node_billing),
    };
    units.gpu = units.is_gpu_unknown ? NAN : gpu_billing(tariff, shape);
    units.node = units.is_node_unknown ? NAN : node_billing(tariff, shape);
    units.even_gb_per_cpu = units.gb > 0 ? units.cpu / units.gb : NAN;
    return units;
}

struct bill tariff_bill_part(const struct tariff *tariff, const struct node_shape *shape,
                             uint64_t cpus, uint64_t memory_mb, uint64_t gpus)
{
    struct arena arena = {0};
    struct tres_list held =
        shape_part(shape, cpus, tariff->ignores_memory ? 0 : memory_mb, gpus, &arena);
    struct bill bill = formula_bill(tariff->formula, &tariff->weights, held);
    arena_free(&arena);
    return bill;
}

struct bill tariff_bill_whole(const struct tariff *tariff, const struct node_shape *shape)
{
    struct arena arena = {0};
    struct node_shape held = *shape;
    if (tariff->ignores_memory)
        held.memory_mb = 0;
    struct bill bill = formula_bill(tariff->formula, &tariff->weights, shape_whole(&held, &arena));
    arena_free(&arena);
    return bill;
}

bool tariff_has_gpus(const struct tariff *tariff)
{
    for (size_t i = 0; i < tariff->shapes.count; i++) {
        if (shape_gpus(&tariff->shapes.items[i]) > 0)
            return true;
    }
    return false;
}

static void list_if_untracked(const char *tres, const char *tracked, struct buffer *list)
{
    if (*tracked && !weights_tres_is_tracked(tracked, tres))
        buffer_list_once(list, tres);
}

void tariff_list_untracked(const struct tariff *tariff, const char *tracked, struct buffer *list)
{
    if (tariff_has_gpus(tariff))
        list_if_untracked("gres/gpu", tracked, list);
    for (size_t i = 0; i < tariff->weights.count; i++)
        list_if_untracked(tariff->weights.items[i].tres, tracked, list);
}

const char *tariff_kind_word(enum tariff_kind kind)
{
    static const char *const words[] = {[TARIFF_BILLED] = "billed",
                                        [TARIFF_FREE] = "free",
                                        [TARIFF_SPONSORED] = "sponsored",
                                        [TARIFF_INVALID] = "invalid"};
    return words[kind];
}

const char *tariff_formula_text(const struct tariff *tariff, struct arena *arena)
{
    if (tariff->kind == TARIFF_INVALID)
        return tariff->fault;
    if (!tariff->knows_formula)
        return "unknown: this source does not give PriorityFlags";
    return formula_text(tariff->formula, &tariff->weights, arena);
}

struct short_text tariff_memory_text(const struct tariff *tariff)
{
    double even = tariff_units(tariff, NULL).even_gb_per_cpu;
    if (tariff->ignores_memory && weights_per_unit(&tariff->weights, "mem") > 0)
        return text_short("memory is not billed: Slurm allocates none here");
    if (isnan(even))
        return text_short("memory is not billed");
    return text_short("memory %s above %s GB a CPU",
                      tariff->formula == FORMULA_SUM ? "bills more than CPUs" : "decides",
                      ratio_text_trimmed(ratio_from_double(even), 0, even < 1 ? 3 : 1).text);
}
