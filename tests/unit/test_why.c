#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "check.h"
#include "query/why_text.h"
#include "support/fixture.h"

#define SAFE "'is_safe': true"
#define KILLS "'is_safe': false"
#define HELD "'reason': 'AssocGrpBillingMinutes', "

/* chem has 1,000 billing-minutes at $1 each. The job asks for 3 CPUs. */
struct scene {
    const char *policy;
    int used_minutes;
    const char *job;
};

struct finding {
    enum wait_cause cause;
    uint64_t max_time_minutes;
    struct short_text amount;
    char text[2048];
};

static struct snapshot *snapshot_of(struct scene scene)
{
    char *text = memory_format(
        "{'cluster': {'parts': 127, 'taken_at': 7000},"
        " 'policy': {'is_known': true, 'is_multifactor': true,"
        "  'enforces_limits': true, 'allocates_cores': true, %s},"
        " 'holders': [{'account': 'root'}, {'kind': 'user', 'account': 'chem', 'user': 'ana'},"
        "  {'account': 'chem', 'parent_account': 'root', 'counters': [{'tres': 'billing',"
        "   'limit_minutes': 1000, 'used_seconds': %d, 'running_seconds': %d}]}],"
        " 'partitions': [{'name': 'plain'}, {'name': 'threads'},"
        "  {'name': 'brief', 'max_time_minutes': 30},"
        "  {'name': 'dear', 'billing_weights': 'CPU=10'},"
        "  {'name': 'closed', 'billing_weights': 'CPU=0', 'allow_accounts': 'bio'}],"
        " 'nodes': [{'name': 'n1', 'partitions': 'threads', 'cpus': 8, 'sockets': 1,"
        "   'cores_per_socket': 4, 'threads_per_core': 2, 'real_memory_mb': 8000}],"
        " 'jobs': [{'id': 1, 'label': '1', 'account': 'chem', 'user': 'ana', %s,"
        "   'tres': [{'tres': 'cpu', 'count': 3}, {'tres': 'billing', 'count': 3}]}]}",
        scene.policy, scene.used_minutes * 60, strstr(scene.job, "running") ? 3 * 600 * 60 : 0,
        scene.job);
    struct snapshot *snapshot = fixture_snapshot(text);
    free(text);
    return snapshot;
}

static struct finding examine(const char *policy, int used_minutes, const char *job)
{
    struct snapshot *snapshot = snapshot_of((struct scene){policy, used_minutes, job});
    struct config *config = fixture_config("[money]\ntres = billing\nprice = 60\n");
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    struct diagnosis diagnosis = diagnosis_of(priced, &snapshot->jobs[0]);
    const struct explanation explanation = explanation_of(priced, &diagnosis, true);
    struct finding finding = {.cause = diagnosis.cause,
                              .max_time_minutes = diagnosis.max_time_minutes};
    if (diagnosis.shortfall_count)
        finding.amount = shortfall_amount_text(diagnosis.shortfalls);
    struct buffer text = {0};
    buffer_add_text(&text, explanation.headline);
    for (size_t i = 0; i < explanation.count; i++)
        buffer_format(&text, "\n%s %s", explanation.lines[i].label, explanation.lines[i].text);
    snprintf(finding.text, sizeof finding.text, "%s", buffer_text(&text));
    buffer_free(&text);
    diagnosis_free(&diagnosis);
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
    return finding;
}

static void assert_says(const struct finding *finding, const char *words)
{
    if (!strstr(finding->text, words))
        fail_msg("\"%s\" is not in:\n%s", words, finding->text);
}

static uint64_t longest_time_in(const char *partitions)
{
    char *job = memory_format(HELD "'time_limit_minutes': 900, 'partition': '%s'", partitions);
    const struct finding finding = examine(SAFE, 100, job);
    free(job);
    assert_int_equal(finding.cause, CAUSE_BUDGET);
    return finding.max_time_minutes;
}

static void each_partition_bills_the_job_afresh(void **state)
{
    (void)state;
    assert_int_equal(longest_time_in("plain"), 300);
    assert_int_equal(longest_time_in("threads"), 225);
    assert_int_equal(longest_time_in("dear"), 30);
    assert_int_equal(longest_time_in("brief"), 30);
    assert_int_equal(longest_time_in("dear,plain,threads"), 300);
    assert_int_equal(longest_time_in("closed,dear"), 30);
}

static void without_safe_the_raise_lets_the_job_finish(void **state)
{
    (void)state;
    const struct finding finding =
        examine(KILLS, 1010, HELD "'partition': 'plain', 'time_limit_minutes': 100");
    assert_int_equal(finding.max_time_minutes, 0);
    assert_string_equal(finding.amount.text, "314.00");
    assert_says(&finding, "Short by $11.00 (11 billing-minutes) to start, $314.00 to finish");
}

static void a_running_job_is_warned_of_its_end(void **state)
{
    (void)state;
    const char *job = "'phase': 'running', 'partition': 'plain', 'time_limit_minutes': 600";
    struct finding finding = examine(KILLS, 640, job);
    assert_says(&finding, "will be killed in about 2 h by the billing budget of chem");
    finding = examine(SAFE, 640, job);
    assert_says(&finding, "is running\n");
    assert_says(&finding, "chem, which has $360.00 of billing left");
}

static void decay_and_a_reset_put_off_a_kill(void **state)
{
    (void)state;
    const char *job = "'phase': 'running', 'partition': 'plain', 'time_limit_minutes': 600";
    /* At 3 a minute, usage levels off at 1,039 with a half-life of 4 h, and at 779 with 3 h. */
    struct finding finding = examine(KILLS ", 'decay_half_life_seconds': 14400", 880, job);
    assert_says(&finding, "will be killed in about 8 h");
    finding = examine(KILLS ", 'decay_half_life_seconds': 10800", 880, job);
    assert_says(&finding, "is running\n");

    /* It is 23:56 in this zone. From zero, the budget lasts for 333 minutes. */
    assert_int_equal(setenv("TZ", "TEST+2", 1), 0);
    tzset();
    finding = examine(KILLS ", 'reset_period': 'daily'", 880, job);
    assert_says(&finding, "will be killed in about 5 h");
}

static void time_suspended_is_charged_beyond_the_time_limit(void **state)
{
    (void)state;
    const struct finding finding =
        examine(SAFE, 0,
                "'phase': 'suspended', 'partition': 'plain', 'time_limit_minutes': 20,"
                "'start_time': 1000, 'elapsed_seconds': 600");
    assert_says(&finding, "$300.00 so far, $180.00 an hour, $330.00 at most");
    assert_says(&finding, "grows until it resumes");
}

static void the_cause_follows_the_reason_and_the_figures(void **state)
{
    (void)state;
#define TEN_MINUTES "'partition': 'plain', 'time_limit_minutes': 10"
    assert_int_equal(examine(SAFE, 0, HELD TEN_MINUTES).cause, CAUSE_CLEARED);
    assert_int_equal(examine(SAFE, 0, "'reason': 'Priority', " TEN_MINUTES).cause, CAUSE_OTHER);
    assert_int_equal(examine(SAFE, 999, "'reason': 'Priority', " TEN_MINUTES).cause, CAUSE_BUDGET);
    assert_int_equal(examine(SAFE, 0, "'reason': 'AssocGrpCPURunMinutesLimit', " TEN_MINUTES).cause,
                     CAUSE_OTHER);
    const struct finding both = examine(SAFE, 999, "'reason': 'Dependency', " TEN_MINUTES);
    assert_says(&both, "not the budget: Dependency");
    assert_says(&both, "After that the billing budget of chem would hold it");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_partition_bills_the_job_afresh),
        cmocka_unit_test(without_safe_the_raise_lets_the_job_finish),
        cmocka_unit_test(a_running_job_is_warned_of_its_end),
        cmocka_unit_test(decay_and_a_reset_put_off_a_kill),
        cmocka_unit_test(time_suspended_is_charged_beyond_the_time_limit),
        cmocka_unit_test(the_cause_follows_the_reason_and_the_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
