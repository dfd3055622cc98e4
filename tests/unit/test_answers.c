/* When the console asks the database again. Time passes by dating a question back. */
#include <unistd.h>

#include "check.h"

#include "query/daily_uses.h"
#include "ui/frame/answers.h"

#define TIMEOUT_MS 30000
#define MINUTE_MS 60000

/* A query runs until a byte comes through this pipe. */
static int release[2];

static enum status time_out(struct source *source, const void *question,
                            struct query_answer *answer, struct error *error)
{
    (void)source;
    (void)question;
    (void)answer;
    char byte = 0;
    error_format(error, "%s", read(release[0], &byte, 1) == 1 ? "timed out" : "no pipe");
    return STATUS_FAILED;
}

static void ignore(void *context, const struct answer *answer)
{
    (void)context;
    (void)answer;
}

/* Returns how many queries are then running. */
static size_t ask(struct answers *answers, const char *name, bool is_for_box)
{
    static struct source source;
    static struct query query;
    struct pollfd running[ANSWERS_MAX_TASKS];
    query = (struct query){.schema = query_daily_uses.schema, .run = time_out};
    answers_fetch(answers,
                  &(struct fetch){
                      .name = name, .source = &source, .query = &query, .is_for_box = is_for_box});
    return answers_descriptors(answers, running);
}

static void let_it_time_out(struct answers *answers)
{
    struct pollfd running;
    answers->items->asked_ms -= TIMEOUT_MS;
    assert_int_equal(write(release[1], "", 1), 1);
    while (answers_descriptors(answers, &running) > 0) {
        assert_int_equal(poll(&running, 1, -1), 1);
        answers_advance(answers);
    }
    assert_string_equal(answers->items->text, "timed out");
}

static size_t ask_after(struct answers *answers, int64_t minutes, bool is_for_box)
{
    answers->items->asked_ms -= minutes * MINUTE_MS;
    return ask(answers, "history", is_for_box);
}

static void test_boxes_ask_one_at_a_time_and_hold_up_no_pane(void **state)
{
    (void)state;
    struct answers answers = {.listener = ignore};
    assert_int_equal(ask(&answers, "chart", true), 1);
    assert_int_equal(ask(&answers, "cloud", true), 1);
    assert_int_equal(ask(&answers, "log", false), 2);
    answers_clear(&answers);
}

static void test_a_box_that_timed_out_waits_long(void **state)
{
    (void)state;
    struct answers answers = {.listener = ignore};
    ask(&answers, "history", true);
    let_it_time_out(&answers);
    assert_int_equal(ask_after(&answers, 9, true), 0);
    assert_int_equal(ask_after(&answers, 60, true), 1);
    answers_clear(&answers);
}

static void test_a_pane_tries_once_more_and_then_waits_too(void **state)
{
    (void)state;
    struct answers answers = {.listener = ignore};
    ask(&answers, "history", false);
    let_it_time_out(&answers);
    assert_int_equal(ask_after(&answers, 0, false), 1);
    let_it_time_out(&answers);
    assert_int_equal(ask_after(&answers, 9, false), 0);
    answers_expire(&answers);
    assert_int_equal(ask_after(&answers, 0, false), 1);
    answers_clear(&answers);
}

static int open_pipe(void **state)
{
    (void)state;
    return pipe(release);
}

static int close_pipe(void **state)
{
    (void)state;
    return close(release[0]) | close(release[1]);
}

int main(void)
{
#define WITH_PIPE(test) cmocka_unit_test_setup_teardown(test, open_pipe, close_pipe)
    const struct CMUnitTest tests[] = {
        WITH_PIPE(test_boxes_ask_one_at_a_time_and_hold_up_no_pane),
        WITH_PIPE(test_a_box_that_timed_out_waits_long),
        WITH_PIPE(test_a_pane_tries_once_more_and_then_waits_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
