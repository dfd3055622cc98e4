#include <string.h>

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
        buffer_format(&scene->text, "%s %s", effect->job->label, effect_kind_word(effect->kind));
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
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "118min"),
                        "1 may_be_released, 2 may_be_released");
    assert_string_equal(fates(scene, CHANGE_RAISE, "chem", "119min"), "1 released, 2 released");
}

static struct job *pending_job(struct scene *scene, const char *label, uint64_t cpus)
{
    struct job *job = scene_job(scene, cpus, 0);
    job->label = label;
    job->phase = PHASE_PENDING;
    job->elapsed_seconds = 0;
    job->reason = "AssocGrpCPUMinutesLimit";
    return job;
}

static struct partition *add_partition(struct scene *scene, const char *name)
{
    struct partition *partition = snapshot_add_partition(scene->snapshot);
    partition->name = name;
    return partition;
}

#define assert_says(words) assert_non_null(strstr(scene_preview(scene, 200), words))

static void test_over_time_is_charged(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 100000, 1000);
    scene_job(scene, 10, 100)->partition = "slack";
    scene->snapshot->policy.over_time_minutes = 30;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "2100min"), "1 at_risk");
    assert_int_equal(plan_safe_minutes(scene->plan), 1000 + 50 + (10 * 131) + 1);
    struct partition *partition = add_partition(scene, "slack");
    partition->has_over_time = true;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "2100min"), "");
    partition->over_time_minutes = UNLIMITED;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "2100min"), "1 at_risk");
    assert_int_equal(plan_safe_minutes(scene->plan), UNLIMITED);
    assert_says("No budget is sure to be enough: 1 may run on without end");
}

static void test_time_suspended_is_charged(void **state)
{
    struct scene *scene = *state;
    struct job *job = scene_job(scene, 10, 100);
    /* It stood still for 20 minutes, so TRESRunMins is 200 short of what it has left. */
    job->start_time = scene->snapshot->cluster.taken_at - (80 * 60);
    const struct counter counter = {"cpu", 100000, 1000 * 60, 1000 * 60};
    scene_holder(scene, "chem")->counters = (struct counter_list){&counter, 1};
    fates(scene, CHANGE_SET, "chem", "0");
    assert_int_equal(plan_safe_minutes(scene->plan), 1000 + 50 + (10 * 101) + 1);
    scene->snapshot->jobs[0].phase = PHASE_SUSPENDED;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "2100min"), "1 at_risk");
    assert_int_equal(plan_safe_minutes(scene->plan), UNLIMITED);
    assert_says("1 is charged for as long as it is suspended");
}

static void test_component_0_takes_the_others_with_it(void **state)
{
    struct scene *scene = *state;
    scene_job(scene, 1, 100)->label = "1+0";
    struct job *other = scene_job(scene, 1, 100);
    other->label = "1+1";
    other->account = "bio";
    assert_string_equal(fates(scene, CHANGE_SET, "bio", "0"), "1+1 killed");
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "0"), "1+0 killed, 1+1 killed");
    assert_says("with 1+0");
}

static void test_tasks_are_released_one_by_one(void **state)
{
    struct scene *scene = *state;
    scene->snapshot->policy.is_safe = true;
    scene_budget(scene, "chem", 0, 0);
    pending_job(scene, "1_[1-4,10-20:5]", 1);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "179min"), "1_[1-4,10-20:5] released");
    assert_says("1_[1-4,10-20:5] (2 tasks can start)");
    fates(scene, CHANGE_SET, "chem", "9999min");
    assert_int_equal(scene->plan->effect.jobs[0].fewest_tasks, 7);
    scene->snapshot->jobs[0].label = "1_[1-9%3]";
    pending_job(scene, "2", 1);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "240min"),
                        "1_[1-9%3] released, 2 released");
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "180min"),
                        "1_[1-9%3] released, 2 may_be_released");
    assert_says("(2 or more tasks can start)");
}

static void test_a_job_under_a_hold_takes_no_room(void **state)
{
    struct scene *scene = *state;
    scene->snapshot->policy.is_safe = true;
    scene_budget(scene, "chem", 0, 0);
    pending_job(scene, "1", 1)->reason = "JobHeldUser";
    pending_job(scene, "2", 1);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "60min"), "2 released");
}

static void test_components_add_up(void **state)
{
    struct scene *scene = *state;
    scene->snapshot->policy.is_safe = true;
    scene_budget(scene, "chem", 0, 0);
    pending_job(scene, "1+0", 1);
    pending_job(scene, "1+1", 2);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "179min"), "");
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "180min"), "1+0 released, 1+1 released");
}

static void test_any_partition_or_qos_will_do(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "chem", 0, 0);
    scene_budget(scene, "qos:grant", 0, 0);
    pending_job(scene, "1", 1)->qos = "normal,grant";
    pending_job(scene, "2", 1)->partition = "plain,granted";
    add_partition(scene, "plain");
    add_partition(scene, "granted")->qos = "grant";
    assert_string_equal(fates(scene, CHANGE_SET, "qos:grant", "100h"), "1 released, 2 released");
    scene_budget(scene, "qos:grant", 6000, 0);
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "100h"), "");
}

static void test_time_min_gets_past_safe(void **state)
{
    struct scene *scene = *state;
    scene->snapshot->policy.is_safe = true;
    scene_budget(scene, "chem", 0, 0);
    pending_job(scene, "1", 1)->time_min_minutes = 10;
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "9min"), "");
    assert_string_equal(fates(scene, CHANGE_SET, "chem", "10min"), "1 released");
    assert_says("Let in by --time-min");
}

static void test_a_released_job_can_use_up_what_others_need(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "science", 500, 0);
    scene_budget(scene, "bio", 0, 0);
    scene_job(scene, 1, 100);
    pending_job(scene, "2", 10)->account = "bio";
    assert_string_equal(fates(scene, CHANGE_SET, "bio", "100h"), "1 crowded_out, 2 released");
    assert_false(effect_is_deadly(&scene->plan->effect));
    assert_says("may be killed part-way as the budget ends: 2");
}

static void test_a_decaying_budget_is_said_to_refill(void **state)
{
    struct scene *scene = *state;
    scene->snapshot->policy.decay_half_life_seconds = 7 * 86400;
    fates(scene, CHANGE_SET, "chem", "100");
    assert_says("This budget will refill");
    scene_holder(scene, "qos:grant")->no_decay = true;
    fates(scene, CHANGE_SET, "qos:grant", "100");
    assert_null(strstr(scene_preview(scene, 200), "refill"));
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
        SCENE_TEST(test_over_time_is_charged),
        SCENE_TEST(test_time_suspended_is_charged),
        SCENE_TEST(test_component_0_takes_the_others_with_it),
        SCENE_TEST(test_tasks_are_released_one_by_one),
        SCENE_TEST(test_a_job_under_a_hold_takes_no_room),
        SCENE_TEST(test_components_add_up),
        SCENE_TEST(test_any_partition_or_qos_will_do),
        SCENE_TEST(test_time_min_gets_past_safe),
        SCENE_TEST(test_a_released_job_can_use_up_what_others_need),
        SCENE_TEST(test_a_decaying_budget_is_said_to_refill),
        SCENE_TEST(test_children_over_their_parent),
        SCENE_TEST(test_the_safe_amount_is_always_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
