#include "check.h"
#include "cluster/json.h"
#include "query/burndown.h"
#include "query/cloud.h"
#include "query/doctor/findings.h"
#include "query/last_change.h"
#include "query/recent_use.h"

#define QUOTE "{\"date\":\"\",\"region\":\"r\",\"cost\":\"0.00\",\"instances\":[]}"

/* As format 1 of recordings has them: zeroes and empty lists are written out. */
static void test_answers_keep_their_json(void **state)
{
    (void)state;
    static const struct {
        const struct query *query;
        const char *json;
    } cases[] = {
        {&query_recent_use, "{\"starts\":1,\"ends\":2,\"has_users\":false,\"burns\":[{\"holder\":"
                            "\"chem\",\"tres\":\"cpu\",\"use\":[9,1,0,1]}]}"},
        {&query_burndown, "{\"tres\":\"cpu\",\"starts\":1,\"days\":[0,7],\"spenders\":[{\"holder\":"
                          "\"chem/ana\",\"seconds\":7}]}"},
        {&query_last_changes, "[{\"holder\":\"chem\",\"tres\":\"cpu\",\"time\":1,\"new_minutes\":"
                              "\"18446744073709551615\",\"brief\":\"cleared\"}]"},
        {&query_cloud,
         "{\"jobs\":0,\"requested_memory_jobs\":0,\"unpriced_jobs\":0,\"failed_left_out\":0,"
         "\"tres\":\"cpu\",\"charged_minutes\":\"0\",\"aws\":" QUOTE ",\"azure\":" QUOTE "}"},
        {&query_findings, "[]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct query_answer answer;
        struct error error;
        struct buffer json = {0};
        assert_int_equal(query_parse(cases[i].query, cases[i].json, &answer, &error), STATUS_OK);
        json_add_and_delete(row_to_json(cases[i].query->schema, answer.value, NULL), &json);
        assert_string_equal(buffer_text(&json), cases[i].json);
        buffer_free(&json);
        query_answer_free(cases[i].query, &answer);
    }
}

static void test_a_damaged_answer_fails_and_is_blank(void **state)
{
    (void)state;
    static const char *const cases[] = {"", "[]", "{\"tres\":\"cpu\",\"days\":[1,\"x\"]}",
                                        "{\"tres\":\"cpu\",\"starts\":-1,\"days\":[1]}"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct query_answer answer;
        struct error error;
        assert_int_equal(query_parse(&query_burndown, cases[i], &answer, &error), STATUS_FAILED);
        const struct burndown_answer *past = answer.value;
        assert_string_equal(past->tres, "");
        assert_int_equal(past->use.day_count, 0);
        query_answer_free(&query_burndown, &answer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_answers_keep_their_json),
        cmocka_unit_test(test_a_damaged_answer_fails_and_is_blank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
