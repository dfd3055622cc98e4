/* The sandbox keeps Slurm's rules. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "check.h"
#include "cluster/setting.h"
#include "rules/freeze.h"
#include "support/fixture.h"
#include "support/sandbox_load.h"
#include "support/simulated.h"

/* Wednesday 23 December 2026, 00:00 UTC. */
#define OPENING "1797984000"
#define KILLING "'is_known':true,'is_multifactor':true,'enforces_limits':true"

static struct source *open_json(const char *json, struct buffer *assumptions)
{
    struct snapshot *snapshot = fixture_snapshot(json);
    struct source *source = sandbox_open(snapshot, 0, assumptions);

    snapshot_release(snapshot);
    return source;
}

static struct source *open_lab(const char *policy)
{
    char *json = memory_format(
        "{'cluster':{'name':'lab','taken_at':" OPENING ",'tres_names':'cpu,mem,billing'},"
        "'policy':{%s,'calc_period_seconds':300},"
        "'holders':[{'account':'root'},{'account':'science','parent_account':'root'},"
        "{'account':'chem','parent_account':'science'},{'account':'bio','parent_account':'science'}"
        ","
        "{'kind':'user','account':'chem','user':'ana'},{'kind':'user','account':'bio','user':'ben'}"
        ","
        "{'kind':'qos','qos':'grant','no_decay':true},"
        "{'kind':'qos','qos':'cheap','usage_factor':0.5}],"
        "'partitions':[{'name':'thin','billing_weights':'CPU=10',"
        "'total':[{'tres':'cpu','count':8}]}]}",
        policy);
    struct source *source = open_json(json, NULL);

    free(json);
    return source;
}

/* A job of two CPUs. */
static void submit(struct source *source, const char *holder, const char *qos, uint64_t minutes)
{
    const struct sandbox_load load = {holder, "thin", qos, "cpu=2", minutes, 0, 1, false};
    struct error error;

    assert_int_equal(sandbox_submit_load(source, &load, &error), STATUS_OK);
}

static uint64_t cpu_seconds(struct source *source, const char *holder)
{
    return simulated_counter(source, holder, "cpu").used_seconds;
}

/* Each job in the queue: "R", or why it waits. */
static void assert_queue(struct source *source, const char *expected)
{
    struct snapshot *snapshot = simulated_read(source);
    struct buffer found = {0};

    for (size_t i = 0; i < snapshot->job_count; i++) {
        buffer_separate(&found, " ");
        buffer_add_text(&found,
                        snapshot->jobs[i].phase == PHASE_RUNNING ? "R" : snapshot->jobs[i].reason);
    }
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
    snapshot_release(snapshot);
}

static enum status write_one(struct source *source, struct write_item item, struct error *error)
{
    return source_write(source, &(struct write_request){"lab", &item, 1, NULL, NULL}, error);
}

static void usage_moves_at_ticks_and_at_the_end_of_a_job(void **state)
{
    struct source *source = *state = open_lab(KILLING);

    submit(source, "chem/ana", NULL, 7);
    sandbox_advance(source, 299);
    assert_int_equal(cpu_seconds(source, "chem"), 0);
    assert_int_equal(simulated_counter(source, "chem", "cpu").running_seconds, 2 * 420);
    sandbox_advance(source, 1);
    assert_int_equal(cpu_seconds(source, "chem/ana"), 2 * 300);
    assert_int_equal(simulated_counter(source, "chem", "cpu").running_seconds, 2 * 120);
    sandbox_advance(source, 120);
    assert_queue(source, "");
    assert_int_equal(cpu_seconds(source, "root"), 2 * 420);
    assert_int_equal(cpu_seconds(source, "bio"), 0);
    assert_int_equal(simulated_counter(source, "science", "billing").used_seconds, 20 * 420);
    assert_int_equal(simulated_counter(source, "chem", "cpu").running_seconds, 0);
}

static void a_parents_limit_kills_then_holds_until_it_is_raised(void **state)
{
    struct source *source = *state = open_lab(KILLING);

    simulated_set_limit(source, "science", "cpu", 15);
    submit(source, "chem/ana", NULL, 600);
    sandbox_advance(source, 599);
    assert_queue(source, "R");
    sandbox_advance(source, 31);
    assert_queue(source, "");
    submit(source, "bio/ben", NULL, 10);
    assert_queue(source, "AssocGrpCPUMinutesLimit");
    simulated_set_limit(source, "science", "cpu", 21);
    assert_queue(source, "R");
}

static void a_lowered_limit_kills_within_thirty_seconds(void **state)
{
    struct source *source = *state = open_lab(KILLING);

    submit(source, "chem/ana", NULL, 600);
    submit(source, "bio/ben", NULL, 600);
    sandbox_advance(source, 300);
    simulated_set_limit(source, "chem", "billing", 100);
    assert_queue(source, "R R");
    sandbox_advance(source, 30);
    assert_queue(source, "R");
    assert_int_equal(cpu_seconds(source, "chem"), 2 * 330);
}

static void safe_holds_what_would_not_fit_and_never_kills(void **state)
{
    struct source *source = *state = open_lab(KILLING ",'is_safe':true");

    simulated_set_limit(source, "chem", "cpu", 200);
    submit(source, "chem/ana", NULL, 60);
    submit(source, "chem/ana", NULL, 41);
    submit(source, "chem/ana", NULL, 40);
    assert_queue(source, "R AssocGrpCPUMinutesLimit R");
    simulated_set_limit(source, "chem", "cpu", 0);
    sandbox_advance(source, 900);
    assert_queue(source, "R AssocGrpCPUMinutesLimit R");
}

static void a_qos_limit_masks_the_accounts(void **state)
{
    struct source *source = *state = open_lab(KILLING);

    simulated_set_limit(source, "chem", "cpu", 2);
    simulated_set_limit(source, "qos:grant", "cpu", 40);
    submit(source, "chem/ana", "grant", 600);
    sandbox_advance(source, 3600);
    assert_int_equal(cpu_seconds(source, "chem"), 40 * 60);
    submit(source, "chem/ana", "grant", 600);
    assert_queue(source, "QOSGrpCPUMinutesLimit");
}

static void without_limits_nothing_is_counted_or_held(void **state)
{
    struct source *source = *state = open_lab("'is_known':true,'is_multifactor':true");

    simulated_set_limit(source, "chem", "cpu", 0);
    submit(source, "chem/ana", NULL, 600);
    sandbox_advance(source, 3600);
    assert_queue(source, "R");
    assert_int_equal(cpu_seconds(source, "chem"), 0);
}

static void the_usage_factor_scales_every_counter(void **state)
{
    struct source *source = *state = open_lab(KILLING);

    submit(source, "chem/ana", "cheap", 10);
    assert_int_equal(simulated_counter(source, "chem", "cpu").running_seconds, 600);
    sandbox_advance(source, 600);
    assert_int_equal(cpu_seconds(source, "science"), 600);
    assert_int_equal(cpu_seconds(source, "qos:cheap"), 600);
}

static void usage_halves_in_a_half_life_but_for_no_decay(void **state)
{
    struct source *source = *state = open_lab(KILLING ",'decay_half_life_seconds':86400");

    submit(source, "chem/ana", "grant", 600);
    sandbox_advance(source, 10 * HOUR_SECONDS);

    const double before = (double)cpu_seconds(source, "chem");

    sandbox_advance(source, DAY_SECONDS);
    assert_true(fabs(((double)cpu_seconds(source, "chem") / before) - 0.5) < 0.001);
    assert_int_equal(cpu_seconds(source, "qos:grant"), 20 * HOUR_SECONDS);
}

static void a_weekly_reset_on_sunday_zeroes_no_decay_too(void **state)
{
    struct source *source = *state = open_lab(KILLING ",'reset_period':'weekly'");

    submit(source, "chem/ana", "grant", 60);
    sandbox_advance(source, (4 * DAY_SECONDS) - 1);
    assert_int_equal(cpu_seconds(source, "qos:grant"), 2 * HOUR_SECONDS);
    sandbox_advance(source, 1);
    assert_int_equal(cpu_seconds(source, "qos:grant"), 0);
    assert_int_equal(cpu_seconds(source, "chem/ana"), 0);
}

static void jobs_wait_for_room_and_a_steady_load_leaves_no_gap(void **state)
{
    struct source *source = *state = open_lab(KILLING);
    const struct sandbox_load load = {"chem/ana", "thin", NULL, "cpu=4", 90, 3600, 4, true};
    struct error error;

    assert_int_equal(sandbox_submit_load(source, &load, &error), STATUS_OK);
    assert_queue(source, "R R Resources Priority");
    sandbox_advance(source, DAY_SECONDS);
    assert_int_equal(cpu_seconds(source, "chem"), 8 * DAY_SECONDS);
}

static void a_usage_reset_reaches_down_and_comes_off_the_ancestors(void **state)
{
    struct source *source = *state = open_lab(KILLING);
    const struct write_item reset = {WRITE_USAGE_RESET,
                                     .holder = {HOLDER_ACCOUNT, "chem", "", "", ""}};
    struct error error;

    submit(source, "chem/ana", NULL, 10);
    submit(source, "bio/ben", NULL, 5);
    sandbox_advance(source, 600);
    assert_int_equal(write_one(source, reset, &error), STATUS_OK);
    assert_int_equal(cpu_seconds(source, "chem/ana"), 0);
    assert_int_equal(cpu_seconds(source, "root"), 600);
}

static void new_text_leave_running_jobs_at_their_price(void **state)
{
    struct source *source = *state = open_lab(KILLING);
    struct write_item item = {WRITE_WEIGHTS, .partition = "thin", .old_text = "CPU=10",
                              .new_text = "CPU=100"};
    struct error error;

    submit(source, "chem/ana", NULL, 10);
    assert_int_equal(write_one(source, item, &error), STATUS_OK);
    assert_int_equal(write_one(source, item, &error), STATUS_FAILED);
    submit(source, "bio/ben", NULL, 10);
    sandbox_advance(source, 600);
    assert_int_equal(simulated_counter(source, "chem", "billing").used_seconds, 20 * 600);
    assert_int_equal(simulated_counter(source, "bio", "billing").used_seconds, 200 * 600);
}

static void a_write_is_all_or_nothing_and_is_logged(void **state)
{
    struct source *source = *state = open_lab(KILLING);
    struct write_item items[] = {
        {WRITE_LIMIT, {HOLDER_ACCOUNT, "chem", "", "", ""}, "cpu", UNLIMITED, .new_minutes = 5},
        {WRITE_LIMIT, {HOLDER_ACCOUNT, "bio", "", "", ""}, "cpu", 7, .new_minutes = 9},
    };
    struct write_request request = {"lab", items, COUNT_OF(items), NULL, NULL};
    struct transaction_log log = {0};
    struct error error;

    assert_int_equal(source_write(source, &request, &error), STATUS_FAILED);
    assert_int_equal(simulated_counter(source, "chem", "cpu").limit_minutes, UNLIMITED);
    assert_int_equal(source_stored_values(source, &request, &log.arena, &error), STATUS_OK);
    assert_int_equal(items[1].old_minutes, UNLIMITED);
    items[0].tres = "gres/gpu";
    assert_int_equal(source_write(source, &request, &error), STATUS_FAILED);
    assert_non_null(strstr(error.message, "does not track"));
    items[0].tres = "cpu";
    assert_int_equal(source_write(source, &request, &error), STATUS_OK);
    assert_int_equal(source_transactions(source, 0, &log, &error), STATUS_OK);
    assert_int_equal(log.count, 2);
    assert_string_equal(log.entries[1].holder, "bio");
    assert_int_equal(tres_list_count(log.entries[1].limits, "cpu"), 9);
    transaction_log_free(&log);
}

static void history_knows_finished_hours_only_and_no_usage_factor(void **state)
{
    struct source *source = *state = open_lab(KILLING);
    const int64_t opening = strtoll(OPENING, NULL, 10);
    const struct history_request request = {opening, opening + DAY_SECONDS, "chem", false};
    struct usage_history history = {0};
    struct error error;

    submit(source, "chem/ana", "cheap", 600);
    submit(source, "bio/ben", NULL, 600);
    sandbox_advance(source, 150 * MINUTE_SECONDS);
    assert_int_equal(source_history(source, &request, &history, &error), STATUS_OK);
    assert_int_equal(history.count, 2);
    assert_string_equal(history.samples[0].holder, "chem");
    assert_string_equal(history.samples[0].tres, "cpu");
    assert_int_equal(history.samples[0].starts, opening);
    assert_int_equal(history.samples[0].seconds, 4 * HOUR_SECONDS);
    usage_history_free(&history);
}

static void practice_carries_on_and_says_what_it_assumes(void **state)
{
    struct buffer assumptions = {0};
    struct source *source = *state =
        open_json("{'cluster':{'name':'lab','taken_at':1000,'parts':127},'viewer':{'user':'ana','"
                  "role':'user'},"
                  "'holders':[{'kind':'user','account':'chem','user':'ana','counters':"
                  "[{'tres':'cpu','used_seconds':'9007199254740993'}]}],"
                  "'jobs':[{'id':7,'label':'7','account':'chem','user':'ana','phase':'running',"
                  "'start_time':400,'end_time':1600,'time_limit_minutes':20,'tres':[{'tres':'cpu','"
                  "count':1}]},"
                  "{'id':8,'label':'8','account':'chem','user':'ana','reason':'Dependency'}]}",
                  &assumptions);

    assert_non_null(strstr(assumptions.bytes, "policy is unknown"));
    assert_non_null(strstr(assumptions.bytes, "limits count as none (1 account,"));
    assert_non_null(strstr(assumptions.bytes, "usage starts at zero (1 account,"));
    buffer_free(&assumptions);
    assert_queue(source, "R Dependency");
    sandbox_advance(source, 900);
    assert_queue(source, "Dependency");
    assert_int_equal(cpu_seconds(source, "chem"), 600);
    assert_int_equal(cpu_seconds(source, "chem/ana"), UINT64_C(9007199254740993) + 600);
}

static enum status expect_suspended_run(void *count, const struct job_run *run, struct error *error)
{
    (void)error;
    assert_string_equal(run->state, "SUSPENDED");
    assert_int_equal(run->elapsed_seconds, 100);
    ++*(int *)count;
    return STATUS_OK;
}

static void a_suspended_job_is_charged_but_neither_ends_nor_is_killed(void **state)
{
    struct source *source = *state = open_json(
        "{'cluster':{'name':'lab','taken_at':90300},'policy':{" KILLING "},"
        "'holders':[{'kind':'user','account':'chem','user':'ana'}],"
        "'jobs':[{'id':7,'account':'chem','user':'ana','phase':'suspended','reason':'None',"
        "'start_time':90000,'end_time':91200,'elapsed_seconds':100,'time_limit_minutes':20,"
        "'tres':[{'tres':'cpu','count':2},{'tres':'billing','count':5}]}]}",
        NULL);
    struct usage_history history = {0};
    struct error error;
    int runs = 0;

    simulated_set_limit(source, "chem", "cpu", 1);
    sandbox_advance(source, 300);
    assert_int_equal(cpu_seconds(source, "chem"), 2 * 300);
    assert_int_equal(simulated_counter(source, "chem", "cpu").running_seconds, 2 * 600);
    sandbox_advance(source, 3000);
    assert_int_equal(cpu_seconds(source, "chem"), 2 * 3300);
    assert_int_equal(simulated_counter(source, "chem", "cpu").running_seconds, 0);
    assert_queue(source, "None");

    const struct job_run_request listing = {.starts = 90000, .ends = 93600};
    assert_int_equal(source_job_runs(source, &listing, expect_suspended_run, &runs, &error),
                     STATUS_OK);
    assert_int_equal(runs, 1);

    const struct history_request hour = {90000, 93600, "chem", false};
    assert_int_equal(source_history(source, &hour, &history, &error), STATUS_OK);
    assert_int_equal(history.count, 2);
    assert_int_equal(history.samples[0].seconds, 2 * 100);
    assert_int_equal(history.samples[1].seconds, 5 * 3600);
    usage_history_free(&history);
}

static void inherited_days_come_before_the_sandboxs_own(void **state)
{
    struct source *source = *state = open_lab(KILLING);
    const int64_t opening = strtoll(OPENING, NULL, 10);
    const struct history_request month = {date_month_start(opening, 0),
                                          date_month_start(opening, 1), "chem", false};
    struct usage_history history = {0};
    struct error error;

    for (int day = -2; day < 0; day++) {
        *APPEND(history.samples, history.count) =
            (struct usage_sample){"chem", "cpu", date_midnight(opening, day), 500};
        *APPEND(history.samples, history.count) =
            (struct usage_sample){"bio", "cpu", date_midnight(opening, day), 70};
    }
    sandbox_inherit_history(source, &history);
    submit(source, "chem/ana", NULL, 10);
    sandbox_advance(source, HOUR_SECONDS);
    assert_int_equal(source_history(source, &month, &history, &error), STATUS_OK);
    assert_int_equal(history.count, 2);
    assert_int_equal(history.samples[0].seconds, 500 + 500 + (2 * 600));
    usage_history_free(&history);
}

static void set_max_jobs(struct source *source, const char *name, const char *old_text,
                         const char *new_text)
{
    struct write_item item = {.kind = WRITE_SETTING,
                              .setting = SETTING_MAX_JOBS,
                              .old_text = old_text,
                              .new_text = new_text};
    struct arena arena = {0};
    struct error error;

    assert_int_equal(holder_key_parse(name, &arena, &item.holder, &error), STATUS_OK);
    assert_int_equal(write_one(source, item, &error), STATUS_OK);
    assert_int_equal(write_one(source, item, &error), STATUS_FAILED);
    arena_free(&arena);
}

static void grpjobs_holds_new_jobs_unless_a_qos_has_its_own(void **state)
{
    struct source *source = *state = open_lab(KILLING);

    submit(source, "chem/ana", NULL, 600);
    set_max_jobs(source, "science", "", "0");
    set_max_jobs(source, "qos:grant", "", "1");
    submit(source, "bio/ben", NULL, 600);
    submit(source, "chem/ana", "grant", 600);
    submit(source, "chem/ana", "grant", 600);
    assert_queue(source, "R AssocGrpJobsLimit R QOSGrpJobsLimit");

    struct snapshot *snapshot = simulated_read(source);
    const struct holder *chem = snapshot_find_holder(snapshot, "chem");

    assert_string_equal(freeze_holder_of(snapshot, chem)->name, "science");
    assert_null(freeze_holder_of(snapshot, snapshot_find_holder(snapshot, "root")));
    assert_string_equal(freeze_masking_qos(snapshot, chem)->name, "qos:grant");
    snapshot_release(snapshot);
    set_max_jobs(source, "science", "0", "");
    assert_queue(source, "R R R QOSGrpJobsLimit");
}

static void usage_follows_an_account_to_its_new_parent(void **state)
{
    struct source *source = *state = open_lab(KILLING);
    struct error error;

    submit(source, "chem/ana", NULL, 10);
    sandbox_advance(source, 300);
    assert_int_equal(sandbox_move_account(source, "science", "chem", &error), STATUS_FAILED);
    assert_int_equal(sandbox_move_account(source, "chem", "root", &error), STATUS_OK);
    sandbox_advance(source, 600);
    assert_int_equal(cpu_seconds(source, "science"), 0);
    assert_int_equal(simulated_counter(source, "science", "cpu").running_seconds, 0);
    assert_int_equal(cpu_seconds(source, "chem/ana"), 2 * 600);
    assert_int_equal(cpu_seconds(source, "root"), 2 * 600);
}

static enum status describe_run(void *text, const struct job_run *run, struct error *error)
{
    (void)error;
    buffer_format(text, "%s %s %ld-%ld\n", run->label, run->state, (long)run->start_time,
                  (long)run->end_time);
    return STATUS_OK;
}

/* Random jobs and limits, with the clock moved `stride_seconds` at a time. The caller frees it. */
static char *random_days(const char *policy, uint64_t seed, int64_t stride_seconds)
{
    struct source *source = open_lab(policy);
    struct buffer story = {0};
    struct error error;

    for (int round = 0; round < 8; round++) {
        const struct tres_count cpus = {"cpu", 1 + (fixture_random(&seed) % 5)};
        const struct job job = {.name = "",
                                .user = "ana",
                                .account = "chem",
                                .partition = "thin",
                                .qos = fixture_random(&seed) % 3 ? "" : "cheap",
                                .tres = {&cpus, 1},
                                .time_limit_minutes = 30 + (fixture_random(&seed) % 900)};

        sandbox_submit(source, &job, (int64_t)(fixture_random(&seed) % 40000));
        if (round % 3 == 0)
            simulated_set_limit(source, "science", "cpu",
                                (cpu_seconds(source, "science") / 60) +
                                    (fixture_random(&seed) % 3000));
        for (int64_t left = (int64_t)(fixture_random(&seed) % 50000); left > 0;
             left -= stride_seconds)
            sandbox_advance(source, left < stride_seconds ? left : stride_seconds);
        buffer_format(&story, "%lu\n", (unsigned long)cpu_seconds(source, "chem"));
    }

    const struct job_run_request request = {.job_ids = "1,2,3,4,5,6,7,8"};

    assert_int_equal(source_job_runs(source, &request, describe_run, &story, &error), STATUS_OK);
    source_close(source);
    return buffer_take(&story);
}

static void skipping_quiet_time_changes_nothing(void **state)
{
    static const char *const policies[] = {KILLING, KILLING ",'is_safe':true",
                                           KILLING ",'reset_period':'daily'",
                                           KILLING ",'decay_half_life_seconds':86400"};

    (void)state;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        char *stepped = random_days(policies[seed % COUNT_OF(policies)], seed, 30);
        char *skipped = random_days(policies[seed % COUNT_OF(policies)], seed, DAY_SECONDS);

        assert_string_equal(skipped, stepped);
        free(stepped);
        free(skipped);
    }
}

static int close_source(void **state)
{
    source_close(*state);
    return 0;
}

#define SANDBOX_TEST(test) cmocka_unit_test_teardown(test, close_source)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(usage_moves_at_ticks_and_at_the_end_of_a_job),
        SANDBOX_TEST(a_parents_limit_kills_then_holds_until_it_is_raised),
        SANDBOX_TEST(a_lowered_limit_kills_within_thirty_seconds),
        SANDBOX_TEST(safe_holds_what_would_not_fit_and_never_kills),
        SANDBOX_TEST(a_qos_limit_masks_the_accounts),
        SANDBOX_TEST(without_limits_nothing_is_counted_or_held),
        SANDBOX_TEST(the_usage_factor_scales_every_counter),
        SANDBOX_TEST(usage_halves_in_a_half_life_but_for_no_decay),
        SANDBOX_TEST(a_weekly_reset_on_sunday_zeroes_no_decay_too),
        SANDBOX_TEST(jobs_wait_for_room_and_a_steady_load_leaves_no_gap),
        SANDBOX_TEST(a_usage_reset_reaches_down_and_comes_off_the_ancestors),
        SANDBOX_TEST(new_text_leave_running_jobs_at_their_price),
        SANDBOX_TEST(a_write_is_all_or_nothing_and_is_logged),
        SANDBOX_TEST(history_knows_finished_hours_only_and_no_usage_factor),
        SANDBOX_TEST(practice_carries_on_and_says_what_it_assumes),
        SANDBOX_TEST(a_suspended_job_is_charged_but_neither_ends_nor_is_killed),
        SANDBOX_TEST(inherited_days_come_before_the_sandboxs_own),
        SANDBOX_TEST(grpjobs_holds_new_jobs_unless_a_qos_has_its_own),
        SANDBOX_TEST(usage_follows_an_account_to_its_new_parent),
        cmocka_unit_test(skipping_quiet_time_changes_nothing),
    };

    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
