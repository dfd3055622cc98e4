#include <locale.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "check.h"
#include "output/listing.h"

static void assert_becomes(void (*add)(struct buffer *, const char *), const char *text,
                           const char *expected)
{
    struct buffer buffer = {0};
    add(&buffer, text);
    assert_string_equal(buffer_text(&buffer), expected);
    buffer_free(&buffer);
}

static void text_stays_text(void **state)
{
    (void)state;
    assert_becomes(text_add_safe, "a\033[2J\n\xC2\x9B\xFF é", "a?[2J??? é");
    assert_becomes(text_add_safe, (const char[]){'a', '\xE2', '\x80', '\xAE', 'b', 0}, "a?b");
    assert_becomes(text_add_shell_word, "gres/gpu=4", "gres/gpu=4");
    assert_becomes(text_add_shell_word, "it's $(x)", "'it'\\''s $(x)'");
    assert_becomes(text_add_json, "\"\\\n\xFFé\x7F", "\"\\\"\\\\\\u000a\\ufffdé\\u007f\"");
}

static void width_counts_columns(void **state)
{
    (void)state;
    assert_int_equal(text_width("化学"), 4);
    assert_int_equal(text_width("e\xCC\x81"), 1);
    assert_int_equal(text_fit("化学", 3), 3);
    assert_int_equal(text_wrap("one two three", 8), 7);
    assert_int_equal(text_wrap("unbroken", 3), 3);
}

static void assert_listed(enum output_format format, const char *expected)
{
    static const struct column columns[] = {{"name", "NAME", 0, NULL},
                                            {"count", "N", COLUMN_RIGHT, NULL},
                                            {"note", "NOTE", COLUMN_IF_FILLED, NULL}};
    static const char *const names[] = {"化学", "=1+1", "a|\"b\",\033"};
    char *printed = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);
    struct listing *listing = NULL;
    struct error error;
    assert_int_equal(listing_open(columns, 3, &(struct output_options){.format = format}, stream,
                                  NULL, &listing, &error),
                     STATUS_OK);
    for (size_t i = 0; i < 3; i++) {
        listing_text(listing, 0, names[i]);
        listing_count(listing, 1, i * 1000);
        listing_end_row(listing);
    }
    listing_close(listing);
    fclose(stream);
    assert_string_equal(printed, expected);
    free(printed);
}

static void listings_align_and_defuse(void **state)
{
    (void)state;
    assert_listed(OUTPUT_TABLE,
                  "NAME         N\n化学         0\n=1+1     1,000\na|\"b\",?  2,000\n");
    assert_listed(OUTPUT_PARSABLE, "name|count|note\n化学|0|\n=1+1|1000|\na?\"b\",?|2000|\n");
    assert_listed(OUTPUT_CSV, "name,count,note\n化学,0,\n'=1+1,1000,\n\"a|\"\"b\"\",?\",2000,\n");
}

static void dates_are_read_in_any_clear_spelling(void **state)
{
    (void)state;
    static const char *const clear[] = {"2026-07-31",    "2026/7/31",   "31 Jul 2026",
                                        "July 31, 2026", "31/07/2026",  "7/31/2026",
                                        "31.07.2026",    "31-jul-2026", "2026-07-31T00:00"};
    static const char *const refused[] = {"01/07/2026",  "2026-02-30",       "31/07/26",
                                          "2026-07-31x", "2026-07-31 25:00", ""};
    int64_t moment = 0;
    struct error error;
    for (size_t i = 0; i < sizeof clear / sizeof clear[0]; i++) {
        assert_int_equal(date_parse(clear[i], &moment, NULL, &error), STATUS_OK);
        assert_string_equal(date_time_text(moment).text, "2026-07-31T00:00:00");
    }
    for (size_t i = 0; i < sizeof refused / sizeof refused[0]; i++)
        assert_int_equal(date_parse(refused[i], &moment, NULL, &error), STATUS_FAILED);
}

static void a_day_may_have_23_hours(void **state)
{
    (void)state;
    int64_t starts = 0;
    int64_t ends = 0;
    struct error error;
    assert_int_equal(date_parse("2026-03-29", &starts, NULL, &error), STATUS_OK);
    assert_int_equal(date_parse_end("2026-03-29", &ends, &error), STATUS_OK);
    assert_int_equal(ends - starts, 23 * HOUR_SECONDS);
}

static void durations_follow_slurm(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"90", "1:30:00"},
                                           {"5:30", "5:30"},
                                           {"2:00:01", "2:00:01"},
                                           {"1-2", "1-02:00:00"},
                                           {"1-2:30", "1-02:30:00"}};
    int64_t seconds = 0;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        assert_true(duration_parse(cases[i][0], &seconds));
        assert_string_equal(duration_text(seconds).text, cases[i][1]);
    }
    assert_false(duration_parse("1:2:3:4", &seconds));
    assert_false(duration_parse("99999999999999999999", &seconds));
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(width_counts_columns),
        cmocka_unit_test(listings_align_and_defuse),
        cmocka_unit_test(dates_are_read_in_any_clear_spelling),
        cmocka_unit_test(a_day_may_have_23_hours),
        cmocka_unit_test(durations_follow_slurm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
