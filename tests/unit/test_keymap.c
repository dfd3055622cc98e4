#include <string.h>

#include "check.h"
#include "support/fixture.h"
#include "ui/frame/keymap.h"

static enum status load(const char *lines, struct keymap *keymap, struct error *error)
{
    struct config *config = fixture_config(lines);
    enum status status = keymap_load(keymap, config, error);
    config_free(config);
    return status;
}

static void test_every_action_has_a_name_and_keys_of_its_own(void **state)
{
    (void)state;
    struct buffer lines = {0};
    struct keymap keymap;
    struct error error;
    buffer_add_text(&lines, "[keys]\n");
    for (enum action action = ACTION_UP; action < ACTION_COUNT; action++) {
        const struct action_info *info = action_info(action);
        assert_int_equal(action_from_name(info->name), action);
        assert_int_equal(info->mutates, info->group == GROUP_CHANGING);
        if (info->group != GROUP_DIALOG)
            buffer_format(&lines, "%s = %s\n", info->name, info->keys);
    }
    assert_int_equal(load(buffer_text(&lines), &keymap, &error), STATUS_OK);
    buffer_free(&lines);
}

static void test_a_binding_replaces_and_takes_over(void **state)
{
    (void)state;
    struct keymap keymap;
    struct error error;
    assert_int_equal(load("[keys]\nraise = k ctrl-a\nlower = none\n", &keymap, &error), STATUS_OK);
    assert_true(keymap_binds(&keymap, ACTION_RAISE, CONTROL_KEY('A')));
    assert_false(keymap_binds(&keymap, ACTION_RAISE, '+'));
    assert_false(keymap_binds(&keymap, ACTION_UP, 'k'));
    assert_true(keymap_binds(&keymap, ACTION_UP, PRESS_UP));
    assert_int_equal(keymap.keys[ACTION_LOWER][0], PRESS_NONE);
}

static void test_bad_lines_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[keys]\nrise = a\n", "line 2: there is no action \"rise\""},
        {"[keys]\nconfirm = Enter\n", "there is no action \"confirm\""},
        {"[keys]\nraise = F13\n", "\"F13\" is not a key"},
        {"[keys]\nraise = Ctrl-C\n", "cannot be bound"},
        {"[keys]\nraise = a b c d e\n", "at most 4"},
        {"[keys]\nraise = a\nquit = a\n", "line 3: a is bound to raise"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct keymap keymap;
        struct error error;
        assert_int_equal(load(cases[i][0], &keymap, &error), STATUS_FAILED);
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_action_has_a_name_and_keys_of_its_own),
        cmocka_unit_test(test_a_binding_replaces_and_takes_over),
        cmocka_unit_test(test_bad_lines_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
