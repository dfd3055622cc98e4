#include "budget/statement.h"
#include "check.h"
#include "support/scene.h"

/* For ana, who is sent one minute of `sent` and coordinates `coordinates`. */
static bool is_whole(struct scene *scene, struct statement statement, const char *coordinates,
                     const char *sent)
{
    scene->snapshot->viewer =
        (struct viewer){"ana", *coordinates ? ROLE_COORDINATOR : ROLE_USER, coordinates};
    statement.snapshot = scene_ledger(scene)->snapshot;
    statement.config = scene->config;
    struct usage_sample sample = {sent, "cpu", 0, 60};
    statement_add_history(&statement, &(struct usage_history){.samples = &sample, .count = 1});
    statement_finish(&statement);
    const bool result = statement_is_whole(&statement);
    statement_free(&statement);
    return result;
}

static void test_only_a_strangers_usage_proves_the_database_open(void **state)
{
    const struct statement all = {.grouping = BY_USER};
    assert_false(is_whole(*state, all, "", "chem/ana"));
    assert_true(is_whole(*state, all, "", "bio/ben"));
    assert_false(is_whole(*state, all, "science", "bio/ben"));
}

static void test_her_own_usage_is_never_withheld(void **state)
{
    const struct statement hers = {.grouping = BY_USER, .users = "ana"};
    const struct statement bio = {.grouping = BY_USER, .accounts = "bio"};
    assert_true(is_whole(*state, hers, "", "chem/ana"));
    assert_true(is_whole(*state, bio, "science", "bio/ben"));
    assert_false(is_whole(*state, bio, "chem", "chem/ana"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_only_a_strangers_usage_proves_the_database_open),
        SCENE_TEST(test_her_own_usage_is_never_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
