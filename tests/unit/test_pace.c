#include "check.h"

#include "base/counts.h"
#include "config/config.h"
#include "source/worker/pace.h"

#define START_MS INT64_C(1000000)
#define HOUR_MS INT64_C(3600000)

struct cluster_costs {
    struct poll_cost ordinary;
    struct poll_cost sweep;
};

struct tres_sum {
    int polls;
    int sweeps;
    int64_t read_ms;
    int64_t now_ms;
};

static const struct cluster_costs small = {{2000, 1000, 20, 5}, {900000, 1000, 20, 5}};
static const struct cluster_costs national = {{110000, 90000, 60000, 10000},
                                              {2000000, 1500000, 60000, 10000}};

static struct pace new_pace(bool reads_in_parts)
{
    return (struct pace){
        .shortest_ms = 3000, .reads_in_parts = reads_in_parts, .active_at_ms = START_MS};
}

static enum poll_kind poll_once(struct pace *pace, struct cluster_costs costs,
                                struct tres_sum *tally)
{
    int64_t due_ms = pace_due_ms(pace, tally->now_ms);
    tally->now_ms = signed_larger(due_ms, tally->now_ms);
    enum poll_kind kind = pace_begin(pace, tally->now_ms);
    struct poll_cost cost = kind == POLL_SWEEP ? costs.sweep : costs.ordinary;
    tally->polls++;
    tally->sweeps += kind == POLL_SWEEP;
    tally->read_ms += cost.read_us / 1000;
    pace_succeeded(pace, kind, cost, tally->now_ms);
    return kind;
}

static struct tres_sum run_for_an_hour(struct cluster_costs costs, bool is_watched)
{
    struct pace pace = new_pace(true);
    struct tres_sum tally = {.now_ms = START_MS};
    while (tally.now_ms < START_MS + HOUR_MS) {
        poll_once(&pace, costs, &tally);
        if (is_watched)
            pace.active_at_ms = tally.now_ms;
    }
    return tally;
}

static void a_small_cluster_is_swept_every_time_even_on_a_slow_host(void **state)
{
    (void)state;
    struct tres_sum tally = run_for_an_hour(small, true);
    assert_int_equal(tally.sweeps, 1201);
    assert_int_equal(tally.polls, 1202);
}

static void a_large_cluster_costs_its_controller_under_a_hundredth(void **state)
{
    (void)state;
    struct tres_sum tally = run_for_an_hour(national, true);
    int64_t controller_ms = tally.read_ms * 2 / 3;
    assert_in_range(controller_ms, HOUR_MS / 200, HOUR_MS / 100);
    assert_in_range(tally.sweeps, 2, 10);
}

static void an_idle_worker_uses_under_a_third_of_a_hundredth(void **state)
{
    (void)state;
    struct pace pace = new_pace(true);
    struct tres_sum tally = {.now_ms = START_MS};
    while (!pace.has_swept)
        poll_once(&pace, national, &tally);
    int64_t cpu_us = 0;
    while (tally.now_ms < START_MS + HOUR_MS) {
        const bool is_sweep = poll_once(&pace, national, &tally) == POLL_SWEEP;
        cpu_us += is_sweep ? national.sweep.cpu_us : national.ordinary.cpu_us;
        /* Not so idle that it slows down further. */
        pace.active_at_ms = tally.now_ms - 60000;
    }
    assert_in_range(cpu_us / 1000, HOUR_MS / 1000, HOUR_MS / 300);
    assert_true(tally.sweeps > 1);
}

static void a_small_cluster_is_polled_every_five_seconds_even_with_no_keys(void **state)
{
    (void)state;
    struct config *config = config_new();
    for (int reads_in_parts = 0; reads_in_parts <= 1; reads_in_parts++) {
        struct pace pace = new_pace(reads_in_parts);
        struct tres_sum tally = {.now_ms = START_MS};
        pace.shortest_ms = config->poll_seconds * 1000;
        while (tally.now_ms < START_MS + 2 * HOUR_MS) {
            int64_t last_ms = tally.now_ms;
            poll_once(&pace, small, &tally);
            assert_in_range(tally.now_ms - last_ms + small.sweep.read_us / 1000, 0, 5000);
        }
    }
    config_free(config);
}

static void a_large_cluster_is_polled_less_after_a_quarter_hour_until_the_next_key(void **state)
{
    (void)state;
    static const struct cluster_costs large = {{50000, 1000, 12000, 0}, {400000, 1000, 12000, 0}};
    const int64_t idle_at_ms = START_MS + HOUR_MS / 4;
    struct pace pace = new_pace(true);
    struct tres_sum tally = {.now_ms = START_MS};
    while (!pace.has_swept)
        poll_once(&pace, large, &tally);
    assert_int_equal(pace_due_ms(&pace, idle_at_ms - 1), START_MS + 6000);
    assert_int_equal(pace_due_ms(&pace, idle_at_ms), START_MS + 24000);
    pace.active_at_ms = idle_at_ms;
    assert_int_equal(pace_due_ms(&pace, idle_at_ms), START_MS + 6000);
}

static void accounts_come_first_and_a_refresh_ends_in_a_sweep(void **state)
{
    (void)state;
    struct pace pace = new_pace(true);
    struct tres_sum tally = {.now_ms = START_MS};
    assert_int_equal(poll_once(&pace, national, &tally), POLL_FIRST);
    assert_int_equal(poll_once(&pace, national, &tally), POLL_ORDINARY);
    assert_int_equal(poll_once(&pace, national, &tally), POLL_SWEEP);
    assert_int_equal(tally.now_ms, START_MS);

    tally.now_ms += 60000;
    pace_request_poll(&pace, true, tally.now_ms);
    assert_int_equal(poll_once(&pace, national, &tally), POLL_ORDINARY);
    assert_int_equal(poll_once(&pace, national, &tally), POLL_SWEEP);
    pace_request_poll(&pace, true, tally.now_ms);
    assert_int_equal(poll_once(&pace, national, &tally), POLL_ORDINARY);
    assert_true(pace_due_ms(&pace, tally.now_ms) > tally.now_ms);
}

static void failures_back_off_to_fifteen_seconds(void **state)
{
    (void)state;
    static const int64_t pauses_ms[] = {1000, 2000, 4000, 8000};
    struct pace pace = new_pace(true);
    for (int i = 0; i < 100; i++) {
        pace_failed(&pace, START_MS);
        assert_int_equal(pace_due_ms(&pace, START_MS) - START_MS, i < 4 ? pauses_ms[i] : 15000);
    }
}

static void a_costly_whole_read_waits_for_a_request(void **state)
{
    (void)state;
    struct pace pace = new_pace(false);
    struct tres_sum tally = {.now_ms = START_MS};
    assert_int_equal(poll_once(&pace, national, &tally), POLL_SWEEP);
    assert_true(pace_polls_only_when_asked(&pace));
    assert_true(pace_due_ms(&pace, START_MS) == PACE_NEVER);
    pace_request_poll(&pace, true, START_MS);
    assert_int_equal(poll_once(&pace, national, &tally), POLL_SWEEP);
    assert_true(pace_due_ms(&pace, START_MS) == PACE_NEVER);
}

static const struct poll_cost thirty_seconds = {.read_us = 30000000};

static void a_read_that_overruns_is_tried_once_more_and_then_on_request(void **state)
{
    (void)state;
    struct pace pace = new_pace(false);
    struct tres_sum tally = {.now_ms = START_MS};
    pace_overran(&pace, thirty_seconds, START_MS);
    assert_int_equal(pace_due_ms(&pace, START_MS), START_MS + 300000);
    pace_overran(&pace, thirty_seconds, START_MS);
    assert_true(pace_due_ms(&pace, START_MS) == PACE_NEVER);

    /* An outage is retried, but its end does not make the read cheap. */
    pace_failed(&pace, START_MS);
    assert_int_equal(pace_due_ms(&pace, START_MS), START_MS + 1000);
    pace_overran(&pace, thirty_seconds, START_MS);
    assert_true(pace_due_ms(&pace, START_MS) == PACE_NEVER);

    pace_request_poll(&pace, true, START_MS);
    poll_once(&pace, small, &tally);
    assert_int_equal(pace_due_ms(&pace, START_MS), START_MS + 3000);
}

static void an_overrun_is_judged_by_the_size_last_seen(void **state)
{
    (void)state;
    const struct cluster_costs *sizes[] = {&small, &national};
    const int64_t due_ms[] = {START_MS + 1000, PACE_NEVER};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct pace pace = new_pace(false);
        poll_once(&pace, *sizes[i], &(struct tres_sum){.now_ms = START_MS});
        pace_overran(&pace, thirty_seconds, START_MS);
        assert_int_equal(pace_due_ms(&pace, START_MS), due_ms[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_cluster_is_swept_every_time_even_on_a_slow_host),
        cmocka_unit_test(a_large_cluster_costs_its_controller_under_a_hundredth),
        cmocka_unit_test(an_idle_worker_uses_under_a_third_of_a_hundredth),
        cmocka_unit_test(a_small_cluster_is_polled_every_five_seconds_even_with_no_keys),
        cmocka_unit_test(a_large_cluster_is_polled_less_after_a_quarter_hour_until_the_next_key),
        cmocka_unit_test(accounts_come_first_and_a_refresh_ends_in_a_sweep),
        cmocka_unit_test(failures_back_off_to_fifteen_seconds),
        cmocka_unit_test(a_costly_whole_read_waits_for_a_request),
        cmocka_unit_test(a_read_that_overruns_is_tried_once_more_and_then_on_request),
        cmocka_unit_test(an_overrun_is_judged_by_the_size_last_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
