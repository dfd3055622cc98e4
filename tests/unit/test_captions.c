/* A trainer's captions and tasks: reading them, refusing them, and what the recording becomes. */
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "recording/anonymise.h"
#include "recording/captions.h"
#include "source/sandbox/sandbox.h"
#include "support/stage.h"
#include "ui/replay/tasks/recaption.h"

static struct recording *open_lesson(const char *name)
{
    char *path = memory_format("%s/../lessons/%s.jsonl", getenv("TEST_SRCDIR"), name);
    struct recording *recording = NULL;
    struct error error;

    assert_int_equal(recording_open(path, &recording, &error), STATUS_OK);
    free(path);
    return recording;
}

/* Frees `recording`, and takes over `lines`. */
static struct recording *replaced(struct recording *recording, struct buffer *lines)
{
    struct error error;

    recording_free(recording);
    assert_int_equal(recording_parse(lines, "copy", &recording, &error), STATUS_OK);
    assert_string_equal(recording->flaw.text, "");
    return recording;
}

static struct recording *recaptioned(struct recording *recording, const char *text)
{
    struct buffer copy = {0};
    struct error error;

    if (recaption_recording(recording, text, "text", &copy, &error) != STATUS_OK)
        fail_msg("%s", error.message);
    return replaced(recording, &copy);
}

static struct recording *anonymised(struct recording *recording, enum kept_notes kept_notes)
{
    struct buffer copy = {0};
    struct error error;

    assert_int_equal(anonymise_recording(recording, kept_notes, &copy, &error), STATUS_OK);
    return replaced(recording, &copy);
}

/* The caller frees it. */
static char *listed(const struct recording *recording)
{
    struct buffer text = {0};
    struct error error;

    assert_int_equal(captions_list(recording, &text, &error), STATUS_OK);
    return buffer_take(&text);
}

static void expect_listed(const struct recording *recording, const char *wanted)
{
    char *text = listed(recording);

    if (!strstr(text, wanted))
        fail_msg("\"%s\" is not in:\n%s", wanted, text);
    free(text);
}

static void an_unedited_list_changes_nothing(void **state)
{
    struct recording *original = open_lesson("4-grants");
    char *text = listed(original);
    struct recording *copy = recaptioned(open_lesson("4-grants"), text);

    (void)state;
    assert_non_null(strstr(text, " keys: E doe Tab Enter\n"));
    assert_int_equal(copy->content.length, original->content.length);
    assert_memory_equal(copy->content.bytes, original->content.bytes, copy->content.length);
    free(text);
    recording_free(copy);
    recording_free(original);
}

static void text_is_taken_as_people_type_it(void **state)
{
    struct recording *recording =
        recaptioned(open_lesson("2-why"), "\r\n 0:00:02,5\tSecond # one \r\n# a note\r"
                                          "0:01 TASK : Do it\r\n\r\n"
                                          "\tGoal:  Job 45396   STARTS.\r\n"
                                          "0:01 rule: Chem has At Least 0 USD left \n"
                                          "0:00 caption: task: not one");

    (void)state;
    expect_listed(recording, "0:00.000   caption: task: not one\n"
                             "0:01.000   task: Do it\n"
                             "           goal: job 45396 starts\n"
                             "           rule: chem has At Least 0 USD left\n"
                             "0:02.500   Second # one\n");
    recording_free(recording);
}

static void a_bad_line_is_refused_by_its_number(void **state)
{
#define TASK "0:00 task:\n"
    static const char *const cases[][2] = {
        {"Hello", "line 1: a line starts with a time"},
        {"\n5 Hello", "line 2: a line starts with a time"},
        {"0:01.2345 Hello", "not '0:01.2345'"},
        {"\r\n\r\n59:00 Late", "line 3: the recording ends at 0:5"},
        {"0:01", "line 1: the caption has no text"},
        {"0:01 caf\xe9", "line 1: this is not UTF-8"},
        {"0:01 Hello\ngoal: job 45396 starts", "line 2: a goal belongs under"},
        {TASK "rule: no job is killed", "line 1: the task needs a line under it"},
        {TASK "goal: make it so", "line 2: 'make it so' is not a condition; write one of: no job"},
        {TASK "goal: job 1 starts", "line 2: job 1 is not in the queue"},
        {TASK "goal: job 45427 starts", "line 2: the goal is met from the start"},
        {TASK "goal: job 45447 starts", "waits for PartitionTimeLimit, which practice cannot"},
        {TASK "goal: job 2 is refunded", "the recording lists no job 2"},
        {TASK "goal: nobody gets 5", "nobody"},
        {TASK "goal: teaching gets 5", "teaching has no budget to add to"},
        {TASK "goal: ml gets lots", "lots"},
        {TASK "goal: ml gets at most 5", "the goal is met from the start"},
        {TASK "goal: ml gets 5\nrule: ml has at least 2k left",
         "line 3: the rule is broken from the start (ml has $1,701.36 left; the task asks for at "
         "least $2,000.00)"},
        {TASK "goal: ml gets 5\nrule: no job of nobody is killed", "line 3: "},
        {TASK "goal: grant x of physics has ended", "physics has no grant x"},
        {TASK "goal: grant x of physics ends on soon", "soon"},
        {TASK "goal: grant x of physics is for much", "much"},
        {TASK "goal: partition slow charges 1 an hour for cpu=1", "there is no partition slow"},
        {TASK "goal: partition gpu charges 1 an hour for cpus=1", "there is no such TRES"},
        {TASK "goal: doctor no longer finds gpu-unbilled", "does not find 'gpu-unbilled' at that"},
        {TASK "goal: ml gets 5\nrule: doctor no longer finds typo", "does not find 'typo'"},
        {TASK "goal: grant x of physics ends on 2020-01-01", "an end that has passed"},
        {TASK "goal: grant x of physics is for 5/week", "not 'week'"},
        {TASK "goal: ml gets $5.005", "more decimals"},
    };
    struct recording *recording = open_lesson("5-refund");

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer copy = {0};
        struct error error = {""};

        if (recaption_recording(recording, cases[i][0], "text", &copy, &error) == STATUS_OK ||
            !text_starts_with(error.message, "text, line ") || !strstr(error.message, cases[i][1]))
            fail_msg("for \"%s\" the message is \"%s\"", cases[i][0], error.message);
        assert_int_equal(copy.length, 0);
    }
    recording_free(recording);
}

static struct short_text time_of_confirming(const struct recording *recording)
{
    char *text = listed(recording);
    const char *keys = strstr(text, " keys: y\n");

    assert_non_null(keys);
    while (keys[-1] != '#')
        keys--;

    const struct short_text time = text_short("%.9s", keys);

    free(text);
    return time;
}

static void each_task_starts_just_before_the_key_of_its_time(void **state)
{
    struct recording *recording = open_lesson("1-raise");
    char *text = memory_format("%s task: First\ngoal: ml has a budget of 53000\n"
                               "0:55 task: Second\ngoal: ml has a budget of 48000\n",
                               time_of_confirming(recording).text);
    struct stage stage;

    (void)state;
    stage_open_player(&stage, recaptioned(recording, text));
    stage_expect(&stage, "P", "Not yet: ml has a budget of $48,000.00");
    stage_expect(&stage, "+5000<Enter>y", "Well done");
    stage_expect(&stage, "PZP", "Second");
    stage_expect(&stage, "", "Not yet: ml has a budget of $53,000.00");
    stage_close(&stage);
    free(text);
}

static void a_kill_counts_only_for_the_holder_that_is_named(void **state)
{
    struct stage stage;

    (void)state;
    stage_open_player(&stage,
                      recaptioned(open_lesson("3-lower"), "0:00 task:\ngoal: ml gets 1\n"
                                                          "rule: no job of engineering is killed"));
    stage_expect(&stage, "P/chem<Enter>-11000<Enter>chem<Enter>", "Not yet: ml got $0.00");
    sandbox_advance(console_connection(stage.console)->source, 60);
    stage_expect(&stage, "r", "Not yet: ml got $0.00");
    stage_expect(&stage, "/ml<Enter>-2000<Enter>ml<Enter>", "That went wrong: job ");
    sandbox_advance(console_connection(stage.console)->source, 60);
    stage_expect(&stage, "r", " and 5 more were killed");
    stage_close(&stage);
}

static void an_anonymised_task_names_nobody_and_can_be_done(void **state)
{
    struct recording *recording = anonymised(
        recaptioned(open_lesson("2-why"), "0:00 task: Help Nadia Smith\ngoal: job 45396 starts\n"
                                          "rule: MEDICINE gets at most $500"),
        KEEP_NO_NOTES);
    struct stage stage;

    (void)state;
    assert_null(memmem(recording->content.bytes, recording->content.length, "Smith", 5));
    stage_open_player(&stage, recording);
    stage_expect(&stage, "P",
                 "See to it that job 45396 starts. All the while: account5 gets at most $500.");
    stage_expect(&stage, "/account5<Enter>+100<Enter>y", "Well done");
    stage_close(&stage);
}

static void a_grant_has_one_stand_in_however_it_is_spelt(void **state)
{
    struct recording *recording =
        anonymised(recaptioned(open_lesson("1-raise"),
                               "0:00 task:\ngoal: grant Secret of physics is for 700/month\n"
                               "goal: grant secret of physics ends on 2027-03-31"),
                   KEEP_NO_NOTES);
    struct stage stage;

    (void)state;
    stage_open_player(&stage, recording);
    stage_expect(&stage, "P", "grant award4 of account11 is for");
    stage_expect(&stage, "/account11<Enter>A700<Enter>award4<Enter>2027-03-31<Enter>y",
                 "is for $700.00 once; the task asks for");
    stage_expect(&stage, "uyA700/month<Enter>award4<Enter>2027-03-31<Enter>y", "Well done");
    stage_close(&stage);
}

static void every_lessons_task_outlives_anonymising(void **state)
{
    static const char *const cases[][2] = {
        {"4-grants", "goal: grant award4 of account11 ends on 2027-12-31"},
        {"5-refund", "goal: job 44892 is refunded"},
        {"6-weights", "goal: partition part2 charges $2 an hour for cpu=1,gres/gpu=1"},
        {"7-doctor", "goal: doctor no longer finds gpu-unbilled"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct recording *recording = anonymised(open_lesson(cases[i][0]), KEEP_CAPTIONS);
        char *text = listed(recording);

        recording = recaptioned(recording, text);
        expect_listed(recording, cases[i][1]);
        assert_null(strstr(text, "physics"));
        free(text);
        recording_free(recording);
    }
}

static void a_task_of_a_later_release_leaves_free_practice(void **state)
{
    struct recording *recording = open_lesson("1-raise");
    struct buffer lines = {0};
    struct error error;
    struct stage stage;

    (void)state;
    captions_write(&(struct captions){0}, recording, &lines);
    buffer_truncate(&lines, (size_t)(strrchr(lines.bytes, '[') - lines.bytes));
    buffer_add_text(&lines, "[0,\"task\",{\"goals\":[{\"kind\":\"new\"}]}]\n[0,\"end\",{}]\n");
    recording = replaced(recording, &lines);
    assert_int_equal(captions_list(recording, &lines, &error), STATUS_FAILED);
    buffer_free(&lines);
    stage_open_player(&stage, recording);
    stage_expect(&stage, "P", "needs a later budgettop");
    stage_expect(&stage, "", "REPLAY");
    stage_expect(&stage, "p", "PRACTICE");
    stage_close(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unedited_list_changes_nothing),
        cmocka_unit_test(text_is_taken_as_people_type_it),
        cmocka_unit_test(a_bad_line_is_refused_by_its_number),
        cmocka_unit_test(each_task_starts_just_before_the_key_of_its_time),
        cmocka_unit_test(a_kill_counts_only_for_the_holder_that_is_named),
        cmocka_unit_test(an_anonymised_task_names_nobody_and_can_be_done),
        cmocka_unit_test(a_grant_has_one_stand_in_however_it_is_spelt),
        cmocka_unit_test(every_lessons_task_outlives_anonymising),
        cmocka_unit_test(a_task_of_a_later_release_leaves_free_practice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
