#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "check.h"
#include "money/burndown.h"
#include "money/live_usage.h"
#include "support/fixture.h"
#include "support/sandbox_load.h"
#include "support/simulated.h"

/* Noon on 25 December 2026, in UTC. */
#define NOW 1798200000
#define COUNTS "'is_known': true, 'is_multifactor': true, 'enforces_limits': true"
#define HALF_LIFE_A_WEEK COUNTS ", 'decay_half_life_seconds': 604800"
#define MONTHLY COUNTS ", 'reset_period': 'monthly'"
#define THIS_WINTER "[account chem]\nstarts = 2026-12-01\nends = 2027-01-31\n"
#define DAYS_END UINT64_MAX

/* Minutes cost $1. Texts that are NULL are empty. */
struct scene {
    const char *policy;
    const char *config;
    const char *holder; /* further keys of chem */
    const char *job;    /* further keys of one running job of ana's that bills 10 */
    int limit;
    int used;
    int64_t running_seconds;
    int seconds_after_noon;
    const uint64_t *days; /* minutes, up to yesterday's; then DAYS_END */

    struct config *settings;
    struct priced_snapshot *priced;
    struct balance balance;
    struct forecast forecast;
};

static const uint64_t steady[] = {100, 100, 100, 100, 100, 100, 100,     100,
                                  100, 100, 100, 100, 100, 100, DAYS_END};

static struct snapshot *snapshot_of(const struct scene *scene)
{
    char *job = memory_format("{'id': 1, 'account': 'chem', 'user': 'ana', 'phase': 'running',"
                              " 'tres': [{'tres': 'billing', 'count': 10}], %s}",
                              scene->job ? scene->job : "");
    char *text = memory_format(
        "{'cluster': {'parts': 127, 'taken_at': %d}, 'policy': {%s}, 'jobs': [%s], 'holders': ["
        " {'account': 'root'}, {'kind': 'user', 'account': 'chem', 'user': 'ana'},"
        " {'kind': 'qos', 'qos': 'dear', 'usage_factor': 2},"
        " {'account': 'chem', 'parent_account': 'root', %s 'counters': [{'tres': 'billing',"
        "  'limit_minutes': %d, 'used_seconds': %d, 'running_seconds': %lld}]}]}",
        NOW + scene->seconds_after_noon, scene->policy, scene->job ? job : "",
        scene->holder ? scene->holder : "", scene->limit, scene->used * 60,
        (long long)scene->running_seconds);
    struct snapshot *snapshot = fixture_snapshot(text);
    free(text);
    free(job);
    return snapshot;
}

static void play(struct scene *scene)
{
    char *text = memory_format("[money]\ntres = billing\nprice = 60\n%s",
                               scene->config ? scene->config : "");
    struct snapshot *snapshot = snapshot_of(scene);
    scene->settings = fixture_config(text);
    scene->priced = priced_snapshot_new(snapshot, scene->settings);
    scene->balance = balance_of(scene->priced, snapshot_find_holder(snapshot, "chem"), NULL);

    int count = 0;
    while (scene->days && scene->days[count] != DAYS_END)
        count++;
    struct usage_history history = {0};
    for (int i = 0; i < count; i++)
        *APPEND(history.samples, history.count) = (struct usage_sample){
            "chem", "billing", date_midnight(NOW, i - count), scene->days[i] * 60};
    struct burn_index burns = burn_index_of(burn_window_for(snapshot), &history);
    scene->forecast = forecast_of(scene->priced, &scene->balance, &burns);
    burn_index_free(&burns);
    usage_history_free(&history);
    snapshot_release(snapshot);
    free(text);
}

static void end(struct scene *scene)
{
    priced_snapshot_free(scene->priced);
    config_free(scene->settings);
}

/* The forecast that it returns has no pointer. */
static struct forecast expect(struct scene scene, const char *brief, const char *verdict)
{
    play(&scene);
    assert_string_equal(forecast_brief_text(&scene.forecast).text, brief);
    assert_string_equal(forecast_verdict_text(&scene.forecast, &scene.balance.rate).text, verdict);
    end(&scene);
    return scene.forecast;
}

static void a_cumulative_counter_runs_out(void **state)
{
    (void)state;
    struct scene scene = {.policy = COUNTS, .limit = 5000, .used = 2000, .days = steady};
    const struct forecast far = expect(scene, "24 Jan", "runs out 24 Jan");
    assert_int_equal(far.runs_out_at, NOW + (30 * DAY_SECONDS));
    assert_false(forecast_is_urgent(&far));
    scene.limit = 2400;
    const struct forecast near = expect(scene, "in 4 d", "runs out in 4 d");
    assert_true(forecast_is_urgent(&near));
    scene.limit = 2000;
    expect(scene, "SPENT", "spent");
    scene.limit = 900000;
    expect(scene, "lasts", "lasts for over ten years");
}

static void pace_is_against_the_period(void **state)
{
    (void)state;
    struct scene scene = {
        .policy = COUNTS, .config = THIS_WINTER, .limit = 4000, .used = 2000, .days = steady};
    const struct forecast over =
        expect(scene, "14 Jan", "over pace: runs out 14 Jan, before the period's end, 31 Jan");
    assert_true(forecast_is_urgent(&over));
    assert_true(fabs(over.even_share - (24.5 / 62)) < 1e-9);
    scene.limit = 5800;
    expect(scene, "lasts", "on pace: lasts to the period's end, 31 Jan");
    scene.limit = 9000;
    expect(scene, "lasts", "under pace: $3,250.00 will lapse at the period's end, 31 Jan");
}

static void a_decaying_counter_may_level_off(void **state)
{
    (void)state;
    /* 100 a day levels off at 100 * 7 / 0.693 = 1,010. */
    struct scene scene = {.policy = HALF_LIFE_A_WEEK, .limit = 1020, .used = 500, .days = steady};
    expect(scene, "lasts", "lasts: with decay, usage levels off under the limit");
    scene.limit = 900;
    expect(scene, "9 Jan", "runs out 9 Jan: use outruns the decay");
    scene.limit = 500;
    expect(scene, "SPENT", "spent; decay refills it, with a half-life of 7 d");
    scene = (struct scene){.policy = HALF_LIFE_A_WEEK,
                           .holder = "'no_decay': true,",
                           .limit = 1020,
                           .used = 500,
                           .days = steady};
    assert_int_equal(expect(scene, "in 5 d", "runs out in 5 d").mode, MODE_CUMULATIVE);
}

static void a_reset_comes_first_or_not(void **state)
{
    (void)state;
    struct scene scene = {.policy = MONTHLY, .limit = 4000, .used = 2400, .days = steady};
    expect(scene, "lasts", "under pace: $950.00 will lapse at the reset on 1 Jan");
    scene.limit = 2600;
    expect(scene, "in 2 d", "over pace: runs out in 2 d, before the reset on 1 Jan");
}

static void what_is_not_counted_or_seen_has_no_date(void **state)
{
    (void)state;
    struct scene scene = {.policy = "'is_known': true", .limit = 5000, .days = steady};
    assert_int_equal(expect(scene, "", "").mode, MODE_NOT_COUNTED);
    scene = (struct scene){
        .policy = COUNTS, .holder = "'usage': 'hidden',", .limit = 5000, .days = steady};
    assert_int_equal(expect(scene, "", "").basis, BASIS_NONE);
    scene = (struct scene){.policy = "", .limit = 5000, .used = 2000, .days = steady};
    expect(scene, "24 Jan", "runs out 24 Jan, unless usage decays or is reset");
}

static double daily_burn(int used, const uint64_t *days, const char *holder)
{
    struct scene scene = {
        .policy = COUNTS, .holder = holder, .limit = 90000, .used = used, .days = days};
    play(&scene);
    end(&scene);
    return ratio_to_double(scene.forecast.minutes_per_day);
}

static void the_daily_burn_fits_the_holder(void **state)
{
    (void)state;
    const uint64_t two_days[] = {100, 100, DAYS_END};
    const uint64_t begun_late[] = {10, 100, 100, 100, DAYS_END};
    const uint64_t one_burst[] = {1400, 0, 0, 0, DAYS_END};
    expect((struct scene){.policy = COUNTS, .limit = 5000, .used = 200, .days = two_days}, "",
           "too little history for a forecast");
    expect((struct scene){.policy = COUNTS, .limit = 5000}, "",
           "too little history for a forecast");
    assert_true(daily_burn(310, begun_late, NULL) == 100);
    assert_true(daily_burn(50000, begun_late, NULL) == 100);
    assert_true(daily_burn(50000, one_burst, NULL) == 100);
    assert_true(daily_burn(1400, one_burst, NULL) == 350);
    assert_true(daily_burn(2800, steady, "'default_qos': 'dear',") == 200);
}

static enum burn_basis basis_without_history(const char *user, enum role role,
                                             const char *coordinates)
{
    struct scene scene = {.policy = COUNTS, .limit = 5000, .used = 200};
    play(&scene);
    struct snapshot *snapshot = snapshot_of(&scene);
    snapshot->viewer = (struct viewer){user, role, coordinates};
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, scene.settings);
    const struct balance chem = balance_of(priced, snapshot_find_holder(snapshot, "chem"), NULL);
    struct burn_index burns = {.window = burn_window_for(snapshot)};
    burns.first_day = burns.window.starts;
    const enum burn_basis basis = forecast_of(priced, &chem, &burns).basis;
    priced_snapshot_free(priced);
    snapshot_release(snapshot);
    end(&scene);
    return basis;
}

static void history_that_may_be_withheld_is_not_idleness(void **state)
{
    (void)state;
    assert_int_equal(basis_without_history("ben", ROLE_USER, ""), BASIS_NONE);
    assert_int_equal(basis_without_history("ben", ROLE_COORDINATOR, "bio"), BASIS_NONE);
    assert_int_equal(basis_without_history("ana", ROLE_USER, ""), BASIS_HISTORY);
    assert_int_equal(basis_without_history("ben", ROLE_COORDINATOR, "root"), BASIS_HISTORY);
    assert_int_equal(basis_without_history("ben", ROLE_OPERATOR, ""), BASIS_HISTORY);
}

static void running_jobs_can_bring_the_date_forward(void **state)
{
    (void)state;
    struct scene scene = {.policy = COUNTS,
                          .job = "'time_limit_minutes': 600",
                          .limit = 5000,
                          .used = 2000,
                          .running_seconds = 360000,
                          .days = steady};
    expect(scene, "in 5 h", "running jobs use it up in 5 h");
    scene.job = "'time_limit_minutes': 60";
    scene.running_seconds = 36000;
    expect(scene, "24 Jan", "runs out 24 Jan");
    /* Nothing says that a job with no time limit will run for two days. */
    scene.job = "'time_limit_minutes': '18446744073709551615'";
    scene.limit = 32000;
    expect(scene, "21 Oct", "runs out 21 Oct");
}

static const char *live_text(const char *policy, int64_t running_seconds, struct short_text *text)
{
    struct scene scene = {.policy = policy,
                          .job = "'time_limit_minutes': 60, 'start_time': 1798199000",
                          .limit = 5000,
                          .used = 150,
                          .running_seconds = running_seconds};
    play(&scene);
    struct live_index *live = live_index_new(scene.priced->snapshot);
    *text = ratio_text(live_used_minutes(live, &scene.balance), 0);
    live_index_free(live);
    end(&scene);
    return text->text;
}

static void the_live_estimate_needs_figures_that_agree(void **state)
{
    (void)state;
    struct short_text text;
    assert_string_equal(live_text(COUNTS, 27000, &text), "166");
    assert_string_equal(live_text(COUNTS, 26000, &text), "");
    assert_string_equal(live_text(COUNTS, 90000, &text), "");
    assert_string_equal(live_text(COUNTS ", 'private_jobs': true", 27000, &text), "");
}

/* 100 minutes on each of `days` days, and none yet today. */
static struct burndown past_of(struct scene scene, int days)
{
    play(&scene);
    struct daily_use use = {date_midnight(NOW, -days), memory_new((size_t)days, sizeof(uint64_t)),
                            (size_t)days};
    for (int i = 0; i < days; i++)
        use.seconds[i] = 6000;
    const struct burndown past =
        burndown_of(scene.priced->snapshot, &scene.balance, &scene.forecast, use);
    assert_int_equal(past.count, days + 1);
    assert_int_equal(lround(burndown_used_minutes_at(&past, NOW)), scene.used);
    free(use.seconds);
    end(&scene);
    return past;
}

static void check_past(struct scene scene, int days, enum mismatch mismatch, int days_ago,
                       long used)
{
    struct burndown past = past_of(scene, days);
    assert_int_equal(past.mismatch, mismatch);
    assert_int_equal(lround(burndown_used_minutes_at(&past, date_midnight(NOW, -days_ago))), used);
    burndown_free(&past);
}

static void the_past_ends_at_the_counter(void **state)
{
    (void)state;
    check_past((struct scene){.policy = COUNTS, .limit = 9000, .used = 5000}, 30, MISMATCH_NONE, 30,
               2000);
    check_past((struct scene){.policy = COUNTS, .limit = 9000, .used = 1000}, 30,
               MISMATCH_HISTORY_MORE, 10, 0);
    check_past((struct scene){.policy = COUNTS, .config = THIS_WINTER, .limit = 9000, .used = 3000},
               24, MISMATCH_COUNTER_MORE, 24, 600);
    check_past((struct scene){.policy = HALF_LIFE_A_WEEK, .limit = 9000, .used = 961}, 30,
               MISMATCH_DECAY, 20, 1010);
    check_past((struct scene){.policy = MONTHLY, .limit = 9000, .used = 2400}, 60, MISMATCH_NONE,
               24, 0);
    check_past((struct scene){.policy = MONTHLY, .limit = 9000, .used = 2400}, 60, MISMATCH_NONE,
               25, 2900);

    struct burndown past =
        past_of((struct scene){.policy = MONTHLY, .limit = 9000, .used = 2400}, 30);
    assert_true(isnan(burndown_used_minutes_at(&past, date_midnight(NOW, -26))));
    burndown_free(&past);
}

/* At 12:40, chem has a job that bills 10 a minute, and the database `minutes` for today. */
static struct burndown past_with_job(int job_minutes, uint64_t minutes, int used)
{
    const int now = NOW + (40 * 60);
    char *job = memory_format("'start_time': %d", now - (job_minutes * 60));
    struct scene scene = {.policy = COUNTS ", 'calc_period_seconds': 300",
                          .job = job,
                          .limit = 9000,
                          .used = used,
                          .seconds_after_noon = now - NOW};
    play(&scene);
    uint64_t seconds[] = {0, minutes * 60};
    const struct burndown past =
        burndown_of(scene.priced->snapshot, &scene.balance, &scene.forecast,
                    (struct daily_use){date_midnight(NOW, -1), seconds, 2});
    assert_int_equal(lround(burndown_used_minutes_at(&past, now)), used);
    end(&scene);
    free(job);
    return past;
}

static void a_running_job_counts_from_its_start_as_far_as_the_counter_has_it(void **state)
{
    static const struct {
        int job_minutes;
        uint64_t history_minutes;
        int used;
        long used_before;
        enum mismatch mismatch;
    } cases[] = {
        {3, 0, 30, 0, MISMATCH_NONE},
        {3, 0, 0, 0, MISMATCH_NONE}, /* before the first tick */
        {3, 0, 530, 500, MISMATCH_NONE},
        {100, 600, 1000, 0, MISMATCH_NONE},
        {100, 600, 970, 0, MISMATCH_NONE},
        {100, 600, 580, 0, MISMATCH_NONE},
        {3, 600, 30, -570, MISMATCH_HISTORY_MORE}, /* after a reset */
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct burndown past =
            past_with_job(cases[i].job_minutes, cases[i].history_minutes, cases[i].used);
        assert_int_equal(lround(past.days[0].opening_minutes), cases[i].used_before);
        assert_int_equal(lround(past.history_minutes), cases[i].history_minutes);
        assert_int_equal(past.mismatch, cases[i].mismatch);
        burndown_free(&past);
    }
}

static void a_burn_over_the_period_is_the_same_in_every_time_zone(void **state)
{
    static const char *const zones[] = {"EAST-2",     "UTC",    "WEST+8",
                                        "INDIA-5:30", "FAR-14", "FAR+11"};
    const int64_t midnight = NOW - (14 * HOUR_SECONDS); /* the cluster's, at UTC+2 */
    (void)state;
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        setenv("TZ", zones[i], 1);
        tzset();
        struct scene scene = {.policy = COUNTS, .config = THIS_WINTER, .limit = 9000, .used = 5900};
        play(&scene);
        struct balance ana = scene.balance;
        ana.holder = snapshot_find_holder(scene.priced->snapshot, "chem/ana");
        const struct burn_index burns = {.window = {midnight - (7 * DAY_SECONDS), midnight, false}};
        const struct forecast forecast = forecast_of(scene.priced, &ana, &burns);
        assert_int_equal(forecast.basis, BASIS_PERIOD);
        /* 5,900 minutes in 24 days and 14 hours. */
        assert_string_equal(ratio_text(forecast.minutes_per_day, 2).text, "240.00");
        end(&scene);
    }
    setenv("TZ", "UTC", 1);
    tzset();
}

static struct forecast simulated_forecast(struct source *source)
{
    struct snapshot *snapshot = simulated_read(source);
    struct config *config = config_new();
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    const struct burn_window window = burn_window_for(snapshot);
    const struct history_request request = {window.starts, window.ends, NULL, window.has_users};
    struct usage_history history = {0};
    struct error error;
    assert_int_equal(source_history(source, &request, &history, &error), STATUS_OK);
    struct burn_index burns = burn_index_of(window, &history);
    const struct balance balance = balance_of(priced, snapshot_find_holder(snapshot, "chem"), NULL);
    const struct forecast forecast = forecast_of(priced, &balance, &burns);
    burn_index_free(&burns);
    usage_history_free(&history);
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
    return forecast;
}

static void check_steady_use(const char *policy, int limit, int days_watched)
{
    struct snapshot *start = snapshot_of(&(struct scene){.policy = policy, .limit = limit});
    snapshot_add_partition(start)->name = "compute";
    start->partitions[0].max_time_minutes = UNLIMITED;
    snapshot_finish(start);
    struct source *source = sandbox_open(start, 0, NULL);
    const struct sandbox_load load = {"chem/ana", "compute", NULL, "cpu=4", 300, 0, 3, true};
    struct error error;
    assert_int_equal(sandbox_submit_load(source, &load, &error), STATUS_OK);
    sandbox_advance(source, days_watched * DAY_SECONDS);

    const struct forecast forecast = simulated_forecast(source);
    assert_int_equal(forecast.outcome, FORECAST_RUNS_OUT);
    const int64_t promised = forecast.runs_out_at - forecast.now;
    assert_true(promised > 10 * DAY_SECONDS);
    sandbox_advance(source, promised * 98 / 100);
    assert_true(simulated_counter(source, "chem", "billing").used_seconds / 60 < (uint64_t)limit);
    bool has_run_out = false;
    for (int64_t waited = 0; !has_run_out && waited < promised * 4 / 100; waited += 60) {
        sandbox_advance(source, 60);
        has_run_out =
            simulated_counter(source, "chem", "billing").used_seconds / 60 >= (uint64_t)limit;
    }
    assert_true(has_run_out);
    source_close(source);
    snapshot_release(start);
}

static void steady_use_runs_out_within_two_percent_of_the_forecast(void **state)
{
    (void)state;
    check_steady_use(COUNTS, 400000, 4);
    check_steady_use(COUNTS, 800000, 20);
    check_steady_use(HALF_LIFE_A_WEEK, 150000, 4);
    check_steady_use(COUNTS ", 'decay_half_life_seconds': 2592000", 500000, 20);
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cumulative_counter_runs_out),
        cmocka_unit_test(pace_is_against_the_period),
        cmocka_unit_test(a_decaying_counter_may_level_off),
        cmocka_unit_test(a_reset_comes_first_or_not),
        cmocka_unit_test(what_is_not_counted_or_seen_has_no_date),
        cmocka_unit_test(the_daily_burn_fits_the_holder),
        cmocka_unit_test(history_that_may_be_withheld_is_not_idleness),
        cmocka_unit_test(running_jobs_can_bring_the_date_forward),
        cmocka_unit_test(the_live_estimate_needs_figures_that_agree),
        cmocka_unit_test(the_past_ends_at_the_counter),
        cmocka_unit_test(a_running_job_counts_from_its_start_as_far_as_the_counter_has_it),
        cmocka_unit_test(a_burn_over_the_period_is_the_same_in_every_time_zone),
        cmocka_unit_test(steady_use_runs_out_within_two_percent_of_the_forecast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
