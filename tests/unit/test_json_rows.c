#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "check.h"
#include "http/json_rows.h"

static void add_json(struct buffer *seen, const cJSON *tree)
{
    char *text = cJSON_PrintUnformatted(tree);

    buffer_add_text(seen, text);
    cJSON_free(text);
}

static enum status note_row(void *context, const char *key, const cJSON *row, struct error *error)
{
    if (cJSON_IsFalse(row)) {
        error_format(error, "the visitor gave up");
        return STATUS_FAILED;
    }
    if (key)
        buffer_format(context, "%s=", key);
    add_json(context, row);
    buffer_add_char(context, ' ');
    return STATUS_OK;
}

static bool has_m5(void *context, const char *key, const char *text)
{
    (void)context;
    (void)key;
    return strstr(text, "\"type\":\"m5\"") != NULL;
}

static const struct json_rows_path paths[] = {
    {"rows", note_row, NULL},
    {"terms.OnDemand", note_row, NULL},
    {"terms.Reserved", NULL, NULL},
    {"products", note_row, has_m5},
};

/* The rows and then the remainder, or only the message of a failure. */
static char *split(const char *text, size_t length, size_t step)
{
    struct buffer seen = {0};
    struct json_rows *rows = json_rows_new(paths, COUNT_OF(paths), &seen);
    enum status status = STATUS_OK;
    struct error error;
    cJSON *remainder = NULL;

    for (size_t at = 0; at < length && status == STATUS_OK; at += step)
        status = json_rows_feed(rows, text + at, length - at < step ? length - at : step, &error);
    if (status == STATUS_OK && json_rows_finish(rows, &remainder, &error) == STATUS_OK) {
        add_json(&seen, remainder);
    } else {
        buffer_truncate(&seen, 0);
        buffer_add_text(&seen, error.message);
    }
    cJSON_Delete(remainder);
    json_rows_free(rows);
    return buffer_take(&seen);
}

static void assert_splits(const char *text, const char *expected)
{
    for (size_t step = 1; step <= strlen(text) + 1; step++) {
        char *seen = split(text, strlen(text), step);

        assert_string_equal(seen, expected);
        free(seen);
    }
}

static void rows_are_handed_over_and_the_rest_is_kept(void **state)
{
    (void)state;
    assert_splits(
        "\xEF\xBB\xBF{\r\n \"meta\": {\"rows\": [0]},\n \"rows\": [1, {\"a\": [2, 3]}, "
        "\"],\\\"\\\\\"],"
        " \"next\": null}\n",
        "1 {\"a\":[2,3]} \"],\\\"\\\\\" {\"meta\":{\"rows\":[0]},\"rows\":[],\"next\":null}");
    assert_splits("{\"rows\": [ ]}", "{\"rows\":[]}");
    assert_splits("{\"rows\": null}", "{\"rows\":null}");
    assert_splits("[{\"rows\": [1]}]", "[{\"rows\":[1]}]");
}

static void members_come_with_their_keys(void **state)
{
    (void)state;
    assert_splits("{\"terms\": {\"Reserved\": {\"x\": {\"y\": \"}\"}}, \"OnDemand\": "
                  "{\"a:\\u0041\": {\"b\": 1}, \"c\": 2}}}",
                  "a:A={\"b\":1} c=2 {\"terms\":{\"Reserved\":{},\"OnDemand\":{}}}");
    assert_splits("{\"products\": {\"a\": {\"type\" : \"c5\"}, \"b\": {\"type\" : \"m5\"}}}",
                  "b={\"type\":\"m5\"} {\"products\":{}}");
}

static void what_a_double_cannot_hold_becomes_a_string(void **state)
{
    (void)state;
    assert_splits("{\"rows\": [inf, Infinity, -inf, NaN, -nan, \"inf 1\"]}",
                  "\"inf\" \"inf\" \"-inf\" \"nan\" \"nan\" \"inf 1\" {\"rows\":[]}");
    assert_splits("{\"rows\": [9007199254740993, -9223372036854771712, 18446744073709551615.0, "
                  "0.12345678901234567891]}",
                  "\"9007199254740993\" \"-9223372036854771712\" \"18446744073709551615.0\" "
                  "0.12345678901234568 {\"rows\":[]}");
}

static void bad_documents_are_refused(void **state)
{
    static const char *const malformed[] = {
        "{\"rows\": [1,]}",   "{\"rows\": [,1]}",  "{\"rows\": [1 2]}",  "{\"rows\": [1}}",
        "{\"rows\": [{}{}]}", "{\"rows\": [bad]}", "{\"rows\": {1: 2}}", "{\"rows\": {\"a\"}}",
        "{\"a\" 1}",          "{\"a\": #}",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_splits(malformed[i], "the JSON is malformed");
    assert_splits(" \n", "it is empty, not JSON");
    assert_splits("<html>", "it is an HTML or XML page, not JSON");
    assert_splits("Authentication failure", "it is not JSON");
    assert_splits("{} {}", "more text follows the end of the JSON");
    assert_splits("{\"rows\": [1, false, 2]}", "the visitor gave up");
}

static void a_cut_is_noticed_wherever_it_falls(void **state)
{
    static const char whole[] = "{\"rows\": [{\"a\": \"x\\\"}\"}, 12], \"errors\": []}";

    (void)state;
    for (size_t length = 1; length < strlen(whole); length++) {
        char *seen = split(whole, length, length);

        assert_string_equal(seen, text_short("the JSON is cut short after %zu bytes", length).text);
        free(seen);
    }
}

static void assert_repetition_gives(const char *start, const char *unit, size_t count,
                                    const char *expected)
{
    struct buffer text = {0};

    buffer_add_text(&text, start);
    for (size_t i = 0; i < count; i++)
        buffer_add_text(&text, unit);

    char *seen = split(text.bytes, text.length, 1 << 16);
    assert_non_null(strstr(seen, expected));
    free(seen);
    buffer_free(&text);
}

static void size_and_depth_are_limited(void **state)
{
    static const char filler[] = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
    size_t too_many = JSON_ROW_MAX_BYTES / (sizeof filler - 1) + 1;

    (void)state;
    assert_repetition_gives("", "[", JSON_MAX_DEPTH, "cut short");
    assert_repetition_gives("", "[", JSON_MAX_DEPTH + 1, "nested more than 64 deep");
    assert_repetition_gives("{\"rows\": [\"", filler, too_many, "larger than 16 MiB");
    assert_repetition_gives("{\"other\": \"", filler, too_many, "larger than 16 MiB");
    assert_repetition_gives("{\"terms\": {\"Reserved\": [\"", filler, too_many, "cut short");
    assert_repetition_gives("{\"rows\": [[", "0,", JSON_ROW_MAX_VALUES + 1, "1,000,000 values");
    assert_repetition_gives("[", "1", 1000, "malformed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_handed_over_and_the_rest_is_kept),
        cmocka_unit_test(members_come_with_their_keys),
        cmocka_unit_test(what_a_double_cannot_hold_becomes_a_string),
        cmocka_unit_test(bad_documents_are_refused),
        cmocka_unit_test(a_cut_is_noticed_wherever_it_falls),
        cmocka_unit_test(size_and_depth_are_limited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
