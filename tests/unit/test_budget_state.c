/* A row's state is what the enforcement rules do to its jobs. */
#include "check.h"
#include "money/priced_snapshot.h"
#include "rules/access.h"
#include "rules/billing/formula.h"
#include "rules/enforcement/admission.h"
#include "support/fixture.h"

static const char cluster[] =
    "{'cluster': {'parts': 127, 'taken_at': 1798200000},"
    " 'policy': {'is_known': true, 'is_multifactor': true, 'enforces_limits': true},"
    " 'holders': [{'account': 'root', 'allowed_qos': 'normal'},"
    "  {'account': 'science', 'parent_account': 'root', 'allowed_qos': 'normal'},"
    "  {'account': 'chem', 'parent_account': 'science', 'allowed_qos': 'normal'},"
    "  {'account': 'bio', 'parent_account': 'science', 'allowed_qos': 'normal'},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'ana'},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'ana', 'partition': 'gpu'},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'cy'},"
    "  {'kind': 'user', 'account': 'bio', 'user': 'ben'},"
    "  {'kind': 'qos', 'qos': 'normal'}, {'kind': 'qos', 'qos': 'grant'},"
    "  {'kind': 'qos', 'qos': 'part'}],"
    " 'partitions': [{'name': 'cpu', 'is_default': true},"
    "  {'name': 'gpu', 'billing_weights': 'cpu=3,gres/gpu=10',"
    "   'total': [{'tres': 'gres/gpu', 'count': 4}]},"
    "  {'name': 'free', 'billing_weights': 'cpu=0', 'is_closed': true}]}";

enum {
    GPU_PARTITION = 1,
    FREE_PARTITION = 2,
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

static struct holder *holder_of(struct snapshot *snapshot, const char *name)
{
    return &snapshot->holders[snapshot_position(snapshot, snapshot_find_holder(snapshot, name))];
}

static struct counter *set_limit(struct snapshot *snapshot, const char *name, const char *tres,
                                 uint64_t limit_minutes, uint64_t used_minutes)
{
    struct holder *holder = holder_of(snapshot, name);
    enforcement_set_limit(snapshot, snapshot_position(snapshot, holder), tres, limit_minutes);
    struct counter *counters = arena_copy(&snapshot->arena, holder->counters.items,
                                          holder->counters.count, sizeof *counters);
    holder->counters.items = counters;
    while (!text_equal(counters->tres, tres))
        counters++;
    counters->used_seconds = used_minutes * 60;
    return counters;
}

/* "blocked: BLOCKED by qos:grant" */
static struct short_text state_under(const char *settings, const struct snapshot *snapshot,
                                     const char *name)
{
    struct config *config = fixture_config(settings);
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    const struct balance balance = balance_of(priced, snapshot_find_holder(snapshot, name), NULL);
    const struct short_text text = text_short(
        "%s: %s%s%s", budget_state_word(balance.budget_state), balance_state_text(&balance).text,
        balance.budget_in ? " @" : "", balance.budget_in ? balance.budget_in->name : "");
    priced_snapshot_free(priced);
    config_free(config);
    return text;
}

#define assert_state(name, expected) \
    assert_string_equal(state_under("[money]\ntres = billing\n", snapshot, name).text, expected)

static void an_account_lives_by_its_only_qos(void **state)
{
    struct snapshot *snapshot = *state;
    holder_of(snapshot, "bio")->settings.allowed_qos = "grant";
    set_limit(snapshot, "qos:grant", "billing", 100, 10);
    assert_state("bio", "fine:  @qos:grant");
    set_limit(snapshot, "qos:grant", "billing", 100, 90);
    assert_state("bio", "low: qos:grant low @qos:grant");
    set_limit(snapshot, "qos:grant", "billing", 100, 100);
    assert_state("bio", "blocked: BLOCKED by qos:grant @qos:grant");
    assert_state("bio/ben", "blocked: BLOCKED by qos:grant @qos:grant");
    assert_state("qos:grant", "spent: SPENT");
    assert_state("chem", "no_limit: ");
    snapshot->policy.allows_any_qos = true;
    assert_state("bio", "restricted: only in qos:normal @qos:grant");
    assert_state("chem", "no_limit: ");
}

static void an_account_is_stopped_with_the_last_of_its_users(void **state)
{
    struct snapshot *snapshot = *state;
    set_limit(snapshot, "bio", "billing", 100, 0);
    set_limit(snapshot, "qos:grant", "billing", 0, 0);
    holder_of(snapshot, "bio/ben")->settings.allowed_qos = "grant";
    assert_state("bio", "blocked: BLOCKED by qos:grant");
    assert_state("science", "no_limit: ");
    holder_of(snapshot, "bio/ben")->settings.allowed_qos = "normal";
    set_limit(snapshot, "bio/ben", "billing", 5, 5);
    assert_state("bio", "blocked: BLOCKED by bio/ben");
    snapshot->cluster.parts &= ~(uint32_t)PART_USERS;
    assert_state("bio", "fine: ");
}

static void a_spent_account_is_not_stopped_where_a_qos_masks_it(void **state)
{
    struct snapshot *snapshot = *state;
    set_limit(snapshot, "bio", "billing", 50, 50);
    set_limit(snapshot, "qos:grant", "billing", 100, 10);
    assert_state("bio", "spent: SPENT");
    holder_of(snapshot, "bio/ben")->settings.allowed_qos = "normal,grant";
    assert_state("bio", "restricted: only in qos:grant");
    holder_of(snapshot, "bio")->settings.allowed_qos = "grant";
    assert_state("bio", "masked: masked by qos:grant @qos:grant");
}

static void what_is_stopped_is_named(void **state)
{
    struct snapshot *snapshot = *state;
    set_limit(snapshot, "science", "gres/gpu", 0, 0);
    assert_state("science", "restricted: no GPUs");
    assert_state("bio/ben", "restricted: no GPUs");
    set_limit(snapshot, "science", "gres/gpu", UNLIMITED, 0);

    snapshot->partitions[GPU_PARTITION].qos = "part";
    set_limit(snapshot, "qos:part", "billing", 5, 5);
    assert_state("bio", "restricted: not in gpu");
    assert_state("chem/ana", "no_limit: ");
    assert_state("chem/ana/gpu", "blocked: BLOCKED by qos:part");
    set_limit(snapshot, "qos:part", "billing", 5, 0);
    set_limit(snapshot, "bio", "billing", 50, 50);
    assert_state("bio", "restricted: only in gpu");

    snapshot->partitions[GPU_PARTITION].qos = "";
    snapshot->partitions[FREE_PARTITION].is_closed = false;
    assert_state("bio", "restricted: only free jobs");
    snapshot->partitions[FREE_PARTITION].allow_accounts = "chem";
    assert_state("bio", "spent: SPENT");
}

static void under_safe_running_jobs_can_block(void **state)
{
    struct snapshot *snapshot = *state;
    set_limit(snapshot, "bio", "billing", 50, 10)->running_seconds = 40 * 60;
    assert_state("bio", "committed: committed");
    snapshot->policy.is_safe = true;
    assert_state("bio", "blocked: BLOCKED by running jobs");
}

static void a_budget_past_its_end_says_so_until_it_is_spent(void **state)
{
    static const char ended[] = "[money]\ntres = billing\n[account bio]\nends = 2026-11-30\n";
    struct snapshot *snapshot = *state;
    set_limit(snapshot, "bio", "billing", 50, 10);
    assert_string_equal(state_under(ended, snapshot, "bio").text, "ended: ended; jobs still start");
    set_limit(snapshot, "bio", "gres/gpu", 0, 0);
    assert_string_equal(state_under(ended, snapshot, "bio").text, "ended: ended; no GPUs");
    set_limit(snapshot, "bio", "billing", 50, 50);
    assert_string_equal(state_under(ended, snapshot, "bio").text, "spent: SPENT");

    set_limit(snapshot, "bio", "billing", UNLIMITED, 0);
    set_limit(snapshot, "qos:grant", "billing", 50, 10);
    holder_of(snapshot, "bio")->settings.allowed_qos = "grant";
    assert_string_equal(state_under(ended, snapshot, "bio").text,
                        "ended: ended; no GPUs @qos:grant");
}

#define PICK(seed, choices) ((choices)[fixture_random(seed) % COUNT_OF(choices)])

static void shuffle_holder(struct snapshot *snapshot, struct holder *holder, uint64_t *seed)
{
    static const char *const tres[] = {"billing", "billing", "cpu", "gres/gpu"};
    static const char *const lists[] = {"normal", "normal", "grant", "normal,grant", "grant,part"};
    static const uint64_t limits[] = {0, 100, 100, 100};
    static const uint64_t taken[] = {0, 0, 50, 98, 100};
    static const double factors[] = {1, 1, 0, 0.5, 2};
    while (fixture_random(seed) % 4 == 0)
        set_limit(snapshot, holder->name, PICK(seed, tres), PICK(seed, limits), PICK(seed, taken))
            ->running_seconds = PICK(seed, taken) * 60;
    holder->settings.allowed_qos = holder->key.kind == HOLDER_QOS ? "" : PICK(seed, lists);
    if (holder->key.kind != HOLDER_QOS)
        return;
    holder->usage_factor = PICK(seed, factors);
    holder->over_partition_qos = fixture_random(seed) % 3 == 0;
    holder->usage_factor_safe = fixture_random(seed) % 3 == 0;
}

static struct snapshot *random_cluster(const struct snapshot *plain, uint64_t *seed)
{
    static const char *const accounts[] = {"", "", "bio", "science"};
    static const char *const qos[] = {"", "", "part", "grant"};
    struct snapshot *snapshot = snapshot_copy(plain);
    snapshot->policy.is_safe = fixture_random(seed) % 2;
    snapshot->policy.allows_any_qos = fixture_random(seed) % 8 == 0;
    for (size_t i = 0; i < snapshot->holder_count; i++)
        shuffle_holder(snapshot, &snapshot->holders[i], seed);
    for (size_t i = 0; i < snapshot->partition_count; i++)
        snapshot->partitions[i].qos = PICK(seed, qos);
    struct partition *free_one = &snapshot->partitions[FREE_PARTITION];
    free_one->is_closed = fixture_random(seed) % 2;
    free_one->allow_accounts = PICK(seed, accounts);
    free_one->deny_qos = PICK(seed, qos);
    return snapshot;
}

/* Of all the jobs that could be submitted, those that count for one row. */
struct census {
    size_t admitted;
    size_t admitted_with_gpus;
    size_t smallest_refused;
};

static void count_job(const struct snapshot *snapshot, struct job job, uint64_t cpus, uint64_t gpus,
                      struct census *census)
{
    struct arena arena = {0};
    struct tres_count held[] = {
        {"cpu", cpus}, {"mem", 1}, {"node", 1}, {"gres/gpu", gpus}, {"billing", 0}};
    held[4].count = formula_bill_text(
        FORMULA_SUM, snapshot_find_partition(snapshot, job.partition)->billing_weights,
        (struct tres_list){held, 4});
    job.tres = (struct tres_list){held, COUNT_OF(held)};
    const struct admission admission =
        admission_of(snapshot, pending_job_as_given(&job, &arena), NULL, &arena);
    job.phase = PHASE_RUNNING;
    const bool runs = admission.hold_count == 0 && !enforcement_kills(snapshot, &job, NULL);
    census->admitted += runs;
    census->admitted_with_gpus += runs && gpus > 0;
    census->smallest_refused +=
        !runs && cpus == 1 && gpus == 0 && job.time_limit_minutes == 1 &&
        text_list_has(snapshot->holders[job.holder].settings.allowed_qos, job.qos);
    arena_free(&arena);
}

static void count_jobs_of(const struct snapshot *snapshot, const struct holder *row,
                          const struct partition *partition, struct census *census)
{
    static const char *const names[] = {"normal", "grant", "part"};
    for (size_t i = 0; i < COUNT_OF(names) * 2; i++) {
        struct job job = {.user = row->key.user,
                          .account = row->key.account,
                          .partition = partition->name,
                          .qos = names[i / 2],
                          .time_limit_minutes = i % 2 ? 30 : 1};
        snapshot_link_job(snapshot, &job, partition->name);
        if (job.holder != snapshot_position(snapshot, row) || partition->is_closed ||
            !(snapshot->policy.allows_any_qos ||
              text_list_has(row->settings.allowed_qos, job.qos)) ||
            !access_admits_account(snapshot, partition, job.account) ||
            !access_admits_qos(partition, job.qos))
            continue;
        count_job(snapshot, job, 1, 0, census);
        count_job(snapshot, job, 4, 0, census);
        if (tres_list_count(partition->total, "gres/gpu"))
            count_job(snapshot, job, 1, 1, census);
    }
}

static struct census census_of(const struct snapshot *snapshot, const struct holder *row)
{
    struct census census = {0};
    for (size_t i = 0; i < snapshot->partition_count; i++)
        count_jobs_of(snapshot, row, &snapshot->partitions[i], &census);
    return census;
}

/* Only users submit jobs. An account that just groups others is judged as if it had some. */
static bool admits_no_job(const struct snapshot *snapshot, const struct holder *top)
{
    const bool is_group = text_list_has("root,science", top->name);
    for (const struct holder *row = top; row < snapshot->holders + top->subtree_end; row++)
        if ((is_group || row->key.kind == HOLDER_USER) && census_of(snapshot, row).admitted > 0)
            return false;
    return true;
}

static void a_row_is_stopped_exactly_when_the_rules_admit_no_job(void **state)
{
    struct config *config = fixture_config("[money]\ntres = billing\n");
    size_t seen[STOPS_ALL + 1] = {0};
    uint64_t seed = 12;
    for (int round = 0; round < 1000; round++) {
        struct snapshot *snapshot = random_cluster(*state, &seed);
        struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
        for (int32_t at = 0; snapshot->holders[at].key.kind != HOLDER_QOS; at++) {
            const struct holder *row = &snapshot->holders[at];
            const struct balance balance = balance_of(priced, row, NULL);
            const enum stopped_jobs stopped = balance.blockage.jobs;
            const struct census own = census_of(snapshot, row);
            const bool admits_none = admits_no_job(snapshot, row);
            if ((balance.budget_state >= BUDGET_BLOCKED) != admits_none ||
                (balance.budget_state == BUDGET_RESTRICTED) !=
                    (stopped != STOPS_NONE && !admits_none) ||
                (stopped == STOPS_NONE && own.smallest_refused > 0) ||
                (stopped == STOPS_TRES && own.admitted_with_gpus > 0))
                fail_msg("round %d: %s is \"%s\", with %zu jobs admitted", round, row->name,
                         balance_state_text(&balance).text, own.admitted);
            seen[stopped]++;
        }
        priced_snapshot_free(priced);
        snapshot_release(snapshot);
    }
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        assert_true(seen[i] >= 20);
    config_free(config);
}

#define WITH_CLUSTER(test) cmocka_unit_test_setup_teardown(test, make_cluster, free_cluster)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CLUSTER(an_account_lives_by_its_only_qos),
        WITH_CLUSTER(an_account_is_stopped_with_the_last_of_its_users),
        WITH_CLUSTER(a_spent_account_is_not_stopped_where_a_qos_masks_it),
        WITH_CLUSTER(what_is_stopped_is_named),
        WITH_CLUSTER(under_safe_running_jobs_can_block),
        WITH_CLUSTER(a_budget_past_its_end_says_so_until_it_is_spent),
        WITH_CLUSTER(a_row_is_stopped_exactly_when_the_rules_admit_no_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
