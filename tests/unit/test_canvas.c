/* The canvas and the widgets on it. */
#include <locale.h>

#include "check.h"
#include "ui/frame/key.h"
#include "ui/widgets/editor.h"
#include "ui/widgets/table.h"

/* Frees the canvas. */
static void expect_picture(struct canvas *canvas, const char *picture)
{
    struct buffer text = {0};
    canvas_add_text(canvas, &text);
    assert_string_equal(buffer_text(&text), picture);
    buffer_free(&text);
    canvas_free(canvas);
}

static void expect_line(int width, const char *text, const char *picture)
{
    struct canvas *canvas = canvas_new(width, 1, false);
    struct pen pen = pen_at(canvas, canvas_area(canvas), 0);
    pen_text(&pen, STYLE_NORMAL, text);
    expect_picture(canvas, picture);
}

static void test_hostile_text_stays_text(void **state)
{
    (void)state;
    expect_line(20, "a\033[2Jb\n\t\xc2\x9b\xff", "a?[2Jb????\n");
    expect_line(20, "\xcc\x81x", "x\n");
}

static void test_text_is_never_cut_inside_a_figure(void **state)
{
    (void)state;
    for (int width = 7; width <= 14; width++)
        expect_line(width, "over $1,250.00 now", "over $…\n");
    expect_line(15, "over $1,250.00 now", "over $1,250.00…\n");
}

static void test_wide_and_combining_characters_keep_their_columns(void **state)
{
    (void)state;
    expect_line(4, "e\xcc\x81世x", "e\xcc\x81世x\n");
    expect_line(4, "世界人", "世…\n");
    struct canvas *canvas = canvas_new(6, 1, false);
    struct pen pen = pen_at(canvas, canvas_area(canvas), 0);
    pen_text(&pen, STYLE_NORMAL, "世界人");
    canvas_fill(canvas, (struct rect){1, 0, 2, 1}, STYLE_NORMAL, "-");
    expect_picture(canvas, " -- 人\n");
}

static void expect_bar(struct bar bar, const char *picture)
{
    struct canvas *canvas = canvas_new(10, 1, true);
    struct pen pen = pen_at(canvas, canvas_area(canvas), 0);
    widget_bar(&pen, 10, bar);
    expect_picture(canvas, picture);
}

static void test_a_bar_is_empty_or_full_only_if_the_budget_is(void **state)
{
    (void)state;
    expect_bar((struct bar){0}, "..........\n");
    expect_bar((struct bar){.spent = 0.0001}, "#.........\n");
    expect_bar((struct bar){.spent = 0.9999}, "#########.\n");
    expect_bar((struct bar){.spent = 7, .tick = 0.5}, "##########\n");
    expect_bar((struct bar){.spent = 0.2, .promised = 0.2, .tick = 0.75}, "##++...|..\n");
    expect_bar((struct bar){.spent = 0.2, .is_blocked = true}, "##xxxxxxxx\n");
}

static void fill_row(const void *context, size_t position, struct table_row *row)
{
    table_set(row, 0, STYLE_NORMAL, "%s", ((const char *const *)context)[position]);
    table_set(row, 1, STYLE_NORMAL, "%s", position == 0 ? "1,000.00" : "5.00");
    table_set(row, 2, STYLE_NORMAL, "12%%");
}

static const char *row_key(const void *context, size_t position)
{
    return ((const char *const *)context)[position];
}

static struct table_model model_of(const char *const *names, size_t count)
{
    static const struct table_column columns[] = {{"NAME", TABLE_TEXT, .min_width = 5},
                                                  {"LEFT", TABLE_FIGURE, .drop_rank = 1},
                                                  {"USED", TABLE_FIGURE, .drop_rank = 0}};
    return (struct table_model){.columns = columns,
                                .column_count = COUNT_OF(columns),
                                .row_count = count,
                                .context = (const void *)names,
                                .fill = fill_row,
                                .key = row_key};
}

static void expect_table(int width, const char *picture)
{
    struct table_model model = model_of((const char *[]){"chemistry", "化学"}, 2);
    struct table table = {0};
    struct canvas *canvas = canvas_new(width, 3, false);
    table_draw(&table, &model, canvas, canvas_area(canvas));
    expect_picture(canvas, picture);
    table_free(&table);
}

static void test_a_table_cuts_names_and_drops_columns_but_no_digits(void **state)
{
    (void)state;
    expect_table(40, " NAME           LEFT  USED\n chemistry  1,000.00   12%\n"
                     " 化学           5.00   12%\n");
    expect_table(23, " NAME       LEFT  USED\n chem…  1,000.00   12%\n 化学       5.00   12%\n");
    expect_table(22, " NAME       USED\n chemistry   12%\n 化学        12%\n");
}

static void test_a_selection_follows_its_key(void **state)
{
    (void)state;
    struct table table = {0};
    struct table_model model = model_of((const char *[]){"a", "b", "c"}, 3);
    table_act(&table, &model, ACTION_LAST);
    model = model_of((const char *[]){"c", "a", "b"}, 3);
    table_follow(&table, &model);
    assert_int_equal(table.selected, 0);
    model = model_of((const char *[]){"a", "b"}, 2);
    table_follow(&table, &model);
    assert_string_equal(table.selected_key, "a");
    table_free(&table);
}

static void test_the_editor_works_in_characters_and_has_a_limit(void **state)
{
    (void)state;
    struct editor editor;
    editor_set(&editor, "one 世界");
    editor_press(&editor, PRESS_LEFT);
    editor_press(&editor, PRESS_BACKSPACE);
    editor_press(&editor, 0xe9);
    assert_string_equal(editor.text, "one é界");
    editor_press(&editor, CONTROL_KEY('W'));
    assert_string_equal(editor.text, "one 界");
    assert_false(editor_press(&editor, PRESS_ESCAPE));
    for (int i = 0; i < EDITOR_MAX_BYTES; i++)
        editor_press(&editor, 0x754c);
    assert_int_equal(text_width(editor.text), 4 + (EDITOR_MAX_BYTES - 4) / 3 * 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hostile_text_stays_text),
        cmocka_unit_test(test_text_is_never_cut_inside_a_figure),
        cmocka_unit_test(test_wide_and_combining_characters_keep_their_columns),
        cmocka_unit_test(test_a_bar_is_empty_or_full_only_if_the_budget_is),
        cmocka_unit_test(test_a_table_cuts_names_and_drops_columns_but_no_digits),
        cmocka_unit_test(test_a_selection_follows_its_key),
        cmocka_unit_test(test_the_editor_works_in_characters_and_has_a_limit),
    };
    return setlocale(LC_CTYPE, "C.UTF-8") ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
