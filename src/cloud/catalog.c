/*
 * The built-in catalogues. "current" has Linux on-demand prices of July 2026, from the cloudspecs
 * data set (github.com/TUM-DIS/cloudspecs). It leaves out a size only if another has as much for
 * the same price, as with bare metal and constrained CPUs. "2020" has the Job Cost Calculator's.
 */
#include "cloud/catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cloud/span.h"

enum {
    MAX_SIZES = 12
};

#define MILLIONTHS(price) ((uint64_t)(price) * (PRICE_SCALE / 1000000))

/* Sizes that are all multiples of one unit, in shape and in price. */
struct series {
    const char *name;
    const char *suffix; /* Azure's sizes are `name`, their CPUs and this; NULL for AWS's */
    enum family family;
    uint32_t cpus;
    uint32_t memory_gb;
    uint32_t gpus;
    uint32_t hourly_millionths;
    uint8_t multiples[MAX_SIZES];
};

/* A size that is no multiple of another. */
struct single_size {
    const char *name;
    const char *series;
    uint32_t cpus;
    uint32_t memory_gb;
    uint32_t gpus;
    uint32_t hourly_millionths;
    uint32_t gpu_multiple; /* 0 outside the family fit */
};

struct builtin_catalog {
    const char *name;
    enum provider provider;
    const char *date;
    const char *region;
    struct series series[6];
    struct single_size singles[12];
};

static const struct builtin_catalog builtin_catalogs[] = {
    {"current",
     PROVIDER_AWS,
     "July 2026",
     "us-east-1",
     {
         {"c7i", NULL, FAMILY_COMPUTE, 2, 4, 0, 89250, {1, 2, 4, 8, 16, 24, 32, 48, 96}},
         {"c7a", NULL, FAMILY_NONE, 1, 2, 0, 51320, {1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192}},
         {"m7i", NULL, FAMILY_NONE, 2, 8, 0, 100800, {1, 2, 4, 8, 16, 24, 32, 48, 96}},
         {"r7i", NULL, FAMILY_MEMORY, 2, 16, 0, 132300, {1, 2, 4, 8, 16, 24, 32, 48, 96}},
         {"x2idn", NULL, FAMILY_NONE, 32, 512, 0, 3334500, {2, 3, 4}},
     },
     {
         {"g5.xlarge", "g5", 4, 16, 1, 1006000, 1},
         {"g5.12xlarge", "g5", 48, 192, 4, 5672000, 4},
         {"g5.48xlarge", "g5", 192, 768, 8, 16288000, 8},
         {"g5.2xlarge", "g5", 8, 32, 1, 1212000, 0},
         {"g5.4xlarge", "g5", 16, 64, 1, 1624000, 0},
         {"g5.8xlarge", "g5", 32, 128, 1, 2448000, 0},
         {"g5.16xlarge", "g5", 64, 256, 1, 4096000, 0},
         {"g5.24xlarge", "g5", 96, 384, 4, 8144000, 0},
         {"p4d.24xlarge", "p4d", 96, 1152, 8, 21957642, 0},
         {"p5.4xlarge", "p5", 16, 256, 1, 6880000, 0},
         {"p5.48xlarge", "p5", 192, 2048, 8, 55040000, 0},
     }},
    {"current",
     PROVIDER_AZURE,
     "July 2026",
     "eastus",
     {
         {"F", "s v2", FAMILY_COMPUTE, 2, 4, 0, 84600, {1, 2, 4, 8, 16, 24, 32, 36}},
         {"D", "s v5", FAMILY_NONE, 2, 8, 0, 96000, {1, 2, 4, 8, 16, 24, 32, 48}},
         {"E", "s v5", FAMILY_MEMORY, 2, 16, 0, 126000, {1, 2, 4, 8, 10, 16, 24, 32}},
         {"NC", "ads A100 v4", FAMILY_GPU, 24, 220, 1, 3673000, {1, 2, 4}},
     },
     {
         {"E96s v5", "E", 96, 672, 0, 6048000, 0},
         {"HB120rs v3", "HB", 120, 456, 0, 3600000, 0},
         {"HB176rs v4", "HB", 176, 768, 0, 7200000, 0},
         {"HB368rs v5", "HB", 368, 448, 0, 19800000, 0},
         {"NC4as T4 v3", "NC T4", 4, 28, 1, 526000, 0},
         {"NC8as T4 v3", "NC T4", 8, 56, 1, 752000, 0},
         {"NC16as T4 v3", "NC T4", 16, 110, 1, 1204000, 0},
         {"NC64as T4 v3", "NC T4", 64, 440, 4, 4352000, 0},
         {"ND96isr H100 v5", "ND", 96, 1900, 8, 98320000, 0},
     }},
    {"2020",
     PROVIDER_AWS,
     "2020",
     "London",
     {
         {"c5", NULL, FAMILY_COMPUTE, 2, 4, 0, 60 * 1680, {1, 2, 4, 8, 18, 24, 36, 48}},
         {"r5", NULL, FAMILY_MEMORY, 2, 16, 0, 60 * 2460, {1, 2, 4, 8, 16, 24, 48}},
         {"p3", NULL, FAMILY_GPU, 8, 61, 1, 60 * 59820, {1, 4, 8}},
     },
     {{0}}},
    {"2020",
     PROVIDER_AZURE,
     "2020",
     "London",
     {
         {"F", "s v2", FAMILY_COMPUTE, 2, 4, 0, 60 * 1680, {1, 2, 4, 8, 16, 24, 32, 36}},
         {"E", " v4", FAMILY_MEMORY, 2, 16, 0, 60 * 2460, {1, 2, 4, 8, 16, 24, 32}},
         {"NC", " v3", FAMILY_GPU, 6, 112, 1, 60 * 59820, {1, 2, 4}},
     },
     {{0}}},
};

static const char *size_name(struct arena *arena, const struct series *series, uint64_t cpus)
{
    enum {
        XLARGE_CPUS = 4
    };
    if (series->suffix)
        return arena_format(arena, "%s%" PRIu64 "%s", series->name, cpus, series->suffix);
    if (cpus > XLARGE_CPUS)
        return arena_format(arena, "%s.%" PRIu64 "xlarge", series->name, cpus / XLARGE_CPUS);
    if (cpus == XLARGE_CPUS)
        return arena_format(arena, "%s.xlarge", series->name);
    return arena_format(arena, "%s.%s", series->name, cpus == 1 ? "medium" : "large");
}

static void add_series(struct catalog *catalog, const struct series *series)
{
    for (const uint8_t *size = series->multiples; *size != 0; size++) {
        uint64_t multiple = *size;
        *APPEND(catalog->instances, catalog->count) = (struct instance){
            .name = size_name(&catalog->arena, series, multiple * series->cpus),
            .series = series->name,
            .cpus = multiple * series->cpus,
            .gpus = multiple * series->gpus,
            .memory_mb = multiple * series->memory_gb * KILO,
            .hourly = multiple * MILLIONTHS(series->hourly_millionths),
            .family = series->family,
            .multiple = multiple,
        };
    }
}

static void add_single(struct catalog *catalog, const struct single_size *single)
{
    *APPEND(catalog->instances, catalog->count) = (struct instance){
        .name = single->name,
        .series = single->series,
        .cpus = single->cpus,
        .gpus = single->gpus,
        .memory_mb = single->memory_gb * KILO,
        .hourly = MILLIONTHS(single->hourly_millionths),
        .family = single->gpu_multiple > 0 ? FAMILY_GPU : FAMILY_NONE,
        .multiple = single->gpu_multiple,
    };
}

bool catalog_builtin(const char *name, enum provider provider, struct catalog *catalog)
{
    for (size_t i = 0; i < COUNT_OF(builtin_catalogs); i++) {
        const struct builtin_catalog *builtin = &builtin_catalogs[i];
        if (builtin->provider != provider || !text_equal_caseless(builtin->name, name))
            continue;
        catalog->name = builtin->name;
        catalog->date = builtin->date;
        catalog->region = builtin->region;
        for (const struct series *series = builtin->series; series->name; series++)
            add_series(catalog, series);
        for (const struct single_size *single = builtin->singles; single->name; single++)
            add_single(catalog, single);
        return currency_from_code("USD", &catalog->currency);
    }
    return false;
}

void catalog_keep_families(struct catalog *catalog)
{
    size_t kept = 0;
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->instances[i].family != FAMILY_NONE)
            catalog->instances[kept++] = catalog->instances[i];
    catalog->count = kept;
}

void catalog_free(struct catalog *catalog)
{
    free(catalog->instances);
    arena_free(&catalog->arena);
    *catalog = (struct catalog){0};
}

static const char *customer_kind(const struct instance *instance)
{
    if (instance->gpus > 0)
        return "GPU";
    return instance->memory_mb > instance->cpus * 2 * KILO ? "Mem" : "Compute";
}

struct short_text catalog_customer_name(const struct catalog *catalog,
                                        const struct instance *instance)
{
    int place = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const struct instance *other = &catalog->instances[i];
        if (text_equal(other->series, instance->series) && other->hourly < instance->hourly &&
            text_equal(customer_kind(other), customer_kind(instance)))
            place++;
    }
    if (place < 2)
        return text_short("%s(%s)", customer_kind(instance), place == 0 ? "small" : "medium");
    return text_short("%s(%.*slarge)", customer_kind(instance), place - 2, "xxxxxxxxxxxxxxxx");
}
