/* Who is warned of what, and how often, on a simulated cluster. A billing-minute costs a cent. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "change/notify/delivery.h"
#include "change/notify/digest.h"
#include "change/notify/warnings.h"
#include "check.h"
#include "query/recent_use.h"
#include "source/sandbox/simulation.h"
#include "support/office.h"

#define JANUARY_10 INT64_C(1799539200)
#define SITE(command, sections)                                                     \
    "price = 0.60\ntimezone = UTC\n[account chem]\nemail = pi@chem.test\n" sections \
    "\n[notify]\ncommand = " command "\n"

#define GRANT(...) ((struct grant_request){.holder = __VA_ARGS__})

#define assert_done(call)                          \
    do {                                           \
        if (!(call))                               \
            fail_msg("%s", office->error.message); \
    } while (0)

/* "ADDRESS: SUBJECT\n" for each mail that goes. */
#define assert_mails(expected) assert_string_equal(notify(office), expected)
#define TO_PI(headline) "pi@chem.test: Computing budget " headline "\n"

static struct buffer sent;
static struct buffer texts; /* of those mails, on one line */

static int open_office(void **state)
{
    *state = memory_new(1, sizeof(struct office));
    office_open(*state, SITE("true", ""), JANUARY_10, true);
    return 0;
}

static int close_office(void **state)
{
    office_close(*state);
    free(*state);
    buffer_free(&sent);
    buffer_free(&texts);
    return 0;
}

static const char *mail_out(struct office *office, const char *digest_address)
{
    const struct snapshot *snapshot = office->priced->snapshot;
    struct burn_index burns = {0};
    struct outbox outbox = outbox_begin(office->priced, office->journal);
    assert_done(recent_use_read(office->source, snapshot, burn_window_for(snapshot), &burns,
                                &office->error) == STATUS_OK);
    if (digest_address)
        digest_write(&outbox, &burns, digest_address);
    else
        assert_done(warnings_write(&outbox, &burns, &office->error) == STATUS_OK);
    assert_done(outbox_deliver(&outbox, &office->error) == STATUS_OK);

    buffer_truncate(&sent, 0);
    buffer_truncate(&texts, 0);
    for (size_t i = 0; i < outbox.count; i++) {
        const struct mail *mail = &outbox.letters[i].mail;
        if (outbox.letters[i].state != LETTER_SENT)
            continue;
        buffer_format(&sent, "%s: %s\n", mail->to, mail->subject);
        buffer_add_text(&texts, mail->text);
    }
    for (char *byte = texts.bytes; byte && (byte = strchr(byte, '\n'));)
        *byte = ' ';
    outbox_free(&outbox);
    burn_index_free(&burns);
    office_look(office);
    return buffer_text(&sent);
}

static const char *notify(struct office *office)
{
    return mail_out(office, NULL);
}

static void assert_says(const char *words)
{
    if (!strstr(buffer_text(&texts), words))
        fail_msg("'%s' is not in: %s", words, buffer_text(&texts));
}

static void spend(struct office *office, const char *who, uint64_t dollars)
{
    office_submit(office, who, "normal", dollars * 10, 10);
    office_advance(office, 20 * MINUTE_SECONDS);
}

static uint64_t last_entry(const struct office *office)
{
    struct journal_entries entries = {0};
    struct error error;
    assert_int_equal(journal_read(office->journal, &entries, &error), STATUS_OK);
    const uint64_t number = entries.last_number;
    entries_free(&entries);
    return number;
}

static void each_percentage_goes_once_and_again_after_a_top_up(void **state)
{
    struct office *office = *state;
    assert_done(office_adjust(office, CHANGE_SET, "chem", "100"));
    spend(office, "chem/ana", 79);
    assert_mails("");
    assert_false(warnings_have_begun(office->priced->snapshot));
    spend(office, "chem/ana", 1);
    assert_mails(TO_PI("chem is 80% spent"));
    assert_says("$80.00 of $100.00 is spent, and $20.00 is left.");
    assert_true(warnings_have_begun(office->priced->snapshot));

    const uint64_t entry = last_entry(office);
    spend(office, "chem/ana", 10);
    assert_mails("");
    assert_int_equal(last_entry(office), entry);
    spend(office, "chem/ana", 10);
    assert_mails(TO_PI("chem is 100% spent"));

    /* It stays above 80%, so only 100% can be crossed again. */
    assert_done(office_adjust(office, CHANGE_RAISE, "chem", "10"));
    assert_mails("");
    assert_mails("");
    spend(office, "chem/ana", 10);
    assert_mails(TO_PI("chem is 100% spent"));

    /* No run sees the budget between the top-up and the crossing. */
    assert_done(office_adjust(office, CHANGE_RAISE, "chem", "90"));
    spend(office, "chem/ana", 60);
    assert_mails(TO_PI("chem is 85% spent"));
    assert_mails("");
}

static void an_allowance_warns_in_each_period_and_not_of_its_renewal(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "base", "100", .every = "month")));
    assert_mails("");
    for (int month = 0; month < 3; month++) {
        assert_done(office_charge(office, "chem", "100", false));
        assert_mails(TO_PI("chem is 100% spent"));
        assert_says("when the grant base renews");
        assert_mails("");
        office_advance(office, 31 * DAY_SECONDS);
        assert_done(office_sync(office, SYNC_USUAL));
    }
}

static void a_percentage_that_wobbles_under_decay_goes_once(void **state)
{
    struct office *office = *state;
    struct sandbox *sandbox = (struct sandbox *)office->source;
    sandbox->state->policy.decay_half_life_seconds = 7 * DAY_SECONDS;
    sandbox->has_decay = true;
    office_configure(office, SITE("true", "") "percent = 50");
    office_edit_limit(office, "chem", "billing", 10000);
    spend(office, "chem/ana", 52);
    assert_mails(TO_PI("chem is 51% spent"));
    for (int day = 0; day < 2; day++) {
        office_advance(office, DAY_SECONDS);
        assert_true(office_balance(office, "chem").used_minutes < 5000);
        assert_mails("");
        spend(office, "chem/ana", 5);
        assert_true(office_balance(office, "chem").used_minutes > 5000);
        assert_mails("");
    }
    office_advance(office, 30 * DAY_SECONDS);
    assert_mails("");
    spend(office, "chem/ana", 50);
    assert_non_null(strstr(notify(office), "% spent"));
}

static void the_forecast_warns_two_weeks_ahead(void **state)
{
    struct office *office = *state;
    assert_done(office_adjust(office, CHANGE_SET, "chem", "205"));
    int mails = 0;
    for (int day = 1; day <= 12; day++) {
        spend(office, "chem/ana", 10);
        office_advance(office, DAY_SECONDS - 20 * MINUTE_SECONDS);
        if (!*notify(office))
            continue;
        assert_string_equal(buffer_text(&sent), TO_PI("chem may run out on 2027-01-30"));
        assert_says("$10.00 a day");
        assert_int_equal(day, 7);
        mails++;
    }
    assert_int_equal(mails, 1);
}

static void a_grants_own_address_hears_of_its_end_and_nobody_of_what_has_ended(void **state)
{
    struct office *office = *state;
    assert_done(office_add(
        office, GRANT("chem", "nsf", "100", .ends = "2027-02-28", .email = "nsf@chem.test")));
    spend(office, "chem/ana", 4);
    assert_mails("");
    office_advance(office, 21 * DAY_SECONDS);
    assert_mails("nsf@chem.test: Computing budget chem has $96.00 left in the grant nsf, which "
                 "ends on 2027-02-28\n");
    assert_mails("");

    assert_done(office_change(office, GRANT("chem", "nsf", .ends = "2027-03-31")));
    assert_mails("");
    office_advance(office, 31 * DAY_SECONDS);
    assert_non_null(strstr(notify(office), "ends on 2027-03-31"));

    office_advance(office, 31 * DAY_SECONDS);
    assert_done(office_sync(office, SYNC_USUAL));
    spend(office, "chem/ana", 1);
    assert_int_equal(office_balance(office, "chem").held_jobs, 1);
    assert_mails("");
}

static void held_jobs_are_told_without_another_budgets_figures(void **state)
{
    struct office *office = *state;
    office_configure(office, SITE("true", "[account science]\nemail = dean@science.test"));
    assert_done(office_adjust(office, CHANGE_SET, "science", "77"));
    spend(office, "chem/ana", 90);
    assert_mails("dean@science.test: Computing budget science has 1 job held\n" TO_PI(
        "chem has 1 job held"));
    const char *to_pi = strstr(buffer_text(&texts), "The budget chem");
    assert_null(strstr(to_pi, "science"));
    assert_null(strstr(to_pi, "$"));

    /* bio has the dean's address, and the dean knows. */
    spend(office, "bio/ben", 90);
    assert_mails("");
    assert_done(office_adjust(office, CHANGE_RAISE, "science", "1000"));
    assert_mails("");
    office_advance(office, HOUR_SECONDS);
    assert_done(office_adjust(office, CHANGE_SET, "chem/tom", "1"));
    spend(office, "chem/tom", 2);
    assert_mails(TO_PI("chem has 1 job held"));
    assert_says("tom has too little left");
}

static void one_mail_has_all_of_an_address_and_only_a_failed_one_goes_again(void **state)
{
    struct office *office = *state;
#define BOTH "[account art]\nemail = PI@chem.test, office@art.test"
    office_configure(office, SITE("! grep -q '^To: office'", BOTH));
    assert_done(office_adjust(office, CHANGE_SET, "chem", "10"));
    assert_done(office_adjust(office, CHANGE_SET, "art", "10"));
    spend(office, "chem/ana", 9);
    spend(office, "art/ana", 8);
    assert_mails("PI@chem.test: 2 computing budgets on lab need your attention\n");
    const uint64_t entry = last_entry(office);
    assert_mails("");
    assert_int_equal(last_entry(office), entry);

    office_configure(office, SITE("true", BOTH));
    assert_mails("office@art.test: Computing budget art is 80% spent\n");
    assert_null(strstr(buffer_text(&texts), "chem"));
    assert_mails("");
}

static void a_notice_spoils_no_open_plan_and_cannot_be_undone(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("chem", "nsf", "100")));
    assert_done(office_charge(office, "chem", "90", false));
    const uint64_t entry = office_book(office, "chem")->entry;
    assert_mails(TO_PI("chem is 90% spent"));
    assert_int_equal(office_book(office, "chem")->entry, entry);
    assert_false(office_undo(office, last_entry(office)));
    assert_done(office_undo(office, 0));
    assert_int_equal(ratio_sign(office_balance(office, "chem").totals.spent), 0);
}

static void a_limit_of_nothing_is_no_alarm(void **state)
{
    struct office *office = *state;
    office_edit_limit(office, "chem", "billing", 0);
    assert_mails("");
}

static void the_digest_has_the_week_and_leaves_no_record(void **state)
{
    struct office *office = *state;
    assert_done(office_add(office, GRANT("art", "paint", "50", .ends = "2027-01-20")));
    assert_done(office_adjust(office, CHANGE_SET, "bio", "10"));
    spend(office, "bio/ben", 9);
    spend(office, "bio/ben", 9);
    const uint64_t entry = last_entry(office);
    assert_string_equal(mail_out(office, "root@lab.test"),
                        "root@lab.test: Budgets on lab: the week of 2027-01-10\n");
    assert_says("Holding jobs: - bio has 1 job held, with $1.00 left");
    assert_says("nearly spent: - bio is 90% spent");
    assert_says("Ending soon: - art has $50.00 left in the grant paint, which ends on 2027-01-20");
    assert_says("Idle: - art has $50.00 left, and used nothing so far  `");
    assert_int_equal(last_entry(office), entry);
}

static void texts_stay_text_in_a_message(void **state)
{
    (void)state;
    const struct attachment file = {"a\"\r\nb.csv", "text/csv", "1,2\r\n", 5};
    const struct mail mail = {"a@b.test", "Gr\xc3\xbc\r\nBcc: x@y.test", "a=b\n.\nend\n", &file, 1};
    mail_format(&mail, "c@d.test", JANUARY_10, &texts);
    assert_says("\nSubject: =?UTF-8?B?R3LDvD8/QmNjOiB4QHkudGVzdA==?=\n"
                "Date: 10 Jan 2027 00:00:00 +0000\n");
    assert_says("\n\na=3Db\n=2E\nend\n");
    assert_says("filename*=UTF-8''a%22%3F%3Fb.csv\n\nMSwyDQo=\n");
}

int main(void)
{
#define IN_OFFICE(test) cmocka_unit_test_setup_teardown(test, open_office, close_office)
    const struct CMUnitTest tests[] = {
        IN_OFFICE(each_percentage_goes_once_and_again_after_a_top_up),
        IN_OFFICE(an_allowance_warns_in_each_period_and_not_of_its_renewal),
        IN_OFFICE(a_percentage_that_wobbles_under_decay_goes_once),
        IN_OFFICE(the_forecast_warns_two_weeks_ahead),
        IN_OFFICE(a_grants_own_address_hears_of_its_end_and_nobody_of_what_has_ended),
        IN_OFFICE(held_jobs_are_told_without_another_budgets_figures),
        IN_OFFICE(one_mail_has_all_of_an_address_and_only_a_failed_one_goes_again),
        IN_OFFICE(a_notice_spoils_no_open_plan_and_cannot_be_undone),
        IN_OFFICE(a_limit_of_nothing_is_no_alarm),
        IN_OFFICE(the_digest_has_the_week_and_leaves_no_record),
        IN_OFFICE(texts_stay_text_in_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
