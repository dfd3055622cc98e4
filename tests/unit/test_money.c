#include <locale.h>
#include <string.h>

#include "check.h"
#include "money/priced_snapshot.h"
#include "support/fixture.h"

enum {
    ROUNDS = 20000
};

static const struct currency dollar = {"USD", "$", 2};

static struct amount amount_of(const char *text)
{
    struct amount amount = {0};
    struct error error;
    if (amount_parse(text, &dollar, &amount, &error) != STATUS_OK)
        fail_msg("%s", error.message);
    return amount;
}

static uint64_t minutes_of(const struct rate *rate, struct amount amount)
{
    uint64_t minutes = 0;
    struct error error;
    assert_int_equal(rate_minutes(rate, amount, 572640, &minutes, &error), STATUS_OK);
    return minutes;
}

static void amounts_become_the_published_limits(void **state)
{
    (void)state;
    const struct rate rate = {"cpu", fixture_ratio("6.0352 / 64"), fixture_ratio("0.9"), &dollar};
    static const struct {
        const char *text;
        uint64_t minutes;
    } cases[] = {
        {"1000", 572640},   {"1,000.00", 572640},
        {"$1000", 572640},  {"1k", 572640},
        {"1K", 572640},     {" 1000 usd ", 572640},
        {"USD 1k", 572640}, {"0.05", 28},
        {"250", 143160},    {"500h", 30000},
        {"1.5 hours", 90},  {"30000min", 30000},
        {"10%", 57264},     {"0", 0},
        {"0.050", 28},      {"1.000k", 572640},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(minutes_of(&rate, amount_of(cases[i].text)), cases[i].minutes);
}

static void bad_amounts_name_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"000", "shell"},
        {"050", "shell"},
        {".50", "shell"},
        {",000", "comma"},
        {"0,000", "shell"},
        {"abc", "not a number"},
        {"1e6", "exponent"},
        {"-100", "negative"},
        {"(100)", "negative"},
        {"+5", "raise"},
        {"1,00", "comma"},
        {"1,0000", "comma"},
        {"1.000,50", "comma"},
        {"1.000", "write 1000 or 1"},
        {"$12.500", "write 12500 or 12.5"},
        {"1000,000", "comma"},
        {"1.2.3", "not a number"},
        {"", "empty"},
        {"5m", "millions or minutes"},
        {"€5", "budgets here are in USD"},
        {"5 EUR", "budgets here are in USD"},
        {"$5h", "both"},
        {"0x10", "not a unit"},
        {"1 000", "not a unit"},
        {"9999999999999999999999999999", "too large"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct amount amount;
        struct error error = {""};
        if (amount_parse(cases[i][0], &dollar, &amount, &error) == STATUS_OK ||
            !strstr(error.message, cases[i][1]))
            fail_msg("'%s' gave: %s", cases[i][0], error.message);
    }
}

static void amounts_past_a_limit_or_without_a_price_are_refused(void **state)
{
    (void)state;
    struct rate rate = {"cpu", fixture_ratio("0.00005"), ratio_whole(1), &dollar};
    uint64_t minutes = 0;
    struct error error;
    assert_int_equal(rate_minutes(&rate, amount_of("99999999999999999999"), 0, &minutes, &error),
                     STATUS_FAILED);
    assert_non_null(strstr(error.message, "too large"));
    rate.price = RATIO_NONE;
    assert_int_equal(rate_minutes(&rate, amount_of("10"), 0, &minutes, &error), STATUS_FAILED);
    assert_non_null(strstr(error.message, "no price"));
    assert_int_equal(minutes_of(&rate, amount_of("0")), 0);
}

static struct rate random_rate(uint64_t *seed)
{
    const wide_int node_price = 1 + fixture_random(seed) % 9999999;
    const wide_int cpus = 1 + fixture_random(seed) % 192;
    return (struct rate){"cpu", ratio_of(node_price, 100000 * cpus),
                         ratio_of(1 + fixture_random(seed) % 100, 100), &dollar};
}

static void a_limit_is_the_most_that_the_amount_buys(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const struct rate rate = random_rate(&seed);
        const struct amount amount = {AMOUNT_MONEY,
                                      ratio_of(fixture_random(&seed) % 1000000000, 100)};
        const uint64_t minutes = minutes_of(&rate, amount);
        assert_true(ratio_compare(rate_budget(&rate, ratio_whole(minutes)), amount.value) <= 0);
        assert_true(ratio_compare(rate_budget(&rate, ratio_whole(minutes + 1)), amount.value) > 0);
    }
}

static struct ratio shown(struct ratio value)
{
    return ratio_round(value, 2, ROUND_NEAREST);
}

static void displayed_figures_add_up_and_read_back_as_no_change(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        struct balance balance = {.rate = random_rate(&seed), .limit_state = LIMIT_SET};
        balance.limit_minutes = fixture_random(&seed) % 100000000000;
        balance.used_minutes = fixture_random(&seed) % 100000000000;
        const struct short_text budget = rate_text(&balance.rate, balance_budget(&balance));
        assert_true(rate_displays_as(&balance.rate, balance.limit_minutes, amount_of(budget.text)));
        if (!rate_has_reserve(&balance.rate))
            continue;
        const struct ratio sum =
            ratio_add(ratio_add(shown(balance_spent(&balance)), shown(balance_left(&balance))),
                      balance_reserve(&balance));
        assert_string_equal(money_text(&dollar, sum).text, budget.text);
    }
}

static struct ratio random_ratio(uint64_t *seed)
{
    const wide_int numerator = (wide_int)(fixture_random(seed) % 2000001) - 1000000;
    return ratio_of(numerator, 1 + fixture_random(seed) % 1000);
}

static void ratios_obey_arithmetic(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        const struct ratio left = random_ratio(&seed);
        const struct ratio right = random_ratio(&seed);
        const wide_int cross =
            left.numerator * right.denominator - right.numerator * left.denominator;
        assert_int_equal(ratio_compare(left, right), (cross > 0) - (cross < 0));
        assert_int_equal(ratio_compare(ratio_subtract(ratio_add(left, right), right), left), 0);
        if (ratio_sign(right))
            assert_int_equal(ratio_compare(ratio_multiply(ratio_divide(left, right), right), left),
                             0);
        if (ratio_sign(left) >= 0)
            assert_int_equal(ratio_compare(fixture_ratio(ratio_text_exact(left).text), left), 0);
    }
}

static void overflow_is_never_a_figure(void **state)
{
    (void)state;
    const struct ratio huge = ratio_whole((wide_int)1 << 100);
    assert_false(ratio_is_valid(ratio_multiply(huge, huge)));
    assert_false(ratio_is_valid(ratio_add(ratio_divide(huge, ratio_whole(0)), huge)));
    assert_false(ratio_is_valid(ratio_multiply(ratio_whole(0), RATIO_NONE)));
    assert_string_equal(money_text(&dollar, RATIO_NONE).text, "-");
}

static void money_is_spelled_for_its_currency(void **state)
{
    (void)state;
    assert_string_equal(money_text(&dollar, ratio_of(-1234567, 1000)).text, "-$1,234.57");
    assert_string_equal(money_text(&dollar, ratio_of(-1, 1000)).text, "$0.00");
    assert_string_equal(money_plain(&dollar, ratio_of(5, 1000)).text, "0.01");
    assert_string_equal(money_price_text(&dollar, fixture_ratio("0.00005")).text, "$0.00005");
    assert_string_equal(money_price_text(&dollar, fixture_ratio("1/30")).text, "$0.0333333");

    struct currency currency;
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    assert_true(currency_from_code("jpy", &currency));
    assert_string_equal(money_text(&currency, ratio_of(24691, 2)).text, "¥12,346");
    setlocale(LC_CTYPE, "C");
    assert_true(currency_from_code("EUR", &currency));
    assert_string_equal(money_text(&currency, ratio_whole(5)).text, "5.00 EUR");
    assert_false(currency_from_code("$", &currency));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amounts_become_the_published_limits),
        cmocka_unit_test(bad_amounts_name_their_cause),
        cmocka_unit_test(amounts_past_a_limit_or_without_a_price_are_refused),
        cmocka_unit_test(a_limit_is_the_most_that_the_amount_buys),
        cmocka_unit_test(displayed_figures_add_up_and_read_back_as_no_change),
        cmocka_unit_test(ratios_obey_arithmetic),
        cmocka_unit_test(overflow_is_never_a_figure),
        cmocka_unit_test(money_is_spelled_for_its_currency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
