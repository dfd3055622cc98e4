/* The forecast of a budget with grants, against what the simulator and sync then do. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "check.h"
#include "money/budget_row.h"
#include "query/burndown.h"
#include "support/office.h"

/* 2027-01-11T00:00 in UTC. */
#define OPENING INT64_C(1799625600)
/* One CPU costs $24 a day. */
#define MONEY "price = 1\ntimezone = UTC"
#define DAY_MINUTES (24 * 60)

static int set_up(void **state)
{
    struct office *office = memory_new(1, sizeof *office);
    office_open(office, MONEY, OPENING, false);
    *state = office;
    return 0;
}

static int tear_down(void **state)
{
    office_close(*state);
    free(*state);
    return 0;
}

static void add(struct office *office, struct grant_request request)
{
    request.holder = "chem";
    assert_true(office_add(office, request));
}

/* As if chem had kept one CPU busy throughout the window. */
static struct forecast forecast_now(const struct office *office)
{
    const struct balance balance = office_balance(office, "chem");
    struct burn_index burns = {.window = burn_window_for(office->priced->snapshot)};
    const int days = burn_window_days(&burns.window);
    burn_index_add(&burns, (struct burn){.holder = "chem",
                                         .tres = "billing",
                                         .seconds = (uint64_t)(days * DAY_SECONDS),
                                         .first_day = burns.window.starts,
                                         .active_days = (uint32_t)days});
    const struct forecast forecast = forecast_of(office->priced, &balance, &burns);
    burn_index_free(&burns);
    return forecast;
}

static void assert_verdict(const struct office *office, const char *verdict, const char *brief)
{
    const struct forecast forecast = forecast_now(office);
    const struct rate rate = office_balance(office, "chem").rate;
    assert_string_equal(forecast_verdict_text(&forecast, &rate).text, verdict);
    assert_string_equal(forecast_brief_text(&forecast).text, brief);
}

static void burn_for(struct office *office, int days)
{
    for (int day = 0; day < days; day++) {
        office_submit(office, "chem/ana", "normal", 2, DAY_MINUTES / 2);
        office_advance(office, DAY_SECONDS);
        assert_true(office_sync(office, SYNC_USUAL));
    }
}

static void what_is_said_to_lapse_does_and_the_rest_runs_out_on_its_day(void **state)
{
    struct office *office = *state;
    add(office, (struct grant_request){.name = "late", .amount = "480", .ends = "2027-06-30"});
    add(office, (struct grant_request){.name = "nsf", .amount = "1000", .ends = "2027-01-20"});
    assert_verdict(office, "$760.00 of nsf lapses 20 Jan; the rest runs out 10 Feb", "10 Feb");
    const int64_t runs_out_at = forecast_now(office).runs_out_at;

    burn_for(office, 10);
    const struct grant *nsf = book_find_grant(office_book(office, "chem"), "nsf");
    assert_int_equal(ratio_compare(nsf->lapsed, ratio_whole(760)), 0);
    assert_int_equal(forecast_now(office).runs_out_at, runs_out_at);
    burn_for(office, 19);
    assert_int_equal(office_now(office), runs_out_at - DAY_SECONDS);
    const struct balance balance = office_balance(office, "chem");
    assert_int_equal(ratio_compare(balance_left(&balance), ratio_whole(24)), 0);
}

static void an_allowance_in_a_later_month_goes_by_that_month(void **state)
{
    struct office *office = *state;
    add(office, (struct grant_request){.name = "base", .amount = "1000", .every = "month"});
    burn_for(office, 21 + 14);

    const struct balance balance = office_balance(office, "chem");
    assert_true(fabs(balance_spent_share(&balance) - 0.336) < 1e-9);
    assert_true(fabs(forecast_now(office).even_share - 0.5) < 1e-9);
    assert_verdict(office, "under pace: $328.00 of base lapses 28 Feb", "lasts");
}

static void a_carry_puts_off_the_month_in_which_it_runs_out(void **state)
{
    struct office *office = *state;
    add(office,
        (struct grant_request){.name = "base", .amount = "600", .every = "month", .carry = "100"});
    /* January carries $96, and February $24 of that. */
    assert_verdict(office, "runs out 27 Mar, before base renews 1 Apr", "27 Mar");
}

static void a_grant_to_come_bridges_or_follows_the_gap(void **state)
{
    struct office *office = *state;
    add(office, (struct grant_request){.name = "now", .amount = "480"});
    add(office, (struct grant_request){.name = "next", .amount = "2400", .starts = "2027-02-15"});
    assert_verdict(office, "runs out 31 Jan, before next starts 15 Feb", "31 Jan");
    assert_true(
        office_change(office, (struct grant_request){"chem", "next", .starts = "2027-01-25"}));
    assert_verdict(office, "runs out 11 May", "11 May");
}

static void a_last_grant_that_ends_unspent_does_not_run_out(void **state)
{
    struct office *office = *state;
    add(office, (struct grant_request){.name = "nsf", .amount = "1000", .ends = "2027-01-20"});
    assert_verdict(office, "under pace: $760.00 of nsf lapses 20 Jan", "to 20 Jan");
    assert_int_equal(forecast_now(office).runs_out_at, 0);

    office_advance(office, 12 * DAY_SECONDS);
    assert_verdict(office, "$1,000.00 of nsf lapses 20 Jan", "to 20 Jan");
    assert_true(office_sync(office, SYNC_USUAL));
    assert_verdict(office, "its grants have ended", "ended");
}

static void an_allowances_remainder_does_not_hide_a_grants(void **state)
{
    struct office *office = *state;
    add(office, (struct grant_request){.name = "base", .amount = "750", .every = "month"});
    add(office, (struct grant_request){.name = "nsf", .amount = "9100", .ends = "2027-03-10"});
    assert_verdict(office, "under pace: $8,860.00 of nsf lapses 10 Mar", "lasts");
}

static void a_spent_allowance_says_when_it_renews(void **state)
{
    struct office *office = *state;
    add(office, (struct grant_request){.name = "base", .amount = "48", .every = "month"});
    burn_for(office, 2);
    assert_verdict(office, "nothing is left until base renews 1 Feb", "SPENT");
}

static void dates_are_the_sites_whatever_the_viewers_zone(void **state)
{
    struct office *office = *state;
    add(office, (struct grant_request){.name = "nsf", .amount = "1000", .ends = "2027-01-20"});
    setenv("TZ", "EAST-9", 1);
    tzset();
    const struct forecast forecast = forecast_now(office);
    const struct short_text brief = forecast_brief_text(&forecast);
    setenv("TZ", "UTC", 1);
    tzset();
    assert_string_equal(brief.text, "to 20 Jan");
}

static void the_past_keeps_its_price(void **state)
{
    struct office *office = *state;
    office_configure(office, MONEY "\nprice from 2027-01-13 = 2");
    add(office, (struct grant_request){.name = "nsf", .amount = "1000"});
    burn_for(office, 3);

    struct log_answer log = {0};
    assert_int_equal(journal_read(office->journal, &log.entries, &office->error), STATUS_OK);
    const struct balance balance = office_balance(office, "chem");
    struct changelog merged = changelog_merge(&log.entries, &log.transactions,
                                              office->priced->config, office->priced->snapshot);
    struct limit_history history = limit_history_of(&merged, office->priced, &balance);
    changelog_free(&merged);
    const int64_t before = OPENING + DAY_SECONDS;
    assert_int_equal(limit_history_at(&history, before), 1000 * 60);
    assert_int_equal(ratio_compare(limit_history_price_at(&history, before), ratio_whole(1)), 0);
    assert_false(ratio_is_valid(limit_history_price_at(&history, office_now(office) - 1)));
    assert_string_equal(history.changes[history.count - 1].news, "new price");
    free(history.changes);
    entries_free(&log.entries);
}

#define IN_OFFICE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_OFFICE(what_is_said_to_lapse_does_and_the_rest_runs_out_on_its_day),
        IN_OFFICE(an_allowance_in_a_later_month_goes_by_that_month),
        IN_OFFICE(a_carry_puts_off_the_month_in_which_it_runs_out),
        IN_OFFICE(a_grant_to_come_bridges_or_follows_the_gap),
        IN_OFFICE(a_last_grant_that_ends_unspent_does_not_run_out),
        IN_OFFICE(an_allowances_remainder_does_not_hide_a_grants),
        IN_OFFICE(a_spent_allowance_says_when_it_renews),
        IN_OFFICE(dates_are_the_sites_whatever_the_viewers_zone),
        IN_OFFICE(the_past_keeps_its_price),
    };
    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
