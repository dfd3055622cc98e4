#include "check.h"
#include "support/fixture.h"
#include "support/scene.h"

/* The fates under a change, as "1 killed, 2 held". */
static const char *fates(struct scene *scene, enum change_action action, const char *holder,
                         const char *amount)
{
    assert_int_equal(scene_adjust(scene, action, holder, amount), STATUS_OK);
    buffer_free(&scene->text);
    for (size_t i = 0; i < scene->plan->effect.job_count; i++) {
        const struct job_effect *effect = &scene->plan->effect.jobs[i];
        buffer_separate(&scene->text, ", ");
        buffer_format(&scene->text, "%s %s", effect->job->label, fate_word(effect->fate));
    }
    return buffer_text(&scene->text);
}

static void test_a_limit_kills_by_how_soon_it_is_reached(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 100000, 1000);
    scene_job(scene, 10, 100);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "1000min"), "1 killed");
    assert_string_equal(plan_name_to_type(scene->plan), "chem");
    /* 50 minutes may be uncounted, and 1000 are still to come. */
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "1050min"), "1 at_risk");
    assert_int_equal(scene->plan->effect.jobs[0].seconds_left, 0);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "1550min"), "1 at_risk");
    assert_int_equal(scene->plan->effect.jobs[0].seconds_left, 50 * 60);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "2051min"), "");
    assert_null(plan_name_to_type(scene->plan));
}

static void test_only_jobs_that_outlast_the_budget_are_named(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "science", UNLIMITED, 0);
    scene_job(scene, 1, 10);
    scene_job(scene, 1, 600);
    scene_job(scene, 0, 600);
    assert_string_equal(fates(scene, CHANGE_SET, "science", "100min"), "2 at_risk");
    assert_string_equal(fates(scene, CHANGE_SET, "science", "0"), "1 killed, 2 killed");
    assert_string_equal(fates(scene, CHANGE_SET, "bio", "0"), "");
    assert_string_equal(fates(scene, CHANGE_SET, "root", "0"), "");
}

static void test_an_endless_job_or_a_raise_is_named_without_blame(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 100, 50);
    scene_job(scene, 1, UNLIMITED);
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "10min"), "1 cut_short");
    assert_false(effect_is_deadly(&scene->plan->effect));
    scene_budget(scene, "chem", UNLIMITED, 50);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "25h"), "1 cut_short");
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "23h"), "1 at_risk");
    assert_int_equal(plan_safe_minutes(scene->plan), UNLIMITED);
}

static void test_a_qos_masks_and_unmasks(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "qos:grant", 100000, 0);
    scene_budget(scene, "chem", 500, 900);
    scene_job(scene, 4, 60)->qos = "grant";
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "0"), "");
    assert_string_equal(fates(scene, CHANGE_CLEAR, "qos:grant", NULL), "1 killed");
    assert_string_equal(scene->plan->effect.jobs[0].holder->name, "chem");
    assert_string_equal(plan_name_to_type(scene->plan), "qos:grant");
}

static void test_what_is_not_known_counts_as_killing(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 100000, 1000);
    scene_job(scene, 1, 60);
    scene->snapshot->policy.is_safe = true;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "0"), "");
    scene->snapshot->policy.is_known = false;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "0"), "1 at_risk");
    scene_holder(scene, "chem")->usage = KNOWLEDGE_UNKNOWN;
    assert_string_equal(fates(scene, CHANGE_LOWER, "chem", "1min"), "1 at_risk");
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "1min"), "");
    scene->snapshot->cluster.parts &= ~(uint32_t)PART_JOBS;
    assert_string_equal(fates(scene, CHANGE_SET, "bio", "5"), "");
    assert_string_equal(plan_name_to_type(scene->plan), "bio");
}

static void test_a_kill_is_certain_only_if_nothing_can_avert_it(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 100000, 1000);
    scene_job(scene, 1, 1);
    scene_job(scene, 1, 60)->phase = PHASE_SUSPENDED;
    scene_job(scene, 1, 60);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "1000min"),
                        "3 killed, 1 at_risk, 2 at_risk");
    scene->snapshot->policy.decay_half_life_seconds = 3600;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "1000min"),
                        "1 at_risk, 2 at_risk, 3 at_risk");
}

static void test_pending_jobs_are_held_and_released(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 1001, 1000);
    scene_job(scene, 1, 0)->phase = PHASE_PENDING;
    assert_string_equal(fates(scene, CHANGE_LOWER, "chem", "1min"), "1 held");
    scene->snapshot->policy.is_safe = true;
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "58min"), "");
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "59min"), "1 released");
    scene_job(scene, 1, 0)->phase = PHASE_PENDING;
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "118min"), "1 released");
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "119min"), "1 released, 2 released");
}

static void test_children_over_their_parent(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "science", 1000, 0);
    scene_budget(scene, "chem/ana", 600, 0);
    fates(scene, CHANGE_SET, "bio", "400min");
    assert_int_equal(scene->plan->effect.overcommitment_count, 0);
    fates(scene, CHANGE_SET, "bio", "401min");
    assert_int_equal(scene->plan->effect.overcommitment_count, 1);
    assert_int_equal(scene->plan->effect.overcommitments[0].children_minutes, 1001);
    fates(scene, CHANGE_SET, "science", "599min");
    assert_string_equal(scene->plan->effect.overcommitments[0].parent->name, "science");
}

static void test_the_safe_amount_is_always_safe(void **state)
{
    struct scene *scene = *state;
    uint64_t seed = 7;
    for (int round = 0; round < 100; round++) {
        scene->snapshot->job_count = 0;
        scene_budget(scene, "chem", UNLIMITED, fixture_random(&seed) % 100000);
        for (uint64_t jobs = 1 + fixture_random(&seed) % 5; jobs > 0; jobs--)
            scene_job(scene, 1 + fixture_random(&seed) % 64, fixture_random(&seed) % 10000);
        struct short_text amount;
        fates(scene, CHANGE_SET, "chem", "0");
        assert_true(plan_safe_amount(scene->plan, &amount));
        assert_string_equal(fates(scene, CHANGE_SET, "chem", amount.text), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_a_limit_kills_by_how_soon_it_is_reached),
        SCENE_TEST(test_only_jobs_that_outlast_the_budget_are_named),
        SCENE_TEST(test_an_endless_job_or_a_raise_is_named_without_blame),
        SCENE_TEST(test_a_qos_masks_and_unmasks),
        SCENE_TEST(test_what_is_not_known_counts_as_killing),
        SCENE_TEST(test_a_kill_is_certain_only_if_nothing_can_avert_it),
        SCENE_TEST(test_pending_jobs_are_held_and_released),
        SCENE_TEST(test_children_over_their_parent),
        SCENE_TEST(test_the_safe_amount_is_always_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
