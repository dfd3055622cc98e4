/* Each shipped lesson's task, done and failed through the console's keys. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "check.h"
#include "recording/recording.h"
#include "source/sandbox/sandbox.h"
#include "support/stage.h"

#define DONE "Well done: the task is complete."
#define ERASE_WEIGHT "<Backspace><Backspace><Backspace><Backspace>"

/* The test's initial state is a lesson's name. It starts at the end, after the action was shown. */
static int set_up(void **state)
{
    char *path =
        memory_format("%s/../lessons/%s.jsonl", getenv("TEST_SRCDIR"), (const char *)*state);
    struct stage *stage = memory_new(1, sizeof *stage);
    struct recording *recording = NULL;
    struct error error;

    assert_int_equal(recording_open(path, &recording, &error), STATUS_OK);
    free(path);
    stage_open_player(stage, recording);
    stage_expect(stage, "Z", "The end: P starts the task");
    stage_expect(stage, "P", "Not yet: ");
    *state = stage;
    return 0;
}

static int tear_down(void **state)
{
    stage_close(*state);
    free(*state);
    return 0;
}

static void let_minutes_pass(const struct stage *stage, int64_t minutes)
{
    sandbox_advance(console_connection(stage->console)->source, minutes * 60);
    console_act(stage->console, ACTION_REFRESH);
}

static void raise_passes(void **state)
{
    stage_expect(*state, "/ml<Enter>+5000<Enter>", "Not yet: ml got $0.00");
    stage_expect(*state, "y", DONE);
}

static void raise_passes_by_other_keys(void **state)
{
    stage_expect(*state, "/ml<Enter>+2k<Enter>y", "Not yet: ml got $2,000.00");
    stage_expect(*state, "=<Ctrl-U>53000<Enter>y", DONE);
    stage_expect(*state, "+1<Enter>y", DONE);
}

static void raise_fails(void **state)
{
    stage_expect(*state, "/ml<Enter>+50000<Enter>y",
                 "Not yet: ml got $50,000.00; the task asks for $5,000.00.");
    stage_expect(*state, "0/ml<Enter>-100<Enter>y", "ml lost $100.00");
    stage_expect(*state, "0/ml<Enter>A5000/month<Enter>x<Enter><Enter>y", "ml got an allowance");
}

static void why_passes(void **state)
{
    stage_expect(*state, "3/nadia<Enter>+<Ctrl-U>500<Enter>y", DONE);
}

static void why_fails_if_the_job_cannot_finish(void **state)
{
    stage_expect(*state, "/medicine<Enter>+3<Enter>y", "That went wrong: job ");
    stage_expect(*state, "0/medicine<Enter>+800<Enter>y", "medicine got $800.00");
    stage_expect(*state, "umedicine<Enter>", "That went wrong: job ");
}

static void why_fails(void **state)
{
    stage_expect(*state, "/genomics<Enter>+400<Enter>y", "Done: genomics");
    stage_expect(*state, "", "Not yet: job 45396 is still held by the budget of medicine.");
    stage_expect(*state, "/medicine<Enter>+800<Enter>y",
                 "That went wrong: medicine got $800.00; the task allows at most $500.00.");
    stage_expect(*state, "0/medicine<Enter>xy",
                 "That went wrong: medicine has no limit; the task allows at most $500.00.");
}

static void lower_passes(void **state)
{
    stage_expect(*state, "/chem<Enter>-11000<Enter><Tab>y", DONE);
}

/* The first is the lesson's closing exercise. */
static void lower_fails(void **state)
{
    stage_expect(*state, "/chem<Enter>-11000<Enter>chem<Enter>", "That went wrong: job 45427 ");
    let_minutes_pass(*state, 1);
    stage_expect(*state, "", "That went wrong: job 45427 and 3 more were killed.");
    stage_expect(*state, "uy", "were killed");
    stage_expect(*state, "0",
                 "Not yet: chem has a budget of $24,000.00; the task allows at most $14,500.00.");
}

static void lower_fails_before_a_later_kill(void **state)
{
    stage_expect(*state, "/chem<Enter>=<Ctrl-U>14050<Enter>chem<Enter>",
                 "That went wrong: job 45427 will be killed in 9 h, when chem runs out.");
    stage_expect(*state, "+200<Enter>y", DONE);
}

static void grants_passes(void **state)
{
    stage_expect(*state, "/physics<Enter>A12k<Enter>NIH-55<Enter>31 Dec 2027<Enter>y",
                 "Not yet: grant doe-0417 of physics is still live.");
    stage_expect(*state, "Edoe-0417<Enter>y", DONE);
}

static void grants_fails(void **state)
{
    stage_expect(*state, "/physics<Enter>+12000<Enter>y", "Not yet: physics has no grant nih-55.");
    stage_expect(*state, "A1200<Enter>nih-55<Enter><Enter>y",
                 "grant nih-55 of physics is for $1,200.00; the task asks for");
    stage_expect(*state, "uyA12000<Enter>nih-55<Enter><Enter>y",
                 "grant nih-55 of physics never ends; the task asks for 2027-12-31.");
    stage_expect(*state, "uyA12000<Enter>nih-55<Enter>2027-12-30<Enter>y", "ends on 2027-12-30;");
    stage_expect(*state, "uyA12000/month<Enter>nih-55<Enter>2027-12-31<Enter>y",
                 "is for $12,000.00 every month; the task asks");
    stage_expect(*state, "Ensf-2231<Enter>y",
                 "That went wrong: grant nsf-2231 of physics has ended.");
}

static void refund_passes(void **state)
{
    stage_expect(*state, "/chem<Enter>3vvv/node<Enter>B", "$36.49  $36.49");
    stage_expect(*state, "y", DONE);
}

static void refund_fails(void **state)
{
    stage_expect(*state, "/ana<Enter>3vvvBy",
                 "That went wrong: job 44742 was refunded, which the task does not ask for.");
    stage_expect(*state, "uy", "Not yet: the right job has not been refunded.");
}

static void weights_passes(void **state)
{
    stage_expect(*state, "4Gw" ERASE_WEIGHT "2000<Enter>y", DONE);
}

static void weights_fails(void **state)
{
    stage_expect(*state, "4Gw" ERASE_WEIGHT "2500<Enter>y",
                 "Not yet: gpu charges $2.50 an hour for cpu=1,gres/gpu=1");
    stage_expect(*state, "w<Ctrl-U>CPU=125,GRES/gpu=2000<Enter>y",
                 "That went wrong: gpu charges $0.125 an hour for cpu=1,mem=100G");
}

static void doctor_passes(void **state)
{
    stage_expect(*state, "/genomics<Enter>-2000<Enter>y/imaging<Enter>-2000<Enter>y",
                 "Not yet: doctor still finds children-over-parent in medicine.");
    stage_expect(*state, "/medicine<Enter>+1000<Enter>y",
                 "Not yet: doctor still finds gpu-unbilled in gpu.");
    stage_expect(*state, "6G<Enter>w,GRES/gpu=1500<Enter>y", DONE);
}

static void doctor_fails(void **state)
{
    stage_expect(*state, "6j<Enter>xy",
                 "That went wrong: medicine has no limit; the task allows at most $20,000.00.");
    stage_expect(*state, "0/imaging<Enter>xy", "That went wrong: imaging has no limit");
    stage_expect(*state, "06G<Enter>w,GRES/gpu=1<Enter>y1/medicine<Enter>+5000<Enter>y",
                 "Not yet: gpu charges $0.125 an hour for cpu=1,gres/gpu=1");
}

static void the_task_is_on_every_screen(void **state)
{
    static const char *const keys[] = {"2", "3", "4", "5", "6", "?", "?1+", "5<Enter>", "<Esc>"};
    static const struct rect sizes[] = {{0, 0, 80, 24}, {0, 0, 200, 50}};

    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        stage_resize(*state, sizes[size].width, sizes[size].height);
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            stage_expect(*state, keys[i], "Get nadia's job 45396 started without going over");
            stage_expect(*state, "", "Not yet: job 45396");
        }
    }
}

static void practice_is_left_for_the_same_moment_and_can_be_free(void **state)
{
    stage_expect(*state, "P", "The end");
    stage_expect(*state, "p", "$53,000.00");
    stage_expect(*state, "0", "PRACTICE");
    assert_null(strstr(stage_type(*state, ""), "Your task"));
    stage_expect(*state, "P", "The end");
}

#define IN_LESSON(name, test) \
    cmocka_unit_test_prestate_setup_teardown(test, set_up, tear_down, (char[]){name})

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_LESSON("1-raise", raise_passes),
        IN_LESSON("1-raise", raise_passes_by_other_keys),
        IN_LESSON("1-raise", raise_fails),
        IN_LESSON("2-why", why_passes),
        IN_LESSON("2-why", why_fails),
        IN_LESSON("2-why", why_fails_if_the_job_cannot_finish),
        IN_LESSON("3-lower", lower_passes),
        IN_LESSON("3-lower", lower_fails),
        IN_LESSON("3-lower", lower_fails_before_a_later_kill),
        IN_LESSON("4-grants", grants_passes),
        IN_LESSON("4-grants", grants_fails),
        IN_LESSON("5-refund", refund_passes),
        IN_LESSON("5-refund", refund_fails),
        IN_LESSON("6-weights", weights_passes),
        IN_LESSON("6-weights", weights_fails),
        IN_LESSON("7-doctor", doctor_passes),
        IN_LESSON("7-doctor", doctor_fails),
        IN_LESSON("2-why", the_task_is_on_every_screen),
        IN_LESSON("1-raise", practice_is_left_for_the_same_moment_and_can_be_free),
    };

    /* Not the zone in which the lessons were recorded. */
    setenv("TZ", "CET-1", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
