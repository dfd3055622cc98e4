#include <inttypes.h>

#include "change/changelog.h"
#include "check.h"
#include "support/scene.h"

/* One change of chem's cpu limit. Slurm logs it, on a clock that may be off. */
struct step {
    int64_t time;
    uint64_t minutes;
    bool is_journalled;
};

/* As "slurm=100 set=200". */
static const char *merged(struct scene *scene, const struct step *steps, size_t count,
                          int64_t skew_seconds)
{
    struct journal_entries entries = {0};
    struct transaction_log transactions = {0};
    for (size_t i = 0; i < count; i++) {
        struct tres_count limit = {"cpu", steps[i].minutes};
        *APPEND(transactions.entries, transactions.count) = (struct transaction){
            .time = steps[i].time + skew_seconds,
            .actor = "root",
            .holder = "chem",
            .limits = {arena_copy(&transactions.arena, &limit, 1, sizeof limit), 1},
        };
        if (!steps[i].is_journalled)
            continue;
        struct change change = change_blank(WRITE_LIMIT, "chem");
        change.rate.tres = "cpu";
        change.old_minutes = i > 0 ? steps[i - 1].minutes : UNLIMITED;
        change.new_minutes = steps[i].minutes;
        *APPEND(entries.items, entries.count) = (struct journal_entry){
            .number = i + 1,
            .time = steps[i].time,
            .cluster = "lab",
            .user = "root",
            .changes = arena_copy(&entries.arena, &change, 1, sizeof change),
            .change_count = 1,
            .outcome = OUTCOME_APPLIED,
            .outcome_time = steps[i].time,
        };
    }
    struct changelog log = changelog_merge(&entries, &transactions, scene->config, scene->snapshot);
    buffer_free(&scene->text);
    for (size_t i = 0; i < log.count; i++) {
        buffer_separate(&scene->text, " ");
        buffer_format(&scene->text, "%s=%" PRIu64, changelog_action_word(&log.rows[i]),
                      log.rows[i].change.new_minutes);
    }
    changelog_free(&log);
    transaction_log_free(&transactions);
    entries_free(&entries);
    return buffer_text(&scene->text);
}

static void test_a_value_that_comes_back_is_told_from_its_first_setting(void **state)
{
    for (int64_t gap = 0; gap <= 20; gap += 10) {
        const struct step steps[] = {
            {1000, 100, false},           {1000 + gap, 200, true},      {1000 + 2 * gap, 100, true},
            {1000 + 3 * gap, 300, false}, {1000 + 4 * gap, 200, false},
        };
        for (int64_t skew = -7; skew <= 7; skew += 7)
            assert_string_equal(merged(*state, steps, COUNT_OF(steps), skew),
                                "slurm=100 set=200 set=100 slurm=300 slurm=200");
    }
}

static void test_the_first_change_of_a_row_is_listed_once(void **state)
{
    const struct step first = {1000, 100, true};
    assert_string_equal(merged(*state, &first, 1, 0), "set=100");
    assert_string_equal(merged(*state, &first, 1, -30), "set=100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_a_value_that_comes_back_is_told_from_its_first_setting),
        SCENE_TEST(test_the_first_change_of_a_row_is_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
