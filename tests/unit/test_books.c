/* The rules of the books, one at a time, on a simulated cluster. A billing-minute costs a cent. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "check.h"
#include "money/given_out.h"
#include "query/doctor/checks.h"
#include "query/report.h"
#include "source/sandbox/sandbox.h"
#include "support/office_tests.h"

/* "budget spent left" */
#define assert_figures(holder, expected) assert_string_equal(figures(office, holder).text, expected)
/* "state spent left lapsed" */
#define assert_grant(holder, name, expected) \
    assert_string_equal(grant_figures(office, holder, name).text, expected)

static struct short_text figures(const struct office *office, const char *holder)
{
    const struct balance balance = office_balance(office, holder);
    return text_short("%s %s %s", ratio_text(balance_budget(&balance), 2).text,
                      ratio_text(balance_spent(&balance), 2).text,
                      ratio_text(balance_left(&balance), 2).text);
}

static struct short_text grant_figures(const struct office *office, const char *holder,
                                       const char *name)
{
    const struct grant *grant = book_find_grant(office_book(office, holder), name);
    assert_non_null(grant);
    return text_short("%s %s %s %s", grant_state_words[grant->state],
                      ratio_text(grant->spent, 2).text,
                      ratio_text(ratio_add(grant->left, grant->excess), 2).text,
                      ratio_text(grant->lapsed, 2).text);
}

static uint64_t max_jobs(const struct office *office, const char *holder)
{
    return office_balance(office, holder).holder->settings.max_jobs;
}

static bool doctor_finds(const struct office *office, const char *code)
{
    struct findings findings = {0};
    bool is_found = false;
    doctor_check_books(office->priced->snapshot, office->config, &findings);
    for (size_t i = 0; i < findings.count; i++)
        is_found = is_found || text_equal(findings.items[i].code, code);
    findings_free(&findings);
    return is_found;
}

static void test_open_books_change_no_figure_until_they_are_used(void **state)
{
    struct office *office = *state;
    office_configure(office, PRICE "safety = 0.9");
    assert_done(office_adjust(office, CHANGE_SET, "chem", "100"));
    spend(office, "chem/ana", "", 10);
    assert_figures("chem", "100.00 6.00 84.00");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_done(office_adjust(office, CHANGE_RAISE, "chem", "10%"));
    office_edit_limit(office, "chem", "billing", 18000);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_false(office_book(office, "chem")->is_in_use);
    assert_figures("chem", "200.00 6.00 174.00");

    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    assert_figures("chem", "300.00 6.00 264.00");
}

static void test_the_grant_that_ends_soonest_pays_and_undated_money_last(void **state)
{
    struct office *office = *state;
    spend(office, "chem/ana", "", 50);
    assert_done(office_add(office, GRANT("chem", "late", "10", .ends = "2027-12-31")));
    assert_figures("chem", "10.00 0.00 10.00");
    assert_done(office_add(office, GRANT("chem", "soon", "5", .ends = "2027-03-31")));
    assert_done(office_adjust(office, CHANGE_RAISE, "chem", "20"));
    spend(office, "chem/ana", "", 20);
    assert_done(office_charge(office, "chem", "4", false));
    assert_grant("chem", "soon", "live 5.00 0.00 0.00");
    assert_grant("chem", "late", "live 10.00 0.00 0.00");
    assert_grant("chem", "", "live 1.00 19.00 0.00");
    assert_figures("chem", "35.00 16.00 19.00");
}

static void test_an_end_includes_its_day_in_the_sites_zone(void **state)
{
    struct office *office = *state;
    office_configure(office, "price = 0.60\ntimezone = America/New_York");
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-31")));
    spend(office, "chem/ana", "", 10);
    go_to(office, "2027-02-01T04:59");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_figures("chem", "100.00 6.00 94.00");

    office_advance(office, 60);
    assert_true(doctor_finds(office, "sync-due"));
    assert_done(office_sync(office, SYNC_USUAL));
    assert_false(doctor_finds(office, "sync-due"));
    assert_grant("chem", "nsf", "ended 6.00 0.00 94.00");
    assert_figures("chem", "0.00 0.00 0.00");
    const struct balance balance = office_balance(office, "chem");
    assert_int_equal(balance.budget_state, BUDGET_SPENT);
    assert_string_equal(balance_state_text(&balance).text, "ENDED");
}

static void test_an_allowance_shows_its_own_period_and_carries_a_share(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "m", "100", .every = "month")));
    assert_done(office_add(office, GRANT("bio", "m", "100", .every = "month", .carry = "75")));
    spend(office, "chem/ana", "", 100);
    spend(office, "bio/ben", "", 100);
    go_to(office, "2027-02-01T00:05");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_figures("chem", "100.00 0.00 100.00");
    assert_figures("bio", "130.00 0.00 130.00");
    assert_grant("bio", "m", "live 0.00 130.00 10.00");

    go_to(office, "2027-05-20");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_figures("chem", "100.00 0.00 100.00");
    assert_figures("bio", "200.00 0.00 200.00");
    const struct balance balance = office_balance(office, "chem");
    assert_string_equal(balance_percent_text(&balance).text, "0%");
    assert_int_equal(balance.budget_state, BUDGET_FINE);
}

static void test_a_late_sync_splits_usage_by_job_records(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "m", "100", .every = "month")));
    go_to(office, "2027-01-31T23:00");
    office_submit(office, "chem/ana", "", 10, 240);
    go_to(office, "2027-02-20");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_grant("chem", "m", "live 18.00 82.00 94.00");
}

static void test_a_new_grant_pays_an_overdraft_and_a_new_period_does_not(void **state)
{
    struct office *office = *state;
    spend(office, "chem/ana", "", 100);
    spend(office, "bio/ben", "", 100);
    assert_done(office_add(office, GRANT("chem", "m", "10", .every = "month")));
    assert_done(office_add(office, GRANT("bio", "first", "10")));
    assert_done(office_charge(office, "chem", "15", false));
    assert_done(office_charge(office, "bio", "15", false));
    assert_figures("chem", "10.00 15.00 -5.00");

    assert_done(office_add(office, GRANT("bio", "second", "20")));
    assert_grant("bio", "second", "live 5.00 15.00 0.00");
    go_to(office, "2027-02-01");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_figures("chem", "10.00 0.00 10.00");
    assert_refused(office_charge(office, "chem", "1000", false), "below 0");
}

static void test_a_running_job_outlives_its_grant(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-10T01:00")));
    const uint32_t job = office_submit(office, "chem/ana", "", 10, 600);
    office_advance(office, 2 * HOUR_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_int_equal(max_jobs(office, "chem"), 0);
    const uint32_t next = office_submit(office, "chem/tom", "", 10, 60);

    office_advance(office, 7 * HOUR_SECONDS + 50 * MINUTE_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    const struct snapshot *snapshot = office->priced->snapshot;
    assert_int_equal(snapshot_find_job(snapshot, text_short("%u", job).text)->phase, PHASE_RUNNING);
    assert_int_equal(snapshot_find_job(snapshot, text_short("%u", next).text)->phase,
                     PHASE_PENDING);

    office_advance(office, HOUR_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_grant("chem", "nsf", "ended 60.00 0.00 40.00");
    assert_true(max_jobs(office, "chem") == UNLIMITED);
    assert_string_equal(office->priced->snapshot->jobs[0].reason, "AssocGrpBillingMinutes");
}

static void test_a_free_job_is_spared_and_a_masked_one_holds_nothing_back(void **state)
{
    struct office *office = *state;
    office_edit_limit(office, "qos:pot", "billing", 1000000);
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-10T01:00")));
    assert_done(office_add(office, GRANT("bio", "nih", "100", .ends = "2027-01-10T01:00")));
    office_submit(office, "chem/ana", "free", 10, 600);
    office_submit(office, "bio/ben", "pot", 10, 600);
    office_advance(office, HOUR_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_int_equal(office->plan->note_count, 0);
    assert_grant("chem", "nsf", "ended 0.00 0.01 99.99");
    assert_grant("bio", "nih", "ended 6.00 0.00 94.00");

    office_advance(office, HOUR_SECONDS);
    assert_int_equal(office->priced->snapshot->job_count, 2);
    assert_true(max_jobs(office, "bio") == UNLIMITED);
}

static void test_sync_lifts_only_its_own_freeze(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    office_submit(office, "chem/ana", "", 10, 600);
    assert_done(office_end(office, "chem", "nsf"));
    assert_true(office_book(office, "chem")->freeze.is_by_sync);
    assert_done(office_add(office, GRANT("chem", "next", "100")));
    assert_true(max_jobs(office, "chem") == UNLIMITED);

    assert_done(office_freeze(office, CHANGE_FREEZE, "chem"));
    assert_int_equal(office_balance(office, "chem/ana").budget_state, BUDGET_FROZEN);
    office_advance(office, DAY_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_int_equal(max_jobs(office, "chem"), 0);
    assert_done(office_undo(office, 0));
    assert_true(max_jobs(office, "chem") == UNLIMITED);
}

static void test_set_makes_the_budget_and_takes_a_shortfall_off_the_latest_grant(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "soon", "50", .ends = "2027-03-31")));
    assert_done(office_add(office, GRANT("chem", "late", "50", .ends = "2027-12-31")));
    spend(office, "chem/ana", "", 10);
    assert_done(office_adjust(office, CHANGE_SET, "chem", "70"));
    assert_figures("chem", "70.00 6.00 64.00");
    assert_grant("chem", "late", "live 0.00 20.00 0.00");

    assert_done(
        office_apply(office, "holder,budget,hours,limit_minutes\nchem,70.00,116.67,7000\n"));
    assert_true(plan_is_empty(office->plan));
    assert_refused(office_adjust(office, CHANGE_CLEAR, "chem", NULL), "has a grant");
    assert_refused(office_adjust(office, CHANGE_LOWER, "chem", "71"), "whole budget");
    assert_done(office_undo(office, 0));
    assert_grant("chem", "late", "live 0.00 50.00 0.00");

    assert_done(office_end(office, "chem", "soon"));
    assert_done(office_apply(office, "account,budget\nchem,80\n"));
    assert_figures("chem", "80.00 0.00 80.00");
    assert_done(office_adjust(office, CHANGE_RAISE, "chem", "10%"));
    assert_figures("chem", "88.00 0.00 88.00");
}

static void test_a_dated_price_moves_no_balance_and_no_past_charge(void **state)
{
    struct office *office = *state;
    office_configure(office, PRICE "price from 2027-02-01 = 0.66");
    assert_done(office_adjust(office, CHANGE_SET, "chem", "100"));
    assert_done(office_adjust(office, CHANGE_SET, "chem/ana", "50"));
    assert_done(office_sync(office, SYNC_USUAL));
    const uint32_t job = spend(office, "chem/ana", "", 10);

    go_to(office, "2027-02-03");
    assert_figures("chem", "100.00 6.00 94.00");
    assert_true(doctor_finds(office, "sync-due"));
    assert_done(office_sync(office, SYNC_USUAL));
    assert_figures("chem", "100.00 6.00 94.00");
    assert_figures("chem/ana", "50.00 6.00 44.00");

    spend(office, "chem/tom", "", 10);
    assert_figures("chem", "100.00 12.60 87.40");
    assert_figures("chem/tom", " 6.60 ");
    assert_done(office_refund(office, job, NULL, NULL));
    assert_figures("chem", "100.00 6.60 93.39");
}

static void ignore_warning(const char *format, ...)
{
    (void)format;
}

static struct short_text reported_cost(struct office *office, enum grouping grouping, int64_t ends)
{
    struct report report = {
        .snapshot = snapshot_retain(office->priced->snapshot),
        .config = office->config,
        .grouping = grouping,
        .starts = JANUARY_10,
        .ends = ends,
    };
    assert_int_equal(report_read(office->source, &report, ignore_warning, &office->error),
                     STATUS_OK);
    assert_true(report.count > 0);
    const struct report_row charged = report_charged(report.rows);
    const struct short_text text = text_short("%s %s", ratio_text(report_cost(report.rows), 2).text,
                                              ratio_text(report_cost(&charged), 2).text);
    snapshot_release(report.snapshot);
    report_free(&report);
    return text;
}

static void test_report_prices_each_day_as_it_was(void **state)
{
    struct office *office = *state;
    office_configure(office, PRICE "price from 2027-02-01 = 0.66");
    go_to(office, "2027-01-31T23:00");
    office_submit(office, "chem/ana", "double", 10, 180);
    go_to(office, "2027-02-03");
    assert_done(office_sync(office, SYNC_USUAL));

    const int64_t february = JANUARY_10 + 22 * DAY_SECONDS;
    assert_string_equal(reported_cost(office, BY_ACCOUNT, february).text, "6.00 12.00");
    assert_string_equal(reported_cost(office, BY_ACCOUNT, office_now(office)).text, "19.20 38.40");
    assert_string_equal(reported_cost(office, BY_PARTITION, office_now(office)).text,
                        "19.20 38.40");
}

static void test_a_refund_has_the_usage_factor_of_its_time(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    const uint32_t doubled = spend(office, "chem/ana", "double", 10);
    office_set_usage_factor(office, "qos:double", 0.5);
    assert_done(office_sync(office, SYNC_USUAL));
    const uint32_t halved = spend(office, "chem/ana", "double", 10);
    assert_figures("chem", "100.00 15.00 85.00");

    assert_done(office_refund(office, halved, NULL, NULL));
    assert_figures("chem", "100.00 12.00 88.00");
    assert_done(office_refund(office, doubled, NULL, NULL));
    assert_figures("chem", "100.00 0.00 100.00");
}

static void test_an_edited_price_waits_to_be_accepted_or_dated(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-31")));
    assert_done(office_add(office, GRANT("bio", "nih", "100")));
    office_configure(office, "price = 1.20\ntimezone = UTC");
    assert_figures("bio", "200.00 0.00 200.00");
    go_to(office, "2027-02-02");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_grant("chem", "nsf", "live 0.00 100.00 0.00");
    assert_non_null(strstr(office->plan->notes[0].text, "--accept"));
    assert_true(doctor_finds(office, "price-changed"));
    assert_refused(office_charge(office, "bio", "1", false), "price from");

    office_configure(office,
                     "price = 1.20\ntimezone = UTC\n[account chem]\nprice from 2027-02-01 = 1.2");
    assert_done(office_sync(office, SYNC_ACCEPT));
    assert_false(doctor_finds(office, "price-changed"));
    assert_grant("chem", "nsf", "ended 0.00 0.00 100.00");
    assert_grant("bio", "", "live 0.00 100.00 0.00");
}

static void test_a_refund_raises_every_limit_but_one_of_0(void **state)
{
    struct office *office = *state;
    static const char *const limited[] = {"chem/ana", "chem", "science"};
    for (size_t i = 0; i < COUNT_OF(limited); i++)
        assert_done(office_adjust(office, CHANGE_SET, limited[i], "100"));
    office_edit_limit(office, "chem", "cpu", 5000);
    office_edit_limit(office, "qos:double", "cpu", 9000);
    assert_done(office_sync(office, SYNC_USUAL));
    const uint32_t job = spend(office, "chem/ana", "double", 10);
    assert_done(office_adjust(office, CHANGE_SET, "chem/ana", "0"));

    assert_done(office_refund(office, job, "25", NULL));
    assert_figures("chem", "100.00 9.00 91.00");
    assert_refused(office_refund(office, job, "80", NULL), "25% of job");
    assert_done(office_refund(office, job, NULL, NULL));
    assert_refused(office_refund(office, job, NULL, "bio"), "100% of job");
    assert_figures("science", "100.00 0.00 100.00");
    assert_figures("chem/ana", "0.00 12.00 -12.00");
    assert_int_equal(holder_counter(office_balance(office, "chem").holder, "cpu").limit_minutes,
                     6200);
    assert_int_equal(
        holder_counter(office_balance(office, "qos:double").holder, "cpu").limit_minutes, 10200);

    assert_done(office_undo(office, 0));
    assert_figures("science", "100.00 9.00 91.00");
    assert_int_equal(holder_counter(office_balance(office, "chem").holder, "cpu").limit_minutes,
                     5300);
    assert_done(office_refund(office, job, "75", NULL));
}

static void test_a_refund_returns_to_the_grants_that_paid(void **state)
{
    struct office *office = *state;
    const uint32_t too_old = spend(office, "chem/ana", "", 1);
    assert_done(office_add(office, GRANT("chem", "soon", "2", .ends = "2027-01-31")));
    assert_done(office_add(office, GRANT("chem", "late", "50", .ends = "2027-12-31")));
    assert_refused(office_refund(office, too_old, NULL, NULL),
                   "$0.60, for budgettop charge --credit");
    const uint32_t job = office_submit(office, "chem/ana", "", 10, 60);
    assert_refused(office_refund(office, job, NULL, NULL), "still running");

    go_to(office, "2027-02-02");
    assert_done(office_refund(office, job, NULL, NULL));
    assert_grant("chem", "soon", "ended 0.00 0.00 2.00");
    assert_grant("chem", "late", "live 0.00 50.00 0.00");
    assert_refused(office_undo(office, 0), "has ended");
}

static void test_a_job_from_before_a_rows_books_is_not_refunded_to_a_later_grant(void **state)
{
    struct office *office = *state;
    assert_done(office_sync(office, SYNC_USUAL));
    const uint32_t early = spend(office, "chem/ana", "normal", 10);
    office_edit_limit(office, "chem/ana", "billing", 1000);
    office_advance(office, 3600);
    assert_done(office_add(office, GRANT("chem/ana", "later", "50", .ends = "2027-12-31")));
    spend(office, "chem/ana", "normal", 20);
    assert_done(office_refund(office, early, NULL, NULL));
    assert_grant("chem/ana", "later", "live 12.00 38.00 0.00");
    assert_figures("chem/ana", "60.00 12.00 48.00");
}

static void test_usage_is_not_dated_across_a_month_without_job_records(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    spend(office, "chem/ana", "normal", 10);
    go_to(office, "2027-02-02");
    const struct books_evidence only_sharing = {0};
    const struct books_inputs inputs = {office->priced, &only_sharing};
    struct plan *plan = NULL;
    assert_refused(plan_grant_add(inputs, &GRANT("chem", "more", "5"), &plan, &office->error) ==
                       STATUS_OK,
                   "run budgettop sync first");
    assert_done(plan_sync(inputs, SYNC_USUAL, &plan, &office->error) == STATUS_OK);
    assert_int_equal(plan->note_count, 0);
    plan_free(plan);
    assert_done(office_add(office, GRANT("chem", "more", "5")));
}

static void test_a_controller_that_lags_the_database_is_not_taken_for_an_edit(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    office_edit_limit(office, "chem", "billing", 5);
    struct tres_count limit = {"billing", 10000};
    struct transaction last = {.actor = "root", .holder = "chem", .limits = {&limit, 1}};
    const struct books_evidence evidence = {.transactions = {.entries = &last, .count = 1}};
    const struct books_inputs inputs = {office->priced, &evidence};
    struct plan *plan = NULL;
    assert_refused(plan_grant_add(inputs, &GRANT("chem", "more", "5"), &plan, &office->error) ==
                       STATUS_OK,
                   "slurmctld has not received");
    assert_done(plan_sync(inputs, SYNC_USUAL, &plan, &office->error) == STATUS_OK);
    for (size_t i = 0; i < plan->posting_count; i++)
        assert_string_not_equal(plan->postings[i].holder, "chem");
    plan_free(plan);

    limit.count = 5;
    assert_done(plan_grant_add(inputs, &GRANT("chem", "more", "5"), &plan, &office->error) ==
                STATUS_OK);
    plan_free(plan);
}

static void test_shares_are_of_this_periods_budget(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("science", "base", "100", .every = "month")));
    spend(office, "bio/ben", "normal", 50);
    go_to(office, "2027-02-02");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_done(office_adjust(office, CHANGE_SET, "chem", "25%"));
    assert_figures("chem", "25.00 0.00 25.00");
    const struct given_out given =
        given_out_of(office->priced, office_balance(office, "science").holder, NULL);
    assert_string_equal(given_out_text(&given).text, "$75.00 not yet given out");
}

static void test_a_refund_of_what_was_written_off_lapses(void **state)
{
    struct office *office = *state;
    assert_done(office_sync(office, SYNC_USUAL));
    const uint32_t unlimited = spend(office, "bio/ben", "normal", 10);
    assert_done(office_add(office, GRANT("bio", "first", "100")));
    spend(office, "bio/ben", "normal", 20);
    assert_done(office_refund(office, unlimited, NULL, NULL));
    assert_figures("bio", "100.00 12.00 88.00");

    assert_done(office_add(office, GRANT("chem", "base", "5", .every = "month")));
    const uint32_t overdrawing = spend(office, "chem/ana", "normal", 5);
    assert_done(office_charge(office, "chem", "4", false));
    go_to(office, "2027-02-02");
    assert_done(office_refund(office, overdrawing, NULL, NULL));
    assert_figures("chem", "5.00 0.00 5.00");
}

static void test_a_row_with_no_reading_is_refunded_at_its_opening_price(void **state)
{
    struct office *office = *state;
    assert_done(office_sync(office, SYNC_USUAL));
    const uint32_t job = spend(office, "chem/ana", "normal", 10);
    assert_done(office_adjust(office, CHANGE_SET, "chem/ana", "50"));
    office_configure(office, PRICE "price from 2027-01-10 = 1.20\n");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_done(office_refund(office, job, NULL, NULL));
    assert_figures("chem/ana", "50.00 0.00 50.00");
}

static void test_money_that_is_due_to_lapse_can_only_be_raised(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-15")));
    go_to(office, "2027-01-16T00:05");
    assert_refused(office_adjust(office, CHANGE_SET, "chem", "500"),
                   "nsf is due to end; run budgettop sync");
    assert_refused(office_adjust(office, CHANGE_LOWER, "chem", "50"), "nsf is due to end");
    assert_done(office_adjust(office, CHANGE_RAISE, "chem", "20"));
    assert_done(office_sync(office, SYNC_USUAL));
    assert_figures("chem", "20.00 0.00 20.00");
}

static bool plan_says(const struct office *office, const char *words)
{
    for (size_t i = 0; i < office->plan->note_count; i++) {
        if (strstr(office->plan->notes[i].text, words))
            return true;
    }
    return false;
}

static void test_sync_warns_once_of_what_it_cannot_protect(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("bio", "nih", "100")));
    assert_done(office_adjust(office, CHANGE_SET, "chem", "1"));
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-10T01:00")));
    office_submit(office, "chem/ana", "normal", 10, 600);
    office_edit_limit(office, "bio", "billing", UNLIMITED);
    go_to(office, "2027-01-10T01:05");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_true(plan_says(office, "New jobs of chem can spend what is held back"));
    assert_true(plan_says(office, "bio has lost its limit"));
    assert_done(office_sync(office, SYNC_USUAL));
    assert_int_equal(office->plan->note_count, 0);
}

static void test_a_recharge_leaves_the_common_parent_alone(void **state)
{
    struct office *office = *state;
    office_configure(office, PRICE "[account bio]\nprice = 1.20");
    assert_done(office_adjust(office, CHANGE_SET, "science", "500"));
    assert_done(office_add(office, GRANT("chem", "a", "100")));
    assert_done(office_add(office, GRANT("bio", "b", "100")));
    const uint32_t job = spend(office, "chem/ana", "", 10);
    assert_done(office_refund(office, job, NULL, "bio"));
    assert_figures("chem", "100.00 0.00 100.00");
    assert_figures("bio", "100.00 12.00 88.00");
    assert_figures("science", "500.00 6.00 494.00");

    assert_done(office_undo(office, 0));
    assert_figures("chem", "100.00 6.00 94.00");
    assert_figures("bio", "100.00 0.00 100.00");
}

static void test_undo_of_a_first_grant_leaves_no_limit(void **state)
{
    struct office *office = *state;
    spend(office, "chem/ana", "", 10);
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-03-31")));
    assert_done(office_change(office, GRANT("chem", "NSF", "150", .ends = "2027-06-30")));
    assert_figures("chem", "150.00 0.00 150.00");
    office_advance(office, DAY_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_refused(office_undo(office, 3), "sync only did what was due");

    assert_done(office_undo(office, 0));
    assert_figures("chem", "100.00 0.00 100.00");
    assert_int_equal(book_find_grant(office_book(office, "chem"), "nsf")->period_ends, 1806537600);
    assert_done(office_undo(office, 0));
    assert_figures("chem", " 6.00 ");
    assert_null(book_find_grant(office_book(office, "chem"), "nsf"));
}

static void test_an_ended_grant_that_is_extended_gets_back_what_lapsed(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-31")));
    spend(office, "chem/ana", "", 10);
    go_to(office, "2027-02-10");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_refused(office_undo(office, 1), "has ended");
    assert_done(office_change(office, GRANT("chem", "nsf", .ends = "2027-04-30")));
    assert_grant("chem", "nsf", "live 6.00 94.00 0.00");
    assert_figures("chem", "100.00 6.00 94.00");
}

static void lose_chems_counter(struct office *office)
{
    assert_done(office_adjust(office, CHANGE_SET, "science", "500"));
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    spend(office, "chem/ana", "", 50);
    spend(office, "bio/ben", "", 100);
    assert_done(office_sync(office, SYNC_USUAL));
    office_reset_usage(office, "chem");
    spend(office, "bio/ben", "", 10);

    office_advance(office, DAY_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_true(doctor_finds(office, "counter-lost"));
    assert_int_equal(office_book(office, "science")->used_minutes, 9000);
    assert_refused(office_charge(office, "science", "1", false), "--restore");
    assert_figures("chem", "100.00 0.00 100.00");
}

static void test_restore_brings_back_the_last_balances(void **state)
{
    struct office *office = *state;
    lose_chems_counter(office);
    assert_done(office_adjust(office, CHANGE_RAISE, "chem", "5"));
    assert_done(office_sync(office, SYNC_RESTORE));
    assert_figures("chem", "105.00 30.00 75.00");
    assert_figures("science", "500.00 96.00 404.00");
    assert_false(doctor_finds(office, "counter-lost"));
}

static void test_accept_keeps_the_new_balances(void **state)
{
    struct office *office = *state;
    lose_chems_counter(office);
    assert_done(office_sync(office, SYNC_ACCEPT));
    assert_figures("chem", "100.00 0.00 100.00");
    assert_figures("science", "500.00 66.00 434.00");
    assert_false(doctor_finds(office, "counter-lost"));
}

static void test_a_reset_in_the_journal_and_a_new_parent_are_no_loss(void **state)
{
    struct office *office = *state;
    assert_done(office_adjust(office, CHANGE_SET, "science", "500"));
    assert_done(office_adjust(office, CHANGE_SET, "art", "500"));
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    spend(office, "chem/ana", "", 50);
    spend(office, "bio/ben", "", 10);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_done(
        office_rollover(office, (struct rollover){.holder = "chem", "40", .resets_usage = true}));
    assert_false(doctor_finds(office, "counter-lost"));
    assert_figures("chem", "40.00 0.00 40.00");

    assert_int_equal(sandbox_move_account(office->source, "bio", "art", &office->error), STATUS_OK);
    office_look(office);
    assert_false(doctor_finds(office, "counter-lost"));
    assert_done(office_sync(office, SYNC_USUAL));
    for (size_t i = 0; i < office->plan->posting_count; i++)
        assert_int_not_equal(office->plan->postings[i].kind, POSTING_READING);
    assert_figures("art", "500.00 6.00 494.00");
}

static void test_a_file_of_grants_is_all_or_nothing_and_can_be_repeated(void **state)
{
    struct office *office = *state;
    static const char file[] =
        "Awards 2027\n\nAccount;Grant name;Amount (USD);Start date;End date;"
        "Cost centre;E-mail;Renews\n"
        "CHEM;nsf;1.200,50;1 Jan 2027;30.06.2027 00:00:00;4711;pi@example.org;\n"
        "bio;base;100;;;;;Monthly\nTotal;;1.300,50;;;;;\n";
    assert_refused(office_import(office, "account,name,amount\nchem,a,5\nbio,b,-5\n"), "line 3");
    assert_refused(office_import(office, "account,name,amount\nchem,a,5\nchem,A,5\n"),
                   "line 2 has");
    assert_refused(office_import(office, "account,name,amount,Project end\nchem,a,5,2028-01-01\n"),
                   "call it \"ends\"");
    assert_refused(office_import(office, "account,name,amount,ends\nchem,a,5,03/04/2028\n"),
                   "ambiguous");
    assert_refused(office_import(office, "account,name,amount,email\nchem,a,5,pi\n"),
                   "mail address");
    assert_null(office_book(office, "chem"));

    assert_done(office_import(office, file));
    assert_figures("chem", "1200.50 0.00 1200.50");
    const struct grant *grant = book_find_grant(office_book(office, "chem"), "nsf");
    assert_string_equal(date_time_text(grant->terms.ends).text, "2027-07-01T00:00:00");
    assert_string_equal(grant->terms.code, "4711");
    assert_int_equal(book_find_grant(office_book(office, "bio"), "base")->terms.every,
                     RENEWS_MONTHLY);

    go_to(office, "2027-08-02");
    assert_done(office_import(office, file));
    assert_true(plan_is_empty(office->plan));
    assert_refused(office_import(office, "account,name,amount\nbio,base,5\n"), "on other terms");
}

static void test_a_plan_is_refused_once_the_books_have_moved_on(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    struct plan *stale = NULL;
    assert_int_equal(plan_grant_add((struct books_inputs){office->priced, NULL},
                                    &GRANT("chem", "next", "5", "2028-01-01"), &stale,
                                    &office->error),
                     STATUS_OK);
    assert_done(office_add(office, GRANT("chem", "next", "7", "2028-01-01")));

    struct gate_receipt receipt;
    const struct gate_order order = {.plan = stale, .journal = office->journal};
    assert_refused(gate_apply(office->source, &order, &receipt, &office->error) == STATUS_OK,
                   "the books of chem have changed");
    plan_free(stale);
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        TEST(test_open_books_change_no_figure_until_they_are_used),
        TEST(test_the_grant_that_ends_soonest_pays_and_undated_money_last),
        TEST(test_an_end_includes_its_day_in_the_sites_zone),
        TEST(test_an_allowance_shows_its_own_period_and_carries_a_share),
        TEST(test_a_late_sync_splits_usage_by_job_records),
        TEST(test_a_new_grant_pays_an_overdraft_and_a_new_period_does_not),
        TEST(test_a_running_job_outlives_its_grant),
        TEST(test_a_free_job_is_spared_and_a_masked_one_holds_nothing_back),
        TEST(test_sync_lifts_only_its_own_freeze),
        TEST(test_set_makes_the_budget_and_takes_a_shortfall_off_the_latest_grant),
        TEST(test_a_dated_price_moves_no_balance_and_no_past_charge),
        TEST(test_report_prices_each_day_as_it_was),
        TEST(test_a_refund_has_the_usage_factor_of_its_time),
        TEST(test_an_edited_price_waits_to_be_accepted_or_dated),
        TEST(test_a_refund_raises_every_limit_but_one_of_0),
        TEST(test_a_refund_returns_to_the_grants_that_paid),
        TEST(test_a_job_from_before_a_rows_books_is_not_refunded_to_a_later_grant),
        TEST(test_usage_is_not_dated_across_a_month_without_job_records),
        TEST(test_a_controller_that_lags_the_database_is_not_taken_for_an_edit),
        TEST(test_shares_are_of_this_periods_budget),
        TEST(test_a_refund_of_what_was_written_off_lapses),
        TEST(test_a_row_with_no_reading_is_refunded_at_its_opening_price),
        TEST(test_money_that_is_due_to_lapse_can_only_be_raised),
        TEST(test_sync_warns_once_of_what_it_cannot_protect),
        TEST(test_a_recharge_leaves_the_common_parent_alone),
        TEST(test_undo_of_a_first_grant_leaves_no_limit),
        TEST(test_an_ended_grant_that_is_extended_gets_back_what_lapsed),
        TEST(test_restore_brings_back_the_last_balances),
        TEST(test_accept_keeps_the_new_balances),
        TEST(test_a_reset_in_the_journal_and_a_new_parent_are_no_loss),
        TEST(test_a_file_of_grants_is_all_or_nothing_and_can_be_repeated),
        TEST(test_a_plan_is_refused_once_the_books_have_moved_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
