#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "change/import/apply.h"
#include "check.h"
#include "output/listing.h"
#include "support/scene.h"

#define EXPORT "holder,tres,limit_minutes,budget,hours\n"

static enum status apply(struct scene *scene, const char *text)
{
    struct budget_file file = {0};
    enum status status =
        budget_file_parse(text, &scene->config->currency, scene->snapshot, &file, &scene->error);
    if (status == STATUS_OK)
        status = plan_apply(scene_priced_snapshot(scene), &file, NULL, &scene->plan, &scene->error);
    budget_file_free(&file);
    return status;
}

/* As "chem=120050 bio=-". */
static const char *changes(struct scene *scene, const char *text)
{
    if (apply(scene, text) != STATUS_OK)
        fail_msg("%s\nwas refused: %s", text, scene->error.message);
    buffer_free(&scene->text);
    for (size_t i = 0; i < scene->plan->change_count; i++) {
        const struct change *change = &scene->plan->changes[i];
        buffer_separate(&scene->text, " ");
        if (change->new_minutes == UNLIMITED)
            buffer_format(&scene->text, "%s=-", change->holder);
        else
            buffer_format(&scene->text, "%s=%" PRIu64, change->holder, change->new_minutes);
    }
    return buffer_text(&scene->text);
}

static void test_office_files_give_the_clean_result(void **state)
{
    static const char *const files[] = {
        "holder,budget\nchem,1200.50\nbio/ben,1300000\n",
        "ACCOUNT,Budget\r\nCHEM,\"1,200.50\"\r\nBio/ben,\"1,300,000\"",
        "account,budget\nchem,1.2005k\nbio/ben,1300000.000\n",
        "account,budget\rchem,$1200.50\rbio/ben,1300000 USD\r",
        "Plan, 5\" binder\n\n,,\naccount,budget\n\nchem,1200.5\n,,\nbio/ben,1300000\n",
        "account,note,budget\nchem,\"a,\nb\",1200.5\nbio/ben,,\"13,00,000\"\n",
        "sep=;\nBudget (USD);Account\n1.200,50;chem\n1.300.000;bio/ben\n",
        "account;budget\nchem;1200,50\nbio/ben;1\u00a0300\u00a0000\u00a0$\n",
        "account;budget\nchem;\"$1,200.50\"\nbio/ben;1'300'000.00\nTotal;1.301.200,50\n",
        "account\tuser\tbudget\nchem\t\t1,200.50\nbio\tben\t1300k\n",
        " holder , budget \n 'chem , \"1200,50\" \n# note\nholder,budget\nbio/ben,1300000,,\n",
        "ticket,account,budget\n#17,chem,1200.50\n# note\n#18,bio/ben,1300000\n",
        "Account Name,User name,Budget\nchem,,1200.50\nbio,ben,1300000\nTOTAL:,,1301200.50\n",
        "Account,Account name,Budget\nchem,Chemistry,1200.50\nbio/ben,Ben,1300000\n",
        "Holder,Login,Budget\nchem\u00a0,,1200.50\n\u00a0bio,ben,1300000\n",
        "holder,account,user,budget\nchem,chem,,1200.50\nbio/ben,bio,ben,1300000\n",
        "Cluster,Account,QOS,Budget,Note,Comment\nLAB,chem,,1200.50,100\n,bio/ben,,1300000\n",
        "account,budget,Hours (used)\nchem,1200.50,1\nbio/ben,1300000,2\narts,,3\n",
        "holder|hours\nchem|2000.8334\nbio/ben|130000000min\nchem|120050min\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(changes(*state, files[i]), "chem=120050 bio/ben=130000000");
    assert_string_equal(changes(*state, "account,budget\nchem,1.200\n"), "chem=120");
    assert_string_equal(changes(*state, "account,budget,spent\nchem,500,200\n"), "chem=50000");
    assert_string_equal(changes(*state, "holder,qos,budget\nqos:grant,Grant,5\n"), "qos:grant=500");
}

static void test_what_is_ambiguous_is_refused_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"Title\n\naccount;budget\nchem;1.200\n", "line 4: 1.200 could mean 1200 or 1.200"},
        {"account;budget\r\nchem;1,200\r\n", "line 2: 1,200 could mean"},
        {"account,budget\nchem,1,200\n", "line 2: it has 3 cells, and the header 2; put"},
        {"account,budget,note\nchem,1,200,\n", "line 2: it has 4 cells"},
        {"account,budget\nchem,\"12,00\"\n", "line 2: chem: '12,00' is not an amount"},
        {"account,budget\nchem,12 00\n", "line 2: chem: '12 00' is not an amount"},
        {"account,budget\nchem,1.2E+06\n", "exponent"},
        {"account,budget\nchem,None\n", "line 2: chem: \"None\" could mean no money or no limit"},
        {"account,budget\nchem,(500)\n", "negative"},
        {"account,budget\nchem,5 EUR\n", "EUR"},
        {"account,budget (thousands)\nchem,5\n", "line 1: \"budget (thousands)\" does not say"},
        {"account,hours (k)\nchem,5\n", "line 1: no column is known to hold the amounts"},
        {"Plan\nAccount;PI;SUs\nchem;Ana;5\n", "line 2: no column is known to hold the amounts"},
        {"Account,PI,Allocation\nchem,Ana,5\n", "(not understood: \"PI\", \"Allocation\")"},
        {"Account,Allocation (EUR)\nchem,5\n", "call it \"budget\" for USD"},
        {"Account,CPU hours used\nchem,5\n", "no column is known to hold the amounts"},
        {"Account,CPU/GPU hours\nchem,5\n", "no column is known to hold the amounts"},
        {"Project,CPU Hours\nchem,5\n",
         "no column names the accounts, users or QOS: call it \"account\""},
        {"Account,CPU Hours,GPU Hours\nchem,5,6\n", "could each be the amounts"},
        {"Account,GPU hours\nchem,5\n", "the budget of chem is kept in cpu: give --tres gres/gpu"},
        {"Account,TRES,CPU hours\nchem,billing,5\n", "counts cpu, but the TRES given is billing"},
        {"Account,CPU Hours\nchem,5\nAccount,GPU Hours\nbio,6\n", "line 3"},
        {"Account,CPU Hours,Note\nchem,100,000\n", "100,000 could be one amount"},
        {"account,budget,note\nchem,1,200\n", "line 2: 1,200 could be one amount: write 1200 or"},
        {"account,budget,pi,room\nchem,$12,500.50\n", "could be one amount"},
        {"account,budget,spent\nchem,5,000\n", "could be one amount"},
        {"cluster,account,budget\nlab,bio,1\nother,chem,5\n",
         "line 3: it is for the cluster other"},
        {"account,qos,budget\nchem,grant,5\n", "line 2: it names the QOS grant"},
        {"account,budget,currency\nchem,5,EUR\n", "line 2: the budget is in \"EUR\""},
        {"account,budget,Budget\nchem,5,6\n", "two columns"},
        {"account,budget\nchem,5\nbio,1\nChem,6\n", "line 4: chem has another budget on line 2"},
        {"account,budget\nx,5\nbio,1\ny,6\nz,1\n", "(and see lines 4, 5)"},
        {"account,budget\n,5\n", "line 2: it has an amount, but no account, user or QOS"},
        {"account,budget\nchem,5\nbio,\"6\narts,7\n", "line 3: a quote is never closed"},
        {"account,hours\nchem,$5\n", "not a number of hours"},
        {"account,budget\n", "no budgets"},
        {"chem,5\n", "no header"},
        {"", "no header"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        scene_expect_refusal(*state, apply(*state, cases[i][0]), cases[i][1]);
}

static void test_a_title_that_states_its_unit_is_read(void **state)
{
    static const char *const titles[][2] = {
        {"CPU Hours", "chem=6000"},
        {"core-hours", "chem=6000"},
        {"CPUh", "chem=6000"},
        {"Allocation (core hrs)", "chem=6000"},
        {"Budget [CPU-hours]", "chem=6000"},
        {"Hours (CPU)", "chem=6000"},
        {"Hours awarded", "chem=6000"},
        {"cpu_minutes", "chem=100"},
        {"Allocation (USD)", "chem=10000"},
        {"Amount in $", "chem=10000"},
    };
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        char *text =
            memory_format("Account,%s\nchem,100\nAccount,%s\n", titles[i][0], titles[i][0]);
        assert_string_equal(changes(*state, text), titles[i][1]);
        free(text);
    }
    struct scene *scene = *state;
    assert_string_equal(changes(scene, "Account,TRES,GPU hours\nchem,gres/gpu,2\n"), "chem=120");
    assert_string_equal(scene->plan->changes[0].rate.tres, "gres/gpu");
}

static void test_the_plan_names_the_columns_that_it_ignored(void **state)
{
    assert_string_equal(
        changes(*state, "Account,Account name,CPU Hours,Budget,Note,\nchem,Chemistry,7,5,new,\n"),
        "chem=500");
    assert_non_null(strstr(scene_preview(*state, 100),
                           "Columns ignored: \"Account name\", \"CPU Hours\", \"Note\"."));
    changes(*state, "account,user,budget\nchem,,5\n");
    assert_null(strstr(scene_preview(*state, 100), "ignored"));
}

static void test_the_edited_cell_of_an_export_decides(void **state)
{
    struct scene *scene = *state;
    scene_budget(scene, "arts", 1001, 0);
    assert_string_equal(changes(scene, EXPORT "arts,cpu,1001,5.01,16.68\n"), "");
    assert_string_equal(changes(scene, EXPORT "arts,cpu,1001,6,16.68\n"), "arts=1200");
    assert_string_equal(changes(scene, EXPORT "arts,cpu,1001,5.01,30\n"), "arts=1800");
    assert_string_equal(changes(scene, EXPORT "arts,cpu,1001,unlimited,16.68\n"), "arts=-");
    assert_string_equal(changes(scene, EXPORT "arts,cpu,hidden,hidden,hidden\nbio,,,,\n"), "");
    assert_string_equal(changes(scene, EXPORT "bio,cpu,unlimited,9,unlimited\n"), "bio=900");
    assert_string_equal(changes(scene, EXPORT "bio,gres/gpu,unlimited,,2\n"), "bio=120");
    /* An old export restores the exact minutes, which its rounded money does not tell. */
    assert_string_equal(changes(scene, EXPORT "arts,cpu,2001,10.01,33.35\n"), "arts=2001");
    assert_string_equal(changes(scene, EXPORT "arts,cpu,7,5.01,16.68\n"), "");
    assert_int_equal(scene->plan->note_count, 1);
}

static void test_a_row_with_a_hash_is_a_comment_only_if_no_holder_is_called_so(void **state)
{
    struct scene *scene = *state;
    scene_add(scene, "#hash", NULL);
    assert_string_equal(changes(scene, "account,budget\n#hash,5\n#chem,6\n# note\n"), "#hash=500");
    assert_non_null(strstr(scene_preview(scene, 100), "1 row with a leading #"));
    scene_expect_refusal(scene, apply(scene, "account,budget\n#hash,5,6\n"), "line 2");
}

/* A row for each holder, with its position as the limit. The caller frees it. */
static char *exported(const struct snapshot *snapshot, enum output_format format,
                      const char *fields)
{
    static const struct column columns[] = {
        {"holder", "HOLDER", 0, NULL},
        {"account", "ACCOUNT", 0, NULL},
        {"user", "USER", 0, NULL},
        {"limit_minutes", "LIMIT", 0, NULL},
    };
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    struct listing *listing = NULL;
    struct error error;
    struct output_options options = {.format = format, .fields = fields};
    assert_int_equal(
        listing_open(columns, COUNT_OF(columns), &options, stream, NULL, &listing, &error),
        STATUS_OK);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        listing_text(listing, 0, holder->name);
        listing_text(listing, 1,
                     holder->key.kind == HOLDER_QOS ? holder->name : holder->key.account);
        listing_text(listing, 2, holder->key.user);
        listing_count(listing, 3, i);
        listing_end_row(listing);
    }
    listing_close(listing);
    fclose(stream);
    return text;
}

static void test_every_export_applies_again_whole(void **state)
{
    static const char *const names[] = {
        "#hash", "# x",    "#",     "=1+1",   "+x",      "-x",      "@x",          " =x",
        "x",     " x",     "y ",    "'chem",  "a/b",     "a/b/c/d", "/",           "qos:x",
        "a,b",   "a;b",    "a|b",   "a\"b",   "t\tab",   "n\nl",    "bad\x9b",     "caf\u00e9",
        "total", "holder", "Upper", "hidden", "x\u00a0", "\\",      "\u200fright",
    };
    struct scene *scene = *state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        scene_add(scene, names[i], NULL);
        scene_add(scene, names[i], "ana");
    }
    static const char *const layouts[] = {"holder,account,user,limit_minutes",
                                          "account,user,limit_minutes", "limit_minutes,holder"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        char *text = exported(scene->snapshot, OUTPUT_CSV, layouts[i]);
        changes(scene, text);
        free(text);
        assert_int_equal(scene->plan->change_count, scene->snapshot->holder_count);
        for (size_t at = 0; at < scene->plan->change_count; at++) {
            assert_string_equal(scene->plan->changes[at].holder, scene->snapshot->holders[at].name);
            assert_int_equal(scene->plan->changes[at].new_minutes, at);
        }
    }
    assert_string_equal(changes(scene, "holder|limit_minutes\na?b|5\n"), "a|b=5");
    scene_add(scene, "bad\x9c", NULL);
    scene_expect_refusal(scene, apply(scene, "holder,budget\nbad?,5\n"),
                         "several accounts, users or QOS");
}

static uint64_t checksum(const struct scene *scene, const char *text)
{
    struct budget_file file = {0};
    struct error error;
    assert_int_equal(
        budget_file_parse(text, &scene->config->currency, scene->snapshot, &file, &error),
        STATUS_OK);
    const uint64_t result = budget_file_checksum(&file);
    budget_file_free(&file);
    return result;
}

static void test_the_checksum_in_journals_follows_the_rows_alone(void **state)
{
    const uint64_t stored = UINT64_C(0x1ba5357e6c052448);
    assert_int_equal(checksum(*state, "holder,budget\nchem,1200.50\n"), stored);
    assert_int_equal(checksum(*state, "Plan\r\nBudget;Account\r\n1.200,50;chem\r\n"), stored);
    assert_int_not_equal(checksum(*state, "holder,hours\nchem,1200.50\n"), stored);
    assert_int_not_equal(checksum(*state, "holder,budget\nchem,1\nbio,2\n"),
                         checksum(*state, "holder,budget\nchem,2\nbio,1\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(test_office_files_give_the_clean_result),
        SCENE_TEST(test_what_is_ambiguous_is_refused_with_its_line),
        SCENE_TEST(test_a_title_that_states_its_unit_is_read),
        SCENE_TEST(test_the_plan_names_the_columns_that_it_ignored),
        SCENE_TEST(test_the_edited_cell_of_an_export_decides),
        SCENE_TEST(test_a_row_with_a_hash_is_a_comment_only_if_no_holder_is_called_so),
        SCENE_TEST(test_every_export_applies_again_whole),
        SCENE_TEST(test_the_checksum_in_journals_follows_the_rows_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
