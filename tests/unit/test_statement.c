/* Statements and closed months on a simulated cluster. A billing-minute costs a cent. */
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/zone.h"
#include "query/statement/paper.h"
#include "support/office_tests.h"

#define JANUARY "2027-01-01", "2027-01-31"
#define FEBRUARY "2027-02-01", "2027-02-28"

typedef void (*describer)(const struct statement *statement, struct buffer *text);

static void add_figure(struct buffer *text, struct ratio value)
{
    buffer_separate(text, " ");
    buffer_add_text(text, ratio_is_valid(value) ? ratio_text_trimmed(value, 0, 2).text : "-");
}

/* "opening deposits reserve lapsed charges refunds adjustments closing" */
static void totals(const struct statement *statement, struct buffer *text)
{
    add_figure(text, statement->opening);
    for (size_t kind = 0; kind < LINE_KIND_COUNT; kind++)
        add_figure(text, statement->totals[kind]);
    add_figure(text, statement->closing);
}

static void lines(const struct statement *statement, struct buffer *text)
{
    for (size_t i = 0; i < statement->line_count; i++) {
        const struct statement_line *line = &statement->lines[i];
        buffer_separate(text, "; ");
        buffer_format(text, "%s %s", date_brief_text(line->moment, line->moment).text, line->text);
        add_figure(text, line->amount);
    }
}

/* Each line's spender, CPU-hours, hourly rate and charge; then what they do not explain. */
static void usage(const struct statement *statement, struct buffer *text)
{
    struct arena arena = {0};
    for (size_t i = 0; i < statement->tally.lines.count; i++) {
        const struct usage_line *line = &statement->tally.lines.items[i];
        buffer_format(text, "%s%s", statement_counts_usage(statement, line) ? "" : "outside ",
                      usage_line_spender(line, &arena));
        add_figure(text, ratio_of(line->cpu_seconds, HOUR_SECONDS));
        add_figure(text, usage_line_hourly_rate(line));
        add_figure(text, usage_line_value(line));
        buffer_add_text(text, "; ");
    }
    buffer_add_text(text, ratio_text_trimmed(statement->unexplained, 0, 2).text);
    arena_free(&arena);
}

static void html(const struct statement *statement, struct buffer *text)
{
    struct document document = statement_paper(statement, true);
    document_add_html(&document, text);
    document_free(&document);
}

/* The caller frees it. */
static char *described(struct office *office, const char *name, const char *from, const char *to,
                       describer describe)
{
    struct archive archive;
    struct statement statement = {0};
    struct time_range range;
    struct buffer text = {0};
    const struct holder *holder = NULL;
    office_open_archive(office, &archive);
    assert_done(date_parse(from, &range.starts, NULL, &office->error) == STATUS_OK &&
                date_parse_end(to, &range.ends, &office->error) == STATUS_OK &&
                archive_find(&archive, name, &holder, &office->error) == STATUS_OK &&
                statement_read(&archive, holder, range, &statement, &office->error) == STATUS_OK);
    describe(&statement, &text);
    statement_free(&statement);
    archive_close(&archive);
    return buffer_take(&text);
}

#define assert_statement(expected, ...)              \
    do {                                             \
        char *text = described(office, __VA_ARGS__); \
        assert_string_equal(text, expected);         \
        free(text);                                  \
    } while (0)

/* Of the month that was closed last, with sub-accounts first. */
static void assert_finance_file(const struct office *office, const char *expected)
{
    struct buffer text = {0};
    for (size_t i = 0; i < office->plan->posting_count; i++) {
        const struct posting *month = &office->plan->postings[i];
        for (size_t j = 0; j < month->bill.count; j++) {
            const struct bill_line *line = &month->bill.items[j];
            buffer_separate(&text, "; ");
            buffer_format(&text, "%s [%s] %s", month->holder, line->code,
                          bill_kind_words[line->kind]);
            add_figure(&text, line->amount);
        }
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void sync_at(struct office *office, const char *when)
{
    go_to(office, when);
    assert_done(office_sync(office, SYNC_USUAL));
}

static void test_a_month_of_everything_adds_up(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-31")));
    const uint32_t refunded = spend(office, "chem/ana", "normal", 10);
    spend(office, "chem/tom", "free", 10);
    assert_done(office_refund(office, refunded, "50", NULL));
    office_configure(office, PRICE "price from 2027-01-15 = 1.20\n");
    sync_at(office, "2027-01-15T00:05");
    spend(office, "chem/ana", "double", 5);
    assert_done(office_charge(office, "chem", "4", false));
    office_edit_limit(office, "chem", "billing",
                      office_balance(office, "chem").limit_minutes + 100);
    assert_statement("0 100 0 0 -22 3 2 83", "chem", JANUARY, totals);
    const struct balance chem = office_balance(office, "chem");
    assert_int_equal(ratio_compare(balance_left(&chem), ratio_whole(83)), 0);

    sync_at(office, "2027-01-20");
    sync_at(office, "2027-02-03");
    assert_statement("0 100 0 -81 -22 3 2 2", "chem", JANUARY, totals);
    assert_statement("2 0 0 0 0 0 0 2", "chem", FEBRUARY, totals);
    assert_statement("10 Jan Grant nsf 100; 10 Jan Refund of job 1 3; 15 Jan Charge -4; "
                     "20 Jan Limit edited directly by root 2; 31 Jan Unspent and lapsed: nsf -81",
                     "chem", JANUARY, lines);
    assert_statement("ana 5 2.4 12; ana 10 0.6 6; tom 10 0 0; 0", "chem", JANUARY, usage);
}

static void test_an_allowance_ends_in_one_month_and_starts_in_the_next(void **state)
{
    struct office *office = *state;
    office_configure(office, PRICE "safety = 0.9\n");
    assert_done(office_add(office, GRANT("chem", "base", "100", .every = "month", .carry = "50")));
    spend(office, "chem/ana", "normal", 50);
    sync_at(office, "2027-02-20");
    assert_statement("0 100 -10 -30 -30 0 0 30", "chem", JANUARY, totals);
    assert_statement("30 100 -10 0 0 0 0 120", "chem", FEBRUARY, totals);
    assert_statement("1 Feb Allowance base 100; 1 Feb Kept in reserve -10", "chem", FEBRUARY,
                     lines);
}

static void test_a_reading_is_shared_by_the_days_that_it_covers(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    sync_at(office, "2027-01-11T18:00");
    office_submit(office, "chem/ana", "normal", 1, 12 * 60);
    sync_at(office, "2027-01-12T06:00");
    assert_statement("100 0 0 0 -3.6 0 0 96.4", "chem", "2027-01-11", "2027-01-11", totals);
    assert_statement("96.4 0 0 0 -3.6 0 0 92.8", "chem", "2027-01-12", "2027-01-31", totals);
}

static void test_time_before_the_books_has_no_balance(void **state)
{
    struct office *office = *state;
    spend(office, "chem/ana", "normal", 10);
    go_to(office, "2027-02-02");
    assert_done(office_adjust(office, CHANGE_SET, "chem", "50"));
    spend(office, "chem/tom", "normal", 5);
    assert_done(office_sync(office, SYNC_USUAL));
    spend(office, "chem/tom", "normal", 1);
    assert_statement("- 0 0 0 -6 0 0 -", "chem", JANUARY, totals);
    assert_statement("41 0 0 0 -0.6 0 0 40.4", "chem", FEBRUARY, totals);
    assert_statement("outside tom 5 0.6 3; tom 1 0.6 0.6; 0", "chem", FEBRUARY, usage);
    assert_statement("- 0 0 0 -3.6 0 0 -", "science", FEBRUARY, totals);
    assert_statement("account chem 5 0.6 3; account chem 1 0.6 0.6; 0", "science", FEBRUARY, usage);
}

static void test_usage_with_no_limit_is_charged_to_no_balance(void **state)
{
    struct office *office = *state;
    assert_done(office_sync(office, SYNC_USUAL));
    spend(office, "chem/ana", "normal", 10);
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    assert_statement("0 100 0 0 -6 0 6 100", "chem", JANUARY, totals);
}

static void test_the_finance_file_bills_each_job_once_under_the_nearest_code(void **state)
{
    struct office *office = *state;
    office_configure(office, PRICE "[account science]\ncode = S\n");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_done(office_add(office, GRANT("chem", "nsf", "9", .ends = "2027-06-30", .code = "N")));
    assert_done(office_add(office, GRANT("chem", "doe", "100")));
    assert_done(office_add(office, GRANT("science", "all", "1000")));
    assert_done(office_add(office, GRANT("qos:pot", "pot", "1000", .code = "Q")));
    spend(office, "chem/ana", "pot", 20);
    assert_done(office_refund(office, spend(office, "bio/ben", "normal", 10), "50", NULL));
    assert_done(office_refund(office, spend(office, "art/ana", "normal", 5), NULL, "bio"));
    assert_done(office_charge(office, "science", "7", false));
    assert_done(office_charge(office, "chem/ana", "1", false));
    assert_done(office_charge(office, "qos:pot", "50", false));

    assert_refused(office_close_month(office, JANUARY_10),
                   "January 2027 cannot be closed: it is not over");
    go_to(office, "2027-02-01T00:05");
    assert_refused(office_close_month(office, JANUARY_10), "its last readings are due");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_done(office_close_month(office, JANUARY_10));
    assert_finance_file(
        office, "chem [N] usage 9; chem [S] usage 3; chem [N] charge 0.75; chem [S] charge 0.25; "
                "bio [S] usage 6; bio [S] refund -3; bio [S] charge 3; "
                "science [S] charge 7; art [] usage 3; art [] refund -3");
}

static void test_a_sub_account_is_billed_under_the_grants_that_paid_above_it(void **state)
{
    struct office *office = *state;
    assert_done(office_sync(office, SYNC_USUAL));
    assert_done(
        office_add(office, GRANT("science", "first", "3", .ends = "2027-06-30", .code = "A")));
    assert_done(office_add(office, GRANT("science", "second", "100", .code = "B")));
    spend(office, "chem/ana", "normal", 5);
    spend(office, "bio/ben", "normal", 10);
    sync_at(office, "2027-02-01");
    assert_done(office_close_month(office, JANUARY_10));
    assert_finance_file(office,
                        "chem [A] usage 1; chem [B] usage 2; bio [A] usage 2; bio [B] usage 4");
}

static void test_a_closed_month_outlasts_new_prices_codes_and_refunds(void **state)
{
    struct office *office = *state;
    office_configure(office, PRICE "[account chem]\ncode = <b>&\"\n");
    const uint32_t job = spend(office, "chem/ana", "normal", 10);
    go_to(office, "2027-02-01");
    assert_done(office_close_month(office, JANUARY_10));
    char *closed = described(office, "chem", JANUARY, html);
    assert_non_null(strstr(closed, "Billed under &#60;b&#62;&#38;&#34;."));
    assert_non_null(strstr(closed, "$6.00"));

    office_configure(office, "price = 9\ntimezone = UTC\n");
    assert_refused(office_refund(office, job, NULL, NULL), "before the books were opened");
    assert_done(office_add(office, GRANT("chem", "late", "100", .starts = "2027-01-01")));
    assert_statement(closed, "chem", JANUARY, html);
    assert_statement("ana 10 0.6 6; 0", "chem/ana", JANUARY, usage);
    assert_statement("outside ana 10 0.6 6; 0", "chem", "2027-01-01", "2027-02-28", usage);
    assert_refused(office_undo(office, 1), "a closed month never changes");
    free(closed);
}

static void test_months_still_meet_after_a_change_of_time_zone(void **state)
{
    struct office *office = *state;
    go_to(office, "2027-02-01T01:00");
    spend(office, "chem/ana", "normal", 10);
    assert_done(office_close_month(office, JANUARY_10));
    go_to(office, "2027-03-02");
    office_configure(office, "price = 0.60\ntimezone = America/New_York\n");
    const struct zone_scope zone = zone_enter(office->config->timezone);
    assert_done(office_close_month(office, JANUARY_10 + 30 * DAY_SECONDS));
    zone_leave(zone);
    assert_finance_file(office, "chem [] usage 6");
}

static void test_a_credit_has_the_code_of_its_grant(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .code = "N")));
    assert_done(office_charge(office, "chem", "5", true));
    sync_at(office, "2027-02-01");
    assert_done(office_close_month(office, JANUARY_10));
    assert_finance_file(office, "chem [N] refund -5");
}

static void test_a_month_is_not_closed_while_a_grant_in_it_is_due(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100", .ends = "2027-01-31")));
    go_to(office, "2027-02-05");
    assert_done(office_charge(office, "bio", "1", false));
    assert_refused(office_close_month(office, JANUARY_10), "in chem, nsf is due to end");
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        TEST(test_a_month_of_everything_adds_up),
        TEST(test_an_allowance_ends_in_one_month_and_starts_in_the_next),
        TEST(test_a_reading_is_shared_by_the_days_that_it_covers),
        TEST(test_time_before_the_books_has_no_balance),
        TEST(test_usage_with_no_limit_is_charged_to_no_balance),
        TEST(test_the_finance_file_bills_each_job_once_under_the_nearest_code),
        TEST(test_a_sub_account_is_billed_under_the_grants_that_paid_above_it),
        TEST(test_a_closed_month_outlasts_new_prices_codes_and_refunds),
        TEST(test_months_still_meet_after_a_change_of_time_zone),
        TEST(test_a_credit_has_the_code_of_its_grant),
        TEST(test_a_month_is_not_closed_while_a_grant_in_it_is_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
