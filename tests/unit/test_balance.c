#include "check.h"
#include "cluster/json.h"
#include "money/priced_snapshot.h"
#include "rules/enforcement/admission.h"
#include "support/fixture.h"

static const char cluster[] =
    "{'cluster': {'parts': 127},"
    " 'policy': {'is_known': true, 'is_multifactor': true, 'enforces_limits': true},"
    " 'holders': [{'kind': 'qos', 'qos': 'grant', 'usage_factor': 2},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'ana'},"
    "  {'account': 'chem', 'parent_account': 'science', 'counters': ["
    "    {'tres': 'billing', 'limit_minutes': 100000, 'used_seconds': 11000, 'running_seconds': "
    "1200000},"
    "    {'tres': 'gres/gpu', 'used_seconds': '18446744073709551613'}]},"
    "  {'account': 'science', 'parent_account': 'root',"
    "   'counters': [{'tres': 'billing', 'used_seconds': 11000}]}, {'account': 'root'}],"
    " 'jobs': [{'id': 2, 'account': 'chem', 'user': 'ana', 'time_limit_minutes': 80,"
    "           'reason': 'AssocGrpBillingMinutes', 'tres': [{'tres': 'billing', 'count': 1000}]},"
    "          {'id': 1, 'account': 'chem', 'user': 'ana', 'phase': 'running', 'qos': 'grant',"
    "           'time_limit_minutes': 10, 'tres': [{'tres': 'billing', 'count': 4}]}]}";

enum {
    ROOT,
    SCIENCE,
    CHEM,
    ANA,
    GRANT
};

static int make_cluster(void **state)
{
    *state = fixture_snapshot(cluster);
    return 0;
}

static int free_cluster(void **state)
{
    snapshot_release(*state);
    return 0;
}

static void assert_budget_state(const struct snapshot *snapshot, int32_t position, const char *word,
                                const char *text)
{
    struct config *config = config_new();
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    const struct balance balance = balance_of(priced, &snapshot->holders[position], "billing");
    assert_string_equal(budget_state_word(balance.budget_state), word);
    assert_string_equal(balance_state_text(&balance).text, text);
    priced_snapshot_free(priced);
    config_free(config);
}

static void rows_become_a_tree_and_survive_json(void **state)
{
    cJSON *tree = snapshot_to_json(*state);
    struct buffer text = {0};
    json_add_and_delete(tree, &text);
    struct snapshot *snapshot = fixture_snapshot(buffer_text(&text));
    static const char *const names[] = {"root", "science", "chem", "chem/ana", "qos:grant"};
    assert_int_equal(snapshot->holder_count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(snapshot->holders[i].name, names[i]);
    assert_int_equal(snapshot->holders[SCIENCE].subtree_end, GRANT);
    assert_int_equal(snapshot->jobs[0].holder, ANA);
    assert_int_equal(holder_counter(&snapshot->holders[CHEM], "gres/gpu").used_seconds,
                     UINT64_MAX - 2);
    buffer_free(&text);
    snapshot_release(snapshot);
}

static void a_missing_parent_is_hidden_and_a_loop_is_cut(void **state)
{
    (void)state;
    struct snapshot *snapshot = fixture_snapshot(
        "{'holders': [{'kind': 'user', 'account': 'chem', 'user': 'ana'},"
        "{'account': 'a', 'parent_account': 'b'}, {'account': 'b', 'parent_account': 'a'}]}");
    assert_int_equal(snapshot->holder_count, 4);
    assert_int_equal(snapshot_find_holder(snapshot, "chem")->usage, KNOWLEDGE_HIDDEN);
    assert_int_equal(snapshot_find_holder(snapshot, "b")->depth, 1);
    snapshot_release(snapshot);
}

static void burn_adds_up_the_tree_with_the_usage_factor(void **state)
{
    const struct snapshot *snapshot = *state;
    struct config *config = config_new();
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    const struct balance science = balance_of(priced, &snapshot->holders[SCIENCE], NULL);
    assert_true(science.burn_per_minute == 8);
    assert_int_equal(science.used_minutes, 183);
    assert_int_equal(science.held_jobs, 1);
    assert_int_equal(balance_of(priced, &snapshot->holders[GRANT], NULL).pending_jobs, 0);
    priced_snapshot_free(priced);
    config_free(config);
}

static void a_suspended_job_burns_but_does_not_run(void **state)
{
    struct snapshot *snapshot = snapshot_copy(*state);
    snapshot->jobs[0].phase = PHASE_SUSPENDED;
    struct config *config = config_new();
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    const struct balance chem = balance_of(priced, &snapshot->holders[CHEM], NULL);
    assert_true(chem.burn_per_minute == 8);
    assert_int_equal(chem.running_jobs, 0);
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
}

static void nothing_blocked_uncounted_or_unseen_is_fine(void **state)
{
    struct snapshot *snapshot = *state;
    assert_budget_state(snapshot, CHEM, "fine", "");
    enforcement_set_limit(snapshot, CHEM, "gres/gpu", 5);
    assert_budget_state(snapshot, CHEM, "restricted", "no GPUs");
    enforcement_set_limit(snapshot, CHEM, "gres/gpu", UNLIMITED);
    enforcement_set_limit(snapshot, SCIENCE, "billing", 183);
    assert_budget_state(snapshot, SCIENCE, "spent", "SPENT");
    assert_budget_state(snapshot, ANA, "blocked", "BLOCKED by science");
    enforcement_set_limit(snapshot, SCIENCE, "billing", 184);
    assert_budget_state(snapshot, CHEM, "low", "science low");

    snapshot->policy.is_multifactor = false;
    assert_budget_state(snapshot, CHEM, "not_counted", "not counted");
    snapshot->policy.is_multifactor = true;
    snapshot->holders[SCIENCE].counters.count = 0;
    snapshot->holders[SCIENCE].usage = snapshot->holders[SCIENCE].limits = KNOWLEDGE_HIDDEN;
    assert_budget_state(snapshot, SCIENCE, "unseen", "hidden");
    assert_budget_state(snapshot, CHEM, "blocked", "BLOCKED by science");
    snapshot->policy.is_safe = true;
    snapshot->jobs[1].time_limit_minutes = 1;
    assert_budget_state(snapshot, CHEM, "low", "science low");
}

static void under_safe_a_job_must_fit_beside_the_running_ones(void **state)
{
    struct snapshot *snapshot = *state;
    struct job *job = &snapshot->jobs[1];
    struct hold hold;
    assert_false(enforcement_find_hold(snapshot, job, &hold));
    snapshot->policy.is_safe = true;
    struct arena arena = {0};
    const struct admission admission =
        admission_of(snapshot, pending_job_as_given(job, &arena), NULL, &arena);
    assert_int_equal(admission.hold_count, 1);
    assert_false(admission.holds[0].is_spent);
    assert_int_equal(admission.max_time_minutes, 79);
    assert_int_equal(admission.holds[0].needed_limit_minutes, 100183);
    assert_string_equal(enforcement_reason(&admission.holds[0].limit).text, job->reason);
    job->time_limit_minutes = 79;
    assert_false(enforcement_find_hold(snapshot, job, &hold));
    arena_free(&arena);
}

static void a_qos_limit_masks_the_account_and_root_kills_nothing(void **state)
{
    struct snapshot *snapshot = *state;
    const struct job *job = &snapshot->jobs[0];
    enforcement_set_limit(snapshot, ROOT, "billing", 0);
    assert_false(enforcement_kills(snapshot, job, NULL));
    enforcement_set_limit(snapshot, CHEM, "billing", 183);
    assert_true(enforcement_kills(snapshot, job, NULL));
    enforcement_set_limit(snapshot, GRANT, "billing", 1);
    assert_false(enforcement_kills(snapshot, job, NULL));
}

#define WITH_CLUSTER(test) cmocka_unit_test_setup_teardown(test, make_cluster, free_cluster)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CLUSTER(rows_become_a_tree_and_survive_json),
        cmocka_unit_test(a_missing_parent_is_hidden_and_a_loop_is_cut),
        WITH_CLUSTER(burn_adds_up_the_tree_with_the_usage_factor),
        WITH_CLUSTER(a_suspended_job_burns_but_does_not_run),
        WITH_CLUSTER(nothing_blocked_uncounted_or_unseen_is_fine),
        WITH_CLUSTER(under_safe_a_job_must_fit_beside_the_running_ones),
        WITH_CLUSTER(a_qos_limit_masks_the_account_and_root_kills_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
