/* The console, driven by keys with no terminal. */
#include <stdlib.h>
#include <string.h>

#include "check.h"

#include "source/sandbox/sandbox.h"
#include "support/fixture.h"
#include "support/simulated.h"
#include "support/stage.h"

/* In the demo a billing-hour costs a tenth of a cent. */
#define DOLLAR_MINUTES UINT64_C(60000)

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

static uint64_t dollars(struct stage *stage, const char *holder)
{
    return simulated_counter(stage->source, holder, "billing").limit_minutes / DOLLAR_MINUTES;
}

static const char *selected(const struct stage *stage)
{
    return console_holder(stage->console)->name;
}

static void test_only_y_applies_a_plan(void **state)
{
    struct stage *stage = *state;
    uint64_t before = dollars(stage, "chem");
    stage_expect(stage, "/chem<Enter>+250<Enter>", "Raise chem on");
    stage_expect(stage, "<Enter>", "Cancelled");
    stage_expect(stage, "+250<Enter>n", "Cancelled");
    stage_expect(stage, "+250", "Raise chem");
    assert_null(strstr(stage_type(stage, "<Esc>y"), "Raise chem"));
    assert_int_equal(stage_writes(), 0);
    stage_expect(stage, "+250<Enter>rfor the thesis<Enter>", "Reason: for the thesis");
    stage_expect(stage, "y", "+$250.00");
    assert_int_equal(dollars(stage, "chem"), before + 250);
    stage_expect(stage, "5", "for the thesis");
    stage_expect(stage, "1uy", "Done");
    assert_int_equal(dollars(stage, "chem"), before);
}

static void test_a_bad_amount_keeps_the_question_open(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "+abc<Enter>", "not an amount");
    stage_expect(stage, "y<Ctrl-U>5<Enter>", "AFTER");
    assert_int_equal(stage_writes(), 0);
}

static void test_killing_needs_the_name_and_tab_avoids_it(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/ml<Enter>=100<Enter>", "Type ml to go on");
    stage_expect(stage, "y<Enter>", "not the name");
    stage_expect(stage, "<Tab>", "No running job is killed");
    assert_int_equal(stage_writes(), 0);
    stage_expect(stage, "<Esc>=100<Enter>ml<Enter>", "Done");
    assert_int_equal(dollars(stage, "ml"), 100);
}

static void test_a_plan_is_frozen_and_loses_to_a_colleague(void **state)
{
    struct stage *stage = *state;
    stage_type(stage, "/imaging<Enter>=20000<Enter>");
    simulated_set_limit(stage->source, "imaging", "billing", 7777 * DOLLAR_MINUTES);
    struct snapshot *newer = simulated_read(stage->source);
    console_supply_snapshot(stage->console, newer);
    snapshot_release(newer);
    stage_expect(stage, "", "$8,000.00");
    stage_expect(stage, "y", "Nothing was changed");
    stage_expect(stage, "jj", "Nothing was changed");
    stage_expect(stage, "<Enter>", "$7,777.00");
    assert_int_equal(dollars(stage, "imaging"), 7777);
}

static void test_marked_rows_change_in_one_write(void **state)
{
    struct stage *stage = *state;
    uint64_t bio = dollars(stage, "bio");
    uint64_t aero = dollars(stage, "qos:aero-campus");
    stage_expect(stage, "/bio<Enter><Space>/aero<Enter><Space><Esc>+10", "Raise 2 marked");
    stage_type(stage, "<Enter>y");
    assert_int_equal(stage_writes(), 1);
    assert_int_equal(dollars(stage, "bio"), bio + 10);
    assert_int_equal(dollars(stage, "qos:aero-campus"), aero + 10);
    stage_expect(stage, "+", "Raise aero");
}

static void test_move_completes_its_target(void **state)
{
    struct stage *stage = *state;
    uint64_t bio = dollars(stage, "bio");
    uint64_t chem = dollars(stage, "chem");
    stage_expect(stage, "/bio<Enter>mnowhere<Enter>", "here is no account");
    stage_expect(stage, "<Ctrl-U>ch<Tab><Enter>", "Move from bio to chem");
    stage_type(stage, "40<Enter>y");
    assert_int_equal(dollars(stage, "bio"), bio - 40);
    assert_int_equal(dollars(stage, "chem"), chem + 40);
}

static void test_the_selection_follows_its_holder(void **state)
{
    struct stage *stage = *state;
    stage_type(stage, "/chem/tomas<Enter><Esc>");
    assert_string_equal(selected(stage), "chem/tomas");
    for (int order = 0; order < 8; order++) {
        stage_expect(stage, ">I", "reversed");
        assert_string_equal(selected(stage), "chem/tomas");
    }
    stage_type(stage, "Ih");
    assert_string_equal(selected(stage), "chem");
}

static void test_trouble_comes_first(void **state)
{
    struct stage *stage = *state;
    const char *screen = stage_type(stage, ">g");
    const char *spent = strstr(screen, "SPENT");
    const char *blocked = strstr(screen, "BLOCKED");
    const char *running_out = strstr(screen, "in 4 d");
    assert_true(spent && blocked && running_out);
    assert_true(spent < blocked && blocked < running_out);
}

static void test_an_empty_list_offers_no_change(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/zzz<Enter>+1<Enter>y", "Nothing matches");
    assert_int_equal(stage_writes(), 0);
}

static void test_no_width_cuts_a_figure(void **state)
{
    struct stage *stage = *state;
    for (int width = 1; width <= 130; width++) {
        stage_resize(stage, width, 24);
        const char *screen = stage_type(stage, "");
        for (const char *at = strstr(screen, "$60,"); at; at = strstr(at + 1, "$60,"))
            assert_int_equal(strspn(at, "$0123456789,."), strlen("$60,300.08"));
        assert_true(width < 36 || strstr(screen, "$60,"));
    }
}

static void test_no_width_leaves_a_blocked_row_to_colour_alone(void **state)
{
    struct stage *stage = *state;
    stage_type(stage, "/genomics<Enter>");
    for (int width = 12; width <= 80; width++) {
        stage_resize(stage, width, 8);
        const char *screen = stage_type(stage, "");
        assert_true(strstr(screen, "BLOCKED") || strstr(screen, "\n×"));
    }
}

static void test_a_limit_on_another_tres_is_not_no_limit(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "/robotics<Enter>xy", "gpu cap");
    stage_expect(stage, "2", "with no billing limit");
}

static bool has_green(const struct canvas *canvas)
{
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        if (canvas->cells[i].style == STYLE_GOOD)
            return true;
    }
    return false;
}

static void test_nothing_is_green_where_jobs_are_blocked_or_not_counted(void **state)
{
    struct stage *stage = *state;
    struct snapshot *basic = snapshot_copy(console_priced_snapshot(stage->console)->snapshot);
    assert_true(has_green(stage->canvas));
    stage_expect(stage, "/genomics<Enter>", "BLOCKED");
    assert_false(has_green(stage->canvas));

    basic->policy.is_multifactor = false;
    snapshot_finish(basic);
    stage_close(stage);
    stage_open(stage, sandbox_open(basic, 0, NULL), false);
    snapshot_release(basic);
    stage_expect(stage, "", "nothing is counted");
    assert_false(has_green(stage->canvas));
    stage_expect(stage, "2", "$0.001 per billing-hour");
}

static void test_the_reserve_outlasts_the_columns_that_need_it(void **state)
{
    struct stage *stage = *state;
    struct error error;
    assert_int_equal(config_parse(stage->config, "[account aero]\nsafety = 0.9\n", "test", &error),
                     STATUS_OK);
    console_supply_snapshot(stage->console, console_priced_snapshot(stage->console)->snapshot);
    stage_type(stage, "/aero<Enter>");
    for (int width = 80; width <= 120; width++) {
        stage_resize(stage, width, 24);
        stage_expect(stage, "", "RESERVE");
    }
}

static void test_a_parent_that_outlasts_the_period_is_no_news(void **state)
{
    struct stage *stage = *state;
    struct error error;
    simulated_set_limit(stage->source, "robotics", "gres/gpu", UNLIMITED);
    stage_expect(stage, "r/robotics<Enter>", "engineering, above it, runs out first: 23 Apr");
    assert_int_equal(
        config_parse(stage->config, "[account robotics]\nends = 2027-01-31\n", "test", &error),
        STATUS_OK);
    console_supply_snapshot(stage->console, console_priced_snapshot(stage->console)->snapshot);
    stage_expect(stage, "", "will lapse at the period's end, 31 Jan");
}

/* A job of 900 billing-minutes waits. Without its row, science is hidden. */
#define HELD_JOB(science, chem_limit, ana_limit)                                            \
    "{'cluster': {'parts': 127, 'taken_at': 7000}, 'partitions': [{'name': 'p'}],"          \
    " 'policy': {'is_known': true, 'is_multifactor': true, 'enforces_limits': true,"        \
    "  'is_safe': true},"                                                                   \
    " 'holders': [{'account': 'root'}, " science                                            \
    "  {'account': 'chem', 'parent_account': 'science',"                                    \
    "   'counters': [{'tres': 'billing', 'limit_minutes': " chem_limit "}]},"               \
    "  {'kind': 'user', 'account': 'chem', 'user': 'ana',"                                  \
    "   'counters': [{'tres': 'billing', 'limit_minutes': " ana_limit "}]}],"               \
    " 'jobs': [{'id': 1, 'label': '1', 'account': 'chem', 'user': 'ana', 'partition': 'p'," \
    "   'time_limit_minutes': 900, 'reason': 'AssocGrpBillingMinutes',"                     \
    "   'tres': [{'tres': 'cpu', 'count': 1}, {'tres': 'billing', 'count': 1}]}]}"

static void replace_cluster(struct stage *stage, const char *cluster)
{
    struct snapshot *snapshot = fixture_snapshot(cluster);
    stage_close(stage);
    stage_open_replay(stage, snapshot);
    snapshot_release(snapshot);
}

static void test_a_long_job_does_not_prove_a_hidden_budget_spent(void **state)
{
    struct stage *stage = *state;
    replace_cluster(stage, HELD_JOB("", "5000", "4000"));
    stage_expect(stage, "/chem<Enter>", "at or above science has too little for a waiting job.");
    assert_null(strstr(stage_type(stage, ""), "BLOCKED"));
}

static void test_the_longest_time_is_seen_under_many_limits(void **state)
{
    struct stage *stage = *state;
    replace_cluster(stage, HELD_JOB("{'account': 'science', 'parent_account': 'root', 'counters':"
                                    " [{'tres': 'billing', 'limit_minutes': 60},"
                                    "  {'tres': 'cpu', 'limit_minutes': 70}]},",
                                    "50", "40"));
    stage_expect(stage, "3", "--time=40 ");
}

static void test_an_axis_of_cents_has_their_decimals(void **state)
{
    struct stage *stage = *state;
    struct error error;
    assert_int_equal(
        config_parse(stage->config, "[account aero]\nprice = 0.0000000005\n", "test", &error),
        STATUS_OK);
    console_supply_snapshot(stage->console, console_priced_snapshot(stage->console)->snapshot);
    stage_expect(stage, "/aero<Enter>2", "$0.0025 ┤");
}

static void test_no_job_means_no_raise(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "3/zzz<Enter>+", "No job matches");
    assert_null(strstr(stage_type(stage, ""), "Raise by"));
}

/* Whatever the bar or the help offers for looking changes the pane, and not only the last lines. */
static void test_no_key_for_looking_is_dead(void **state)
{
    struct stage *stage = *state;
    for (enum pane_id pane = 0; pane < PANE_COUNT; pane++) {
        for (enum action action = ACTION_UP; action <= ACTION_QUIT; action++) {
            console_show_pane(stage->console, pane);
            if (action_info(action)->group != GROUP_LOOKING ||
                !console_offers(stage->console, action) || action == ACTION_EDIT_SAMPLE)
                continue;
            char *before = memory_copy_text(stage_type(stage, ""));
            console_act(stage->console, action);
            const char *after = stage_type(stage, action == ACTION_FILTER ? "zzz<Enter>" : "");
            if (strncmp(before, after, strlen(before) * 3 / 4) == 0)
                fail_msg("%s does nothing in pane %d", action_info(action)->name, pane);
            free(before);
            stage_type(stage, action == ACTION_UNITS ? "UU" : "<Esc>");
        }
    }
}

static void test_a_tab_counts_an_answer_as_it_comes(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "", "Doctor(2)");
    console_supply_answer(stage->console, &(struct answer){"doctor", ANSWER_READY, "[]", 0});
    assert_null(strstr(stage_type(stage, ""), "Doctor("));
}

static void supply_finding(struct stage *stage, const char *code, const char *subject)
{
    char *text = memory_format(
        "[{\"severity\":\"warning\",\"code\":\"%s\",\"subject\":\"%s\",\"text\":\"amiss\"}]", code,
        subject);
    console_supply_answer(stage->console, &(struct answer){"doctor", ANSWER_READY, text, 0});
    free(text);
}

static void test_a_finding_opens_its_partition_even_if_filtered_out(void **state)
{
    struct stage *stage = *state;
    stage_expect(stage, "4/compute<Enter>", " compute: ");
    supply_finding(stage, "gpu-unbilled", "gpu");
    stage_expect(stage, "6", "amiss");
    stage_expect(stage, "<Enter>", " gpu: ");
    stage_expect(stage, "<Home>64", " compute: ");
}

static void test_a_replay_waits_where_the_console_did_and_forecasts_elsewhere(void **state)
{
    struct stage *live = *state;
    struct stage replay;
    struct answer answer;
    stage_open_replay(&replay, console_priced_snapshot(live->console)->snapshot);
    for (size_t at = 0; console_answer_at(live->console, at, &answer); at++)
        console_supply_answer(replay.console, &answer);
    stage_type(live, "2");
    cJSON *view = console_save_view(live->console);
    console_restore_view(replay.console, view);
    cJSON_Delete(view);
    stage_expect(&replay, "", "Reading the history");
    stage_expect(&replay, "1j2", "had not been opened");
    stage_expect(&replay, "", "even pace");
    stage_close(&replay);
}

static void test_a_restored_view_draws_the_same_screen(void **state)
{
    static const char *const steps[] = {"jjl",     "U",          ">>",         "/ch",
                                        "<Enter>", "<Space>",    "<Esc>",      "=1",
                                        "<Enter>", "<Ctrl-R>no", "<Esc><Esc>", "G"};
    struct stage *live = *state;
    struct stage replay;
    stage_open_replay(&replay, console_priced_snapshot(live->console)->snapshot);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const char *seen = strstr(stage_type(live, steps[i]), "DEMO\n") + strlen("DEMO\n");
        struct answer answer;
        for (size_t at = 0; console_answer_at(live->console, at, &answer); at++)
            console_supply_answer(replay.console, &answer);
        cJSON *view = console_save_view(live->console);
        console_restore_view(replay.console, view);
        cJSON_Delete(view);
        const char *shown = strstr(stage_type(&replay, ""), "REPLAY\n") + strlen("REPLAY\n");
        /* All but the bottom bar, and a dialog's badge. */
        for (int line = 2; line < 23; line++) {
            size_t length = strcspn(seen, "\n") + 1;
            if (!memmem(seen, length, " DEMO ", strlen(" DEMO ")))
                assert_memory_equal(seen, shown, length);
            seen += length;
            shown += strcspn(shown, "\n") + 1;
        }
    }
    stage_close(&replay);
}

static void test_a_restored_plan_cannot_be_confirmed(void **state)
{
    struct stage *stage = *state;
    stage_type(stage, "+5<Enter>");
    cJSON *view = console_save_view(stage->console);
    console_restore_view(stage->console, view);
    cJSON_Delete(view);
    stage_expect(stage, "", "AFTER");
    assert_null(strstr(stage_type(stage, "y"), "AFTER"));
    assert_int_equal(stage_writes(), 0);
}

static void test_read_only_has_no_way_to_write(void **state)
{
    (void)state;
    struct stage stage;
    stage_open(&stage, NULL, true);
    assert_null(strstr(stage_type(&stage, ""), "Raise"));
    stage_expect(&stage, "+", "Read-only");
    for (enum pane_id pane = 0; pane < PANE_COUNT; pane++) {
        for (enum action action = ACTION_UP; action <= ACTION_QUIT; action++) {
            console_show_pane(stage.console, pane);
            console_act(stage.console, action);
            console_type(stage.console, "7<Enter>y<Esc><Esc>");
        }
    }
    assert_int_equal(stage_writes(), 0);
    stage_close(&stage);
}

int main(void)
{
#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        STAGED(test_only_y_applies_a_plan),
        STAGED(test_a_bad_amount_keeps_the_question_open),
        STAGED(test_killing_needs_the_name_and_tab_avoids_it),
        STAGED(test_a_plan_is_frozen_and_loses_to_a_colleague),
        STAGED(test_marked_rows_change_in_one_write),
        STAGED(test_move_completes_its_target),
        STAGED(test_the_selection_follows_its_holder),
        STAGED(test_trouble_comes_first),
        STAGED(test_an_empty_list_offers_no_change),
        STAGED(test_no_width_cuts_a_figure),
        STAGED(test_no_width_leaves_a_blocked_row_to_colour_alone),
        STAGED(test_a_limit_on_another_tres_is_not_no_limit),
        STAGED(test_nothing_is_green_where_jobs_are_blocked_or_not_counted),
        STAGED(test_the_reserve_outlasts_the_columns_that_need_it),
        STAGED(test_a_parent_that_outlasts_the_period_is_no_news),
        STAGED(test_a_long_job_does_not_prove_a_hidden_budget_spent),
        STAGED(test_the_longest_time_is_seen_under_many_limits),
        STAGED(test_an_axis_of_cents_has_their_decimals),
        STAGED(test_no_job_means_no_raise),
        STAGED(test_no_key_for_looking_is_dead),
        STAGED(test_a_tab_counts_an_answer_as_it_comes),
        STAGED(test_a_finding_opens_its_partition_even_if_filtered_out),
        STAGED(test_a_replay_waits_where_the_console_did_and_forecasts_elsewhere),
        STAGED(test_a_restored_view_draws_the_same_screen),
        STAGED(test_a_restored_plan_cannot_be_confirmed),
        cmocka_unit_test(test_read_only_has_no_way_to_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
