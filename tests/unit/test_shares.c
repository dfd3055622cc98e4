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

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_what_is_not_given_out),
        SCENE_TEST(test_there_is_no_figure_without_every_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
