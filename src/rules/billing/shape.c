#include "rules/billing/shape.h"

#include <stdlib.h>
#include <string.h>

#include "base/ratio.h"
#include "rules/billing/tres_sum.h"
#include "rules/billing/weights.h"

/* Drops "(S:0-1)" and the like, which may hold commas and colons. */
static void drop_parentheses(char *text)
{
    char *kept = text;
    bool is_inside = false;
    for (; *text; text++) {
        if (*text == '(' || *text == ')')
            is_inside = *text == '(';
        else if (!is_inside)
            *kept++ = *text;
    }
    *kept = '\0';
}

struct tres_list shape_parse_gres(const char *gres, struct arena *arena)
{
    struct tres_sum sum = {.arena = arena};
    char *copy = memory_copy_text(gres);
    char *rest = NULL;
    drop_parentheses(copy);
    for (char *item = strtok_r(copy, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        if (!strstr(item, ":no_consume"))
            tres_sum_add_gres(&sum, item);
    }
    free(copy);
    return tres_sum_list(&sum);
}

static bool same_gres(struct tres_list left, struct tres_list right)
{
    for (size_t i = 0; i < left.count; i++) {
        if (tres_list_count(right, left.items[i].tres) != left.items[i].count)
            return false;
    }
    return left.count == right.count;
}

static bool same_shape(const struct node_shape *left, const struct node_shape *right)
{
    return left->cpus == right->cpus && left->memory_mb == right->memory_mb &&
           left->cpus_per_core == right->cpus_per_core && same_gres(left->gres, right->gres);
}

static struct node_shape shape_of_node(const struct node *node, struct tres_list gres)
{
    uint64_t cores = (uint64_t)node->sockets * node->cores_per_socket;
    uint64_t reserved_mb =
        node->mem_spec_limit_mb < node->real_memory_mb ? node->mem_spec_limit_mb : 0;
    return (struct node_shape){
        .first_node = node->name,
        .cpus = node->cpus,
        /* A node may have threads and still count only its cores as CPUs. */
        .cpus_per_core =
            node->threads_per_core > 1 && node->cpus > cores ? node->threads_per_core : 1,
        .sockets = node->sockets,
        .memory_mb = node->real_memory_mb - reserved_mb,
        .reserved_mb = reserved_mb,
        .gres = gres,
    };
}

struct shape_list shapes_of_partition(const struct snapshot *snapshot,
                                      const struct partition *partition, struct arena *arena)
{
    return shapes_admitted(snapshot, partition, NULL, NULL, arena);
}

struct shape_list shapes_admitted(const struct snapshot *snapshot,
                                  const struct partition *partition, node_filter admits,
                                  const void *context, struct arena *arena)
{
    struct node_shape *shapes = NULL;
    size_t count = 0;
    const char *gres_text = "";
    struct tres_list gres = {0};
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct node *node = &snapshot->nodes[i];
        if (node->cpus == 0 || !text_list_has(node->partitions, partition->name) ||
            (admits && !admits(context, node)))
            continue;
        if (!text_equal(node->gres, gres_text)) {
            gres_text = node->gres;
            gres = shape_parse_gres(gres_text, arena);
        }
        struct node_shape shape = shape_of_node(node, gres);
        size_t at = 0;
        while (at < count && !same_shape(&shapes[at], &shape))
            at++;
        if (at == count)
            *APPEND(shapes, count) = shape;
        shapes[at].node_count++;
    }
    struct shape_list list = {0};
    if (count > 0)
        list = (struct shape_list){arena_copy(arena, shapes, count, sizeof *shapes), count};
    free(shapes);
    return list;
}

bool shapes_are_mixed(struct shape_list shapes)
{
    const struct node_shape *smallest = shapes_smallest(shapes);
    for (size_t i = 0; i < shapes.count; i++) {
        const struct node_shape *shape = &shapes.items[i];
        if (shape->cpus != smallest->cpus || !same_gres(shape->gres, smallest->gres) ||
            shape->memory_mb > smallest->memory_mb + smallest->memory_mb / 50)
            return true;
    }
    return false;
}

struct node_shape shapes_total(struct shape_list shapes, struct arena *arena)
{
    struct node_shape total = {.first_node = ""};
    struct tres_sum gres = {.arena = arena};
    for (size_t i = 0; i < shapes.count; i++) {
        const struct node_shape *shape = &shapes.items[i];
        total.node_count += shape->node_count;
        total.cpus += shape->node_count * shape->cpus;
        total.memory_mb += shape->node_count * shape->memory_mb;
        tres_sum_add_list(&gres, shape->gres, shape->node_count);
    }
    total.gres = tres_sum_list(&gres);
    return total;
}

const struct node_shape *shapes_smallest(struct shape_list shapes)
{
    const struct node_shape *smallest = NULL;
    for (size_t i = 0; i < shapes.count; i++) {
        const struct node_shape *shape = &shapes.items[i];
        if (!smallest || shape->cpus < smallest->cpus ||
            (shape->cpus == smallest->cpus && shape->memory_mb < smallest->memory_mb))
            smallest = shape;
    }
    return smallest;
}

bool shape_has_memory(const struct node_shape *shape)
{
    return shape->memory_mb > 1;
}

uint64_t shape_gpus(const struct node_shape *shape)
{
    return tres_list_count(shape->gres, "gres/gpu");
}

uint64_t shape_core_cpus(const struct node_shape *shape)
{
    return shape->cpus_per_core > 0 ? shape->cpus_per_core : 1;
}

static struct tres_sum one_node(uint64_t cpus, uint64_t memory_mb, struct arena *arena)
{
    struct tres_sum sum = {.arena = arena};
    tres_sum_add(&sum, "cpu", cpus);
    tres_sum_add(&sum, "mem", memory_mb);
    tres_sum_add(&sum, "node", 1);
    return sum;
}

struct tres_list shape_part(const struct node_shape *shape, uint64_t cpus, uint64_t memory_mb,
                            uint64_t gpus, struct arena *arena)
{
    struct tres_sum sum = one_node(cpus, memory_mb, arena);
    tres_sum_add(&sum, "gres/gpu", gpus);
    tres_sum_add_types(&sum, shape->gres, "gres/gpu", gpus);
    return tres_sum_list(&sum);
}

struct tres_list shape_whole(const struct node_shape *shape, struct arena *arena)
{
    struct tres_sum sum = one_node(shape->cpus, shape->memory_mb, arena);
    tres_sum_add_list(&sum, shape->gres, 1);
    return tres_sum_list(&sum);
}

struct short_text shape_memory_text(uint64_t memory_mb)
{
    if (memory_mb < MB_PER_GB)
        return text_short("%u MB", (unsigned)memory_mb);
    return text_short("%s GB", ratio_text_trimmed(ratio_of(memory_mb, MB_PER_GB), 0, 1).text);
}

struct short_text shape_text(const struct node_shape *shape)
{
    uint64_t gpus = shape_gpus(shape);
    struct short_text with_gpus =
        text_short(", %s GPU%s", text_grouped(gpus).text, text_plural(gpus));
    return text_short("%s CPU%s, %s%s", text_grouped(shape->cpus).text, text_plural(shape->cpus),
                      shape_memory_text(shape->memory_mb).text, gpus > 0 ? with_gpus.text : "");
}

struct short_text shape_text_among(struct shape_list shapes, const struct node_shape *shape)
{
    const struct short_text plain = shape_text(shape);
    for (size_t i = 0; i < shapes.count; i++) {
        const struct node_shape *other = &shapes.items[i];
        if (other != shape && other->cpus == shape->cpus &&
            shape_gpus(other) == shape_gpus(shape) && !same_gres(other->gres, shape->gres))
            return text_short("%s (%s)", plain.text, shape->first_node);
    }
    return plain;
}
