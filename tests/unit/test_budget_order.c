/* The keys that rows are sorted by, and what is kept so that finding them is quick. */
#include <math.h>

#include "base/zone.h"
#include "check.h"
#include "query/budget_order.h"
#include "support/fixture.h"

static const char cluster[] =
    "{'cluster': {'parts': 127, 'taken_at': 1800000000},"
    " 'policy': {'is_known': true, 'is_multifactor': true, 'enforces_limits': true},"
    " 'holders': [{'account': 'root'},"
    "  {'account': 'bio', 'parent_account': 'root',"
    "   'counters': [{'tres': 'billing', 'limit_minutes': 100, 'used_seconds': 6000}]},"
    "  {'kind': 'user', 'account': 'bio', 'user': 'ben'},"
    "  {'account': 'chem', 'parent_account': 'root',"
    "   'counters': [{'tres': 'billing', 'limit_minutes': 100, 'used_seconds': 1800}]},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'ana',"
    "   'counters': [{'tres': 'billing', 'used_seconds': 1200}]},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'eve',"
    "   'counters': [{'tres': 'billing', 'limit_minutes': 40, 'used_seconds': 600}]}]}";

static void users_are_sorted_with_a_limit_or_without(void **state)
{
    (void)state;
    static const struct {
        const char *holder;
        enum budget_order order;
        double key;
    } cases[] = {
        {"bio/ben", ORDER_RUNS_OUT, 0}, {"chem/ana", ORDER_RUNS_OUT, NAN},
        {"chem/ana", ORDER_USED, NAN},  {"chem/ana", ORDER_LEFT, NAN},
        {"chem/ana", ORDER_SPENT, -20}, {"chem/eve", ORDER_USED, -0.25},
        {"chem/eve", ORDER_LEFT, 30},   {"chem", ORDER_LEFT, 70},
    };
    struct snapshot *snapshot = fixture_snapshot(cluster);
    struct config *config = config_new();
    struct priced_snapshot *priced = priced_snapshot_new(snapshot, config);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double key =
            budget_sort_key(&(struct forecast_inputs){.priced = priced},
                            snapshot_find_holder(snapshot, cases[i].holder), cases[i].order);
        if (isnan(cases[i].key) ? !isnan(key) : key != cases[i].key)
            fail_msg("case %zu, %s: %g", i, cases[i].holder, key);
    }
    priced_snapshot_free(priced);
    config_free(config);
    snapshot_release(snapshot);
}

static int64_t last_reset(const char *zone_name, enum reset_period period, int64_t now)
{
    const struct zone_scope zone = zone_enter(zone_name);
    int64_t starts = 0;
    int64_t ends = 0;
    assert_true(policy_reset_window(&(struct policy){.is_known = true, .reset_period = period}, now,
                                    &starts, &ends));
    zone_leave(zone);
    return starts;
}

static void the_kept_reset_window_follows_the_zone_the_period_and_the_time(void **state)
{
    (void)state;
    const int64_t new_year = 1798761600;
    const int64_t day = 86400;
    assert_int_equal(last_reset("UTC0", RESET_MONTHLY, new_year + 9 * day), new_year);
    assert_int_equal(last_reset("EST5", RESET_MONTHLY, new_year + 9 * day), new_year + 18000);
    assert_int_equal(last_reset("EST5", RESET_DAILY, new_year + 9 * day),
                     new_year + 8 * day + 18000);
    assert_int_equal(last_reset("EST5", RESET_DAILY, new_year + day), new_year + 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(users_are_sorted_with_a_limit_or_without),
        cmocka_unit_test(the_kept_reset_window_follows_the_zone_the_period_and_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
