#include <string.h>

#include "check.h"
#include "money/given_out.h"
#include "support/scene.h"

static void expect_rest(struct scene *scene, const char *account, const char *text)
{
    const struct priced_snapshot *priced = scene_priced_snapshot(scene);
    const struct given_out given =
        given_out_of(priced, snapshot_find_holder(priced->snapshot, account), NULL);
    assert_string_equal(given_out_text(&given).text, text);
}

static void test_what_is_not_given_out(void **state)
{
    struct scene *scene = *state;
    expect_rest(scene, "science", "");
    scene_budget(scene, "science", 100000, 500);
    expect_rest(scene, "science", "$1,000.00 not yet given out");
    scene_budget(scene, "chem/ana", 10000, 500);
    scene_budget(scene, "bio", 30000, 0);
    scene_budget(scene, "bio/ben", 45000, 0);
    expect_rest(scene, "science", "$600.00 not yet given out");
    expect_rest(scene, "bio", "over-promised by $150.00");
    expect_rest(scene, "chem/ana", "");
}

static void test_a_budget_in_a_nodecay_qos_is_given_out_too(void **state)
{
    struct scene *scene = *state;
    struct book books[2];
    schema_clear(&schema_book, &books[0]);
    schema_clear(&schema_book, &books[1]);
    books[0].kept_in = "qos:grant";
    books[1].stands_for = "chem";
    scene_holder(scene, "chem")->book = (struct book_slot){&books[0], 1};
    scene_holder(scene, "qos:grant")->book = (struct book_slot){&books[1], 1};
    scene_budget(scene, "science", 100000, 0);
    scene_budget(scene, "qos:grant", 30000, 0);
    scene_budget(scene, "chem/ana", 10000, 0);
    expect_rest(scene, "science", "$700.00 not yet given out");
    expect_rest(scene, "chem", "$200.00 not yet given out");
}

static void test_there_is_no_figure_without_every_row(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 100000, 0);
    scene->snapshot->cluster.parts &= ~(uint32_t)PART_USERS;
    expect_rest(scene, "chem", "");
    scene->snapshot->cluster.parts = PART_ALL;
    scene_holder(scene, "chem/ana")->limits = KNOWLEDGE_HIDDEN;
    expect_rest(scene, "chem", "");
}

static void expect_limit(struct scene *scene, enum status status, size_t position, uint64_t minutes)
{
    if (status != STATUS_OK)
        fail_msg("%s", scene->error.message);
    assert_int_equal(scene->plan->changes[position].new_minutes, minutes);
}

static void expect_line(struct scene *scene, const char *line)
{
    if (!strstr(scene_preview(scene, 76), line))
        fail_msg("no \"%s\" in:\n%s", line, scene_preview(scene, 76));
}

static void test_a_percentage_is_of_the_parents_budget(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 100001, 40000);
    scene_budget(scene, "chem/ana", 700, 0);
    expect_limit(scene, scene_adjust(scene, CHANGE_SET, "chem/ana", "25%"), 0, 25000);
    expect_line(scene, "25% of the budget of chem, which is $1,000.01.\n");
    expect_line(scene, "Afterwards chem has $750.01 not yet given out.\n");
    assert_string_equal(scene->plan->kept[0].holder, "chem");
    expect_limit(scene, scene_adjust(scene, CHANGE_RAISE, "chem/ana", "25%"), 0, 875);

    /* At half its parent's price, a quarter of the parent's minutes. */
    scene_budget(scene, "root", 8000, 0);
    expect_limit(scene, scene_adjust(scene, CHANGE_SET, "arts", "25%"), 0, 2000);
}

static void test_a_percentage_needs_a_parent_with_a_budget(void **state)
{
    struct scene *scene = *state;
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_SET, "chem/ana", "25%"),
                         "chem has no budget");
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_SET, "root", "25%"), "no parent");
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_SET, "qos:grant", "25%"), "no parent");
    static const struct counter gpus = {"gres/gpu", 600, 0, 0};
    scene_holder(scene, "chem")->counters = (struct counter_list){&gpus, 1};
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_SET, "chem/ana", "25%"),
                         "--tres gres/gpu");
    scene_holder(scene, "chem")->limits = KNOWLEDGE_HIDDEN;
    scene_expect_refusal(scene, scene_adjust(scene, CHANGE_SET, "chem/ana", "25%"),
                         "hidden from you");
}

static void test_a_plan_says_that_the_parent_stays_over_promised(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 1000, 0);
    scene_budget(scene, "chem/ana", 5000, 0);
    expect_limit(scene, scene_adjust(scene, CHANGE_LOWER, "chem/ana", "10"), 0, 4000);
    expect_line(scene, "Afterwards chem is over-promised by $30.00.\n");
    expect_limit(scene, scene_adjust(scene, CHANGE_SET, "chem", "80"), 0, 8000);
    expect_line(scene, "Afterwards chem has $30.00 not yet given out.\n");
}

static enum status split(struct scene *scene, const char *first, const char *second,
                         const char *total)
{
    const char *const holders[] = {first, second};
    return plan_split(scene_priced_snapshot(scene), holders, 2, total, &scene->plan, &scene->error);
}

static void test_a_split_is_even_and_never_more_than_the_total(void **state)
{
    struct scene *scene = *state;
    scene_add(scene, "chem", "tom");
    scene_add(scene, "chem", "zoe");
    scene_expect_refusal(scene, split(scene, "chem/ana", "chem/tom", ""), "no budget to split");
    scene_budget(scene, "chem", 10001, 0);
    scene_budget(scene, "chem/ana", 9000, 0);
    scene_budget(scene, "chem/zoe", 2000, 0);
    for (size_t i = 0; i < 2; i++) {
        expect_limit(scene, split(scene, "chem/ana", "chem/tom", ""), i, 4000);
        expect_limit(scene, split(scene, "chem/ana", "chem/tom", "50%"), i, 2500);
        expect_limit(scene, split(scene, "chem/ana", "bio/ben", "10.01"), i, 500);
    }
    scene_budget(scene, "bio", 100, 0);
    scene_expect_refusal(scene, split(scene, "chem/ana", "bio/ben", ""), "one parent's budget");
    scene_expect_refusal(scene, split(scene, "science", "chem/ana", "5"), "lies under science");
    scene_budget(scene, "chem/zoe", 10001, 0);
    scene_expect_refusal(scene, split(scene, "chem/ana", "chem/tom", ""), "given all it has");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_what_is_not_given_out),
        SCENE_TEST(test_a_budget_in_a_nodecay_qos_is_given_out_too),
        SCENE_TEST(test_there_is_no_figure_without_every_row),
        SCENE_TEST(test_a_percentage_is_of_the_parents_budget),
        SCENE_TEST(test_a_percentage_needs_a_parent_with_a_budget),
        SCENE_TEST(test_a_plan_says_that_the_parent_stays_over_promised),
        SCENE_TEST(test_a_split_is_even_and_never_more_than_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
