/* nodecay's plans, carried out in the sandbox; and half-lives for each TRES. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "change/books/nodecay.h"
#include "check.h"
#include "query/doctor/checks.h"
#include "support/fixture.h"
#include "support/simulated.h"

#define CLUSTER(chem_extra, policy_extra)                                                     \
    "{'cluster':{'name':'lab','taken_at':1797984000,'tres_names':'cpu,billing'},"             \
    "'policy':{'is_known':true,'is_multifactor':true,'enforces_limits':true,"                 \
    "'decay_half_life_seconds':3600,'calc_period_seconds':300" policy_extra "},"              \
    "'holders':[{'account':'root','allowed_qos':'normal'},"                                   \
    "{'account':'chem','parent_account':'root','allowed_qos':'normal'," chem_extra            \
    "'counters':[{'tres':'cpu','limit_minutes':100,'used_seconds':2400}]},"                   \
    "{'account':'bio','parent_account':'root','allowed_qos':'normal,taken'},"                 \
    "{'account':'sub','parent_account':'chem','allowed_qos':'normal'},"                       \
    "{'kind':'user','account':'chem','user':'ana','allowed_qos':'free,normal'},"              \
    "{'kind':'qos','qos':'normal'},{'kind':'qos','qos':'taken'},{'kind':'qos','qos':'part'}," \
    "{'kind':'qos','qos':'free','usage_factor':0},"                                           \
    "{'kind':'qos','qos':'old','counters':[{'tres':'cpu','used_seconds':600}]}],"             \
    "'partitions':[{'name':'thin','qos':'part','allow_qos':'normal'}]}"

struct site {
    struct source *source;
    struct config *config;
    struct plan *plan;
    struct error error;
};

static struct site site_open(const char *json)
{
    struct snapshot *snapshot = fixture_snapshot(json);
    const struct site site = {.source = sandbox_open(snapshot, 0, NULL),
                              .config = fixture_config("[money]\ntres = cpu\nprice = 0.60\n")};
    snapshot_release(snapshot);
    return site;
}

static void site_close(struct site *site)
{
    plan_free(site->plan);
    config_free(site->config);
    source_close(site->source);
}

static enum status plan_for(struct site *site, const struct nodecay *nodecay)
{
    struct snapshot *snapshot = simulated_read(site->source);
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, site->config);
    const enum status status =
        plan_nodecay(site->source, priced, nodecay, &site->plan, &site->error);
    priced_snapshot_free(priced);
    snapshot_release(snapshot);
    return status;
}

static void carry_out(struct site *site, const char *qos)
{
    assert_int_equal(plan_for(site, &(struct nodecay){(const char *[]){"chem"}, 1, qos}),
                     STATUS_OK);
    struct plan *plan = site->plan;
    struct write_request request =
        change_request(plan->changes, plan->change_count, plan->snapshot, &plan->arena);
    assert_int_equal(source_write(site->source, &request, &site->error), STATUS_OK);
}

static uint32_t submit(struct site *site, const char *qos)
{
    const struct job job = {.name = "",
                            .user = "ana",
                            .account = "chem",
                            .partition = "thin",
                            .qos = qos,
                            .tres = {&(struct tres_count){"cpu", 2}, 1},
                            .time_limit_minutes = 600};
    return sandbox_submit(site->source, &job, 0);
}

static bool has_note(const struct plan *plan, const char *text)
{
    for (size_t i = 0; i < plan->note_count; i++)
        if (strstr(plan->notes[i].text, text))
            return true;
    return false;
}

static void what_is_left_moves_to_a_new_qos_and_stays_spent(void **state)
{
    (void)state;
    struct site site = site_open(CLUSTER("", ",'allows_any_qos':true"));
    simulated_set_limit(site.source, "qos:part", "cpu", 0);
    submit(&site, "normal");
    carry_out(&site, NULL);
    assert_true(has_note(site.plan, "cannot run in thin"));
    assert_true(has_note(site.plan, "lacks qos"));
    assert_int_equal(simulated_counter(site.source, "chem", "cpu").limit_minutes, UNLIMITED);
    assert_int_equal(simulated_counter(site.source, "qos:chem-lab", "cpu").limit_minutes, 60);

    sandbox_advance(site.source, 30 * DAY_SECONDS);
    submit(&site, "");
    struct snapshot *after = simulated_read(site.source);
    assert_int_equal(simulated_counter(site.source, "qos:chem-lab", "cpu").used_seconds, 3600);
    assert_int_equal(simulated_counter(site.source, "chem", "cpu").used_seconds, 0);
    assert_string_equal(after->jobs[0].qos, "chem-lab");
    assert_string_equal(after->jobs[0].reason, "QOSGrpCPUMinutesLimit");
    assert_string_equal(snapshot_find_holder(after, "sub")->settings.allowed_qos, "chem-lab");
    assert_string_equal(snapshot_find_holder(after, "chem/ana")->settings.allowed_qos,
                        "chem-lab,free");
    snapshot_release(after);
    site_close(&site);
}

static void an_existing_qos_starts_from_its_usage_and_a_rerun_only_posts(void **state)
{
    (void)state;
    struct site site = site_open(CLUSTER("", ""));
    carry_out(&site, "OLD");
    assert_int_equal(simulated_counter(site.source, "qos:old", "cpu").limit_minutes, 10 + 60);
    plan_free(site.plan);
    carry_out(&site, "old");
    assert_int_equal(site.plan->change_count, 0);
    assert_int_equal(site.plan->posting_count, 2);
    assert_int_equal(site.plan->postings[1].kind, POSTING_OPEN);
    assert_int_equal(site.plan->postings[1].limit_minutes, 10 + 60);
    site_close(&site);
}

static void what_would_not_be_one_accounts_budget_is_refused(void **state)
{
    static const struct {
        const char *accounts[2];
        const char *qos;
        const char *cause;
    } cases[] = {
        {{"root"}, NULL, "an account under root"},   {{"chem/ana"}, NULL, "an account under root"},
        {{"chem", "CHEM"}, NULL, "named twice"},     {{"chem", "sub"}, NULL, "sub is under chem"},
        {{"chem", "bio"}, "old", "--qos takes one"}, {{"chem"}, "taken", "bio may use qos:taken"},
        {{"chem"}, "part", "QOS of partition thin"}, {{"chem"}, "free", "UsageFactor=0"},
        {{"chem"}, "a,b", "no name for a QOS"},
    };
    (void)state;
    struct site site = site_open(CLUSTER("", ""));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct nodecay nodecay = {cases[i].accounts, cases[i].accounts[1] ? 2 : 1,
                                        cases[i].qos};
        assert_int_not_equal(plan_for(&site, &nodecay), STATUS_OK);
        assert_non_null(strstr(site.error.message, cases[i].cause));
    }
    site_close(&site);

    site = site_open(
        CLUSTER("'book':[{'holder':'chem','grants':[{'name':'nsf','state':'future'}]}],", ""));
    assert_int_equal(plan_for(&site, &(struct nodecay){(const char *[]){"chem"}, 1, NULL}),
                     STATUS_FAILED);
    assert_non_null(strstr(site.error.message, "has the grant nsf"));
    site_close(&site);
}

/* The codes of doctor's findings on decay. */
static void assert_findings(const char *json, const char *expected)
{
    struct site site = site_open(json);
    struct snapshot *snapshot = simulated_read(site.source);
    struct findings findings = {0};
    struct buffer codes = {0};
    doctor_check_policy(snapshot, site.config, &findings);
    doctor_check_nodecay(site.source, snapshot, site.config, &findings);
    for (size_t i = 0; i < findings.count; i++)
        if (strstr(findings.items[i].code, "decay"))
            buffer_format(&codes, "%s ", findings.items[i].code);
    assert_string_equal(buffer_text(&codes), expected);
    buffer_free(&codes);
    findings_free(&findings);
    snapshot_release(snapshot);
    site_close(&site);
}

static void doctor_sees_a_deleted_qos_a_partitions_and_one_not_enforced(void **state)
{
    (void)state;
    assert_findings(
        "{'policy':{'is_known':true,'allows_any_qos':true},'holders':[{'account':'chem',"
        "'book':[{'holder':'chem','kept_in':'qos:gone'}]}]}",
        "nodecay-qos-deleted nodecay-not-enforced ");
    assert_findings("{'policy':{'is_known':true},'holders':[{'account':'chem',"
                    "'book':[{'holder':'chem','kept_in':'qos:own'}]},{'kind':'qos','qos':'own','no_"
                    "decay':true}],"
                    "'partitions':[{'name':'thin','qos':'own'}]}",
                    "nodecay-own-partition ");
}

static void a_half_life_of_zero_for_its_tres_keeps_a_budget(void **state)
{
    static const char hard[] = CLUSTER("'half_life_seconds':[{'tres':'cpu','count':0}],", "");
    (void)state;
    assert_findings(CLUSTER("'half_life_seconds':[{'tres':'billing','count':0}],", ""), "decay ");
    assert_findings(hard, "");
    struct site site = site_open(hard);
    sandbox_advance(site.source, DAY_SECONDS);
    assert_int_equal(simulated_counter(site.source, "chem", "cpu").used_seconds, 2400);
    assert_int_equal(simulated_counter(site.source, "qos:old", "cpu").used_seconds, 0);
    site_close(&site);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_moves_to_a_new_qos_and_stays_spent),
        cmocka_unit_test(an_existing_qos_starts_from_its_usage_and_a_rerun_only_posts),
        cmocka_unit_test(what_would_not_be_one_accounts_budget_is_refused),
        cmocka_unit_test(doctor_sees_a_deleted_qos_a_partitions_and_one_not_enforced),
        cmocka_unit_test(a_half_life_of_zero_for_its_tres_keeps_a_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
