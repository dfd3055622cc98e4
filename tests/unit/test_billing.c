#include "check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rules/billing/formula.h"
#include "rules/billing/hostlist.h"
#include "rules/billing/placement.h"
#include "weights/design.h"
#include "weights/readers/batch_script.h"
#include "weights/readers/slurm_conf.h"

static uint64_t bill(enum billing_formula formula, const char *weights, const char *allocated)
{
    struct arena arena = {0};
    struct tres_list tres;
    struct error error;
    assert_int_equal(tres_list_parse(allocated, &arena, &tres, &error), STATUS_OK);
    uint64_t billing = formula_bill_text(formula, weights, tres);
    arena_free(&arena);
    return billing;
}

static void formulas_group_terms_differently(void **state)
{
    (void)state;
    const char *weights = "CPU=2,Mem=1G,Node=5,GRES/gpu=10,GRES/gpu:a100=20,License/matlab=100";
    const char *job = "cpu=4,mem=16G,node=1,gres/gpu=2,gres/gpu:a100=2,license/matlab=1";
    assert_int_equal(bill(FORMULA_SUM, weights, job), 8 + 16 + 5 + 20 + 40 + 100);
    assert_int_equal(bill(FORMULA_MAX_TRES, weights, job), 40 + 100);
    assert_int_equal(bill(FORMULA_MAX_TRES_GRES, weights, job), 16 + 20 + 40 + 100);
}

static void cpus_weigh_one_only_without_weights(void **state)
{
    (void)state;
    assert_int_equal(bill(FORMULA_SUM, "", "cpu=128,mem=1T"), 128);
    assert_int_equal(bill(FORMULA_SUM, "gres/gpu=1", "cpu=128"), 0);
}

static void billing_is_truncated_as_a_double(void **state)
{
    (void)state;
    assert_int_equal(bill(FORMULA_SUM, "cpu=0.9", "cpu=1"), 0);
    assert_int_equal(bill(FORMULA_SUM, "cpu=0.29", "cpu=100"), 28);
    assert_int_equal(bill(FORMULA_MAX_TRES, "CPU=1000.0,Mem=182044.0T", "cpu=1,mem=46080M"), 7999);
    /* Slurm adds cpu, mem, node, however they are written: (0.7 + 0.2) + 0.1 is just below 1. */
    assert_int_equal(bill(FORMULA_SUM, "node=0.1,mem=0.2,cpu=0.7", "cpu=1,mem=1M,node=1"), 0);
    assert_int_equal(bill(FORMULA_SUM, "node=0.7,mem=0.2,cpu=0.1", "cpu=1,mem=1M,node=1"), 1);
}

static void suffixes_divide_and_the_last_duplicate_wins(void **state)
{
    (void)state;
    assert_int_equal(bill(FORMULA_SUM, "mem=1K", "mem=3M"), 3);
    assert_int_equal(bill(FORMULA_SUM, "mem=1gb", "mem=3G"), 3);
    assert_int_equal(bill(FORMULA_SUM, "mem=1024P", "mem=3T"), 3);
    assert_int_equal(bill(FORMULA_SUM, "cpu=2048k", "cpu=3"), 6);
    assert_int_equal(bill(FORMULA_SUM, "cpu=1,,CPU=7", "cpu=3"), 21);
}

static void bad_strings_are_refused_with_the_item(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cpu=1,mem=0,5G", "'5G': expected TRES=NUMBER"},
        {"cpu=1, mem=1G", "' mem=1G': Slurm would take the space"},
        {"\"cpu=1\"", "the quote"},
        {"cpu=1,gpu=2", "'gpu=2': there is no such TRES; write GRES/gpu"},
        {"TRESBillingWeights=cpu=1", "give only what follows"},
        {"cpu=", "not a number"},
        {"cpu=nan", "not a number"},
        {"cpu=inf", "out of range"},
        {"cpu=-1", "negative"},
        {"mem=1X", "only K, M, G, T or P"},
        {"cpu=1T", "overflows"},
        {"mem=1G;cpu=1", "would ignore ';cpu=1'"},
        {"cpu=1,CPU=2", "'CPU=2': cpu is given twice"},
        {"energy=1", "overflow"},
        {"billing=1", "has no weight"},
        {"gres/gpu:h100=1", "AccountingStorageTRES does not have gres/gpu:h100"},
        {",", "nothing but commas"},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(weights_validate(cases[i][0], "gres/gpu", &error), STATUS_FAILED);
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error.message);
    }
    assert_int_equal(weights_validate("CPU=1,Mem=.25GB,GRES/GPU=1e1", "gres/gpu", &error),
                     STATUS_OK);
}

static uint64_t next_random(uint64_t *seed, uint64_t below)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed >> 33) % below;
}

static void node_share_bills_every_part_its_share(void **state)
{
    (void)state;
    uint64_t seed = 6;
    for (int round = 0; round < 100; round++) {
        struct arena arena = {0};
        struct node_shape shape = {.cpus = 4 * (1 + next_random(&seed, 48)),
                                   .memory_mb = 4 * (500 + next_random(&seed, 1500000)),
                                   .gres = shape_parse_gres("gpu:a100:4", &arena)};
        uint64_t whole = 1 + next_random(&seed, 3000000);
        const char *weights =
            design_node_share(&shape, ratio_whole(whole), RATIO_NONE, FORMULA_MAX_TRES, &arena);
        for (uint64_t quarters = 1; quarters <= 4; quarters++) {
            const struct tres_list parts[] = {
                shape_part(&shape, shape.cpus * quarters / 4, 0, 0, &arena),
                shape_part(&shape, 0, shape.memory_mb * quarters / 4, 0, &arena),
                shape_part(&shape, 0, 0, quarters, &arena),
            };
            for (size_t i = 0; i < COUNT_OF(parts); i++)
                assert_int_equal(formula_bill_text(FORMULA_MAX_TRES, weights, parts[i]),
                                 whole * quarters / 4);
        }
        arena_free(&arena);
    }
}

static void a_whole_node_adds_up_in_every_formula(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct node_shape shape = {
        .cpus = 24, .memory_mb = 190464, .gres = shape_parse_gres("gpu:4", &arena)};
    for (enum billing_formula formula = FORMULA_SUM; formula <= FORMULA_MAX_TRES_GRES; formula++) {
        const char *weights =
            design_node_share(&shape, ratio_whole(91228), ratio_of(1, 4), formula, &arena);
        assert_int_equal(formula_bill_text(formula, weights, shape_whole(&shape, &arena)), 91228);
    }
    arena_free(&arena);
}

static void the_unit_price_is_a_power_of_ten(void **state)
{
    (void)state;
    assert_string_equal(ratio_text_exact(design_unit_price(ratio_of(943, 10000))).text, "0.00001");
    assert_string_equal(ratio_text_exact(design_unit_price(ratio_of(1, 10))).text, "0.0001");
    assert_false(ratio_is_valid(design_unit_price(ratio_whole(0))));
}

static enum status collect(void *context, const char *name, struct error *error)
{
    (void)error;
    buffer_separate(context, " ");
    buffer_add_text(context, name);
    return STATUS_OK;
}

static void host_lists_expand(void **state)
{
    (void)state;
    struct buffer names = {0};
    struct error error;
    assert_int_equal(hostlist_each("login,n[08-10,3],r[1-2]c[9-10]-ib", collect, &names, &error),
                     STATUS_OK);
    assert_string_equal(buffer_text(&names),
                        "login n08 n09 n10 n3 r1c9-ib r1c10-ib r2c9-ib r2c10-ib");
    static const char *const bad[] = {"n[1-2", "n1]", "n[2-1]", "n[]", "n[a]", "n[1,]", "n[1[2]]"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(hostlist_each(bad[i], collect, &names, &error), STATUS_FAILED);
    buffer_free(&names);
}

static struct snapshot *one_partition(const char *cluster_line, const char *partition_keys)
{
    char *text = memory_format("%s\nNodeName=n[1-2] CPUs=32 RealMemory=90000 Gres=gpu:a100:4\n"
                               "PartitionName=p Nodes=ALL %s\n",
                               cluster_line, partition_keys);
    struct snapshot *snapshot = NULL;
    struct error error;
    assert_int_equal(slurm_conf_parse(text, NULL, &snapshot, &error), STATUS_OK);
    free(text);
    return snapshot;
}

/* The CPUs that a job is given or, if it is refused, why. */
static struct error outcome(const char *cluster_line, const char *partition_keys,
                            const char *options)
{
    struct snapshot *snapshot = one_partition(cluster_line, partition_keys);
    struct job_request request = {0};
    struct placement placement;
    struct error result;
    assert_int_equal(script_parse_options(options, &request, &result), STATUS_OK);
    struct tariff tariff = tariff_of(snapshot, snapshot->partitions, &request.arena);
    if (placement_find(snapshot, &tariff, &request, &request.arena, &placement, &result) ==
        STATUS_OK)
        error_format(&result, "%s CPUs",
                     text_grouped(tres_list_count(placement.allocated, "cpu")).text);
    request_free(&request);
    snapshot_release(snapshot);
    return result;
}

static void memory_limits_refuse_a_job_or_add_cpus(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"", "MaxMemPerNode=16000", "--mem 16000", "1 CPUs"},
        {"", "MaxMemPerNode=16000", "--mem 16001",
         "it asks for 16001 MB on a node, and MaxMemPerNode is 16000"},
        {"MaxMemPerNode=16000", "", "--mem 0", "it asks for 90000 MB"},
        {"MaxMemPerNode=16000", "", "", "with no --mem it asks for 90000 MB"},
        {"MaxMemPerNode=16000", "", "-n 12 --mem-per-cpu 2000", "12 CPUs"},
        {"MaxMemPerNode=16000", "", "-N 1 -n 12 --mem-per-cpu 2000", "it asks for 24000 MB"},
        {"MaxMemPerNode=16000", "", "--exclusive --mem-per-cpu 2000", "it asks for 64000 MB"},
        {"MaxMemPerNode=16000", "DefMemPerCPU=2000", "-G 1 --mem-per-gpu 20G", "1 CPUs"},
        {"MaxMemPerNode=16000", "MaxMemPerCPU=4000", "--mem 20000", "5 CPUs"},
        {"MaxMemPerNode=16000", "MaxMemPerNode=UNLIMITED", "--mem 20000", "1 CPUs"},
        {"MaxMemPerCPU=3000", "MaxMemPerNode=16000", "--mem 16000", "1 CPUs"},
        {"MaxMemPerCPU=3000", "MaxMemPerCPU=0", "--mem 16000", "1 CPUs"},
        {"MaxMemPerCPU=3000", "DefMemPerNode=9000 DefMemPerGPU=7000", "--gres gpu:3", "3 CPUs"},
        {"MaxMemPerCPU=4000", "", "--gres gpu:2 --mem-per-gpu 2G", "23 CPUs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct error result = outcome(cases[i][0], cases[i][1], cases[i][2]);
        if (!text_starts_with(result.message, cases[i][3]))
            fail_msg("case %zu: %s", i, result.message);
    }
}

static void without_the_formula_only_what_it_cannot_change_has_a_price(void **state)
{
    (void)state;
    struct snapshot *snapshot = one_partition("", "");
    struct arena arena = {0};
    snapshot->policy = (struct policy){0};
    const struct tariff unweighted = tariff_of(snapshot, snapshot->partitions, &arena);
    const struct node_shape *shape = unweighted.shapes.items;
    assert_int_equal(lround(tariff_units(&unweighted, shape).node), 32);

    struct tariff tariff = tariff_reweighted(&unweighted, "CPU=1,GRES/gpu=8", &arena);
    struct unit_billing units = tariff_units(&tariff, shape);
    assert_true(units.is_node_unknown && isnan(units.node));
    assert_int_equal(lround(units.gpu), 8);

    tariff = tariff_reweighted(&unweighted, "GRES/gpu=8,GRES/gpu:a100=8", &arena);
    units = tariff_units(&tariff, shape);
    assert_true(units.is_gpu_unknown && isnan(units.gpu));
    arena_free(&arena);
    snapshot_release(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_group_terms_differently),
        cmocka_unit_test(cpus_weigh_one_only_without_weights),
        cmocka_unit_test(billing_is_truncated_as_a_double),
        cmocka_unit_test(suffixes_divide_and_the_last_duplicate_wins),
        cmocka_unit_test(bad_strings_are_refused_with_the_item),
        cmocka_unit_test(node_share_bills_every_part_its_share),
        cmocka_unit_test(a_whole_node_adds_up_in_every_formula),
        cmocka_unit_test(the_unit_price_is_a_power_of_ten),
        cmocka_unit_test(host_lists_expand),
        cmocka_unit_test(memory_limits_refuse_a_job_or_add_cpus),
        cmocka_unit_test(without_the_formula_only_what_it_cannot_change_has_a_price),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
