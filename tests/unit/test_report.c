#include "base/clock.h"
#include "check.h"
#include "money/report.h"
#include "support/scene.h"

/* For ana, who is sent one minute of `sent` and coordinates `coordinates`. */
static bool is_whole(struct scene *scene, struct report report, const char *coordinates,
                     const char *sent)
{
    scene->snapshot->viewer =
        (struct viewer){"ana", *coordinates ? ROLE_COORDINATOR : ROLE_USER, coordinates};
    report.snapshot = scene_priced_snapshot(scene)->snapshot;
    report.config = scene->config;
    struct usage_sample sample = {sent, "cpu", 0, 60};
    report_add_history(&report, &(struct usage_history){.samples = &sample, .count = 1});
    report_finish(&report);
    const bool result = report_is_whole(&report);
    report_free(&report);
    return result;
}

static void test_only_a_strangers_usage_proves_the_database_open(void **state)
{
    const struct report all = {.grouping = BY_USER};
    assert_false(is_whole(*state, all, "", "chem/ana"));
    assert_true(is_whole(*state, all, "", "bio/ben"));
    assert_false(is_whole(*state, all, "science", "bio/ben"));
}

static void test_her_own_usage_is_never_withheld(void **state)
{
    const struct report hers = {.grouping = BY_USER, .selection = {NULL, "ana", true}};
    const struct report bio = {.grouping = BY_USER, .selection = {"bio", NULL, true}};
    assert_true(is_whole(*state, hers, "", "chem/ana"));
    assert_true(is_whole(*state, bio, "science", "bio/ben"));
    assert_false(is_whole(*state, bio, "chem", "chem/ana"));
}

/* A job of ben's at UsageFactor=0.25 has run for two finished hours and into this one. */
static struct report with_cheap_job(struct scene *scene, enum grouping grouping, bool is_sent)
{
    static const struct tres_count cpus = {"cpu", 2};
    const int64_t hour = date_hour_start(scene->snapshot->cluster.taken_at);
    scene->snapshot->cluster.taken_at = hour + (30 * MINUTE_SECONDS);
    scene_holder(scene, "qos:grant")->usage_factor = 0.25;
    struct report report = {.snapshot = scene_priced_snapshot(scene)->snapshot,
                            .config = scene->config,
                            .grouping = grouping,
                            .ends = hour + DAY_SECONDS};
    struct usage_sample sample = {"bio/ben", "cpu", 0, 300 * MINUTE_SECONDS};
    const struct job_run run = {.user = "ben",
                                .account = "bio",
                                .partition = "compute",
                                .qos = "grant",
                                .start_time = hour - (2 * HOUR_SECONDS),
                                .elapsed_seconds = 150 * MINUTE_SECONDS,
                                .allocated = {&cpus, 1}};
    report_begin(&report);
    if (report_uses_history(&report))
        report_add_history(&report, &(struct usage_history){.samples = &sample, .count = 1});
    if (is_sent)
        report_add_run(&report, &run);
    report_finish(&report);
    assert_int_equal(report.count, 1);
    return report;
}

static void test_a_factor_applies_to_the_hours_that_a_row_has(void **state)
{
    static const struct {
        enum grouping grouping;
        uint64_t charged_minutes;
    } cases[] = {{BY_USER, 60 + (240 / 4)}, {BY_PARTITION, 300 / 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct report report = with_cheap_job(*state, cases[i].grouping, true);
        const struct report_row charged = report_charged(&report.rows[0]);
        assert_int_equal(report_minutes(&report.rows[0]), 300);
        assert_int_equal(report_minutes(&charged), cases[i].charged_minutes);
        report_free(&report);
    }
}

static void test_a_charge_is_unknown_where_jobs_may_be_withheld(void **state)
{
    ((struct scene *)*state)->snapshot->viewer = (struct viewer){"ana", ROLE_USER, ""};
    for (int is_sent = 0; is_sent <= 1; is_sent++) {
        struct report report = with_cheap_job(*state, BY_USER, is_sent);
        assert_int_equal(report_knows_charge(&report, &report.rows[0]), is_sent);
        report.lacks_runs = true;
        assert_false(report_knows_charge(&report, &report.rows[0]));
        report_free(&report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_only_a_strangers_usage_proves_the_database_open),
        SCENE_TEST(test_her_own_usage_is_never_withheld),
        SCENE_TEST(test_a_factor_applies_to_the_hours_that_a_row_has),
        SCENE_TEST(test_a_charge_is_unknown_where_jobs_may_be_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
