#include <string.h>

#include "change/gate.h"
#include "change/undo.h"
#include "check.h"
#include "journal/resolve.h"
#include "rules/enforcement/enforcement.h"
#include "support/scene.h"

/* Slurm's database as a source, in which a colleague may be ahead of what the controller shows. */
struct bench {
    struct source source;
    struct scene *scene;
    struct journal *journal;
    uint64_t stored_minutes;        /* of chem */
    const uint64_t *logged_minutes; /* what root set chem to at time 100, in turn; 0 ends it */
};

static enum status read_scene(struct source *source, const struct read_request *request,
                              struct snapshot **snapshot, struct error *error)
{
    (void)request;
    (void)error;
    *snapshot = snapshot_copy(((struct bench *)source)->scene->snapshot);
    snapshot_finish(*snapshot);
    return STATUS_OK;
}

static enum status write_chem(struct source *source, struct write_request *request,
                              struct error *error)
{
    struct bench *bench = (struct bench *)source;
    if (write_item_compare_limit(request->items, bench->stored_minutes, error) != STATUS_OK ||
        write_request_run_hook(request, error) != STATUS_OK)
        return STATUS_FAILED;
    bench->stored_minutes = request->items->new_minutes;
    struct snapshot *snapshot = bench->scene->snapshot;
    enforcement_set_limit(snapshot, snapshot_position(snapshot, scene_holder(bench->scene, "chem")),
                          "cpu", bench->stored_minutes);
    return STATUS_OK;
}

static enum status read_stored(struct source *source, struct write_request *request,
                               struct arena *arena, struct error *error)
{
    (void)arena;
    (void)error;
    request->items->old_minutes = ((struct bench *)source)->stored_minutes;
    return STATUS_OK;
}

static enum status read_log(struct source *source, int64_t since, struct transaction_log *log,
                            struct error *error)
{
    (void)since;
    const uint64_t *minutes = ((struct bench *)source)->logged_minutes;
    if (!minutes) {
        error_format(error, "out of reach");
        return STATUS_FAILED;
    }
    for (log->complete_since = 1; *minutes; minutes++) {
        struct tres_count limit = {"cpu", *minutes};
        *APPEND(log->entries, log->count) = (struct transaction){
            .time = 100,
            .actor = "root",
            .holder = "chem",
            .limits = {arena_copy(&log->arena, &limit, 1, sizeof limit), 1},
        };
    }
    return STATUS_OK;
}

static void open_bench(struct bench *bench, struct scene *scene, uint64_t limit_minutes)
{
    static const struct source_operations operations = {.read = read_scene,
                                                        .transactions = read_log,
                                                        .stored_values = read_stored,
                                                        .write = write_chem};
    *bench = (struct bench){
        .source = {.operations = &operations, .name = "bench", .is_simulated = true},
        .scene = scene,
        .stored_minutes = limit_minutes,
    };
    bench->journal = journal_open(scene->config, &bench->source);
    scene_budget(scene, "chem", limit_minutes, 1000);
}

static enum status pass(struct bench *bench, struct gate_order order)
{
    struct gate_receipt receipt;
    order.plan = bench->scene->plan;
    order.journal = bench->journal;
    return gate_apply(&bench->source, &order, &receipt, &bench->scene->error);
}

static void test_an_unattended_lower_is_judged_on_the_locked_value(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 9000);
    scene_job(scene, 1, 100);
    assert_int_equal(scene_adjust(scene, CHANGE_LOWER, "chem", "40"), STATUS_OK);
    struct gate_order order = {.is_unattended = true, .allows_kills = true};
    bench.stored_minutes = 4500;
    scene_expect_refusal(scene, pass(&bench, order), "job 1, which the plan did not name");
    assert_int_equal(bench.stored_minutes, 4500);

    bench.stored_minutes = 8000;
    assert_int_equal(pass(&bench, order), STATUS_OK);
    struct journal_entries entries = {0};
    assert_int_equal(journal_read(bench.journal, &entries, &scene->error), STATUS_OK);
    assert_int_equal(entries.count, 1);
    assert_int_equal(entries.items[0].changes[0].old_minutes, 8000);
    assert_int_equal(entries.items[0].changes[0].new_minutes, 4000);
    entries_free(&entries);
    journal_close(bench.journal);
}

static void test_the_gate_itself_refuses(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 9000);
    scene_job(scene, 1, 100);
    assert_int_equal(scene_adjust(scene, CHANGE_SET, "chem", "0"), STATUS_OK);
    scene_expect_refusal(
        scene, pass(&bench, (struct gate_order){.is_readonly = true, .allows_kills = true}),
        "read-only");
    scene_expect_refusal(scene, pass(&bench, (struct gate_order){.is_unattended = true}),
                         "--allow-kill");
    scene_job(scene, 1, 100);
    scene_expect_refusal(scene, pass(&bench, (struct gate_order){.allows_kills = true}),
                         "job 2, which");
    assert_int_equal(bench.stored_minutes, 9000);
    journal_close(bench.journal);
}

static uint64_t undo(struct bench *bench, uint64_t number)
{
    struct scene *scene = bench->scene;
    struct journal_entries entries = {0};
    assert_int_equal(journal_read(bench->journal, &entries, &scene->error), STATUS_OK);
    enum status status =
        plan_undo(scene_priced_snapshot(scene), &entries, number, &scene->plan, &scene->error);
    entries_free(&entries);
    return status == STATUS_OK && pass(bench, (struct gate_order){0}) == STATUS_OK
               ? bench->stored_minutes
               : 0;
}

static void test_undos_walk_back_and_can_be_undone(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 2000);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(scene_adjust(scene, CHANGE_RAISE, "chem", "50%"), STATUS_OK);
        assert_int_equal(pass(&bench, (struct gate_order){0}), STATUS_OK);
    }
    assert_int_equal(undo(&bench, 1), 0);
    assert_int_equal(undo(&bench, 0), 3000);
    assert_int_equal(undo(&bench, 2), 0);
    assert_non_null(strstr(scene->error.message, "undone already, by entry 3"));
    assert_int_equal(undo(&bench, 3), 4500);
    assert_int_equal(undo(&bench, 0), 3000);
    assert_int_equal(undo(&bench, 0), 2000);
    assert_int_equal(undo(&bench, 0), 0);
    journal_close(bench.journal);
}

static void test_an_open_entry_is_left_to_one_who_can_see_its_rows(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 2000);
    static const char open_entry[] =
        "{\"version\":1,\"record\":\"intent\",\"entry\":1,\"time\":9,\"cluster\":\"lab\","
        "\"action\":\"rollover\",\"changes\":[{\"kind\":\"usage_reset\",\"holder\":\"unseen\"}]}";
    struct journal_entries entries = {0};
    entries_parse(&entries, open_entry, strlen(open_entry));
    const enum role roles[] = {ROLE_COORDINATOR, ROLE_OPERATOR};
    const enum outcome outcomes[] = {OUTCOME_UNKNOWN, OUTCOME_UNDETERMINED};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        scene->snapshot->viewer.role = roles[i];
        assert_int_equal(journal_resolve_entries(&bench.source, bench.journal, scene->snapshot,
                                                 &entries, &scene->text, &scene->error),
                         STATUS_OK);
        assert_int_equal(entries.items[0].outcome, outcomes[i]);
    }
    entries_free(&entries);
    journal_close(bench.journal);
}

static void resolve_lines(struct bench *bench, const char *lines, struct journal_entries *open)
{
    struct scene *scene = bench->scene;
    struct journal_entries written = {0};
    entries_parse(&written, lines, strlen(lines));
    for (size_t i = 0; i < written.count; i++) {
        const struct journal_entry *entry = &written.items[i];
        assert_int_equal(journal_add_intent(bench->journal, entry, &scene->error), STATUS_OK);
        assert_int_equal(journal_add_outcome(bench->journal, entry, &scene->error), STATUS_OK);
    }
    entries_free(&written);
    const struct journal_filter filter = {.is_unresolved = true};
    assert_int_equal(journal_select(bench->journal, &filter, open, &scene->error), STATUS_OK);
    assert_int_equal(journal_resolve_entries(&bench->source, bench->journal, scene->snapshot, open,
                                             &scene->text, &scene->error),
                     STATUS_OK);
}

#define INTENT(number)                                                                             \
    "{\"version\":2,\"record\":\"intent\",\"entry\":" #number ",\"time\":100,\"cluster\":\"lab\"," \
    "\"user\":\"root\",\"action\":\"grant\","
#define RAISE_OF_CHEM                                                                           \
    "\"changes\":[{\"kind\":\"limit\",\"holder\":\"chem\",\"tres\":\"cpu\",\"old_minutes\":10," \
    "\"new_minutes\":20,\"safety\":\"1\"}]}\n"

static void test_open_entries_of_the_books_are_resolved(void **state)
{
    static const char lines[] = INTENT(1) RAISE_OF_CHEM
        "{\"version\":2,\"record\":\"outcome\",\"entry\":1,\"time\":100,\"outcome\":\"applied\"}"
        "\n" INTENT(2) RAISE_OF_CHEM INTENT(3) "\"changes\":[],\"posted\":9,\"postings\":[{"
                                               "\"kind\":\"sync\",\"holder\":\"root\"}]}\n" INTENT(
                                                   4) "\"changes\":[{\"kind\":\"setting\","
                                                      "\"holder\":\"qos:new\",\"setting\":\"Name\","
                                                      "\"new\":\"new\"}]}\n";
    struct bench bench;
    struct journal_entries open = {0};
    open_bench(&bench, *state, 20);
    bench.scene->snapshot->viewer.role = ROLE_ADMIN;
    bench.logged_minutes = (const uint64_t[]){10, 20, 0};
    resolve_lines(&bench, lines, &open);
    assert_int_equal(open.count, 3);
    /* The one transaction is entry 1's. */
    assert_int_equal(open.items[0].outcome, OUTCOME_UNDETERMINED);
    assert_int_equal(open.items[1].outcome, OUTCOME_APPLIED);
    assert_int_equal(open.items[2].outcome, OUTCOME_FAILED);
    entries_free(&open);
    journal_close(bench.journal);
}

static void test_an_open_entry_is_settled_by_its_own_transaction(void **state)
{
    static const char open_entry[] =
        "{\"version\":1,\"record\":\"intent\",\"entry\":1,\"time\":100,\"cluster\":\"lab\","
        "\"user\":\"root\",\"action\":\"set\",\"changes\":[{\"kind\":\"limit\",\"holder\":\"chem\","
        "\"tres\":\"cpu\",\"old_minutes\":10,\"new_minutes\":20,\"safety\":\"1\"}]}";
    static const struct {
        uint64_t logged_minutes[4];
        uint64_t stored_minutes;
        int64_t gave_up_at;
        enum outcome outcome;
    } cases[] = {
        {{10, 20}, 20, 0, OUTCOME_APPLIED},          {{10, 20, 10}, 10, 0, OUTCOME_APPLIED},
        {{10, 20, 10}, 10, 100, OUTCOME_FAILED},     {{10, 30}, 30, 0, OUTCOME_FAILED},
        {{10, 30, 20}, 20, 0, OUTCOME_UNDETERMINED}, {{20}, 20, 0, OUTCOME_APPLIED},
        {{0}, 20, 0, OUTCOME_UNDETERMINED},
    };
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 2000);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct journal_entries entries = {0};
        entries_parse(&entries, open_entry, strlen(open_entry));
        entries.items[0].outcome_time = cases[i].gave_up_at;
        bench.logged_minutes = cases[i].logged_minutes;
        bench.stored_minutes = cases[i].stored_minutes;
        assert_int_equal(journal_resolve_entries(&bench.source, bench.journal, scene->snapshot,
                                                 &entries, &scene->text, &scene->error),
                         STATUS_OK);
        assert_int_equal(entries.items[0].outcome, cases[i].outcome);
        entries_free(&entries);
    }
    journal_close(bench.journal);
}

static void plan_raise(struct scene *scene)
{
    assert_int_equal(scene_adjust(scene, CHANGE_RAISE, "chem", "1"), STATUS_OK);
}

static void expect_drift(struct bench *bench, const char *cause)
{
    scene_expect_refusal(bench->scene, pass(bench, (struct gate_order){0}), cause);
    assert_int_equal(bench->stored_minutes, 2000);
}

static void test_a_plan_that_has_drifted_is_refused(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 2000);
    scene_holder(scene, "chem")->id = 7;
    plan_raise(scene);
    scene_holder(scene, "science")->parent_account = "arts";
    expect_drift(&bench, "science has been moved from under root to under arts");
    scene_expect_refusal(scene, pass(&bench, (struct gate_order){.is_unattended = true}), "moved");
    plan_raise(scene);
    scene_holder(scene, "science")->parent_account = "";
    expect_drift(&bench, "the rate of chem has changed from $0.30 per cpu-hour to $0.60");
    plan_raise(scene);
    scene_holder(scene, "chem")->id = 8;
    expect_drift(&bench, "deleted and added again");
    plan_raise(scene);
    scene_budget(scene, "chem", 2000, 5);
    expect_drift(&bench, "usage of chem has been reset");
    plan_raise(scene);
    scene_budget(scene, "chem", 2000, 2100);
    expect_drift(&bench, "spent the rest");
    plan_raise(scene);
    scene->snapshot->policy.enforces_limits = false;
    expect_drift(&bench, "enforces limits");

    scene_budget(scene, "science", 2000, 0);
    plan_raise(scene);
    scene_budget(scene, "science", 1000, 0);
    expect_drift(&bench, "budget of science has changed from $20.00 to $10.00");
    scene_budget(scene, "bio", 900, 0);
    const char *const both[] = {"chem", "bio"};
    assert_int_equal(plan_adjust(scene_priced_snapshot(scene), CHANGE_SET, both, 2, NULL, "9",
                                 &scene->plan, &scene->error),
                     STATUS_OK);
    scene_budget(scene, "bio", 800, 0);
    expect_drift(&bench, "budget of bio has changed");

    scene_budget(scene, "chem", 2000, 1000);
    plan_raise(scene);
    scene_budget(scene, "chem", 2000, 1500);
    assert_int_equal(pass(&bench, (struct gate_order){0}), STATUS_OK);
    journal_close(bench.journal);
}

static void test_a_key_is_applied_once_whatever_numbers_the_journal_has(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 2000);
    const uint64_t numbers[] = {(UINT64_C(1) << 53) - 1, UINT32_MAX, UINT64_MAX - 1};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct journal_entry stray = {.number = numbers[i], .message = ""};
        assert_int_equal(journal_add_outcome(bench.journal, &stray, &scene->error), STATUS_OK);
        for (int run = 0; run < 2; run++) {
            plan_raise(scene);
            assert_int_equal(pass(&bench, (struct gate_order){.key = text_short("%zu", i).text}),
                             STATUS_OK);
            assert_int_equal(bench.stored_minutes, 2100 + 100 * i);
        }
    }
    scene_expect_refusal(scene, pass(&bench, (struct gate_order){.key = "caf\xe9"}), "UTF-8");
    assert_int_equal(undo(&bench, 0), 2200);
    assert_int_equal(undo(&bench, 0), 2100);
    assert_int_equal(undo(&bench, 1), 2000);

    scene->snapshot->cluster.taken_at = INT64_MAX / 2;
    plan_raise(scene);
    scene_expect_refusal(scene, pass(&bench, (struct gate_order){0}), "read this entry back");
    journal_close(bench.journal);
}

static void test_undo_takes_back_what_landed_of_half_a_move(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 2000);
    scene_budget(scene, "bio", 500, 0);
    assert_int_equal(plan_move(scene_priced_snapshot(scene), "chem", "bio", NULL, "1", &scene->plan,
                               &scene->error),
                     STATUS_OK);
    assert_int_equal(pass(&bench, (struct gate_order){0}), STATUS_OK);
    assert_int_equal(bench.stored_minutes, 1900);
    struct journal_entry half = {
        .number = 1, .change_count = 2, .outcome = OUTCOME_PARTIAL, .message = ""};
    assert_int_equal(journal_add_outcome(bench.journal, &half, &scene->error), STATUS_OK);
    assert_int_equal(undo(&bench, 0), 0);
    assert_non_null(strstr(scene->error.message, "its outcome is partial"));

    half.parts = (const enum outcome[]){OUTCOME_APPLIED, OUTCOME_FAILED};
    assert_int_equal(journal_add_outcome(bench.journal, &half, &scene->error), STATUS_OK);
    scene_budget(scene, "bio", 600, 0);
    assert_int_equal(undo(&bench, 0), 0);
    scene_budget(scene, "bio", 500, 0);
    assert_int_equal(undo(&bench, 0), 2000);
    assert_int_equal(scene->plan->change_count, 1);
    journal_close(bench.journal);
}

static void test_a_tree_that_is_too_deep_is_refused(void **state)
{
    struct scene *scene = *state;
    struct bench bench;
    open_bench(&bench, scene, 2000);
    const char *parent = "root";
    for (int levels = 2; levels <= 201; levels++) {
        const char *name = arena_format(&scene->snapshot->arena, "level%d", levels);
        scene_add(scene, name, NULL);
        scene_holder(scene, name)->parent_account = parent;
        parent = name;
        struct snapshot *read = NULL;
        enum status status =
            source_read(&bench.source, &(struct read_request){0}, &read, &scene->error);
        if (levels <= 200)
            assert_int_equal(status, STATUS_OK);
        else
            scene_expect_refusal(scene, status, "more than 200 levels, at level201");
        snapshot_release(read);
    }
    journal_close(bench.journal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_an_unattended_lower_is_judged_on_the_locked_value),
        SCENE_TEST(test_the_gate_itself_refuses),
        SCENE_TEST(test_an_open_entry_is_left_to_one_who_can_see_its_rows),
        SCENE_TEST(test_open_entries_of_the_books_are_resolved),
        SCENE_TEST(test_an_open_entry_is_settled_by_its_own_transaction),
        SCENE_TEST(test_a_plan_that_has_drifted_is_refused),
        SCENE_TEST(test_a_key_is_applied_once_whatever_numbers_the_journal_has),
        SCENE_TEST(test_undo_takes_back_what_landed_of_half_a_move),
        SCENE_TEST(test_a_tree_that_is_too_deep_is_refused),
        SCENE_TEST(test_undos_walk_back_and_can_be_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
