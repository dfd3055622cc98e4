/* The instance types that jobs are fitted to, with their prices. */
#ifndef BUDGETTOP_CLOUD_CATALOG_H
#define BUDGETTOP_CLOUD_CATALOG_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/money.h"
#include "cloud/provider.h"

/* Prices are whole billionths of the currency an hour, so that a job's cost is an exact integer. */
#define PRICE_SCALE INT64_C(1000000000)

/* The three series that --fit family chooses from. */
enum family {
    FAMILY_NONE,
    FAMILY_COMPUTE,
    FAMILY_MEMORY,
    FAMILY_GPU,
};

struct instance {
    const char *name;
    const char *series; /* "c7i"; "" if it is not known */
    uint64_t cpus;
    uint64_t gpus;
    uint64_t memory_mb; /* 1024 to the GB */
    uint64_t hourly;    /* in PRICE_SCALE */
    enum family family;
    uint64_t multiple;  /* of its family's base instance */
    bool is_restricted; /* Arm, or its CPUs are burstable or partly disabled */
};

/* A zeroed catalogue is empty. The members of a family are adjacent, smallest first. */
struct catalog {
    const char *name;
    const char *date; /* "" if it is not stated, as for the region */
    const char *region;
    struct currency currency;
    struct instance *instances;
    size_t count;
    size_t unpriced_rows; /* of a file */
    struct arena arena;
};

/* Fills an empty catalogue with "current" or "2020". False for any other name. */
bool catalog_builtin(const char *name, enum provider provider, struct catalog *catalog);
/* These two fill an empty catalogue from CSV. The caller frees it even after a failure. */
enum status catalog_load(const char *path, struct catalog *catalog, struct error *error);
enum status catalog_parse(const char *text, struct catalog *catalog, struct error *error);
/* Drops the sizes that --fit family never uses, so that --customer-facing does not count them. */
void catalog_keep_families(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/* The name for --customer-facing, such as "GPU(large)": its kind, and its rank in its series. */
struct short_text catalog_customer_name(const struct catalog *catalog,
                                        const struct instance *instance);

#endif
