#include <inttypes.h>
#include <string.h>

#include "check.h"
#include "journal/changelog.h"
#include "support/fixture.h"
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

/* chem's cpu limit goes from one value to another, in the journal or in Slurm's log. */
struct telling {
    int64_t time;
    const char *user;
    uint64_t old_minutes; /* Slurm's log has none */
    uint64_t new_minutes;
};

#define TELLINGS(...) ((const struct telling[]){__VA_ARGS__, {0}})

/* A letter for each entry: unchecked, confirmed, not logged, by another, from another value. */
static const char *verdicts(struct scene *scene, const struct telling *journal,
                            const struct telling *slurm, int64_t complete_since)
{
    struct journal_entries entries = {0};
    struct transaction_log log = {.complete_since = complete_since};
    for (; slurm->user; slurm++) {
        struct tres_count limit = {"cpu", slurm->new_minutes};
        *APPEND(log.entries, log.count) = (struct transaction){
            .time = slurm->time,
            .actor = slurm->user,
            .holder = "chem",
            .limits = {arena_copy(&log.arena, &limit, 1, sizeof limit), 1},
        };
    }
    for (; journal->user; journal++) {
        struct change change = change_blank(WRITE_LIMIT, "chem");
        change.rate.tres = "cpu";
        change.old_minutes = journal->old_minutes;
        change.new_minutes = journal->new_minutes;
        *APPEND(entries.items, entries.count) = (struct journal_entry){
            .time = journal->time,
            .cluster = "lab",
            .user = journal->user,
            .changes = arena_copy(&entries.arena, &change, 1, sizeof change),
            .change_count = 1,
            .outcome = OUTCOME_APPLIED,
            .outcome_time = journal->time,
        };
    }
    struct cross_check check = cross_check_of(&entries, "lab", &log);
    buffer_free(&scene->text);
    for (size_t i = 0; i < entries.count; i++)
        buffer_add_char(&scene->text, "ucnbf"[check.verdicts[i][0].agreement]);
    cross_check_free(&check);
    transaction_log_free(&log);
    entries_free(&entries);
    return buffer_text(&scene->text);
}

static void test_slurms_log_is_held_against_each_entry(void **state)
{
    const struct telling *slurm = TELLINGS({2000, "root", 0, 100}, {3000, "ana", 0, 200});
    const struct telling honest = {3000, "ana", 100, 200};
    const struct telling backdated = {500, "ana", 900, 200};
    assert_string_equal(verdicts(*state, TELLINGS(honest), slurm, 1000), "c");
    assert_string_equal(verdicts(*state, TELLINGS({3299, "Ana", 100, 200}), slurm, 1000), "c");
    assert_string_equal(verdicts(*state, TELLINGS(honest, honest), slurm, 1000), "cn");
    assert_string_equal(verdicts(*state, TELLINGS({3000, "ben", 100, 200}), slurm, 1000), "b");
    assert_string_equal(verdicts(*state, TELLINGS({3000, "ana", 900, 200}), slurm, 1000), "f");
    assert_string_equal(verdicts(*state, TELLINGS({3000, "ana", 100, 300}), slurm, 1000), "n");
    assert_string_equal(verdicts(*state, TELLINGS({4000, "ana", 100, 200}), slurm, 1000), "n");
    assert_string_equal(verdicts(*state, TELLINGS(backdated, honest), slurm, 1000), "uc");
    assert_string_equal(verdicts(*state, TELLINGS(honest, backdated), slurm, 1000), "cn");
    /* As in a recording from before the log said how complete it is. */
    assert_string_equal(verdicts(*state, TELLINGS({3000, "ben", 100, 200}, honest), slurm, 0),
                        "uu");
}

static void test_an_honest_journal_is_never_disputed(void **state)
{
    enum {
        STEPS = 40
    };
    uint64_t seed = 12;
    for (int round = 0; round < 500; round++) {
        struct telling journal[STEPS + 1] = {0};
        struct telling slurm[STEPS + 1] = {0};
        const int64_t skew_seconds = (int64_t)(fixture_random(&seed) % 11) - 5;
        const size_t purged = fixture_random(&seed) % (STEPS / 2);
        struct telling step = {.time = 10000};
        size_t entries = 0;
        for (size_t i = 0; i < STEPS; i++) {
            step.time += i == purged ? 3600 : (int64_t)(fixture_random(&seed) % 4);
            step.user = fixture_random(&seed) % 2 ? "ana" : "ben";
            step.old_minutes = step.new_minutes;
            step.new_minutes = (step.old_minutes + 1 + fixture_random(&seed) % 2) % 3;
            if (fixture_random(&seed) % 4 > 0)
                journal[entries++] = step;
            if (i >= purged) {
                slurm[i - purged] = step;
                slurm[i - purged].time += skew_seconds;
            }
        }
        const char *found = verdicts(*state, journal, slurm, slurm[0].time);
        if (found[strspn(found, "uc")] || !strchr(found, 'c'))
            fail_msg("round %d: %s", round, found);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_a_value_that_comes_back_is_told_from_its_first_setting),
        SCENE_TEST(test_slurms_log_is_held_against_each_entry),
        SCENE_TEST(test_an_honest_journal_is_never_disputed),
        SCENE_TEST(test_the_first_change_of_a_row_is_listed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
