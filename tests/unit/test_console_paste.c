/* Pasted text and keys typed ahead, through a stand-in for the terminal's loop and its clock. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "source/sandbox/sandbox.h"
#include "support/fixture.h"
#include "support/stage.h"
#include "ui/frame/state.h"
#include "ui/replay/player.h"

#define PASTES_PER_PLACE 24
#define LEAST_PIECE_BYTES 64
#define READING_MS 300
#define LONG_PAUSE_MS 5000

struct terminal {
    struct stage stage;
    int64_t now_ms;
    uint64_t seed;
};

/* Every pane, prompt and dialog, as reached from Budgets. */
static const char *const places[] = {"",
                                     "2",
                                     "3",
                                     "4",
                                     "5",
                                     "6",
                                     "c",
                                     "?",
                                     "/",
                                     "4e",
                                     "4w",
                                     "+",
                                     "=",
                                     "m",
                                     "x",
                                     "u",
                                     "5u",
                                     "+5<Enter>",
                                     "+5<Enter>r",
                                     " j ",
                                     "mchem<Enter>",
                                     "3/",
                                     "2-",
                                     "jj",
                                     "jj=1",
                                     "jj=1<Enter>",
                                     "jj=1<Enter>ml",
                                     "4w<Ctrl-U>CPU=2<Enter>"};

static int set_up(void **state)
{
    struct terminal *terminal = memory_new(1, sizeof *terminal);
    stage_open(&terminal->stage, NULL, false);
    /* The demo's months of history are slow to add up, and a copy has none. */
    struct source *copy =
        sandbox_open(console_priced_snapshot(terminal->stage.console)->snapshot, 0, NULL);
    stage_close(&terminal->stage);
    stage_open(&terminal->stage, copy, false);
    terminal->now_ms = LONG_PAUSE_MS;
    terminal->seed = 20261225;
    *state = terminal;
    return 0;
}

static int tear_down(void **state)
{
    stage_close(&((struct terminal *)*state)->stage);
    free(*state);
    return 0;
}

/* Nothing arrives for so long. The loop paints, and wakes when it is asked to. */
static void pause_for(struct terminal *terminal, int pause_ms)
{
    struct console *console = terminal->stage.console;
    const int64_t until_ms = terminal->now_ms + pause_ms;
    for (int wait_ms = 0; wait_ms >= 0 && terminal->now_ms + wait_ms <= until_ms;) {
        terminal->now_ms += wait_ms;
        console_note_no_input(console, terminal->now_ms);
        console_advance(console);
        console_note_shown(console);
        wait_ms = console_no_input_timeout_ms(console, terminal->now_ms);
    }
    terminal->now_ms = until_ms;
}

static void receive(struct terminal *terminal, int32_t key)
{
    console_receive(terminal->stage.console, key, terminal->now_ms);
}

static void send_piece(struct terminal *terminal, const char *text, size_t length, int pause_ms)
{
    for (size_t i = 0; i < length; i++)
        receive(terminal, text[i]);
    pause_for(terminal, pause_ms);
}

static void send_keys(struct terminal *terminal, const char *keys)
{
    send_piece(terminal, keys, strlen(keys), READING_MS);
}

static void paste(struct terminal *terminal, const char *text)
{
    receive(terminal, PRESS_PASTE_START);
    send_piece(terminal, text, strlen(text), 0);
    receive(terminal, PRESS_PASTE_END);
    pause_for(terminal, READING_MS);
}

static void expect(struct terminal *terminal, const char *text)
{
    stage_expect(&terminal->stage, "", text);
}

static size_t random_below(struct terminal *terminal, size_t limit)
{
    return fixture_random(&terminal->seed) % limit;
}

/* Thick with what reads as a change, and ending in a `y` that a piece can bring alone. */
static char *random_prose(struct terminal *terminal)
{
    static const char *const words[] = {
        "see",    "the",  "proxy",  "settings", "You",     "yes",  "buy",    "July",  "galaxy",
        "oxygen", "guy",  "your",   "budget",   "is",      "+250", "-10%",   "=1",    "ml",
        "chem",   "move", "review", "xylene",   "usually", "5",    "quota?", "and/or"};
    static const char *const gaps[] = {" ", " ", " ", " ", "\n", "\n", ", ", ".\n\n", "\t"};
    static const char *const endings[] = {"the proxy", "to buy", "a galaxy"};
    struct buffer prose = {0};
    for (size_t count = 1 + random_below(terminal, 40); count > 0; count--) {
        buffer_add_text(&prose, words[random_below(terminal, COUNT_OF(words))]);
        buffer_add_text(&prose, gaps[random_below(terminal, COUNT_OF(gaps))]);
    }
    buffer_add_text(&prose, endings[random_below(terminal, COUNT_OF(endings))]);
    return buffer_take(&prose);
}

/* As over ssh: cut before a `y` if there is one, with stalls of any length. */
static void send_in_pieces(struct terminal *terminal, const char *text)
{
    static const int pauses_ms[] = {0, 20, 200, 900, LONG_PAUSE_MS};
    while (*text != '\0') {
        const char *cut = strlen(text) > LEAST_PIECE_BYTES ? text + LEAST_PIECE_BYTES : NULL;
        const size_t length = cut ? (size_t)(strchrnul(cut, 'y') - text) : strlen(text);
        send_piece(terminal, text, length, pauses_ms[random_below(terminal, COUNT_OF(pauses_ms))]);
        text += length;
    }
}

static void send_prose(struct terminal *terminal, const char *prose, size_t manner)
{
    const bool has_brackets = manner % 2;
    if (has_brackets)
        receive(terminal, PRESS_PASTE_START);
    if (manner % 12 >= 10) {
        for (const char *byte = prose; *byte != '\0'; byte++)
            send_piece(terminal, byte, 1, 12);
    } else if (manner % 12 >= 2) {
        send_in_pieces(terminal, prose);
    } else {
        send_piece(terminal, prose, strlen(prose), 0);
    }
    if (has_brackets)
        receive(terminal, PRESS_PASTE_END);
    pause_for(terminal, LONG_PAUSE_MS);
}

static void go_to(struct terminal *terminal, const char *place)
{
    console_type(terminal->stage.console, "<Esc><Esc><Esc><Esc>1<Esc><Esc>g");
    console_type(terminal->stage.console, place);
    pause_for(terminal, LONG_PAUSE_MS);
}

static void test_no_prose_writes_wherever_and_however_it_is_pasted(void **state)
{
    struct terminal *terminal = *state;
    stage_expect(&terminal->stage, "+5<Enter>y", "Done"); /* for `u` to take back */
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        for (size_t manner = 0; manner < PASTES_PER_PLACE; manner++) {
            char *prose = random_prose(terminal);
            go_to(terminal, places[place]);
            send_prose(terminal, prose, manner);
            if (stage_writes() > 1)
                fail_msg("after \"%s\", in manner %zu, this wrote: %s", places[place], manner,
                         prose);
            free(prose);
        }
    }
}

static void test_the_same_prose_writes_if_it_is_taken_for_keys(void **state)
{
    struct terminal *terminal = *state;
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        char *prose = random_prose(terminal);
        go_to(terminal, places[place]);
        console_type(terminal->stage.console, prose);
        free(prose);
    }
    assert_true(stage_writes() > 0);
}

static void test_a_paste_goes_into_a_field_and_submits_nothing(void **state)
{
    struct terminal *terminal = *state;
    send_keys(terminal, "/");
    paste(terminal, "\nchem\n");
    expect(terminal, "Enter Keep");
    send_keys(terminal, "\n+");
    paste(terminal, "250\n");
    expect(terminal, "Raise by: 250");
    send_keys(terminal, "\n");
    paste(terminal, "y");
    expect(terminal, "Nothing here takes pasted text");
    send_keys(terminal, "r");
    paste(terminal, "ticket\t12\n\nfor \033the\x15 thesis\n");
    send_keys(terminal, "\n");
    expect(terminal, "Reason: ticket 12 for the thesis");
    assert_int_equal(stage_writes(), 0);
    send_keys(terminal, "y");
    expect(terminal, "Done: chem");
}

static void test_a_paste_too_long_for_a_field_says_so(void **state)
{
    struct terminal *terminal = *state;
    char *text = memory_format("%2000s", "end");
    send_keys(terminal, "+");
    paste(terminal, text);
    expect(terminal, "its end is left out");
    free(text);
}

static void test_a_paste_that_never_ends_gives_the_keys_back(void **state)
{
    struct terminal *terminal = *state;
    send_keys(terminal, "+");
    receive(terminal, PRESS_PASTE_START);
    send_keys(terminal, "25\n");
    expect(terminal, "Taking pasted text");
    assert_false(console_is_amid_paste(terminal->stage.console, terminal->now_ms));
    pause_for(terminal, 1000);
    send_keys(terminal, "\n");
    expect(terminal, "$120,025.00");
}

static void test_a_plan_ignores_early_keys_and_then_takes_y_at_once(void **state)
{
    static const struct {
        const char *early;
        const char *consent;
    } cases[] = {{"+5\ny", "y"}, {"uy\n", "Y"}, {"z+5\nrwhy\ny", "y\n"}, {"jj=1\nml\n", "ml\n"}};
    struct terminal *terminal = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        send_piece(terminal, cases[i].early, strlen(cases[i].early), 1);
        expect(terminal, "before this plan was shown are ignored");
        assert_int_equal(stage_writes(), i);
        send_keys(terminal, cases[i].consent);
        assert_int_equal(stage_writes(), i + 1);
    }
}

static enum status read_for_ever(struct source *source, void *context, struct buffer *answer,
                                 struct error *error)
{
    (void)source;
    (void)context;
    (void)answer;
    pause();
    error_format(error, "interrupted");
    return STATUS_FAILED;
}

static void test_keys_reach_no_pane_while_undo_reads_the_journal(void **state)
{
    struct terminal *terminal = *state;
    struct dialog *dialog = &terminal->stage.console->dialog;
    struct source real = {.operations = terminal->stage.source->operations, .name = "real"};
    stage_type(&terminal->stage, "/chem<Enter>");
    dialog_open(dialog, STAGE_PLAN);
    dialog->title = "Reading the journal";
    dialog->awaited.task = task_start(&real, TASK_READS, read_for_ever, NULL);
    pause_for(terminal, 100);
    for (const char *key = "rxy"; *key; key++)
        send_piece(terminal, key, 1, 100);
    assert_int_equal(stage_writes(), 0);
    expect(terminal, "Reading the journal");
    receive(terminal, PRESS_ESCAPE);
    assert_null(dialog->awaited.task);
}

static void test_a_plan_that_replaces_another_must_be_shown_too(void **state)
{
    struct terminal *terminal = *state;
    send_keys(terminal, "jj=1\n");
    send_keys(terminal, "\ty");
    expect(terminal, "No running job is killed");
    send_keys(terminal, "rwhy\ny");
    expect(terminal, "Reason: why");
    assert_int_equal(stage_writes(), 0);
}

static void test_keys_read_after_the_paint_may_have_come_before_it(void **state)
{
    struct terminal *terminal = *state;
    receive(terminal, 'x');
    expect(terminal, "y Apply");
    send_keys(terminal, "y");
    assert_int_equal(stage_writes(), 0);
}

static void test_a_plan_does_not_wait_for_the_tail_of_a_paste(void **state)
{
    static const char *const heads[] = {
        "see the prox", "xylene is a solvent that the stores sell by the litre onl"};
    struct terminal *terminal = *state;
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        send_piece(terminal, heads[i], strlen(heads[i]), LONG_PAUSE_MS);
        expect(terminal, "looked like pasted text");
        send_keys(terminal, "y");
        assert_int_equal(stage_writes(), 0);
        pause_for(terminal, LONG_PAUSE_MS);
    }
    send_keys(terminal, "x");
    send_keys(terminal, "y");
    assert_int_equal(stage_writes(), 1);
}

static void test_a_paste_neither_steers_a_replay_nor_writes_in_its_practice(void **state)
{
    struct terminal *terminal = *state;
    struct recording *recording = NULL;
    struct error error;
    char *path = memory_format("%s/data/recording-format-1.jsonl", getenv("TEST_SRCDIR"));
    assert_int_equal(recording_open(path, &recording, &error), STATUS_OK);
    assert_int_equal(player_attach(terminal->stage.console, recording, true, &error), STATUS_OK);
    paste(terminal, "Z, Practice q");
    expect(terminal, "Paused");
    assert_false(console_has_quit(terminal->stage.console));
    send_keys(terminal, "P");
    paste(terminal, "+5\ny");
    send_keys(terminal, "+5\ny");
    expect(terminal, "y Apply");
    assert_int_equal(console_marks_serial(terminal->stage.console), 0);
    send_keys(terminal, "y");
    assert_int_equal(console_marks_serial(terminal->stage.console), 1);
    free(path);
}

int main(void)
{
#define AT_TERMINAL(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        AT_TERMINAL(test_no_prose_writes_wherever_and_however_it_is_pasted),
        AT_TERMINAL(test_the_same_prose_writes_if_it_is_taken_for_keys),
        AT_TERMINAL(test_a_paste_goes_into_a_field_and_submits_nothing),
        AT_TERMINAL(test_a_paste_too_long_for_a_field_says_so),
        AT_TERMINAL(test_a_paste_that_never_ends_gives_the_keys_back),
        AT_TERMINAL(test_a_plan_ignores_early_keys_and_then_takes_y_at_once),
        AT_TERMINAL(test_keys_reach_no_pane_while_undo_reads_the_journal),
        AT_TERMINAL(test_a_plan_that_replaces_another_must_be_shown_too),
        AT_TERMINAL(test_keys_read_after_the_paint_may_have_come_before_it),
        AT_TERMINAL(test_a_plan_does_not_wait_for_the_tail_of_a_paste),
        AT_TERMINAL(test_a_paste_neither_steers_a_replay_nor_writes_in_its_practice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
