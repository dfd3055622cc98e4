#include <math.h>

#include "check.h"
#include "cluster/slurm_json.h"

#define ABSENT UINT64_C(12345)

static uint64_t count_of(const char *json)
{
    cJSON *item = cJSON_Parse(json);
    uint64_t count = ABSENT;

    assert_non_null(item);
    slurm_json_count(item, "", &count);
    cJSON_Delete(item);
    return count;
}

static void unset_unlimited_and_zero_differ_in_both_shapes(void **state)
{
    (void)state;
    assert_int_equal(count_of("0"), 0);
    assert_int_equal(count_of("{\"set\": true, \"infinite\": false, \"number\": 0}"), 0);
    assert_int_equal(count_of("null"), ABSENT);
    assert_int_equal(count_of("-2"), ABSENT);
    assert_int_equal(count_of("\"nan\""), ABSENT);
    assert_int_equal(count_of("{\"set\": false, \"infinite\": false, \"number\": 0}"), ABSENT);
    assert_int_equal(count_of("-1"), UNLIMITED);
    assert_int_equal(count_of("\"inf\""), UNLIMITED);
    assert_int_equal(count_of("{\"set\": false, \"infinite\": true, \"number\": 0}"), UNLIMITED);
}

static void large_counts_stay_exact(void **state)
{
    (void)state;
    assert_int_equal(count_of("119.9"), 119);
    assert_int_equal(count_of("\"9007199254740993\""), UINT64_C(9007199254740993));
    assert_int_equal(count_of("{\"set\": true, \"number\": \"9007199254740993.5\"}"),
                     UINT64_C(9007199254740993));
    assert_int_equal(count_of("\"-9223372036854771712\""), (UINT64_C(1) << 63) + 4096);
    assert_int_equal(count_of("\"99999999999999999999\""), ABSENT);
    assert_int_equal(count_of("1e30"), ABSENT);
}

static void a_run_has_its_label_memory_and_energy(void **state)
{
    cJSON *row = cJSON_Parse(
        "{\"job_id\": 23, \"array\": {\"job_id\": 20, \"task_id\": {\"set\": true, \"number\": 0}},"
        " \"state\": {\"current\": [\"TIMEOUT\"]}, \"time\": {\"elapsed\": 60, \"start\": 100},"
        " \"tres\": {\"requested\": [{\"type\": \"mem\", \"name\": null, \"count\": 2048}],"
        "  \"allocated\": [{\"type\": \"energy\", \"count\": -2},"
        "   {\"type\": \"gres\", \"name\": \"gpu\", \"count\": 2}]},"
        " \"steps\": [{\"tasks\": {\"count\": 4}, \"nodes\": {\"count\": 2},"
        "  \"tres\": {\"requested\": {\"max\": [{\"type\": \"mem\", \"count\": 1048576}]}}}]}");
    struct arena arena = {0};
    struct job_run run;
    struct error error;

    (void)state;
    assert_int_equal(slurm_json_job_run(row, &arena, &run, &error), STATUS_OK);
    assert_string_equal(run.label, "20_0");
    assert_string_equal(run.state, "TIMEOUT");
    assert_int_equal(tres_list_count(run.allocated, "gres/gpu"), 2);
    assert_int_equal(run.requested_mem_mb, 2048);
    assert_int_equal(run.measured.step_kb, 4096);
    assert_int_equal(run.measured.node_kb, 2048);
    assert_int_equal(run.measured.task_kb, 1024);
    assert_int_equal(run.energy_joules, 0);
    assert_true(isnan(slurm_json_real(row, "time.end")));
    assert_int_equal(slurm_json_job_run(slurm_json_at(row, "time"), &arena, &run, &error),
                     STATUS_FAILED);
    arena_free(&arena);
    cJSON_Delete(row);
}

static void a_requeued_run_is_not_pending(void **state)
{
    cJSON *row = cJSON_Parse("{\"job_id\": 1, \"time\": {\"elapsed\": 60},"
                             " \"state\": {\"current\": [\"PENDING\", \"REQUEUED\"]}}");
    struct arena arena = {0};
    struct job_run run;
    struct error error;

    (void)state;
    assert_int_equal(slurm_json_job_run(row, &arena, &run, &error), STATUS_OK);
    assert_string_equal(run.state, "REQUEUED");
    arena_free(&arena);
    cJSON_Delete(row);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unset_unlimited_and_zero_differ_in_both_shapes),
        cmocka_unit_test(large_counts_stay_exact),
        cmocka_unit_test(a_run_has_its_label_memory_and_energy),
        cmocka_unit_test(a_requeued_run_is_not_pending),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
