#include <stdlib.h>
#include <string.h>

#include "change/slurm_command.h"
#include "check.h"
#include "rules/enforcement/enforcement.h"
#include "support/scene.h"

static void test_the_preview_of_a_deadly_change(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 125000, 66000);
    scene_job(scene, 64, 100);
    scene_job(scene, 1, 30)->elapsed_seconds = 2431;
    assert_int_equal(scene_adjust(scene, CHANGE_LOWER, "Chem", "750"), STATUS_OK);
    assert_string_equal(
        scene_preview(scene, 76),
        "Lower chem on lab                  NOW         AFTER\n"
        "  Budget                     $1,250.00       $500.00\n"
        "  GrpTRESMins cpu              125,000        50,000\n"
        "  Left                         $590.00  $160.00 over\n"
        "  At $0.60 per cpu-hour\n"
        "Slurm will kill 2 running jobs within 30 s. Undo cannot bring them back.\n"
        "  1  ana  64 CPUs  1:00:00\n"
        "  2  ana   1 CPU     40:31\n"
        "Lowest budget that lets them finish: $728.40 (Tab takes it)\n"
        "Same as: sacctmgr modify account name=chem set GrpTRESMins=cpu=50000 where\n"
        "  cluster=lab\n");
    for (size_t columns = 16; columns < 76; columns++)
        assert_non_null(strstr(scene_preview(scene, columns), "$160.00"));
}

static void test_a_suspended_job_dies_only_once_it_resumes(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 125000, 66000);
    scene_job(scene, 1, 100)->phase = PHASE_SUSPENDED;
    assert_int_equal(scene_adjust(scene, CHANGE_SET, "chem", "1"), STATUS_OK);
    assert_non_null(strstr(scene_preview(scene, 76), "1 suspended job is at risk"));
    assert_non_null(strstr(scene_preview(scene, 76), "1:00:00  once it resumes\n"));
}

static void test_a_long_title_leaves_the_figures_aligned(void **state)
{
    struct scene *scene = *state;
    scene->snapshot->cluster.name = "a_cluster_whose_name_is_as_long_as_a_grant_code";
    scene_budget(scene, "chem", 125000, 0);
    assert_int_equal(scene_adjust(scene, CHANGE_LOWER, "chem", "750"), STATUS_OK);
    assert_non_null(strstr(scene_preview(scene, 76),
                           "_grant_code\n"
                           "                                   NOW       AFTER\n"
                           "  Budget                     $1,250.00     $500.00\n"));
}

static void test_marked_rows_make_one_plan(void **state)
{
    struct scene *scene = *state;
    const char *holders[] = {"chem", "bio", "arts", "CHEM"};
    scene_budget(scene, "chem", 1000, 0);
    scene_budget(scene, "bio", 2000, 0);
    scene_budget(scene, "arts", 4000, 0);
    assert_int_equal(plan_adjust(scene_priced_snapshot(scene), CHANGE_RAISE, holders,
                                 COUNT_OF(holders), NULL, "10%", &scene->plan, &scene->error),
                     STATUS_OK);
    assert_string_equal(scene_preview(scene, 76),
                        "Raise 3 budgets on lab\n"
                        "  HOLDER  TRES     NOW   AFTER  MINUTES NOW  AFTER\n"
                        "+ chem    cpu   $10.00  $11.00        1,000  1,100\n"
                        "+ bio     cpu   $20.00  $22.00        2,000  2,200\n"
                        "+ arts    cpu   $20.00  $22.00        4,000  4,400\n"
                        "  At $0.60 per cpu-hour, as for chem\n"
                        "  At $0.30 per cpu-hour, as for arts\n"
                        "No running job is killed.\n");
}

static void test_setting_what_is_displayed_is_no_change(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "arts", 1001, 0);
    assert_int_equal(scene_adjust(scene, CHANGE_SET, "arts", "5.01"), STATUS_OK);
    assert_int_equal(scene->plan->change_count, 0);
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_RAISE, "arts", "0.001"),
                         "less than one");
    scene_budget(scene, "arts", LIMIT_MAX_MINUTES, 0);
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_RAISE, "arts", "1min"), "too large");
    scene_holder(scene, "arts")->limits = KNOWLEDGE_HIDDEN;
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_CLEAR, "arts", NULL), "hides");
}

static enum status move(struct scene *scene, const char *from, const char *to, const char *amount)
{
    return plan_move(scene_priced_snapshot(scene), from, to, NULL, amount, &scene->plan,
                     &scene->error);
}

static void test_moves(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 1000, 400);
    scene_budget(scene, "science", 9000, 400);
    scene_budget(scene, "arts", 1000, 0);
    scene_expect_refusal(scene, move(scene, "chem", "bio", "1"), "bio has no cpu limit");
    scene_budget(scene, "bio", 0, 0);
    scene_expect_refusal(scene, move(scene, "chem", "chem", "1"), "both sides");
    scene_expect_refusal(scene, move(scene, "chem", "science", "1"), "chem lies under science");
    scene_expect_refusal(scene, move(scene, "science", "chem", "1"), "chem lies under science");
    scene_expect_refusal(scene, move(scene, "chem", "arts", "1"), "rates differ");
    scene_expect_refusal(scene, move(scene, "chem", "bio", "6.01"), "at most $6.00");
    scene_expect_refusal(scene, move(scene, "chem", "bio", "5%"), "percentage");
    assert_int_equal(move(scene, "chem", "bio", "6"), STATUS_OK);
    assert_int_equal(scene->plan->changes[0].new_minutes, 400);
    assert_int_equal(scene->plan->changes[1].new_minutes, 600);

    assert_int_equal(
        config_parse(scene->config, "[account bio]\ntres = billing\n", "more", &scene->error),
        STATUS_OK);
    scene_expect_refusal(scene, move(scene, "chem", "bio", "1"), "different TRES");
}

static void test_all_that_is_displayed_can_be_taken(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "arts", 1001, 0); /* $5.005, shown as $5.01 */
    assert_int_equal(scene_adjust(scene, CHANGE_LOWER, "arts", "5.01"), STATUS_OK);
    assert_int_equal(scene->plan->changes[0].new_minutes, 0);
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_LOWER, "arts", "5.02"), "whole budget");

    assert_int_equal(
        config_parse(scene->config, "[account bio]\nprice = 0.30\n", "more", &scene->error),
        STATUS_OK);
    scene_budget(scene, "arts", 1401, 400);
    scene_budget(scene, "bio", 10, 0);
    scene_expect_refusal(scene, move(scene, "arts", "bio", "5.02"), "at most $5.01");
    assert_int_equal(move(scene, "arts", "bio", "5.01"), STATUS_OK);
    assert_int_equal(scene->plan->changes[0].new_minutes, 400);
    assert_int_equal(scene->plan->changes[1].new_minutes, 1011);
}

static void test_a_clear_names_the_limits_that_stay(void **state)
{
    struct scene *scene = *state;
    int32_t chem = snapshot_position(scene->snapshot, scene_holder(scene, "chem"));
    enforcement_set_limit(scene->snapshot, chem, "billing", 5);
    assert_int_equal(scene_adjust(scene, CHANGE_CLEAR, "chem", NULL), STATUS_OK);
    assert_non_null(strstr(scene_preview(scene, 100), "chem stays limited on billing."));
}

static void test_a_coordinator_moves_only_where_slurm_lets_her_raise(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 1000, 0);
    scene_budget(scene, "bio", 1000, 0);
    scene->snapshot->viewer = (struct viewer){"ana", ROLE_COORDINATOR, "science"};
    scene->snapshot->cluster.release = "23.11.9";
    assert_int_equal(move(scene, "chem", "bio", "1"), STATUS_OK);
    scene->snapshot->cluster.release = "24.05.0";
    scene_expect_refusal(scene, move(scene, "chem", "bio", "1"), "may not raise bio");
    assert_int_equal(scene_adjust(scene, CHANGE_LOWER, "chem", "1"), STATUS_OK);
    assert_int_equal(scene_adjust(scene, CHANGE_CLEAR, "chem", NULL), STATUS_OK);
    assert_int_equal(scene_adjust(scene, CHANGE_SET, "chem/ana", "99"), STATUS_OK);
}

static enum status roll(struct scene *scene, struct rollover rollover)
{
    return plan_rollover(scene_priced_snapshot(scene), &rollover, &scene->plan, &scene->error);
}

static void test_a_subtree_rolls_over(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "science", 9000, 1300);
    scene_budget(scene, "bio", 500, 900);
    scene_budget(scene, "chem", 1000, 400);
    struct rollover rollover = {
        .holder = "science", .amount = "100%", .is_subtree = true, .carry = "50%"};
    assert_int_equal(roll(scene, rollover), STATUS_OK);
    assert_int_equal(scene->plan->change_count, 3);
    assert_int_equal(scene->plan->changes[0].new_minutes, 1300 + 9000 + 3850);
    assert_int_equal(scene->plan->changes[1].new_minutes, 900 + 500);
    assert_int_equal(scene->plan->changes[2].new_minutes, 400 + 1000 + 300);
    assert_null(plan_name_to_type(scene->plan));
    assert_non_null(strstr(scene_preview(scene, 200), "The percentage is of the whole limit"));

    rollover.resets_usage = true;
    assert_int_equal(roll(scene, rollover), STATUS_OK);
    assert_int_equal(scene->plan->change_count, 3); /* bio's limit stays; science is reset */
    assert_int_equal(scene->plan->changes[1].new_minutes, 1000 + 300);
    assert_string_equal(plan_name_to_type(scene->plan), "science");
    scene_budget(scene, "science", UNLIMITED, 1300);
    assert_int_equal(roll(scene, rollover), STATUS_OK);
    assert_string_equal(plan_name_to_type(scene->plan), "science");
    rollover.carry = "101";
    scene_expect_refusal(scene, roll(scene, rollover), "0 to 100");
}

static void test_a_reset_says_whom_else_it_touches(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "science", 9000, 4000);
    scene_budget(scene, "chem", 5000, 4000);
    scene_budget(scene, "chem/ana", 4500, 4000);
    scene_job(scene, 1, 10);
    struct rollover rollover = {.holder = "chem", .amount = "10", .resets_usage = true};
    assert_int_equal(roll(scene, rollover), STATUS_OK);
    assert_non_null(strstr(scene_preview(scene, 100), "start again from zero: chem/ana (cpu)."));
    assert_non_null(strstr(scene_preview(scene, 100), "get the usage back: science."));
    /* Until the reset follows, the new limit is under the old usage. */
    assert_int_equal(effect_count(&scene->plan->effect, EFFECT_AT_RISK), 1);
    rollover.holder = "qos:grant";
    assert_int_equal(roll(scene, rollover), STATUS_OK);
    assert_null(strstr(scene_preview(scene, 100), "ancestor"));
    scene->snapshot->viewer.role = ROLE_OPERATOR;
    scene_expect_refusal(scene, roll(scene, rollover), "administrators only");
}

static void test_commands_are_quoted_for_a_shell(void **state)
{
    struct scene *scene = *state;
    scene_add(scene, "a;b", "$set");
    struct change change = change_blank(WRITE_LIMIT, "a;b/$set");
    change.rate.tres = "gres/gpu";
    change.new_minutes = UNLIMITED;
    char *command = slurm_command_for_change(&change, scene->snapshot);
    assert_string_equal(command, "sacctmgr modify user name='$set' set GrpTRESMins=gres/gpu=-1 "
                                 "where cluster=lab account='a;b' partition='\"\"'");
    free(command);
}

static void test_no_command_is_shown_that_could_mean_another_row(void **state)
{
    static const char *const names[] = {"a,b", "n[1-2]", "o'hara", "\"q\"", "=x",
                                        " x",  "y ",     "a\\b",   "a\tb",  "a\x9b"};
    struct scene *scene = *state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        scene_add(scene, names[i], NULL);
        const char *const pair[] = {"chem", names[i]};
        assert_int_equal(plan_adjust(scene_priced_snapshot(scene), CHANGE_SET, pair, 2, NULL, "5",
                                     &scene->plan, &scene->error),
                         STATUS_OK);
        assert_null(strstr(scene_preview(scene, 100), "sacctmgr"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_the_preview_of_a_deadly_change),
        SCENE_TEST(test_a_suspended_job_dies_only_once_it_resumes),
        SCENE_TEST(test_a_long_title_leaves_the_figures_aligned),
        SCENE_TEST(test_marked_rows_make_one_plan),
        SCENE_TEST(test_setting_what_is_displayed_is_no_change),
        SCENE_TEST(test_moves),
        SCENE_TEST(test_all_that_is_displayed_can_be_taken),
        SCENE_TEST(test_a_clear_names_the_limits_that_stay),
        SCENE_TEST(test_a_coordinator_moves_only_where_slurm_lets_her_raise),
        SCENE_TEST(test_a_subtree_rolls_over),
        SCENE_TEST(test_a_reset_says_whom_else_it_touches),
        SCENE_TEST(test_commands_are_quoted_for_a_shell),
        SCENE_TEST(test_no_command_is_shown_that_could_mean_another_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
