/* What --login makes of a client's request. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "check.h"
#include "cli/login.h"
#include "cli/login_words.h"

static const struct arguments no_flags = {0};

static void assert_words(const char *request, const char *expected)
{
    struct login_words words;
    struct error error;
    struct buffer joined = {0};
    assert_int_equal(login_words_split(request, &words, &error), STATUS_OK);
    for (size_t i = 1; i < words.count; i++)
        buffer_format(&joined, "[%s]", words.items[i]);
    assert_string_equal(buffer_text(&joined), expected);
    buffer_free(&joined);
    login_words_free(&words);
}

static void assert_refused(const char *request, const char *reason)
{
    struct arguments arguments;
    struct error error;
    if (login_parse(request, &no_flags, &arguments, &error) == STATUS_OK)
        fail_msg("'%s' was allowed", request);
    if (!strstr(error.message, reason))
        fail_msg("'%s' was refused with: %s", request, error.message);
    arguments_free(&arguments);
}

static void assert_allowed(const char *request, const struct command *command)
{
    struct arguments arguments;
    struct error error;
    if (login_parse(request, &no_flags, &arguments, &error) != STATUS_OK)
        fail_msg("'%s' was refused with: %s", request, error.message);
    assert_ptr_equal(arguments.command, command);
    assert_true(arguments_has(&arguments, "readonly"));
    arguments_free(&arguments);
}

static void words_are_split_as_a_shell_would_and_not_expanded(void **state)
{
    (void)state;
    assert_words(" \t", "");
    assert_words("/usr/bin/budgettop  show\t-a ", "[show][-a]");
    assert_words("budgettop budgettop", "[budgettop]");
    assert_words("a'b c'\"d 'e\" '' f\\ g", "[ab cd 'e][][f g]");
    assert_words("'\\;' \"\\\"\\n$HOME\" \\; ~ hpc[1-2]* \\",
                 "[\\;][\"\\n$HOME][;][~][hpc[1-2]*][\\]");
}

static void what_needs_a_shell_is_refused(void **state)
{
    (void)state;
    for (const char *at = ";&|<>()$`"; *at; at++)
        assert_refused(text_short("show -A a%cb", *at).text, text_short("'%c'", *at).text);
    assert_refused("show\nshow", "second line");
    assert_refused("show -A 'chem", "not closed");
}

static void the_length_is_limited(void **state)
{
    (void)state;
    char *longest = memory_format("%*s", LOGIN_MAX_BYTES, "show");
    char *too_long = memory_format("%s ", longest);
    assert_allowed(longest, &command_show);
    assert_refused(too_long, "4096 bytes");
    free(longest);
    free(too_long);
}

static void reading_commands_are_allowed(void **state)
{
    (void)state;
    assert_allowed("", &command_console);
    assert_allowed("budgettop --theme gruvbox_dark -A chem", &command_console);
    assert_allowed("--csv", &command_show);
    assert_allowed("--json grant chem", &command_grant);
    assert_allowed("quote -C 'a&b' -n4 --mem=2G -", &command_quote);
    assert_allowed("weights check --strict", &command_weights_check);
}

static void no_command_that_changes_is_allowed(void **state)
{
    (void)state;
    for (size_t i = 0; i < command_count; i++) {
        const char *name = all_commands[i]->name;
        if (all_commands[i]->groups & FLAGS_CHANGING)
            assert_refused(text_short("%s --help", name).text, text_short("'%s'", name).text);
    }
}

static void no_command_takes_a_file_or_an_address(void **state)
{
    (void)state;
    for (size_t i = 0; i < command_count; i++) {
        struct flag_set set;
        flags_of_command(all_commands[i], &set);
        for (size_t j = 0; j < set.count; j++) {
            const struct flag *flag = set.entries[j].flag;
            if (flag->value && text_list_has("FILE,DIR,URL,ADDRESS", flag->value))
                assert_refused(text_short("%s --%s=x", all_commands[i]->name, flag->name).text,
                               "does not allow");
        }
    }
}

static void each_refusal_names_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"scp -t .", "'scp'"},
        {"init", "'init'"},
        {"notify", "'notify'"},
        {"price aws m5.large", "'price'"},
        {"export --cast 1-raise", "'export'"},
        {"captions session.jsonl", "'captions'"},
        {"--csv raise chem 1", "'raise'"},
        {"show --conf x", "unknown flag --conf"},
        {"metrics -ao x", "--output"},
        {"cloud --catalog x", "--catalog"},
        {"--login", "--login"},
        {"--setenv SLURM_CONF=x", "--setenv"},
        {"--source rest", "--source"},
        {"--theme x.theme", "--theme"},
        {"replay --theme /x", "--theme"},
        {"quote job.sh", "'job.sh'"},
        {"quote -- --job", "'--job'"},
        {"quote - job.sh", "'job.sh'"},
        {"replay session.jsonl", "'session.jsonl'"},
        {"replay ../lessons/1-raise", "'../lessons/1-raise'"},
        {"show chem", "'chem'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_split_as_a_shell_would_and_not_expanded),
        cmocka_unit_test(what_needs_a_shell_is_refused),
        cmocka_unit_test(the_length_is_limited),
        cmocka_unit_test(reading_commands_are_allowed),
        cmocka_unit_test(no_command_that_changes_is_allowed),
        cmocka_unit_test(no_command_takes_a_file_or_an_address),
        cmocka_unit_test(each_refusal_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
