#include "check.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "output/listing.h"

#define LONG_NAME "a-name-that-is-much-longer-than-one-block"

enum {
    NAME,
    COUNT,
    COST,
    REMARK,
    HELD_ROWS = 100000,
};

static const struct column columns[] = {
    [NAME] = {"name", "NAME", 0, NULL},
    [COUNT] = {"count", "COUNT", COLUMN_RIGHT, NULL},
    [COST] = {"cost", "COST", COLUMN_RIGHT, NULL},
    [REMARK] = {"remark", "REMARK", COLUMN_IF_FILLED | COLUMN_NOT_FLAT | COLUMN_NOT_JSON, NULL},
};

/* The caller frees it. */
static char *printed(enum output_format format, void (*add_rows)(struct listing *))
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = memory_require(open_memstream(&text, &length));
    struct json_writer json = {0};
    if (format == OUTPUT_JSON) {
        json_begin_document(&json, stream);
        json_begin_array(&json, "rows");
    }
    struct output_options options = {.format = format};
    struct listing *listing = NULL;
    struct error error;
    assert_int_equal(
        listing_open(columns, COUNT_OF(columns), &options, stream, &json, &listing, &error),
        STATUS_OK);
    add_rows(listing);
    listing_close(listing);
    if (format == OUTPUT_JSON) {
        json_end_array(&json);
        json_end_document(&json);
    }
    assert_int_equal(fclose(stream), 0);
    return text;
}

static void add_awkward_rows(struct listing *listing)
{
    listing_text(listing, NAME, LONG_NAME);
    listing_count(listing, COUNT, 1000);
    listing_decimal(listing, COST, &(struct decimal){123456789, 2, true, '$', 0});
    listing_end_row(listing);
    listing_text(listing, NAME, "a|\"b\",\\\n\u754c");
    listing_decimal(listing, COST, &(struct decimal){5, 2, true, 0, '*'});
    listing_end_row(listing);
    listing_text(listing, NAME, " =sum");
    listing_count(listing, COUNT, 0);
    listing_absent(listing, COST, "none");
    listing_end_row(listing);
}

static void each_format_spells_cells_its_own_way(void **state)
{
    (void)state;
    static const char *const expected[] = {
        [OUTPUT_TABLE] = "NAME                                       COUNT           COST\n"
                         "a-name-that-is-much-longer-than-one-block  1,000  $1,234,567.89\n"
                         "a|\"b\",\\?\u754c                                                0.05*\n"
                         " =sum                                          0           none\n",
        [OUTPUT_PARSABLE] = "name|count|cost\n" LONG_NAME "|1000|1234567.89\n"
                            "a?\"b\",\\?\u754c||0.05\n =sum|0|none\n",
        [OUTPUT_CSV] = "name,count,cost\n" LONG_NAME ",1000,1234567.89\n"
                       "\"a|\"\"b\"\",\\?\u754c\",,0.05\n' =sum,0,none\n",
        [OUTPUT_JSON] =
            "{\n  \"version\": 1,\n  \"rows\": [\n"
            "    {\"name\": \"" LONG_NAME "\", \"count\": 1000, \"cost\": \"1234567.89\"},\n"
            "    {\"name\": \"a|\\\"b\\\",\\\\\\u000a\u754c\", \"count\": null, \"cost\": "
            "\"0.05\"},\n"
            "    {\"name\": \" =sum\", \"count\": 0, \"cost\": null}\n  ]\n}\n",
    };
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    for (size_t format = 0; format < COUNT_OF(expected); format++) {
        char *text = printed((enum output_format)format, add_awkward_rows);
        assert_string_equal(text, expected[format]);
        free(text);
    }
}

static void add_many_rows(struct listing *listing)
{
    for (int row = 0; row < HELD_ROWS; row++) {
        listing_text(listing, NAME, "a");
        listing_end_row(listing);
    }
    listing_text(listing, NAME, "b");
    listing_count(listing, COUNT, UINT64_MAX);
    listing_text(listing, REMARK, "late");
    listing_end_row(listing);
    listing_count(listing, COUNT, 7);
    listing_end_row(listing);
}

static void a_long_table_widens_for_a_late_cell(void **state)
{
    (void)state;
    char *text = printed(OUTPUT_TABLE, add_many_rows);
    const size_t start = strlen("NAME  COUNT  COST  REMARK\n") + HELD_ROWS * strlen("a\n");
    assert_true(strlen(text) > start);
    assert_string_equal(text + start, "b     18,446,744,073,709,551,615        late\n"
                                      "                               7\n");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_spells_cells_its_own_way),
        cmocka_unit_test(a_long_table_widens_for_a_late_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
