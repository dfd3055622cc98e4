#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "ui/terminal/theme_search.h"

static void test_every_spelling_of_btop_is_read(void **state)
{
    (void)state;
    struct theme theme;
    struct error error;
    assert_int_equal(theme_parse("# theme[title]=\"bad\"\r\n"
                                 "theme[main_bg]=\"\"\r\n"
                                 "  theme[main_fg] = #C0\r\n"
                                 "theme[title]=\"1 2 255\" a remark\n"
                                 "theme[net_box]=\"whatever\"\n"
                                 "theme[inactive_fg]=\"#102030\"\n"
                                 "theme[cpu_start]=\"#000000\"\ntheme[cpu_mid]=\"\"\n"
                                 "theme[cpu_end]=\"#204060\"#no line break",
                                 &theme, &error),
                     STATUS_OK);
    assert_int_equal(theme.colors[THEME_MAIN_BG].kind, COLOR_KIND_DEFAULT);
    assert_int_equal(theme.colors[THEME_MAIN_FG].value, 0xc0c0c0);
    assert_int_equal(theme.colors[THEME_TITLE].value, 0x0102ff);
    assert_int_equal(theme.colors[THEME_METER_BG].value, 0x102030);
    assert_int_equal(theme.colors[THEME_CPU_MID].value, 0x102030);
    assert_int_equal(theme.colors[THEME_HI_FG].kind, COLOR_KIND_PALETTE);
}

static void test_what_is_no_theme_is_refused(void **state)
{
    (void)state;
    struct theme theme;
    struct error error;
    assert_int_equal(theme_parse("\ntheme[title]=\"1 2 256\"", &theme, &error), STATUS_FAILED);
    assert_non_null(strstr(error.message, "line 2: title"));
    assert_int_equal(theme_parse("theme[title]=#12345", &theme, &error), STATUS_FAILED);
    assert_int_equal(theme_parse("[money]\nprice = 1\n", &theme, &error), STATUS_FAILED);
    assert_int_equal(theme_load("/dev/zero", &theme, &error), STATUS_FAILED);
}

static void test_colours_fall_back(void **state)
{
    (void)state;
    struct color pale_red = {COLOR_KIND_RGB, 0xf47272};
    assert_int_equal(color_reduce(pale_red, DEPTH_TRUE).value, 0xf47272);
    assert_int_equal(color_reduce(pale_red, DEPTH_256).value, 203);
    assert_int_equal(color_reduce(pale_red, DEPTH_16).value, 9);
    assert_int_equal(color_reduce(pale_red, DEPTH_8).value, 1);
    assert_int_equal(color_reduce(pale_red, DEPTH_NONE).kind, COLOR_KIND_DEFAULT);
    assert_int_equal(color_reduce((struct color){COLOR_KIND_RGB, 0x808080}, DEPTH_256).value, 244);
}

static bool is_same(struct color one, struct color other)
{
    return one.kind == other.kind && one.value == other.value;
}

/* At every depth all text can be seen, and so can the selection. */
static void expect_usable(const char *path)
{
    struct theme theme;
    struct error error;
    if (theme_load(path, &theme, &error) != STATUS_OK)
        fail_msg("%s", error.message);
    for (enum color_depth depth = DEPTH_NONE; depth <= DEPTH_TRUE; depth++) {
        struct appearance plain = theme_appearance(&theme, depth, STYLE_NORMAL, false);
        struct appearance selected = theme_appearance(&theme, depth, STYLE_NORMAL, true);
        assert_true(selected.is_reversed || !is_same(plain.background, selected.background));
        for (int i = 0; i < 2 * STYLE_COUNT; i++) {
            struct appearance appearance =
                theme_appearance(&theme, depth, (enum style)(i / 2), i % 2);
            if (appearance.foreground.kind != COLOR_KIND_DEFAULT &&
                is_same(appearance.foreground, appearance.background))
                fail_msg("%s: style %d is invisible at depth %d", path, i / 2, depth);
        }
    }
}

static size_t check_folder(const char *folder)
{
    char *pattern = memory_format("%s/*.theme", folder);
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++)
        expect_usable(found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
    return count;
}

static void test_our_six_themes_are_usable(void **state)
{
    (void)state;
    char *folder = memory_format("%s/../themes", getenv("TEST_SRCDIR"));
    assert_int_equal(check_folder(folder), 6);
    free(folder);
}

static void test_every_theme_of_btop_is_usable(void **state)
{
    (void)state;
    if (check_folder("/usr/share/btop/themes") == 0) {
        print_message("btop is not installed\n");
        skip();
    }
}

static struct color rgb(uint32_t value)
{
    return (struct color){COLOR_KIND_RGB, value};
}

static void test_the_default_theme_can_be_read_on_black_and_on_white(void **state)
{
    (void)state;
    static const enum style coloured[] = {STYLE_DIM,  STYLE_ACCENT,  STYLE_KEY,
                                          STYLE_GOOD, STYLE_WARNING, STYLE_DANGER};
    struct theme theme;
    theme_set_default(&theme);
    for (size_t i = 0; i < COUNT_OF(coloured); i++) {
        const struct color color =
            theme_appearance(&theme, DEPTH_TRUE, coloured[i], false).foreground;
        assert_int_equal(color.kind, COLOR_KIND_RGB);
        assert_true(color_contrast(color, rgb(0xffffff)) >= 3);
        assert_true(color_contrast(color, rgb(0x1e1e1e)) >= 3);
    }
    assert_int_equal(theme_appearance(&theme, DEPTH_8, STYLE_WARNING, false).foreground.value,
                     PALETTE_MAGENTA);
}

static void test_high_contrast_keeps_its_contrast_in_the_selected_row(void **state)
{
    (void)state;
    struct theme theme;
    struct error error;
    char *path = memory_format("%s/../themes/high-contrast.theme", getenv("TEST_SRCDIR"));
    assert_int_equal(theme_load(path, &theme, &error), STATUS_OK);
    for (enum style style = STYLE_NORMAL; style < STYLE_COUNT; style++) {
        const struct appearance selected = theme_appearance(&theme, DEPTH_TRUE, style, true);
        assert_true(color_contrast(selected.foreground, selected.background) >= 7);
    }
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_spelling_of_btop_is_read),
        cmocka_unit_test(test_what_is_no_theme_is_refused),
        cmocka_unit_test(test_colours_fall_back),
        cmocka_unit_test(test_our_six_themes_are_usable),
        cmocka_unit_test(test_the_default_theme_can_be_read_on_black_and_on_white),
        cmocka_unit_test(test_high_contrast_keeps_its_contrast_in_the_selected_row),
        cmocka_unit_test(test_every_theme_of_btop_is_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
