/* What runs of jobs cost, what was wasted, and what ended them. A billing-minute costs a cent. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "query/waste.h"
#include "query/why_ended.h"
#include "support/office_tests.h"

#define DATED_PRICE PRICE "price from 2027-02-01 = 1.20"
/* "cost refunded" */
#define assert_cost(job, expected) assert_string_equal(cost_of(office, job).text, expected)

struct listed {
    struct run_costs *costs;
    struct run_totals totals;
};

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct listed *listed = context;
    const struct costed_run costed = run_costs_of(listed->costs, run);
    run_totals_add(&listed->totals, &costed);
    return STATUS_OK;
}

static struct run_totals list(struct office *office, struct selection selection,
                              struct run_filter filter)
{
    struct listed listed = {.costs = run_costs_open(office->source, office->priced)};
    assert_done(run_costs_each(listed.costs, &selection, filter, take_run, &listed,
                               &office->error) == STATUS_OK);
    run_costs_close(listed.costs);
    return listed.totals;
}

static struct short_text cost_of(struct office *office, uint32_t job)
{
    const struct short_text id = text_short("%" PRIu32, job);
    const struct run_total total =
        list(office, (struct selection){0}, (struct run_filter){.job_ids = id.text}).priced;
    return text_short("%s %s", ratio_text(total.cost, 2).text, ratio_text(total.refunded, 2).text);
}

static struct run_totals all_of(struct office *office, const char *accounts, const char *users)
{
    return list(office, (struct selection){accounts, users, true},
                (struct run_filter){.range = {JANUARY_10, office_now(office) + 1}});
}

static void open_books(struct office *office)
{
    assert_done(office_adjust(office, CHANGE_SET, "chem", "1000"));
    office_edit_limit(office, "qos:double", "billing", 1000000);
    assert_done(office_sync(office, SYNC_USUAL));
}

static void test_before_the_books_each_day_has_its_price_once_that_is_posted(void **state)
{
    struct office *office = *state;
    office_configure(office, DATED_PRICE);
    const uint32_t before = spend(office, "chem/ana", "", 10);
    const uint32_t gratis = spend(office, "chem/ana", "free", 10);
    go_to(office, "2027-01-31T23:00");
    const uint32_t across = office_submit(office, "chem/ana", "double", 10, 180);
    go_to(office, "2027-02-01T01:00");
    assert_cost(across, "24.00 0.00");
    go_to(office, "2027-02-02");
    assert_done(office_sync(office, SYNC_USUAL));
    assert_cost(before, "6.00 0.00");
    assert_cost(gratis, "0.00 0.00");
    assert_cost(across, "60.00 0.00");
}

static void test_costs_across_a_new_price_add_up_to_what_was_spent(void **state)
{
    struct office *office = *state;
    open_books(office);
    office_configure(office, DATED_PRICE);
    const uint32_t before = spend(office, "chem/ana", "", 10);
    go_to(office, "2027-01-31T23:00");
    const uint32_t across = office_submit(office, "chem/ana", "", 10, 180);
    go_to(office, "2027-02-01");
    assert_done(office_sync(office, SYNC_USUAL));
    go_to(office, "2027-02-02");
    const uint32_t after = spend(office, "chem/tom", "", 10);
    assert_done(office_sync(office, SYNC_USUAL));
    assert_cost(before, "6.00 0.00");
    assert_cost(across, "30.00 0.00");
    assert_cost(after, "12.00 0.00");

    /* The books remember the price that the configuration has lost. */
    office_configure(office, "price = 1.20\ntimezone = UTC");
    assert_cost(before, "6.00 0.00");
    const struct balance balance = office_balance(office, "chem");
    assert_int_equal(
        ratio_compare(all_of(office, "chem", NULL).priced.cost, balance_spent(&balance)), 0);
}

static void test_the_factor_is_that_of_the_time_and_refund_agrees(void **state)
{
    struct office *office = *state;
    open_books(office);
    const uint32_t doubled = spend(office, "chem/ana", "double", 10);
    go_to(office, "2027-01-12");
    assert_done(office_sync(office, SYNC_USUAL));
    office_set_usage_factor(office, "qos:double", 3);
    go_to(office, "2027-01-13");
    assert_done(office_sync(office, SYNC_USUAL));
    const uint32_t tripled = spend(office, "chem/ana", "double", 10);
    assert_cost(doubled, "12.00 0.00");
    assert_cost(tripled, "18.00 0.00");

    assert_done(office_refund(office, doubled, "25", NULL));
    assert_string_equal(ratio_text(office->plan->job_rows[0].cost, 2).text, "12.00");
    assert_cost(doubled, "12.00 3.00");
    assert_done(office_refund(office, doubled, "50", "bio"));
    assert_cost(doubled, "12.00 9.00");
    assert_cost(tripled, "18.00 0.00");
    assert_done(office_undo(office, 0));
    assert_cost(doubled, "12.00 3.00");
}

static void test_a_selection_has_subtrees_and_keeps_money_from_hours(void **state)
{
    struct office *office = *state;
    office_configure(office, "timezone = UTC\n[account science]\nprice = 0.60");
    spend(office, "chem/ana", "", 1);
    spend(office, "bio/ben", "double", 2);
    spend(office, "art/ana", "", 4);

    struct run_totals totals = all_of(office, "science", NULL);
    assert_string_equal(run_totals_cost_text(&totals).text, "$3.00");
    totals = all_of(office, NULL, "ana");
    assert_string_equal(run_totals_cost_text(&totals).text, "$0.60 and 4.0 h");
    totals = all_of(office, "qos:double,art", NULL);
    assert_string_equal(run_totals_cost_text(&totals).text, "$2.40 and 4.0 h");
}

static struct job_run run_of(const char *label, const char *user, const char *state,
                             struct tres_list allocated)
{
    struct job_run run = *(const struct job_run *)schema_job_run.blank;
    run.label = label;
    run.user = user;
    run.account = "chem";
    run.partition = "p";
    run.qos = "normal";
    run.state = state;
    run.allocated = allocated;
    run.start_time = JANUARY_10 - HOUR_SECONDS;
    run.end_time = JANUARY_10;
    run.elapsed_seconds = HOUR_SECONDS;
    return run;
}

static const struct tres_count ten_cpus[] = {{"cpu", 10}, {"billing", 10}, {"gres/gpu", 1}};
static const struct tres_list cpu_job = {ten_cpus, 2};
static const struct tres_list gpu_job = {ten_cpus, 3};

static struct short_text stored_order(struct run_store *store, enum run_order order,
                                      bool is_reversed)
{
    struct short_text text = {""};
    run_store_sort(store, order, is_reversed);
    for (size_t i = 0; i < store->count; i++)
        text = text_short("%s %s", text.text, run_store_at(store, i).label);
    return text;
}

static void test_stored_runs_sort_and_keep_their_own_allocations(void **state)
{
    (void)state;
    static const struct tres_count with_energy[] = {{"cpu", 1}, {"energy", 77}, {"billing", 1}};
    struct run_store store = {0};
    struct job_run running = run_of("9", "tom", "RUNNING", gpu_job);
    running.end_time = 0;
    const struct job_run runs[] = {
        run_of("20_10", "ana", "FAILED", cpu_job), running,
        run_of("20_9", "tom", "COMPLETED", (struct tres_list){with_energy, 3}),
        run_of("100", "ana", "FAILED", cpu_job)};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        run_store_add(&store, &runs[i], (double)i);

    assert_string_equal(stored_order(&store, RUNS_BY_COST, false).text, " 100 20_9 9 20_10");
    assert_string_equal(stored_order(&store, RUNS_BY_END, true).text, " 9 100 20_10 20_9");
    assert_string_equal(stored_order(&store, RUNS_BY_USER, false).text, " 20_10 100 9 20_9");
    assert_string_equal(stored_order(&store, RUNS_BY_ID, false).text, " 9 20_9 20_10 100");
    assert_int_equal(tres_list_count(run_store_at(&store, 0).allocated, "gres/gpu"), 1);
    assert_int_equal(tres_list_count(run_store_at(&store, 1).allocated, "billing"), 1);
    assert_int_equal(tres_list_count(run_store_at(&store, 2).allocated, "billing"), 10);
    run_store_free(&store);
}

static void test_waste_counts_nothing_twice_and_unmeasured_cpus_not_at_all(void **state)
{
    struct office *office = *state;
    const struct {
        const char *user;
        const char *state;
        struct tres_list allocated;
        uint64_t used_cpu_hours;
    } runs[] = {{"tom", "COMPLETED", cpu_job, 0}, {"ana", "OUT_OF_MEMORY", cpu_job, 1},
                {"ana", "TIMEOUT", cpu_job, 1},   {"ana", "COMPLETED", cpu_job, 6},
                {"ana", "CANCELLED", gpu_job, 1}, {"ana", "COMPLETED", cpu_job, 11},
                {"ana", "COMPLETED", cpu_job, 0}};
    struct run_costs *costs = run_costs_open(office->source, office->priced);
    struct waste waste = {0};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        struct job_run run = run_of("1", runs[i].user, runs[i].state, runs[i].allocated);
        run.used_cpu_ms = runs[i].used_cpu_hours * HOUR_SECONDS * 1000;
        const struct costed_run costed = run_costs_of(costs, &run);
        waste_add(&waste, &costed);
    }
    waste_finish(&waste);

    const struct waste_row *ana = &waste.rows[0];
    assert_string_equal(ana->user, "ana");
    assert_string_equal(ratio_text(ana->lost[LOSS_FAILED], 2).text, "6.00");
    assert_string_equal(ratio_text(waste_row_lost(ana), 2).text, "12.00");
    assert_int_equal(ana->measured_count, 3);
    assert_int_equal(ana->idle_cpu_ms, (4 + 9) * HOUR_SECONDS * 1000);
    assert_string_equal(ratio_text(ana->idle_cost, 2).text, "2.40");
    assert_int_equal(waste.rows[1].measured_count, 0);
    waste_free(&waste);
    run_costs_close(costs);
}

static struct short_text verdict_on(struct office *office, uint32_t id)
{
    struct ended_job job = {0};
    assert_done(ended_job_read(office->source, text_short("%" PRIu32, id).text, &job,
                               &office->error) == STATUS_OK);
    ended_job_judge(&job, office->source, office->priced);
    const struct short_text text = text_short("%s %s", budget_kill_word(job.verdict.kill),
                                              job.verdict.holder ? job.verdict.holder->name : "-");
    ended_job_free(&job);
    return text;
}

static void test_a_kill_is_laid_to_the_budget_even_after_a_raise(void **state)
{
    struct office *office = *state;
    assert_done(office_adjust(office, CHANGE_SET, "science", "10"));
    const uint32_t whole = spend(office, "chem/ana", "", 10);
    const uint32_t killed = spend(office, "chem/ana", "", 10);
    assert_string_equal(verdict_on(office, whole).text, "no -");
    assert_string_equal(verdict_on(office, killed).text, "likely science");
    assert_done(office_adjust(office, CHANGE_RAISE, "science", "100"));
    assert_string_equal(verdict_on(office, killed).text, "likely science");
}

static void test_an_early_timeout_is_not_always_a_budgets_doing(void **state)
{
    struct office *office = *state;
    assert_done(office_adjust(office, CHANGE_SET, "chem", "10"));
    struct job_run run = run_of("1", "ana", "TIMEOUT", cpu_job);
    run.time_limit_minutes = 120;
    struct snapshot *snapshot = snapshot_copy(office->priced->snapshot);
    struct transaction elsewhere = {.time = JANUARY_10 + 1, .holder = "bio"};
    const struct transaction_log log = {.entries = &elsewhere, .count = 1};
    struct arena *arena = &snapshot->arena;

    assert_int_equal(kill_verdict_of(snapshot, &run, &log, arena).kill, KILL_UNLIKELY);
    assert_int_equal(kill_verdict_of(snapshot, &run, NULL, arena).kill, KILL_POSSIBLE);
    snapshot->policy.decay_half_life_seconds = DAY_SECONDS;
    assert_int_equal(kill_verdict_of(snapshot, &run, &log, arena).kill, KILL_POSSIBLE);
    elsewhere.holder = "chem";
    assert_int_equal(kill_verdict_of(snapshot, &run, &log, arena).kill, KILL_LIKELY);
    snapshot->policy.is_safe = true;
    assert_int_equal(kill_verdict_of(snapshot, &run, &log, arena).kill, KILL_UNLIKELY);
    snapshot_release(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_before_the_books_each_day_has_its_price_once_that_is_posted),
        TEST(test_costs_across_a_new_price_add_up_to_what_was_spent),
        TEST(test_the_factor_is_that_of_the_time_and_refund_agrees),
        TEST(test_a_selection_has_subtrees_and_keeps_money_from_hours),
        cmocka_unit_test(test_stored_runs_sort_and_keep_their_own_allocations),
        TEST(test_waste_counts_nothing_twice_and_unmeasured_cpus_not_at_all),
        TEST(test_a_kill_is_laid_to_the_budget_even_after_a_raise),
        TEST(test_an_early_timeout_is_not_always_a_budgets_doing),
    };
    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
