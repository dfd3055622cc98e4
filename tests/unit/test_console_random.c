/* A long seeded run of random keys and resizes. The sanitizers judge crashes and leaks. */
#include <stdlib.h>

#include "check.h"
#include "cluster/json.h"
#include "source/sandbox/sandbox.h"
#include "support/fixture.h"
#include "support/stage.h"
#include "ui/replay/player.h"

#define KEY_COUNT 100000
#define DEMO_KEY_COUNT 3000
#define REPLAY_KEY_COUNT 3000
#define KEYS_PER_DRAWING 25
#define KEYS_PER_RESIZE 200
#define KEYS_PER_HOUR 2000

struct run {
    struct stage stage;
    uint64_t seed;
    size_t keys;
};

static int random_below(struct run *run, size_t limit)
{
    return (int)(fixture_random(&run->seed) % limit);
}

/* Whether the screen shows a plan, and this key is the consent that it asks for. */
static bool is_consent(const struct console *console, int32_t key)
{
    if (key != 'y' && key != 'Y' && key != PRESS_ENTER)
        return false;
    cJSON *view = console_save_view(console);
    const cJSON *dialog = cJSON_GetObjectItem(view, "dialog");
    const char *name = json_text(dialog, "name_to_type");
    bool consents = text_equal(json_text(dialog, "stage"), "plan") &&
                    (key == PRESS_ENTER ? *name && text_equal(name, json_text(dialog, "typed"))
                                        : *name == '\0');
    cJSON_Delete(view);
    return consents;
}

static void press(struct run *run, int32_t key)
{
    struct stage *stage = &run->stage;
    size_t allowed = stage_writes() + is_consent(stage->console, key);
    console_press(stage->console, key);
    console_advance(stage->console);
    if (random_below(run, KEYS_PER_RESIZE) == 0)
        stage_resize(stage, 1 + random_below(run, 220), 1 + random_below(run, 60));
    if (random_below(run, KEYS_PER_DRAWING) == 0) {
        console_draw(stage->console, stage->canvas);
        if (random_below(run, 4) == 0)
            console_click(stage->console, stage->canvas, random_below(run, 80),
                          random_below(run, 24));
    }
    if (++run->keys % KEYS_PER_HOUR == 0 &&
        console_connection(stage->console)->mode == CONSOLE_DEMO)
        sandbox_advance(stage->source, 3600);
    if (stage_writes() > allowed)
        fail_msg("key %zu (%s) wrote with no consent", run->keys, key_text(key).text);
}

static int32_t random_key(struct run *run)
{
    static const int32_t common[] = {PRESS_ENTER, PRESS_ESCAPE, PRESS_ESCAPE, PRESS_DOWN,
                                     PRESS_DOWN,  PRESS_UP,     PRESS_RIGHT,  PRESS_TAB,
                                     '1',         'y'};
    static const int32_t exotic[] = {0x754c, 0x301, 0x202e, 0x9b, 0x1f4b0, 0xd800, PRESS_BACKSPACE};
    int kind = random_below(run, 100);
    if (kind < 35)
        return common[random_below(run, COUNT_OF(common))];
    if (kind < 45)
        return PRESS_UP + random_below(run, PRESS_F12 - PRESS_UP + 1);
    if (kind < 48)
        return exotic[random_below(run, COUNT_OF(exotic))];
    return 1 + random_below(run, 126);
}

/* Chance alone seldom spells an amount or a name, so some keys come as phrases, cut anywhere. */
static void press_phrase(struct run *run)
{
    static const char *const phrases[] = {
        "\0331A5/month\nx\n\ny", "\0331E\t\ny",     "\0331Fy",          "\0331+25\ny",
        "\0331-10%\nrwhy\ny",    "\0331=9000\n\ty", "\0331mchem\n5\ny", "\0331/ml\n=1\nml\n",
        "\0331/ml\n=60000\ny",   "\0331uy",         "\0331  +1\ny",     "\0334wCPU=2\ny",
        "\0334e-n 4 -t 60\n"};
    const char *phrase = phrases[random_below(run, COUNT_OF(phrases))];
    for (; *phrase != '\0' && random_below(run, 12) != 0; phrase++)
        press(run, *phrase);
}

static void press_at_random(struct run *run, size_t count)
{
    while (run->keys < count) {
        if (random_below(run, 100) == 0)
            press_phrase(run);
        else
            press(run, random_key(run));
    }
}

/* The demo's months of history are slow to add up, so most keys go to a copy with no past. */
static void test_random_keys_never_write_unconfirmed(void **state)
{
    (void)state;
    struct run run = {.seed = 20261225};
    stage_open(&run.stage, NULL, false);
    struct source *copy =
        sandbox_open(console_priced_snapshot(run.stage.console)->snapshot, 0, NULL);
    press_at_random(&run, DEMO_KEY_COUNT);
    stage_close(&run.stage);

    stage_open(&run.stage, copy, false);
    press_at_random(&run, KEY_COUNT);
    assert_true(stage_writes() >= 50);
    stage_close(&run.stage);
}

static void test_random_keys_in_a_replay_and_its_practice_reach_no_other_source(void **state)
{
    (void)state;
    struct run run = {.seed = 8};
    struct recording *recording = NULL;
    struct error error;
    char *path = memory_format("%s/data/recording-format-1.jsonl", getenv("TEST_SRCDIR"));
    stage_open(&run.stage, NULL, false);
    assert_int_equal(recording_open(path, &recording, &error), STATUS_OK);
    assert_int_equal(player_attach(run.stage.console, recording, true, &error), STATUS_OK);
    stage_expect(&run.stage, "P", "PRACTICE");
    stage_expect(&run.stage, "+5<Enter>y", "Done");
    press_at_random(&run, REPLAY_KEY_COUNT);
    assert_int_equal(stage_writes(), 0);
    stage_close(&run.stage);
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_keys_never_write_unconfirmed),
        cmocka_unit_test(test_random_keys_in_a_replay_and_its_practice_reach_no_other_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
