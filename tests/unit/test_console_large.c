/* The console on a large screen, and for those who do not run the cluster. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "check.h"

#include "query/attention.h"
#include "query/totals.h"
#include "support/fixture.h"
#include "support/simulated.h"
#include "support/stage.h"

#define DEMO_TIME 1798200000
#define REPEAT_MS 30

static struct source_operations watched_operations;
static const struct source_operations *demo_operations;
static size_t query_count;
static struct viewer viewer;
static bool is_private;

static enum status count_history(struct source *source, const struct history_request *request,
                                 struct usage_history *history, struct error *error)
{
    query_count++;
    return demo_operations->history(source, request, history, error);
}

static enum status count_job_runs(struct source *source, const struct job_run_request *request,
                                  job_run_visitor visit, void *context, struct error *error)
{
    query_count++;
    return demo_operations->job_runs(source, request, visit, context, error);
}

static enum status read_as_viewer(struct source *source, const struct read_request *request,
                                  struct snapshot **snapshot, struct error *error)
{
    const enum status status = demo_operations->read(source, request, snapshot, error);
    if (status == STATUS_OK && viewer.user)
        (*snapshot)->viewer = viewer;
    if (status == STATUS_OK && is_private) {
        (*snapshot)->policy.private_jobs = true;
        for (size_t i = 0; i < (*snapshot)->holder_count; i++) {
            if (text_list_has("aero,ml", (*snapshot)->holders[i].name))
                (*snapshot)->holders[i].limits = KNOWLEDGE_HIDDEN;
        }
    }
    return status;
}

/* The demo, with its queries counted. A zeroed viewer is its own operator. */
static void open_demo(struct stage *stage, struct viewer as, int width, int height)
{
    struct source *source = simulated_demo(7, DEMO_TIME);
    demo_operations = source->operations;
    watched_operations = *demo_operations;
    watched_operations.history = count_history;
    watched_operations.job_runs = count_job_runs;
    watched_operations.read = read_as_viewer;
    source->operations = &watched_operations;
    viewer = as;
    stage_open(stage, source, false);
    stage_resize(stage, width, height);
    stage_type(stage, "");
}

static void test_a_held_key_starts_no_query_until_it_is_let_go(void **state)
{
    (void)state;
    struct stage stage;
    open_demo(&stage, (struct viewer){0}, 200, 50);
    int64_t now_ms = 1000;
    query_count = 0;
    for (int row = 0; row < 9; row++, now_ms += REPEAT_MS) {
        console_receive(stage.console, PRESS_DOWN, now_ms);
        console_note_no_input(stage.console, now_ms + REPEAT_MS - 1);
        stage_expect(&stage, "", "even pace");
    }
    assert_int_equal(query_count, 0);
    assert_null(strstr(stage_type(&stage, ""), "WHO SPENT IT"));

    const int wait_ms = console_no_input_timeout_ms(stage.console, now_ms);
    assert_in_range(wait_ms, 1, 200);
    console_note_no_input(stage.console, now_ms + wait_ms);
    stage_expect(&stage, "", "$14,013.45 since 1 Jul");
    /* The days and the hours of its history, and its jobs for the cloud. */
    assert_int_equal(query_count, 3);
    stage_close(&stage);
}

static void test_hidden_boxes_ask_for_nothing(void **state)
{
    (void)state;
    struct stage stage;
    open_demo(&stage, (struct viewer){0}, 200, 50);
    query_count = 0;
    assert_null(strstr(stage_type(&stage, "bjjj"), "Needs attention"));
    assert_int_equal(query_count, 0);
    stage_expect(&stage, "b", "Needs attention");
    stage_close(&stage);
}

static int bar_cells(const struct canvas *canvas, enum style style, const char *name,
                     const char *screen)
{
    int y = 0;
    for (const char *at = screen; at < strstr(screen, name); at++)
        y += *at == '\n';
    int count = 0;
    for (int x = 0; x < canvas->width; x++) {
        const struct cell *cell = canvas_cell(canvas, x, y);
        count += cell->characters[0] == L'■' && cell->style == style;
    }
    return count;
}

static void test_bars_grow_with_the_screen_and_are_not_green_over_pace(void **state)
{
    (void)state;
    struct stage stage;
    open_demo(&stage, (struct viewer){0}, 80, 24);
    const char *screen = stage_type(&stage, "");
    const int usual = bar_cells(stage.canvas, STYLE_DANGER, "▾ medicine", screen);
    assert_true(bar_cells(stage.canvas, STYLE_GOOD, "▸ aero", screen) > 0);
    assert_true(bar_cells(stage.canvas, STYLE_WARNING, "▸ chem", screen) > 0);
    assert_int_equal(bar_cells(stage.canvas, STYLE_GOOD, "▸ chem", screen), 0);
    for (int width = 95; width <= 220; width += 5) {
        for (int height = 24; height <= 50; height += 26) {
            stage_resize(&stage, width, height);
            screen = stage_type(&stage, "");
            assert_true(bar_cells(stage.canvas, STYLE_DANGER, "▾ medicine", screen) >= usual);
        }
    }
    stage_close(&stage);
}

static void test_a_reason_can_be_read_in_the_log_at_80_columns(void **state)
{
    (void)state;
    struct stage stage;
    open_demo(&stage, (struct viewer){0}, 80, 24);
    stage_expect(&stage, "/chem<Enter>+250<Enter>rAutumn top-up from the faculty<Enter>y5j",
                 "Autumn top-up from the");
    stage_close(&stage);
}

static void test_a_student_sees_their_own_jobs_and_no_advice_on_slurm_conf(void **state)
{
    (void)state;
    struct stage stage;
    open_demo(&stage, (struct viewer){"tomas", ROLE_USER, ""}, 80, 24);
    stage_expect(&stage, "", "── chem ──");
    stage_expect(&stage, "", "Your jobs 2 running, 1 waiting");
    assert_null(strstr(stage_type(&stage, ""), "Doctor("));
    stage_expect(&stage, "3", "Your jobs  2 running");
    assert_null(strstr(stage_type(&stage, ""), " ana "));
    stage_expect(&stage, "v", "Jobs of chem");
    stage_expect(&stage, "vvv", "All jobs");
    stage_expect(&stage, "v", "Your jobs");

    stage_resize(&stage, 200, 50);
    stage_expect(&stage, "6", "Nothing about your accounts");
    assert_null(strstr(stage_type(&stage, ""), "AccountingStorageEnforce"));
    stage_expect(&stage, "1", "These budgets $24,000.00  Left $9,986.55");
    assert_null(strstr(stage_type(&stage, ""), "medicine"));
    stage_close(&stage);
}

static void test_what_private_data_hides_is_not_counted_as_none(void **state)
{
    (void)state;
    struct stage stage;
    is_private = true;
    open_demo(&stage, (struct viewer){"tomas", ROLE_USER, ""}, 200, 50);
    stage_expect(&stage, "", "You see ");
    stage_expect(&stage, "", "The jobs that you see of 30 days");
    stage_expect(&stage, "6", "13; the limits of 2 cannot be seen");
    stage_close(&stage);
    is_private = false;
}

#define POLICY "'policy':{'is_known':true,'is_multifactor':true,'enforces_limits':true}"
#define BUDGET(tres, minutes, used_seconds) \
    "'counters':[{'tres':'" tres "','limit_minutes':" #minutes ",'used_seconds':" #used_seconds "}]"

static const char mixed_cluster[] =
    "{" POLICY ",'holders':[{'account':'root'},"
    "{'account':'free','parent_account':'root'," BUDGET(
        "gres/gpu", 600,
        0) "},"
           "{'account':'open','parent_account':'root'},"
           "{'account':'lab','parent_account':'open'," BUDGET(
               "cpu", 600,
               36000) "},"
                      "{'account':'team','parent_account':'lab'," BUDGET(
                          "cpu", 300,
                          0) "},"
                             "{'account':'other','parent_account':'root'," BUDGET(
                                 "cpu", 1200,
                                 3600) "},"
                                       "{'kind':'qos','qos':'grant'," BUDGET("cpu", 60000, 0) "}]}";
static const char mixed_prices[] = "[money]\ntres = cpu\n[account free]\ntres = gres/gpu\n"
                                   "[account open]\nprice = 2\n[account other]\nprice = 3\n";

static void test_totals_count_each_budget_once_and_never_add_hours_to_money(void **state)
{
    (void)state;
    struct snapshot *snapshot = fixture_snapshot(mixed_cluster);
    struct config *config = fixture_config(mixed_prices);
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    const struct daily_uses none = {0};
    const struct totals totals = totals_of(&(struct totals_question){priced, &none, NULL, true});
    assert_string_equal(rate_text(&totals.budget.rate, totals.budget.value).text, "$80.00");
    assert_string_equal(rate_text(&totals.left.rate, totals.left.value).text, "$57.00");
    assert_int_equal(totals.left.left_out, 1);
    assert_int_equal(totals.kind, TOTAL_OF_ACCOUNTS);

    /* What blocks team is told once, of lab; someone who sees only team is told of it there. */
    const struct forecast_inputs inputs = {.priced = priced};
    struct attention attention = attention_of(&inputs, NULL, true);
    assert_int_equal(attention.count, 1);
    assert_string_equal(attention.items[0].holder->name, "lab");
    assert_string_equal(attention.items[0].text.text, "spent");
    free(attention.items);
    bool *rows = memory_new(snapshot->holder_count, sizeof *rows);
    rows[snapshot_position(snapshot, snapshot_find_holder(snapshot, "team"))] = true;
    attention = attention_of(&inputs, rows, true);
    assert_int_equal(attention.count, 1);
    assert_string_equal(attention.items[0].text.text, "BLOCKED by lab");

    free(attention.items);
    free(rows);
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
}

static double used_in_30_days(const char *prices)
{
    struct source *source = simulated_demo(7, DEMO_TIME);
    struct snapshot *snapshot = simulated_read(source);
    struct config *config = fixture_config(prices);
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    struct buffer json = {0};
    struct query_answer uses = {0};
    struct error error;
    assert_int_equal(query_run_to_json(&query_daily_uses, source, priced, &json, &error),
                     STATUS_OK);
    assert_int_equal(query_parse(&query_daily_uses, buffer_text(&json), &uses, &error), STATUS_OK);
    const struct total used =
        totals_of(&(struct totals_question){priced, uses.value, NULL, true}).used;
    assert_int_equal(used.left_out, 0);

    query_answer_free(&query_daily_uses, &uses);
    buffer_free(&json);
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
    source_close(source);
    return ratio_to_double(used.value);
}

static void test_use_is_added_up_at_each_accounts_own_price(void **state)
{
    (void)state;
#define PRICES(usual, of_chem) \
    "[money]\ntres = billing\nprice = " usual "\n[account chem]\nprice = " of_chem
    const double all = used_in_30_days(PRICES("1", "1"));
    const double chem = used_in_30_days(PRICES("1", "2")) - all;
    const double others = used_in_30_days(PRICES("2", "1")) - all;
    /* The demo's chem uses about 3 million billing-hours of 21 million. */
    assert_in_range((uint64_t)chem, 2000000, 4000000);
    assert_true(fabs(chem + others - all) < 0.01);
}

static void test_a_long_name_costs_no_column_and_hides_no_warning(void **state)
{
    (void)state;
#define LONG_NAME "centre-for-the-study-of-names-that-go-on-and-on-and-on"
    struct stage stage;
    struct snapshot *snapshot =
        fixture_snapshot("{" POLICY ",'holders':[{'account':'root'},"
                         "{'account':'" LONG_NAME "','parent_account':'root'," BUDGET(
                             "billing", 600, 36000) "},"
                                                    "{'account':'team','parent_account':'" LONG_NAME
                                                    "'," BUDGET("billing", 300, 0) "}]}");
    stage_open_replay(&stage, snapshot);
    stage_resize(&stage, 120, 35);
    stage_expect(&stage, "", "BUDGET ");
    stage_expect(&stage, "", "BURN-DOWN");
    stage_expect(&stage, "", "  BLOCKED\n");
    stage_expect(&stage, "", "…  spent");
    stage_close(&stage);
    snapshot_release(snapshot);
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_held_key_starts_no_query_until_it_is_let_go),
        cmocka_unit_test(test_hidden_boxes_ask_for_nothing),
        cmocka_unit_test(test_bars_grow_with_the_screen_and_are_not_green_over_pace),
        cmocka_unit_test(test_a_reason_can_be_read_in_the_log_at_80_columns),
        cmocka_unit_test(test_a_student_sees_their_own_jobs_and_no_advice_on_slurm_conf),
        cmocka_unit_test(test_what_private_data_hides_is_not_counted_as_none),
        cmocka_unit_test(test_totals_count_each_budget_once_and_never_add_hours_to_money),
        cmocka_unit_test(test_use_is_added_up_at_each_accounts_own_price),
        cmocka_unit_test(test_a_long_name_costs_no_column_and_hides_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
