#include "weights/model.h"

#include "weights/design.h"

struct ratio model_node_cpus(struct shape_list shapes, enum model_basis basis)
{
    if (basis == BASIS_SMALLEST)
        return ratio_whole(shapes_smallest(shapes)->cpus);
    struct arena arena = {0};
    struct node_shape total = shapes_total(shapes, &arena);
    arena_free(&arena);
    return ratio_of(total.cpus, total.node_count);
}

/* Where the smallest shape has no GPUs, they are still to be billed on the others. */
static const struct node_shape *smallest_with_gpus(struct shape_list shapes)
{
    const struct node_shape *found = NULL;
    for (size_t i = 0; i < shapes.count; i++) {
        const struct node_shape *shape = &shapes.items[i];
        if (shape_gpus(shape) > 0 && (!found || shape->cpus < found->cpus))
            found = shape;
    }
    return found;
}

static const char *with_item(const char *text, const char *tres, uint64_t count,
                             struct ratio billing, struct arena *arena)
{
    return arena_format(arena, "%s,%s", text, design_item(tres, count, billing, arena));
}

static const char *cpu_equivalents(const struct model_options *options,
                                   const struct node_shape *shape, struct arena *arena)
{
    struct ratio cpus = ratio_whole(shape->cpus);
    struct ratio memory_cpus =
        ratio_is_valid(options->gb_per_cpu)
            ? ratio_divide(ratio_of(shape->memory_mb, MB_PER_GB), options->gb_per_cpu)
            : cpus;
    const char *text =
        design_item("cpu", shape->cpus, ratio_multiply(cpus, options->cpu_billing), arena);
    if (shape->memory_mb == 0)
        return text;
    return with_item(text, "mem", shape->memory_mb,
                     ratio_multiply(memory_cpus, options->cpu_billing), arena);
}

static const char *with_gpus(const char *text, const struct model_options *options,
                             const struct node_shape *shape, struct arena *arena)
{
    struct ratio cpus = ratio_is_valid(options->cpus_per_gpu)
                            ? ratio_multiply(options->cpus_per_gpu, ratio_whole(shape_gpus(shape)))
                            : ratio_whole(shape->cpus);
    return with_item(text, "gres/gpu", shape_gpus(shape),
                     ratio_multiply(cpus, options->cpu_billing), arena);
}

/* A resource with no price gets a weight of 0, which tells the check that this is meant. */
static const char *rate_card(const struct model_options *options, const struct node_shape *shape,
                             struct arena *arena)
{
    const char *text = design_item(
        "cpu", shape->cpus, ratio_multiply(ratio_whole(shape->cpus), options->cpu_billing), arena);
    if (shape->memory_mb > 0)
        text = with_item(text, "mem", shape->memory_mb,
                         ratio_multiply(ratio_of(shape->memory_mb, MB_PER_GB), options->gb_billing),
                         arena);
    for (size_t i = 0; i < options->gpu_count; i++)
        text = with_item(text, options->gpus[i].tres, 1, options->gpus[i].billing, arena);
    return text;
}

static const char *node_share(const struct model_options *options, struct shape_list shapes,
                              const struct node_shape *shape, struct arena *arena)
{
    bool is_by_equivalents = options->model == MODEL_CPU_EQUIVALENTS;
    struct ratio whole = ratio_multiply(options->cpu_billing, ratio_whole(shape->cpus));
    const char *text = is_by_equivalents
                           ? cpu_equivalents(options, shape, arena)
                           : design_node_share(shape, whole, RATIO_NONE, options->formula, arena);
    const struct node_shape *gpu_shape = shape_gpus(shape) > 0 ? shape : smallest_with_gpus(shapes);
    return gpu_shape && (is_by_equivalents || gpu_shape != shape)
               ? with_gpus(text, options, gpu_shape, arena)
               : text;
}

const char *model_weights(const struct model_options *options, struct shape_list shapes,
                          struct arena *arena)
{
    struct node_shape shape =
        options->basis == BASIS_TOTAL ? shapes_total(shapes, arena) : *shapes_smallest(shapes);
    if (!shape_has_memory(shapes_smallest(shapes)))
        shape.memory_mb = 0;
    const char *text = options->model == MODEL_RATE_CARD
                           ? rate_card(options, &shape, arena)
                           : node_share(options, shapes, &shape, arena);
    if (ratio_sign(options->minimum) > 0 && options->formula != FORMULA_SUM) {
        struct ratio node =
            ratio_multiply(options->cpu_billing, model_node_cpus(shapes, options->basis));
        text = with_item(text, "node", 1, ratio_multiply(node, options->minimum), arena);
    }
    return text;
}

static struct sample_bill bill_part_of_node(const struct tariff *tariff,
                                            const struct node_shape *shape, const char *part,
                                            uint64_t held, uint64_t of)
{
    uint64_t core = shape_core_cpus(shape);
    uint64_t cores = (shape->cpus * held + of * core - 1) / (of * core);
    struct sample_bill row = {
        .part = part,
        .cpus = cores * core,
        .memory_mb = (shape->memory_mb * held + of - 1) / of,
        .gpus = shape_gpus(shape) * held % of == 0 ? shape_gpus(shape) * held / of : 0,
    };
    row.by_cpus = tariff_bill_part(tariff, shape, row.cpus, 0, 0).billing;
    row.by_memory = tariff_bill_part(tariff, shape, core, row.memory_mb, 0).billing;
    row.by_gpus = tariff_bill_part(tariff, shape, core, 0, row.gpus).billing;
    row.by_all = tariff_bill_part(tariff, shape, row.cpus, row.memory_mb, row.gpus).billing;
    return row;
}

void model_sample_bills(const struct tariff *tariff, const struct node_shape *shape,
                        struct sample_bill rows[SAMPLE_BILLS])
{
    rows[0] = bill_part_of_node(tariff, shape, "1 core", shape_core_cpus(shape), shape->cpus);
    rows[1] = bill_part_of_node(tariff, shape, "1/4 node", 1, 4);
    rows[2] = bill_part_of_node(tariff, shape, "1/2 node", 1, 2);
    rows[3] = bill_part_of_node(tariff, shape, "1 node", 1, 1);
}
