/* Whole screens of the demo against the files of tests/screens/, which `make screens` rewrites. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "check.h"

#include "base/file.h"
#include "recording/recording.h"
#include "support/stage.h"
#include "ui/replay/player.h"
#include "ui/replay/training.h"

#define MAX_SCREEN_BYTES (1 << 20)

enum setting {
    PLAIN,
    READ_ONLY,
    REPLAY, /* of the recording in format 1, so that its screens are kept too */
    ALSO_LARGE,
    ALL_SIZES,
};

static const struct screen {
    const char *name;
    const char *keys;
    enum setting setting;
} screens[] = {
    {"budgets", "/chem<Enter><Esc>", ALL_SIZES},
    {"budgets-boxes-hidden", "/physics<Enter><Esc>b", ALSO_LARGE},
    {"budgets-member", "/tomas<Enter><Esc>", ALSO_LARGE},
    {"budgets-qos", "G", ALSO_LARGE},
    {"budgets-blocked", "/genomics<Enter><Esc>", PLAIN},
    {"budgets-unfolded", "*G", PLAIN},
    {"budgets-hours", "U", ALSO_LARGE},
    {"budgets-raw", "UU", PLAIN},
    {"budgets-trouble-first", ">g", PLAIN},
    {"budgets-filter", "/ro", PLAIN},
    {"budgets-read-only", "+", READ_ONLY},
    {"budgets-grants", "/physics<Enter><Esc>", ALL_SIZES},
    {"budgets-grants-hours", "/physics<Enter><Esc>U", PLAIN},
    {"budgets-allowance", "/bio<Enter><Esc>", PLAIN},
    {"budgets-kept-in-qos", "/aero<Enter><Esc>l", PLAIN},
    {"budgets-frozen", "/chem<Enter><Esc>Fyl", PLAIN},
    {"budgets-ended", "/bio<Enter><Esc>Ey", ALSO_LARGE},
    {"grant-amount", "/chem<Enter>A100/week<Enter>", PLAIN},
    {"grant-dates", "/chem<Enter>A5000<Enter>nih<Enter>", PLAIN},
    {"grant-plan", "/chem<Enter>A5000<Enter>nih<Enter>2027-06-30<Enter>", PLAIN},
    {"grant-end-which", "/physics<Enter>E<Tab>", PLAIN},
    {"grant-end-plan", "/physics<Enter>E<Tab><Enter>", PLAIN},
    {"freeze-plan", "/chem<Enter>F", PLAIN},
    {"log-books", "/chem<Enter>FyA100/month<Enter>top-up<Enter><Enter>y/bio<Enter>Ey5", ALSO_LARGE},
    {"burndown-grants", "/physics<Enter>2", ALSO_LARGE},
    {"burndown-allowance", "/bio<Enter>2zz", PLAIN},
    {"burndown-kept-in-qos", "/aero<Enter>2", PLAIN},
    {"burndown", "/ml<Enter>2", ALL_SIZES},
    {"burndown-next-view", "/ml<Enter>2v", PLAIN},
    {"burndown-next-range", "/chem<Enter>2z", PLAIN},
    {"burndown-no-limit", "/teaching<Enter>2", PLAIN},
    {"burndown-qos", "/grant<Enter>2", PLAIN},
    {"jobs", "3", ALL_SIZES},
    {"jobs-running", "3/pretrain<Enter>", PLAIN},
    {"jobs-of-a-budget", "/chem<Enter>3v", PLAIN},
    {"jobs-ended", "/science<Enter>3vvv", ALSO_LARGE},
    {"jobs-ended-of-a-spender", "/physics<Enter>2j<Enter>", PLAIN},
    {"jobs-ended-marked", "/physics<Enter>3vvv/fail<Enter>  ", PLAIN},
    {"refund-plan", "/physics<Enter>3vvv/fail<Enter>  B", ALSO_LARGE},
    {"refund-done", "/physics<Enter>3vvv/fail<Enter>  By", PLAIN},
    {"help-jobs-ended", "3vvv?", PLAIN},
    {"weights", "4G", ALL_SIZES},
    {"weights-sample", "4e", PLAIN},
    {"log", "/chem<Enter>+250<Enter>rtop-up<Enter>y5", ALL_SIZES},
    {"doctor", "6", ALL_SIZES},
    {"statement", "/physics<Enter>S", ALSO_LARGE},
    {"statement-month-before", "/physics<Enter>S<Left><Down>", PLAIN},
    {"cloud", "/ml<Enter>c", ALSO_LARGE},
    {"cloud-next-view", "/ml<Enter>cv", PLAIN},
    {"help", "?", ALSO_LARGE},
    {"help-jobs", "3?", PLAIN},
    {"raise-amount", "/chem<Enter>+250", PLAIN},
    {"raise-bad-amount", "/chem<Enter>+lots<Enter>", PLAIN},
    {"raise-plan", "/medicine<Enter>+500<Enter>", ALSO_LARGE},
    {"raise-reason", "/chem<Enter>+250<Enter>rtop-up", PLAIN},
    {"raise-done", "/chem<Enter>+250<Enter>y", PLAIN},
    {"raise-marked", "/bio<Enter> <Esc>/aero<Enter> <Esc>+10<Enter>", PLAIN},
    {"raise-for-a-job", "3+", PLAIN},
    {"lower-plan-kills", "/ml<Enter>-1650<Enter>", ALSO_LARGE},
    {"lower-consent", "/ml<Enter>-1650<Enter>y", PLAIN},
    {"set-plan", "/teaching<Enter>=5000<Enter>", PLAIN},
    {"clear-plan", "/chem<Enter>x", PLAIN},
    {"move-target", "/bio<Enter>mch", PLAIN},
    {"move-plan", "/bio<Enter>mchem<Enter>40<Enter>", PLAIN},
    {"undo-plan", "/chem<Enter>+250<Enter>yu", PLAIN},
    {"undo-nothing", "u", PLAIN},
    {"set-weights", "4w", PLAIN},
    {"set-weights-plan", "4w<Ctrl-U>CPU=30,Mem=7.5G<Enter>", PLAIN},
    {"practice", "P", PLAIN},
    {"replay", "", REPLAY},
    {"replay-end", "Z", REPLAY},
    {"replay-burndown", "Z2", REPLAY},
    {"replay-doctor", "Z6", REPLAY},
};

static void open_stage(struct stage *stage, enum setting setting)
{
    struct error error;
    stage_open(stage, NULL, setting == READ_ONLY);
    if (setting != REPLAY) {
        assert_int_equal(training_attach(stage->console, NULL, false, &error), STATUS_OK);
        return;
    }
    char *path = memory_format("%s/data/recording-format-1.jsonl", getenv("TEST_SRCDIR"));
    struct recording *recording = NULL;
    assert_int_equal(recording_open(path, &recording, &error), STATUS_OK);
    assert_int_equal(player_attach(stage->console, recording, true, &error), STATUS_OK);
    free(path);
}

static bool is_as_kept(const struct screen *screen, int width, int height)
{
    struct stage stage;
    struct error error;
    struct buffer kept = {0};
    char *path = memory_format("%s/screens/%s-%dx%d.txt", getenv("TEST_SRCDIR"), screen->name,
                               width, height);
    open_stage(&stage, screen->setting);
    stage_resize(&stage, width, height);
    stage_type(&stage, "");
    stage_type(&stage, screen->keys);
    const char *drawn = stage_type(&stage, "");
    if (getenv("REWRITE_SCREENS"))
        assert_int_equal(file_replace(path, drawn, strlen(drawn), &error), STATUS_OK);
    const bool is_same = file_read_text(path, MAX_SCREEN_BYTES, &kept, &error) == STATUS_OK &&
                         text_equal(buffer_text(&kept), drawn);
    if (!is_same)
        (void)fprintf(stderr, "%s is now:\n%s", path, drawn);
    buffer_free(&kept);
    free(path);
    stage_close(&stage);
    return is_same;
}

static void test_every_screen_is_as_kept(void **state)
{
    (void)state;
    size_t changed = 0;
    for (size_t i = 0; i < COUNT_OF(screens); i++) {
        changed += !is_as_kept(&screens[i], 80, 24);
        changed += screens[i].setting >= ALSO_LARGE && !is_as_kept(&screens[i], 120, 35);
        changed += screens[i].setting >= ALL_SIZES && !is_as_kept(&screens[i], 200, 50);
    }
    if (changed > 0)
        fail_msg("%zu screens have changed; if that is meant, run make screens", changed);
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    tzset();
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_screen_is_as_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
