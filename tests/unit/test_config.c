#include <string.h>

#include "base/clock.h"
#include "check.h"
#include "config/clusters.h"
#include "support/fixture.h"

static const char tree[] =
    "{'holders': [{'account': 'science', 'parent_account': 'root'}, {'account': 'root'},"
    "{'account': 'chem', 'parent_account': 'science'},"
    "{'kind': 'user', 'account': 'chem', 'user': 'ana'},"
    "{'account': 'bio', 'parent_account': 'science',"
    " 'counters': [{'tres': 'gres/gpu', 'limit_minutes': 5}]},"
    "{'kind': 'qos', 'qos': 'grant'}]}";

static void assert_rate(const char *text, const char *holder, const char *expected)
{
    struct snapshot *snapshot = fixture_snapshot(tree);
    struct config *config = fixture_config(text);
    const struct rate rate = config_rate(config, snapshot, snapshot_find_holder(snapshot, holder));
    assert_string_equal(rate_price_text(&rate).text, expected);
    config_free(config);
    snapshot_release(snapshot);
}

static void rates_are_inherited(void **state)
{
    (void)state;
    static const char text[] = "[money]\ntres = cpu\nprice = 6.0352 / 64\nsafety = 0.9\n"
                               "[account science]\nprice = 0.05\n"
                               "[account chem]\ntres = billing\nprice = 0.00005\nsafety = 1\n"
                               "[account bio]\ntres = gres/gpu\n";
    assert_rate(text, "root", "$0.0943 per cpu-hour, safety 0.9");
    assert_rate(text, "qos:grant", "$0.0943 per cpu-hour, safety 0.9");
    assert_rate(text, "science", "$0.05 per cpu-hour, safety 0.9");
    assert_rate(text, "chem/ana", "$0.00005 per billing-hour");
    assert_rate(text, "bio", "no price for gres/gpu");
}

static void without_a_tres_the_only_limited_one_is_used_but_never_priced(void **state)
{
    (void)state;
    assert_rate("", "bio", "no price for gres/gpu");
    assert_rate("", "chem", "no price for billing");
    assert_rate("[money]\nprice = 2", "bio", "$2.00 per billing-hour");
}

static void files_as_people_type_them_read_the_same(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "[Account CHEM]\r\nTRES=CPU\r\n\r\nPrice=0.05\r\n",
        "  [ account  chem ] # ours\n\ttres = cpu\n\tprice = $0.05 # a core\n",
        "; old\r[account:chem]\rtres: cpu\rprice = \"0.05\" ; a core",
        "[account chem]\ntres = cpu\n[money]\n[account chem]\nprice = 3.2/64",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_rate(texts[i], "chem", "$0.05 per cpu-hour");
}

static void a_price_may_stand_above_its_currency(void **state)
{
    (void)state;
    assert_rate("[account chem]\nprice = CHF 2\n[money]\ncurrency = CHF", "chem",
                "2.00 CHF per billing-hour");
}

static void a_command_reaches_its_shell_whole(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[rest]\ntoken_command = module load slurm ; scontrol token \r\nuser = ana",
         "module load slurm ; scontrol token"},
        {"[rest]\ntoken_command: 'scontrol token' ; ours", "scontrol token"},
        {"[rest]\ntoken_command = '/a b/get' # ours", "'/a b/get' # ours"},
        {"[rest]\ntoken_command =", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct config *config = fixture_config(cases[i][0]);
        assert_string_equal(config->rest.token_command, cases[i][1]);
        config_free(config);
    }
}

static void assert_refused(enum config_scope scope, const char *text, const char *cause)
{
    struct config *config = config_new();
    struct error error = {""};
    if (config_parse_as(config, scope, text, "f", &error) == STATUS_OK ||
        !strstr(error.message, cause))
        fail_msg("expected '%s', got '%s'", cause, error.message);
    config_free(config);
}

static void mistakes_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[money]\n\nprise = 1", "line 3: unknown key 'prise'"},
        {"[mony]", "line 1: unknown section"},
        {"[slurm east]", "unknown section"},
        {"[money east,west]", "not the name of one cluster"},
        {"[account chem on all]", "not the name of one cluster"},
        {"[money east]\ncurrency = EUR", "belongs in [money]"},
        {"[rest east]\nurl = a\n[rest EAST]\nurl = b", "already set on line 2"},
        {"[account]", "takes one plain name"},
        {"price = 1", "before any heading"},
        {"[money]\nprice 1\nx = 2", "line 2: this is not"},
        {"[money]\nprice = 0,05", "comma"},
        {"[money]\nprice = $1\ncurrency = EUR", "line 2: price: '$1' is in $, but currency"},
        {"[money]\nprice = 0", "above 0"},
        {"[money]\nprice = 1/0", "not a plain decimal"},
        {"[money]\nprice = 1\nPRICE = 2", "already set on line 2"},
        {"[money]\nsafety = 90", "above 1"},
        {"[money]\ntres = gpu", "gres/gpu"},
        {"[money]\nstarts = 01/02/2026", "ambiguous"},
        {"[money]\nstarts = 2026-07-01\nends = 2026-06-30", "ends before it starts"},
        {"[journal]\npath = journal", "full path"},
        {"[notify]\npercent = 80, most", "'most' is not a percentage"},
        {"[notify]\npercent = 0", "above 0"},
        {"[notify]\ndays_before_end = -1", "number of days"},
        {"[notify]\nfrom = a@b.org, c@d.org", "one address"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(CONFIG_OF_SITE, cases[i][0], cases[i][1]);
    assert_refused(CONFIG_OF_USER, "[money]\nprice = 1", "site's file");
    assert_refused(CONFIG_OF_USER, "[journal]\npath = /j", "site's file");
    assert_refused(CONFIG_OF_USER, "[notify]\ncommand = true", "site's file");

    char long_line[4096] = "[rest]\nurl = ";
    memset(long_line + strlen(long_line), 'x', 4000);
    assert_refused(CONFIG_OF_SITE, long_line, "line 2: the line is longer");
}

static void periods_are_inherited_and_survive_formatting(void **state)
{
    (void)state;
    struct snapshot *snapshot = fixture_snapshot(tree);
    struct config *typed =
        fixture_config("[account science]\nstarts = 2026-07-01\nends = 2027-06-30\n"
                       "[account chem]\nends = 2026-12-31\nprice = 1/3");
    struct buffer text = {0};
    config_format_rates(typed, &text);
    struct config *config = fixture_config(buffer_text(&text));
    const struct holder *ana = snapshot_find_holder(snapshot, "chem/ana");
    const struct period period = config_period(config, snapshot, ana);
    assert_string_equal(date_text(period.starts).text, "2026-07-01");
    assert_string_equal(date_time_text(period.ends).text, "2027-01-01T00:00:00");
    assert_int_equal(ratio_compare(config_rate(config, snapshot, ana).price, ratio_of(1, 3)), 0);
    buffer_free(&text);
    config_free(config);
    config_free(typed);
    snapshot_release(snapshot);
}

static void assert_rates_on(const char *text, const char *cluster, const char *expected)
{
    struct config *whole = fixture_config(text);
    struct config *config = config_for_cluster(whole, cluster);
    struct buffer rates = {0};
    config_format_rates(config, &rates);
    assert_string_equal(buffer_text(&rates) + strlen("[money]\ncurrency = USD\n"), expected);
    assert_int_equal(config->has_dated_prices, strstr(expected, "from") != NULL);
    buffer_free(&rates);
    config_free(config);
    config_free(whole);
}

static void a_clusters_sections_go_on_top_of_the_general_ones(void **state)
{
    (void)state;
    static const char text[] = "[money East]\nprice = 2\n[account geo on east]\nprice = 3\n"
                               "[money]\nprice = 1\nsafety = 0.9\nprice from 2027-01-01 = 5\n"
                               "[money west]\nprice from 2028-01-01 = 6\n"
                               "[money north]\nprice from 2027-01-01 = 7\n"
                               "[money gpus]\ntres = gres/gpu\n";
    static const char general[] = "price = 1\nprice from 2027-01-01 = 5\nsafety = 0.9\n";
    assert_rates_on(text, NULL, general);
    assert_rates_on(text, "lab", general);
    assert_rates_on(text, "east", "price = 2\nsafety = 0.9\n[account geo]\nprice = 3\n");
    assert_rates_on(
        text, "west",
        "price = 1\nprice from 2027-01-01 = 5\nprice from 2028-01-01 = 6\nsafety = 0.9\n");
    assert_rates_on(text, "north", "price = 1\nprice from 2027-01-01 = 7\nsafety = 0.9\n");
    assert_rates_on(text, "gpus", "tres = gres/gpu\nsafety = 0.9\n");
}

static void a_clusters_own_token_is_not_mixed_with_the_general_one(void **state)
{
    (void)state;
    struct config *whole = fixture_config("[rest]\nurl = a\nuser = u\ntoken_file = /t\n"
                                          "[rest east]\nurl = b\ntoken_command = c\n"
                                          "[rest west]\nurl = d\n");
    const struct rest_settings east = config_rest_of_cluster(whole, "east");
    assert_string_equal(east.url, "b");
    assert_string_equal(east.user, "u");
    assert_string_equal(east.token_file, "");
    assert_string_equal(east.token_command, "c");
    assert_string_equal(config_rest_of_cluster(whole, "west").token_file, "/t");
    config_free(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_are_inherited),
        cmocka_unit_test(without_a_tres_the_only_limited_one_is_used_but_never_priced),
        cmocka_unit_test(files_as_people_type_them_read_the_same),
        cmocka_unit_test(a_price_may_stand_above_its_currency),
        cmocka_unit_test(a_command_reaches_its_shell_whole),
        cmocka_unit_test(a_clusters_sections_go_on_top_of_the_general_ones),
        cmocka_unit_test(a_clusters_own_token_is_not_mixed_with_the_general_one),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(periods_are_inherited_and_survive_formatting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
