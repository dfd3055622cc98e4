#include "cloud/usage_by_instance.h"

#include <stdlib.h>

struct type_usage {
    const char *name;
    struct type_usage *first_of_name; /* the first type that was used under this name */
    struct instance_totals *totals;   /* sorted by count */
    size_t total_count;
};

struct usage_by_instance {
    const struct catalog *catalog;
    bool customer_facing;
    struct type_usage *types; /* in the catalogue's order */
    struct name_index types_by_name;
    struct arena arena;
};

struct usage_by_instance *usage_by_instance_new(const struct catalog *catalog, bool customer_facing)
{
    struct usage_by_instance *usage = memory_new(1, sizeof *usage);
    usage->catalog = catalog;
    usage->customer_facing = customer_facing;
    usage->types = memory_new(catalog->count, sizeof *usage->types);
    return usage;
}

void usage_by_instance_free(struct usage_by_instance *usage)
{
    if (!usage)
        return;
    for (size_t i = 0; i < usage->catalog->count; i++)
        free(usage->types[i].totals);
    free(usage->types);
    name_index_free(&usage->types_by_name);
    arena_free(&usage->arena);
    free(usage);
}

static struct type_usage *type_of(struct usage_by_instance *usage, const struct instance *instance)
{
    int32_t position = (int32_t)(instance - usage->catalog->instances);
    struct type_usage *type = &usage->types[position];
    if (type->first_of_name)
        return type->first_of_name;
    type->name =
        usage->customer_facing
            ? arena_text(&usage->arena, catalog_customer_name(usage->catalog, instance).text)
            : instance->name;
    if (name_index_get(&usage->types_by_name, type->name) == NO_INDEX)
        name_index_put(&usage->types_by_name, type->name, position);
    type->first_of_name = &usage->types[name_index_get(&usage->types_by_name, type->name)];
    return type->first_of_name;
}

static struct instance_totals *totals_of(struct type_usage *type, uint64_t count)
{
    size_t low = 0;
    for (size_t high = type->total_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (type->totals[middle].count == count)
            return &type->totals[middle];
        if (type->totals[middle].count < count)
            low = middle + 1;
        else
            high = middle;
    }
    type->totals = memory_grow(type->totals, type->total_count, sizeof *type->totals);
    memmove(&type->totals[low + 1], &type->totals[low],
            (type->total_count++ - low) * sizeof *type->totals);
    type->totals[low] = (struct instance_totals){.instance = type->name, .count = count};
    return &type->totals[low];
}

const char *usage_by_instance_add(struct usage_by_instance *usage, struct fit fit, uint64_t minutes,
                                  wide_int cost)
{
    struct instance_totals *totals = totals_of(type_of(usage, fit.instance), fit.count);
    totals->jobs++;
    totals->minutes += minutes;
    totals->cost += cost;
    return totals->instance;
}

static int compare_costs(const void *left_item, const void *right_item)
{
    const struct instance_totals *left = left_item;
    const struct instance_totals *right = right_item;
    if (left->cost != right->cost)
        return left->cost > right->cost ? -1 : 1;
    if (left->count != right->count)
        return left->count < right->count ? -1 : 1;
    return strcmp(left->instance, right->instance);
}

struct instance_totals *usage_by_instance_list(const struct usage_by_instance *usage, size_t *count)
{
    size_t capacity = 1;
    for (size_t i = 0; i < usage->catalog->count; i++)
        capacity += usage->types[i].total_count;
    struct instance_totals *list = memory_new(capacity, sizeof *list);
    *count = 0;
    for (size_t i = 0; i < usage->catalog->count; i++)
        for (size_t j = 0; j < usage->types[i].total_count; j++)
            list[(*count)++] = usage->types[i].totals[j];
    qsort(list, *count, sizeof *list, compare_costs);
    return list;
}
