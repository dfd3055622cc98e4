#include "check.h"

#include "cloud/fit.h"

enum {
    TRIALS = 3000
};

static uint64_t random_below(uint64_t *seed, uint64_t end)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (*seed >> 33) % end;
}

static struct demand random_demand(uint64_t *seed)
{
    uint64_t cpus = 1 + random_below(seed, UINT64_C(1) << random_below(seed, 10));
    uint64_t memory_gb = random_below(seed, UINT64_C(1) << random_below(seed, 13));
    return (struct demand){
        .cpus = cpus,
        .gpus = random_below(seed, 4) == 0 ? random_below(seed, 20) : 0,
        .nodes = 1 + random_below(seed, 3) * random_below(seed, 4),
        .memory = memory_gb * KILO * MEMORY_SCALE + random_below(seed, 2),
    };
}

static bool holds(const struct instance *instance, uint64_t count, const struct demand *demand)
{
    return count * instance->cpus >= demand->cpus && count * instance->gpus >= demand->gpus &&
           count * instance->memory_mb * MEMORY_SCALE >= demand->memory;
}

static void check_cheapest(const struct catalog *catalog, struct fit fit,
                           const struct demand *demand, bool any_nodes)
{
    assert_true(holds(fit.instance, fit.count, demand));
    assert_true(any_nodes || fit.count >= demand->nodes);
    bool is_split = fit.count > demand->nodes;
    for (size_t i = 0; i < catalog->count; i++) {
        const struct instance *other = &catalog->instances[i];
        uint64_t cheaper_count = (fit.count * fit.instance->hourly - 1) / other->hourly;
        if (any_nodes)
            assert_false(holds(other, cheaper_count, demand));
        else if (is_split && demand->gpus == 0 && other->gpus > 0)
            assert_false(holds(other, demand->nodes, demand));
        else
            assert_false((cheaper_count >= fit.count && holds(other, fit.count, demand)) ||
                         (is_split && holds(other, fit.count - 1, demand)));
    }
    assert_true(any_nodes || !is_split || demand->gpus > 0 || fit.instance->gpus == 0);
}

static void nothing_cheaper_holds_the_job(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int variant = 0; variant < 2 * PROVIDER_COUNT; variant++) {
        struct catalog catalog = {0};
        assert_true(catalog_builtin("current", (enum provider)(variant / 2), &catalog));
        struct fitter *fitter = fitter_new(&catalog, FIT_CHEAPEST, variant % 2 == 1);
        for (int trial = 0; trial < TRIALS; trial++) {
            struct demand demand = random_demand(&seed);
            check_cheapest(&catalog, fitter_fit(fitter, &demand), &demand, variant % 2 == 1);
        }
        fitter_free(fitter);
        catalog_free(&catalog);
    }
}

static void no_task_is_split_and_nothing_cheaper_keeps_them_whole(void **state)
{
    (void)state;
    uint64_t seed = 2;
    struct catalog catalog = {0};
    assert_true(catalog_builtin("current", PROVIDER_AWS, &catalog));
    struct fitter *fitter = fitter_new(&catalog, FIT_CHEAPEST, true);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct demand demand = random_demand(&seed);
        demand.tasks = 1 + random_below(&seed, 12);
        demand.task_mb = 1 + random_below(&seed, KILO << random_below(&seed, 10));
        demand.memory = demand.tasks * demand.task_mb * MEMORY_SCALE;
        const struct fit fit = fitter_fit(fitter, &demand);
        assert_true(holds(fit.instance, fit.count, &demand));
        assert_true(fit.instance->memory_mb / demand.task_mb * fit.count >= demand.tasks);
        for (size_t i = 0; i < catalog.count; i++) {
            const struct instance *other = &catalog.instances[i];
            const uint64_t count = (fit.count * fit.instance->hourly - 1) / other->hourly;
            assert_false(holds(other, count, &demand) &&
                         other->memory_mb / demand.task_mb * count >= demand.tasks);
        }
    }
    fitter_free(fitter);
    catalog_free(&catalog);
}

/* The calculator's search, one count at a time, for AWS's compute family of 2020. */
static void search(uint64_t units, uint64_t nodes, uint64_t *count, uint64_t *multiple)
{
    static const uint64_t multiples[] = {1, 2, 4, 8, 18, 24, 36, 48};
    for (*count = nodes;; ++*count) {
        for (size_t i = 0; i < COUNT_OF(multiples); i++) {
            *multiple = multiples[i];
            if (units == *count * *multiple || units < *count || (*count == 1 && units < *multiple))
                return;
        }
    }
}

static void the_family_fit_is_the_calculators_search(void **state)
{
    (void)state;
    struct catalog catalog = {0};
    assert_true(catalog_builtin("2020", PROVIDER_AWS, &catalog));
    struct fitter *fitter = fitter_new(&catalog, FIT_FAMILY, false);
    for (uint64_t cpus = 1; cpus <= 500; cpus++) {
        for (uint64_t nodes = 1; nodes <= 12; nodes++) {
            uint64_t count = 0;
            uint64_t multiple = 0;
            search((cpus + 1) / 2, nodes, &count, &multiple);
            struct fit fit = fitter_fit(fitter, &(struct demand){.cpus = cpus, .nodes = nodes});
            assert_int_equal(fit.count, count);
            assert_int_equal(fit.instance->multiple, multiple);
            assert_int_equal(fit.is_larger, count * multiple > (cpus + 1) / 2);
        }
    }
    struct demand edge = {.cpus = 2, .nodes = 1, .memory = 4000 * MEMORY_SCALE};
    assert_string_equal(fitter_fit(fitter, &edge).instance->name, "c5.large");
    edge.memory++;
    assert_string_equal(fitter_fit(fitter, &edge).instance->name, "r5.large");
    fitter_free(fitter);
    catalog_free(&catalog);
}

static void a_catalogue_is_read_as_people_save_it(void **state)
{
    (void)state;
    static const char *const files[] = {
        "instance,price_hour,vcpus,ram_gib\nsmall,0.25,4,7.5\n",
        "Our prices\r\n\r\nName;Memory GiB;CPUs;Price\r\n;;;\r\nsmall;7,5;4;0,25",
        "\"INSTANCE\"\t\"vcpus\"\tram_gib\tprice\tgpus\n small \t4.0\t7.5\t$0.25\tNULL\n",
        "name;price;cpus;ram_gib\nsmall;,25;4;7,5\n",
        "instance,price,vcpus,ram_gib\nsmall,2.5E-01,4e0,0.75e+1\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct catalog catalog = {0};
        struct error error;
        assert_int_equal(catalog_parse(files[i], &catalog, &error), STATUS_OK);
        assert_int_equal(catalog.count, 1);
        assert_string_equal(catalog.instances[0].name, "small");
        assert_int_equal(catalog.instances[0].hourly, PRICE_SCALE / 4);
        assert_int_equal(catalog.instances[0].cpus, 4);
        assert_int_equal(catalog.instances[0].memory_mb, 7680);
        catalog_free(&catalog);
    }
}

static void thousands_are_read_only_where_they_are_certain(void **state)
{
    (void)state;
    static const char *const files[] = {
        "name,price,cpus,ram_gib\na,1,2,\"1,536.0\"\n",
        "name;price;cpus;ram_gib\na;1;2;1.536,0\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct catalog catalog = {0};
        struct error error;
        assert_int_equal(catalog_parse(files[i], &catalog, &error), STATUS_OK);
        assert_int_equal(catalog.instances[0].memory_mb, 1536 * KILO);
        catalog_free(&catalog);
    }
}

static void a_price_may_have_three_decimals(void **state)
{
    (void)state;
    static const char *const files[] = {
        "name,price,cpus,ram_gib\na,1.024,2,4\n",
        "name;price;cpus;ram_gib\na;1,024;2;4\n",
        "name;price;cpus;ram_gib\na;1.024;2;4\n",
        "name\tprice\tcpus\tram_gib\na\t1.024\t2\t4\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct catalog catalog = {0};
        struct error error;
        assert_int_equal(catalog_parse(files[i], &catalog, &error), STATUS_OK);
        assert_int_equal(catalog.instances[0].hourly, PRICE_SCALE / 1000 * 1024);
        catalog_free(&catalog);
    }
}

static void a_bad_catalogue_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"name,price,cpus\na,1,2\n", "no header"},
        {"name,price,cpus,ram_gib\na,0,2,4\n", "no instance has a price"},
        {"name,price,cpus,ram_gib\na,1,2,4\nb,0,25,2,4\n", "line 3: the row has more cells"},
        {"name,price,cpus,ram_gib\na,1,2,\"1,024\"\n", "line 2: ram_gib \"1,024\""},
        {"name;price;cpus;ram_gib\na;0,5;2;1.024\n", "line 2: ram_gib \"1.024\""},
        {"name;price;cpus;ram_gib\na;0.5;2;4\nb;1;2;1,024\n", "line 3: ram_gib \"1,024\""},
        {"name,price,cpus,ram_gib\na,1,0,4\n", "needs a name, CPUs and memory"},
        {"name,price,cpus,ram_gib,region\na,1,2,4,x\na,2,2,4,y\n", "a catalogue has one"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct catalog catalog = {0};
        struct error error;
        assert_int_equal(catalog_parse(cases[i][0], &catalog, &error), STATUS_FAILED);
        assert_non_null(strstr(error.message, cases[i][1]));
        catalog_free(&catalog);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_cheaper_holds_the_job),
        cmocka_unit_test(no_task_is_split_and_nothing_cheaper_keeps_them_whole),
        cmocka_unit_test(the_family_fit_is_the_calculators_search),
        cmocka_unit_test(a_catalogue_is_read_as_people_save_it),
        cmocka_unit_test(thousands_are_read_only_where_they_are_certain),
        cmocka_unit_test(a_price_may_have_three_decimals),
        cmocka_unit_test(a_bad_catalogue_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
