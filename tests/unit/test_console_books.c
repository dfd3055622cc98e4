/* Grants, freezes, refunds and the simulated timer in the console, and what recordings keep. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "change/books/plans.h"
#include "check.h"
#include "recording/anonymise.h"
#include "support/simulated.h"
#include "support/stage.h"
#include "ui/replay/player.h"
#include "ui/replay/training.h"

/* 25 Dec 12:00, as on the stage. */
#define DEMO_TIME 1798200000

static int set_up(void **state)
{
    struct stage *stage = memory_new(1, sizeof *stage);
    stage_open(stage, NULL, false);
    *state = stage;
    return 0;
}

static int tear_down(void **state)
{
    stage_close(*state);
    free(*state);
    return 0;
}

static const struct holder *holder_named(const struct stage *stage, const char *name)
{
    return snapshot_find_holder(console_priced_snapshot(stage->console)->snapshot, name);
}

static const struct grant *grant_of(const struct stage *stage, const char *holder, const char *name)
{
    return book_find_grant(holder_book(holder_named(stage, holder)), name);
}

static void pass_days(struct stage *stage, int days)
{
    sandbox_advance(console_connection(stage->console)->source, days * DAY_SECONDS);
    stage_type(stage, "r");
}

static void each_answer_about_a_new_grant_is_judged_in_its_place(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/physics<Enter>Alots<Enter>", "Amount: lots");
    stage_expect(stage, "<Ctrl-U>250 a quarter<Enter>NSF-2231<Enter>", "already has a grant");
    stage_expect(stage, "<Ctrl-U>seed money<Enter>2020-01-01<Enter>", "has passed");
    assert_int_equal(stage_writes(), 0);
    stage_expect(stage, "<Ctrl-U>2027-02-01 to 2027-07-31<Enter>y", "1 more grant");

    const struct grant *grant = grant_of(stage, "physics", "seed money");
    assert_int_equal(grant->state, GRANT_FUTURE);
    assert_int_equal(grant->terms.every, RENEWS_QUARTERLY);
    assert_string_equal(grant_end_text(grant->terms.ends).text, "2027-07-31");
    stage_expect(stage, "5", "new terms");
    stage_type(stage, "uy");
    assert_null(grant_of(stage, "physics", "seed money"));
}

static void only_the_chosen_grant_ends(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/chem<Enter>E", "chem has no grant to end");
    stage_expect(stage, "/physics<Enter>E<Enter>", "no grant called");
    stage_expect(stage, "<Tab><Tab><Enter>y", "$10,000.00 lapsed");
    assert_int_equal(grant_of(stage, "physics", "doe-0417")->state, GRANT_ENDED);
    assert_int_equal(grant_of(stage, "physics", "nsf-2231")->state, GRANT_LIVE);
}

static void one_key_freezes_and_unfreezes(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/aero<Enter>Fy", "Frozen by operator on 25 Dec");
    stage_expect(stage, "/marta<Enter>", "Frozen with aero by operator");
    stage_expect(stage, "/aero<Enter>Fy5", "unfrozen");
    assert_int_equal(holder_named(stage, "aero")->settings.max_jobs, UNLIMITED);
}

static void a_kept_account_is_one_row_whose_keys_reach_its_qos(void **state)
{
    struct stage *stage = *state;
    stage_resize(stage, 200, 50);
    assert_null(strstr(stage_type(stage, "*G"), "qos:aero"));
    stage_expect(stage, "/aero-campus<Enter>", "─ aero ─");
    stage_expect(stage, "A1000<Enter>nasa<Enter><Enter>y", "Budget $23,000.00");
    assert_non_null(grant_of(stage, "qos:aero-campus", "nasa"));
    stage_expect(stage, "=10<Enter>", "Type aero to");
    stage_expect(stage, "<Esc>/chem<Enter>maer<Tab><Enter>", "Move from chem to aero");
    stage_expect(stage, "5<Enter>y/aero<Enter>", "Budget $23,005.00");
    assert_false(holder_has_limit(holder_named(stage, "aero")));
}

static void the_usual_changes_go_by_this_months_allowance(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/bio<Enter>+", "bio has $292.06 left of $500.00");
    stage_expect(stage, "10%<Enter>y", "Budget $550.00");
    stage_expect(stage, "=400<Enter>y", "Budget $400.00  Spent $207.94  Left $192.06");
    stage_expect(stage, "U", "Budget 400,000.0 h");
    stage_expect(stage, "UU=1<Enter>", "Type bio");
    stage_expect(stage, "<Tab>", "No running job is killed");
    stage_expect(stage, "y", "Budget $22");
}

static void read_only_mode_and_pasted_text_reach_no_plan(void **state)
{
    struct stage *stage = *state;
    int64_t now_ms = 0;
    stage_type(stage, "/bio<Enter>");
    for (const char *key = "FyEyA5\rx\r\ry"; *key; key++)
        console_receive(stage->console, *key == '\r' ? PRESS_ENTER : *key, now_ms);
    console_note_no_input(stage->console, now_ms + 5000);
    stage_type(stage, "");
    assert_int_equal(stage_writes(), 0);

    stage_close(stage);
    stage_open(stage, NULL, true);
    for (const char *key = "AEF"; *key; key++)
        stage_expect(stage, text_short("/bio<Enter>%c", *key).text, "Read-only");
}

static void the_demos_clock_runs_sync(void **state)
{
    struct stage *stage = *state;
    pass_days(stage, 1);
    assert_true(holder_book(holder_named(stage, "root"))->synced_at > DEMO_TIME);
    assert_int_equal(stage_writes(), 0);

    pass_days(stage, 7);
    stage_expect(stage, "/bio<Enter>", "renews 1 Feb");
    stage_expect(stage, "5", "bio               renewed  ");
    stage_expect(stage, "", ": sync ─");
    stage_expect(stage, "u", "sync only did what was due");
    pass_days(stage, 10);
    assert_int_equal(grant_of(stage, "physics", "nsf-2231")->state, GRANT_ENDED);
}

static void what_is_held_back_lapses_once_the_jobs_have_ended(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/bio<Enter>Ey", "held back for jobs");
    pass_days(stage, 2);
    stage_expect(stage, "", "no job starts until it gets more money");
    assert_int_equal(holder_named(stage, "bio")->settings.max_jobs, UNLIMITED);
    stage_expect(stage, "3/blast<Enter>+", "Raise bio");
    stage_type(stage, "<Enter>y");
    assert_true(simulated_counter(stage->source, "bio", "billing").running_seconds > 0);
}

static void the_timer_waits_for_a_dialog_and_the_screen_says_what_is_due(void **state)
{
    struct stage *stage = *state;
    stage_type(stage, "/bio<Enter>");
    sandbox_advance(stage->source, 7 * DAY_SECONDS);
    console_press(stage->console, 'r');
    console_press(stage->console, 'A');
    stage_expect(stage, "5<Enter>", "run budgettop sync first");
    const struct snapshot *later =
        snapshot_retain(console_priced_snapshot(stage->console)->snapshot);
    stage_expect(stage, "<Esc>", "renews 1 Feb");

    stage_close(stage);
    stage_open_replay(stage, later);
    stage_expect(stage, "/bio<Enter>", "Waiting for budgettop sync: base is due to renew.");
    snapshot_release(later);
}

static void doubts_about_the_books_are_said(void **state)
{
    struct stage *stage = *state;
    struct error error;
    struct write_item reset = {.kind = WRITE_USAGE_RESET,
                               .holder = holder_named(stage, "bio")->key};
    assert_int_equal(
        source_write(stage->source,
                     &(struct write_request){.cluster = "campus", .items = &reset, .count = 1},
                     &error),
        STATUS_OK);
    stage_expect(stage, "r/bio<Enter>", "Slurm lost the usage of bio");
    assert_int_equal(config_parse(stage->config, "[account physics]\nprice = 1\n", "test", &error),
                     STATUS_OK);
    stage_expect(stage, "r/physics<Enter>", "Its price was edited");
}

static void play(struct stage *stage, struct buffer *content)
{
    struct recording *recording = NULL;
    struct error error;
    stage_close(stage);
    stage_open(stage, NULL, false);
    assert_int_equal(recording_parse(content, "it", &recording, &error), STATUS_OK);
    assert_int_equal(player_attach(stage->console, recording, true, &error), STATUS_OK);
}

static void record_session(struct stage *stage, struct buffer *content)
{
    char folder[] = "/tmp/budgettop-books-XXXXXX";
    char *path = memory_format("%s/session.jsonl", (char *)memory_require(mkdtemp(folder)));
    const struct grant_request request = {"chem",
                                          "Wellcome 77",
                                          "900",
                                          .ends = "2027-03-31",
                                          .code = "KST-4711",
                                          .email = "pi@example.org"};
    struct plan *plan = NULL;
    struct error error;
    assert_int_equal(training_attach(stage->console, path, false, &error), STATUS_OK);
    stage_type(stage, "/physics<Enter>E<Tab><Enter>y/aero<Enter>FyA10/month<Enter>zeppelin<Enter>");
    stage_type(stage, "<Enter>y/chem<Enter>");
    assert_int_equal(
        plan_grant_add((struct books_inputs){console_priced_snapshot(stage->console), NULL},
                       &request, &plan, &error),
        STATUS_OK);
    console_confirm_plan(stage->console, plan);
    stage_type(stage, "y");
    pass_days(stage, 8);
    stage_type(stage, "51R");
    assert_int_equal(file_read_text(path, 1 << 24, content, &error), STATUS_OK);
    assert_int_equal(unlink(path) + rmdir(folder), 0);
    free(path);
}

static void a_recording_and_its_practice_carry_the_books(void **state)
{
    struct stage *stage = *state;
    struct buffer content = {0};
    record_session(stage, &content);
    assert_null(strstr(content.bytes, "example.org"));
    play(stage, &content);
    stage_expect(stage, "Z", "Wellcome 77");
    stage_expect(stage, "5", "renewed");
    stage_type(stage, "0");
    assert_null(grant_of(stage, "chem", "Wellcome 77"));

    stage_type(stage, "ZP");
    pass_days(stage, 31);
    assert_string_equal(date_text(grant_of(stage, "bio", "base")->period_ends).text, "2027-03-01");
}

static void an_anonymised_recording_has_the_books_and_none_of_their_names(void **state)
{
    static const char *const names[] = {"wellcome", "kst-",    "nsf",  "doe-",     "zeppelin",
                                        "aero",     "physics", "chem", "operator", "science"};
    struct stage *stage = *state;
    struct buffer content = {0};
    struct buffer copy = {0};
    struct recording *recording = NULL;
    struct error error;
    record_session(stage, &content);
    assert_int_equal(recording_parse(&content, "it", &recording, &error), STATUS_OK);
    assert_int_equal(anonymise_recording(recording, KEEP_NO_NOTES, &copy, &error), STATUS_OK);
    recording_free(recording);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *found = strcasestr(copy.bytes, names[i]);
        if (found)
            fail_msg("it still has: %.60s", found - 20);
    }
    play(stage, &copy);
    stage_expect(stage, "Z", "$900.00  ends 31 Mar");
    stage_expect(stage, "5", "renewed");
}

static void only_the_marked_jobs_in_view_are_refunded_and_only_once(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/physics<Enter>3vvv/fail<Enter>  ", "Refund the 2 marked");
    stage_expect(stage, "<Esc>Bn", "Refund the 2 marked");
    assert_int_equal(stage_writes(), 0);
    stage_expect(stage, "By", "$132.51 given back");
    stage_expect(stage, "gjB", "Cannot refund: 100% of job 45118");
    assert_int_equal(stage_writes(), 1);
    assert_null(strstr(stage_type(stage, "uy"), "given back"));

    stage_expect(stage, "g ", "Refund the 1 marked");
    stage_expect(stage, "1/bio<Enter>3", "Refund it");
}

static void no_refund_is_planned_in_read_only_mode_or_for_the_queue(void **state)
{
    struct stage *stage = *state;
    assert_null(strstr(stage_type(stage, "3 By"), "efund"));
    assert_int_equal(stage_writes(), 0);
    stage_close(stage);
    stage_open(stage, NULL, true);
    assert_null(strstr(stage_type(stage, "3vvv"), "Refund"));
    stage_expect(stage, "B", "Read-only");
}

static void a_recording_has_the_ended_jobs_and_can_lose_their_names(void **state)
{
    static const char *const names[] = {"physics", "lena", "bigmem", "m01", "c04"};
    struct stage *stage = *state;
    struct buffer content = {0};
    struct buffer copy = {0};
    struct recording *recording = NULL;
    struct error error;
    char folder[] = "/tmp/budgettop-books-XXXXXX";
    char *path = memory_format("%s/session.jsonl", (char *)memory_require(mkdtemp(folder)));
    assert_int_equal(training_attach(stage->console, path, false, &error), STATUS_OK);
    stage_type(stage, "/physics<Enter>2<Enter>jByg R");
    assert_int_equal(file_read_text(path, 1 << 24, &content, &error), STATUS_OK);
    assert_int_equal(unlink(path) + rmdir(folder), 0);
    free(path);

    assert_int_equal(recording_parse(&content, "it", &recording, &error), STATUS_OK);
    assert_int_equal(anonymise_recording(recording, KEEP_NO_NOTES, &copy, &error), STATUS_OK);
    recording_free(recording);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_null(strcasestr(copy.bytes, names[i]));
    play(stage, &copy);
    stage_expect(stage, "Z", "$72.82  $72.82  FAILED");
    stage_expect(stage, "", "Refund the 1 marked");
}

static void damaged_books_leave_slurms_own_figures(void **state)
{
    struct stage *stage = *state;
    struct buffer content = {0};
    struct error error;
    char *path = memory_format("%s/fuzz/corpus/recording/books-damaged", getenv("TEST_SRCDIR"));
    assert_int_equal(file_read_text(path, 1 << 20, &content, &error), STATUS_OK);
    free(path);
    play(stage, &content);
    assert_null(strstr(stage_type(stage, ""), "Slurm's own figures"));
    stage_expect(stage, "Z", "Slurm's own figures");
}

#define ON_STAGE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_STAGE(each_answer_about_a_new_grant_is_judged_in_its_place),
        ON_STAGE(only_the_chosen_grant_ends),
        ON_STAGE(one_key_freezes_and_unfreezes),
        ON_STAGE(a_kept_account_is_one_row_whose_keys_reach_its_qos),
        ON_STAGE(the_usual_changes_go_by_this_months_allowance),
        ON_STAGE(read_only_mode_and_pasted_text_reach_no_plan),
        ON_STAGE(the_demos_clock_runs_sync),
        ON_STAGE(what_is_held_back_lapses_once_the_jobs_have_ended),
        ON_STAGE(the_timer_waits_for_a_dialog_and_the_screen_says_what_is_due),
        ON_STAGE(doubts_about_the_books_are_said),
        ON_STAGE(a_recording_and_its_practice_carry_the_books),
        ON_STAGE(an_anonymised_recording_has_the_books_and_none_of_their_names),
        ON_STAGE(only_the_marked_jobs_in_view_are_refunded_and_only_once),
        ON_STAGE(no_refund_is_planned_in_read_only_mode_or_for_the_queue),
        ON_STAGE(a_recording_has_the_ended_jobs_and_can_lose_their_names),
        ON_STAGE(damaged_books_leave_slurms_own_figures),
    };
    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
