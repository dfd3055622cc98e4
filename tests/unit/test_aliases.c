/* Stand-ins for names in sentences and in typed text. */
#include "check.h"
#include "recording/aliases.h"

static const char *const typed_texts[] = {
    "c",     "che", "HEMIS", "chemistry/j.s", "cehmistry",          "2.5k",
    "1,000", "204", "250",   "qos:gr",        "-N 1 -n4 --mem 16G", "--chemistry -Achem"};

static int learn(void **state)
{
    static struct aliases aliases;

    aliases_learn(&aliases, "root", NAME_ACCOUNT);
    aliases_learn(&aliases, "my chem run.sh", NAME_JOB);
    aliases_learn(&aliases, "250", NAME_JOB);
    aliases_learn(&aliases, "chemistry", NAME_ACCOUNT);
    aliases_learn(&aliases, "chemistry-2", NAME_ACCOUNT);
    aliases_learn(&aliases, "20417", NAME_ACCOUNT);
    aliases_learn(&aliases, "grant", NAME_QOS);
    aliases_learn(&aliases, "j.smith", NAME_USER);
    aliases_learn(&aliases, "user1", NAME_USER);
    aliases_learn(&aliases, "energy", NAME_ACCOUNT);
    aliases_learn(&aliases, "gpu", NAME_PARTITION);
    for (size_t i = 0; i < COUNT_OF(typed_texts); i++)
        aliases_learn_typed(&aliases, typed_texts[i]);
    aliases_assign(&aliases);
    *state = &aliases;
    return 0;
}

static int forget(void **state)
{
    aliases_free(*state);
    return 0;
}

static void assert_prose(void **state, const char *prose, const char *expected)
{
    struct buffer text = {0};

    aliases_add_prose(*state, prose, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void no_stand_in_is_an_original_name(void **state)
{
    assert_string_equal(aliases_of_name(*state, "j.smith"), "user2");
    assert_string_equal(aliases_of_name(*state, "user1"), "user3");
    assert_string_equal(aliases_of_name(*state, "root"), "root");
}

static void the_longest_name_wins_in_any_letter_case(void **state)
{
    assert_prose(state, "Chemistry, chemistry-2/j.smith and qos:grant.",
                 "account1, account2/user2 and qos:qos1.");
    assert_prose(state, "kills my chem run.sh of 20417", "kills job1 of account3");
    assert_prose(state, "no account 'cehmistry' or 'che'", "no account 'text1' or 'account1'");
}

static void figures_tres_and_columns_stay(void **state)
{
    assert_prose(state, "$250.00/day of gres/gpu at 11:02:10",
                 "$250.00/day of gres/gpu at 11:02:10");
    assert_prose(state, "gpu", "part1");
    assert_prose(state, "Lower grant      NOW", "Lower qos1       NOW");
}

static void a_name_that_is_also_a_tres_goes_where_it_is_a_name(void **state)
{
    assert_prose(state, "Set energy/j.smith/gpu", "Set account4/user2/part1");
    assert_prose(state, "-p gpu --gres gpu:1 --mem 16G", "-p part1 --gres gpu:1 --mem 16G");
    assert_prose(state, "GRES/gpu=2 for 1 GPU", "GRES/gpu=2 for 1 GPU");
}

static void paths_and_addresses_go(void **state)
{
    assert_prose(
        state, "see (/srv/physics/x) ~/y db.example.org 10.1.2.3 db1:6819 a@b http://x",
        "see (withheld) (withheld) (withheld) (withheld) (withheld) (withheld) (withheld)");
}

static void a_typed_fragment_becomes_the_whole_stand_in(void **state)
{
    static const char *const expected[COUNT_OF(typed_texts)] = {
        "account1",
        "account1",
        "account1",
        "account1/user2",
        "text1",
        "2.5k",
        "1,000",
        "account3",
        "250",
        "qos:qos1",
        "-N 1 -n4 --mem 16G",
        "--account1 text2",
    };

    for (size_t i = 0; i < COUNT_OF(typed_texts); i++) {
        struct buffer text = {0};

        aliases_add_typed(*state, typed_texts[i], &text);
        assert_string_equal(buffer_text(&text), expected[i]);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_stand_in_is_an_original_name),
        cmocka_unit_test(the_longest_name_wins_in_any_letter_case),
        cmocka_unit_test(figures_tres_and_columns_stay),
        cmocka_unit_test(a_name_that_is_also_a_tres_goes_where_it_is_a_name),
        cmocka_unit_test(paths_and_addresses_go),
        cmocka_unit_test(a_typed_fragment_becomes_the_whole_stand_in),
    };

    return cmocka_run_group_tests(tests, learn, forget);
}
