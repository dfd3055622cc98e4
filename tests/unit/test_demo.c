/* The demo has the same states for every seed and date, and its past agrees with its counters. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "check.h"
#include "cluster/schema.h"
#include "money/books/follow.h"
#include "money/priced_snapshot.h"
#include "support/simulated.h"

/* On a whole hour, so that history reaches up to it. */
#define OPENING INT64_C(1798200000)
#define SEEDS 12

static struct balance named_balance(const struct priced_snapshot *priced, const char *holder)
{
    return balance_of(priced, snapshot_find_holder(priced->snapshot, holder), NULL);
}

static size_t jobs_waiting_for(const struct snapshot *snapshot, const char *reason)
{
    size_t count = 0;

    for (size_t i = 0; i < snapshot->job_count; i++)
        count += text_equal(snapshot->jobs[i].reason, reason);
    return count;
}

static void assert_budget_states(const struct priced_snapshot *priced)
{
    const struct balance ml = named_balance(priced, "ml");
    const double days_left =
        (double)(ml.limit_minutes - ml.used_minutes) / ml.burn_per_minute / (24 * 60);

    assert_int_equal(named_balance(priced, "chem").budget_state, BUDGET_FINE);
    assert_int_equal(named_balance(priced, "teaching").limit_state, LIMIT_NONE);
    assert_int_equal(named_balance(priced, "medicine").budget_state, BUDGET_SPENT);
    assert_int_equal(named_balance(priced, "qos:grant").budget_state, BUDGET_SPENT);
    assert_int_equal(named_balance(priced, "genomics").budget_state, BUDGET_BLOCKED);
    assert_string_equal(named_balance(priced, "genomics").limited_by->name, "medicine");
    assert_string_equal(named_balance(priced, "robotics").limiting_tres, "gres/gpu");
    assert_true(days_left > 3 && days_left < 5);
    assert_int_equal(jobs_waiting_for(priced->snapshot, "AssocGrpBillingMinutes"), 3);
    assert_int_equal(jobs_waiting_for(priced->snapshot, "AssocGrpGRESMinutes"), 1);
    assert_int_equal(jobs_waiting_for(priced->snapshot, "QOSGrpBillingMinutes"), 1);
    assert_int_equal(jobs_waiting_for(priced->snapshot, "Resources"), 1);
}

static void assert_books_equal_slurm(const struct priced_snapshot *priced, const char *name)
{
    const struct balance balance = named_balance(priced, name);
    struct draft draft = draft_begin(priced->snapshot, priced->config);

    follow_slurm(&draft, balance.holder, "");
    for (size_t i = 0; i < draft.count; i++)
        assert_int_equal(draft.postings[i].kind, POSTING_READING);
    assert_int_equal(ratio_compare(balance.totals.left, balance_left(&balance)), 0);
    assert_true(book_next_event(balance.book) > priced->snapshot->cluster.taken_at);
    assert_int_equal(balance.budget_state, BUDGET_FINE);
    draft_free(&draft);
}

static void assert_books(const struct priced_snapshot *priced)
{
    const struct balance bio = named_balance(priced, "bio");

    assert_books_equal_slurm(priced, "bio");
    assert_books_equal_slurm(priced, "physics");
    assert_int_equal(ratio_compare(balance_budget(&bio), ratio_whole(500)), 0);
    assert_int_equal(named_balance(priced, "physics").totals.named[GRANT_LIVE], 2);
    assert_string_equal(named_balance(priced, "aero").kept_in->name, "qos:aero-campus");
}

static void budget_states_are_the_same_for_every_seed_and_date(void **state)
{
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct source *source = simulated_demo(seed, OPENING + (seed * 33 * DAY_SECONDS) + seed);
        struct snapshot *snapshot = simulated_read(source);
        struct config *config = config_new();
        char *rates = sandbox_demo_config();
        struct error error;

        assert_int_equal(config_parse(config, rates, "demo", &error), STATUS_OK);

        struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);

        assert_budget_states(priced);
        assert_books(priced);
        priced_snapshot_free(priced);
        free(rates);
        config_free(config);
        snapshot_release(snapshot);
        source_close(source);
    }
}

static enum status add_billing(void *total, const struct job_run *run, struct error *error)
{
    (void)error;
    *(uint64_t *)total +=
        tres_list_count(run->allocated, "billing") * (uint64_t)run->elapsed_seconds;
    return STATUS_OK;
}

static uint64_t billed_until(const struct usage_history *history, const char *holder, int64_t ends)
{
    uint64_t seconds = 0;

    for (const struct usage_sample *sample = history->samples;
         sample < history->samples + history->count; sample++)
        if (sample->starts < ends && text_equal(sample->holder, holder) &&
            text_equal(sample->tres, "billing"))
            seconds += sample->seconds;
    return seconds;
}

static void assert_past_agrees(struct source *source, const struct history_request *request)
{
    struct snapshot *snapshot = simulated_read(source);
    const struct job_run_request runs = {.starts = request->starts, .ends = request->ends};
    struct usage_history history = {0};
    uint64_t billed_to_runs = 0;
    struct error error;

    assert_int_equal(source_history(source, request, &history, &error), STATUS_OK);
    for (const struct holder *holder = snapshot->holders; holder->key.kind != HOLDER_QOS; holder++)
        assert_int_equal(billed_until(&history, holder->name, INT64_MAX),
                         holder_counter(holder, "billing").used_seconds);
    assert_int_equal(source_job_runs(source, &runs, add_billing, &billed_to_runs, &error),
                     STATUS_OK);
    assert_int_equal(billed_to_runs, billed_until(&history, "root", INT64_MAX));
    usage_history_free(&history);
    snapshot_release(snapshot);
}

static void history_and_job_runs_add_up_to_the_counters(void **state)
{
    struct source *source = simulated_demo(3, OPENING);
    const int64_t starts = date_month_start(OPENING, -5);

    (void)state;
    assert_past_agrees(source,
                       &(struct history_request){starts, date_month_start(OPENING, 1), NULL, true});
    sandbox_advance(source, 6 * DAY_SECONDS);
    assert_past_agrees(source,
                       &(struct history_request){starts, date_midnight(OPENING, 9), NULL, true});
    source_close(source);
}

static void no_past_limit_was_overrun_and_the_last_is_in_force(void **state)
{
    struct source *source = simulated_demo(5, OPENING);
    const struct history_request request = {date_month_start(OPENING, -5),
                                            date_midnight(OPENING, 1), NULL, true};
    struct usage_history history = {0};
    struct transaction_log log = {0};
    struct error error;

    (void)state;
    assert_int_equal(source_history(source, &request, &history, &error), STATUS_OK);
    assert_int_equal(source_transactions(source, 0, &log, &error), STATUS_OK);
    assert_true(log.count > 15);
    for (size_t i = 0; i < log.count; i++) {
        const char *holder = log.entries[i].holder;
        const uint64_t minutes = tres_list_count(log.entries[i].limits, "billing");
        size_t next = i + 1;

        while (next < log.count && !text_equal(log.entries[next].holder, holder))
            next++;
        if (next < log.count)
            assert_true(billed_until(&history, holder, log.entries[next].time) < minutes * 60);
        else
            assert_int_equal(simulated_counter(source, holder, "billing").limit_minutes, minutes);
    }
    transaction_log_free(&log);
    usage_history_free(&history);
    source_close(source);
}

static void the_gpu_group_runs_dry_and_a_seed_repeats_itself(void **state)
{
    struct source *sources[] = {simulated_demo(7, OPENING), simulated_demo(7, OPENING)};

    (void)state;
    sandbox_advance(sources[0], 8 * DAY_SECONDS);
    for (int i = 0; i < 8 * 24; i++)
        sandbox_advance(sources[1], HOUR_SECONDS);

    struct snapshot *at_once = simulated_read(sources[0]);
    struct snapshot *by_hours = simulated_read(sources[1]);
    const struct counter ml = simulated_counter(sources[0], "ml", "billing");

    assert_in_range(ml.used_seconds / 60, ml.limit_minutes, ml.limit_minutes * 1001 / 1000);
    assert_int_equal(ml.running_seconds, 0);
    assert_int_equal(at_once->job_count, by_hours->job_count);
    for (size_t i = 0; i < at_once->job_count; i++)
        assert_true(schema_equal(&schema_job, &at_once->jobs[i], &by_hours->jobs[i]));
    snapshot_release(at_once);
    snapshot_release(by_hours);
    source_close(sources[0]);
    source_close(sources[1]);
}

static void a_wrong_setting_is_named(void **state)
{
    static const char *const wrong[] = {"speed=-1", "sed=1", "time=5", "speed=86401", "seed"};
    struct source *source = NULL;
    struct error error;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        setenv("BUDGETTOP_DEMO", wrong[i], 1);
        assert_int_equal(sandbox_open_demo(&source, &error), STATUS_FAILED);
        assert_non_null(strstr(error.message, text_short("'%s'", wrong[i]).text));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(budget_states_are_the_same_for_every_seed_and_date),
        cmocka_unit_test(history_and_job_runs_add_up_to_the_counters),
        cmocka_unit_test(no_past_limit_was_overrun_and_the_last_is_in_force),
        cmocka_unit_test(the_gpu_group_runs_dry_and_a_seed_repeats_itself),
        cmocka_unit_test(a_wrong_setting_is_named),
    };

    /* With a change of the clocks in the demo's past. */
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
