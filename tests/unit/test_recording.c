/* What is written is what is read, whatever befalls the file. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "check.h"
#include "cluster/json.h"
#include "recording/anonymise.h"
#include "recording/timeline.h"
#include "recording/writer.h"
#include "support/fixture.h"
#include "support/simulated.h"

#define STARTED 1798200000
#define HEADER "{\"format\":\"budgettop recording\",\"version\":1,\"started\":1798200000}\n"
#define OPENING HEADER "[0,\"source\",{}]\n[0,\"frame\",{}]\n"
#define POLLS 120

static char folder[] = "/tmp/budgettop-recording-XXXXXX";
static char *path;

static struct writer *open_writer(void)
{
    struct config *config = config_new();
    struct writer *writer = NULL;
    struct error error;

    assert_int_equal(writer_open(path, STARTED, &writer, &error), STATUS_OK);
    writer_add_source(writer, 0, "live", config);
    config_free(config);
    return writer;
}

static struct recording *close_and_open(struct writer *writer, int64_t time_ms)
{
    struct recording *recording = NULL;
    struct error error;

    assert_int_equal(writer_close(writer, time_ms, &error), STATUS_OK);
    assert_int_equal(recording_open(path, &recording, &error), STATUS_OK);
    assert_string_equal(recording->flaw.text, "");
    return recording;
}

static enum status parse(const char *bytes, size_t length, struct recording **recording,
                         struct error *error)
{
    struct buffer content = {0};

    buffer_add(&content, bytes, length);
    return recording_parse(&content, "it", recording, error);
}

/* By the JSON of whole snapshots, which owes nothing to the code for differences. */
static void assert_shows(struct recording *recording, size_t position,
                         const struct snapshot *expected)
{
    struct snapshot *found = NULL;
    struct error error;

    assert_int_equal(recording_snapshot(recording,
                                        recording_active_records(recording, position).snapshot,
                                        &found, &error),
                     STATUS_OK);

    cJSON *left = snapshot_to_json(found);
    cJSON *right = snapshot_to_json(expected);
    struct buffer texts[2] = {0};

    record_add_json(&texts[0], left);
    record_add_json(&texts[1], right);
    assert_string_equal(texts[0].bytes, texts[1].bytes);
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    cJSON_Delete(left);
    cJSON_Delete(right);
    snapshot_release(found);
}

static void every_poll_comes_back_in_any_order(void **state)
{
    struct source *demo = simulated_demo(2, STARTED);
    struct writer *writer = open_writer();
    struct snapshot *polls[POLLS];
    size_t frames = 0;

    (void)state;
    for (int64_t i = 0; i < POLLS; i++) {
        if (i == POLLS / 2)
            simulated_set_limit(demo, "medicine", "billing", UNLIMITED);
        sandbox_advance(demo, i % 2 == 0 ? 5 : HOUR_SECONDS);
        polls[i] = simulated_read(demo);
        writer_add_snapshot(writer, i, polls[i]);
        writer_add_snapshot(writer, i, polls[i]);
    }

    struct recording *recording = close_and_open(writer, POLLS);

    for (size_t i = 0; i < recording->record_count; i++)
        frames += recording->records[i].kind == RECORD_FRAME;
    assert_in_range(frames, 2, POLLS / 10);
    for (size_t i = 0; i < POLLS; i++) {
        const size_t poll = i * 7 % POLLS;
        size_t position = 0;

        while (recording->records[position].time_ms <= (int64_t)poll)
            position++;
        assert_shows(recording, position, polls[poll]);
        snapshot_release(polls[poll]);
    }
    recording_free(recording);
    source_close(demo);
}

static const char *const awkward_snapshots[] = {
    "{'holders':[{'account':'a','counters':[{'tres':'cpu','limit_minutes':'18446744073709551614',"
    "'used_seconds':'9007199254740993'}]},{'account':'c'}],'nodes':[{'name':'x'},{'name':'y'}]}",
    "{'holders':[{'account':'a','counters':[{'tres':'cpu','limit_minutes':'18446744073709551614',"
    "'used_seconds':'9007199254740994','running_seconds':7}]},{'account':'b'}],"
    "'nodes':[{'name':'y'},{'name':'x'}],'jobs':[{'id':1,'phase':'running','name':'\\u001b[2J\\n'}]"
    "}",
    "{'cluster':{'taken_at':9},'holders':[{'account':'a','counters':[{'tres':'cpu',"
    "'limit_minutes':'18446744073709551614','running_seconds':'18446744073709551615'}]}],"
    "'jobs':[{'id':1,'phase':'running','elapsed_seconds':2}]}",
    "{}",
};

static struct recording *record_awkward_snapshots(struct snapshot **snapshots)
{
    struct writer *writer = open_writer();

    for (size_t i = 0; i < COUNT_OF(awkward_snapshots); i++) {
        snapshots[i] = fixture_snapshot(awkward_snapshots[i]);
        writer_add_snapshot(writer, 0, snapshots[i]);
    }
    return close_and_open(writer, 0);
}

static void a_file_cut_at_any_byte_plays_up_to_the_cut(void **state)
{
    struct snapshot *snapshots[COUNT_OF(awkward_snapshots)];
    struct buffer content = {0};
    struct error error;
    size_t lines = 0;

    (void)state;
    recording_free(record_awkward_snapshots(snapshots));
    assert_int_equal(file_read_text(path, 10000, &content, &error), STATUS_OK);
    for (size_t length = 0; length < content.length; lines += content.bytes[length++] == '\n') {
        struct recording *cut = NULL;

        if (parse(content.bytes, length, &cut, &error) != STATUS_OK) {
            assert_in_range(lines, 0, 2);
            assert_non_null(strstr(error.message, "is cut short before its first frame"));
            continue;
        }
        assert_string_equal(cut->flaw.text, "is cut short");
        assert_shows(cut, cut->record_count, snapshots[lines - 3]);
        recording_free(cut);
    }
    assert_int_equal(lines, 3 + COUNT_OF(snapshots));
    for (size_t i = 0; i < COUNT_OF(snapshots); i++)
        snapshot_release(snapshots[i]);
    buffer_free(&content);
}

static void the_file_is_private_and_never_replaces_another(void **state)
{
    struct writer *writer = open_writer();
    struct writer *second = NULL;
    struct stat facts;
    struct error error;

    (void)state;
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
    assert_int_equal(writer_open(path, STARTED, &second, &error), STATUS_FAILED);
    assert_non_null(strstr(error.message, "never replaces"));
    assert_int_equal(writer_close(writer, 0, &error), STATUS_OK);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(symlink("elsewhere", path), 0);
    assert_int_equal(writer_open(path, STARTED, &second, &error), STATUS_FAILED);
}

static void assert_refused(const char *content, const char *cause)
{
    struct recording *recording = NULL;
    struct error error;

    assert_int_equal(parse(content, strlen(content), &recording, &error), STATUS_FAILED);
    assert_non_null(strstr(error.message, cause));
}

static struct recording *parsed(const char *content)
{
    struct recording *recording = NULL;
    struct error error;

    assert_int_equal(parse(content, strlen(content), &recording, &error), STATUS_OK);
    return recording;
}

static void other_files_are_refused_with_the_cause(void **state)
{
    (void)state;
    assert_refused("holder,budget\n", "is not a budgettop recording");
    assert_refused("{\"version\": 2, \"width\": 80}\n", "is not a budgettop recording");
    assert_refused("{\"format\":\"budgettop recording\",\"version\":2}\n", "a later budgettop");
    assert_refused(HEADER "[0,\"frame\",{}]\n", "is damaged at line 2");
    assert_refused(HEADER "[0,\"source\",{}]\n[0,\"change\",{}]\n", "is damaged at line 3");
}

static void an_edited_file_and_later_kinds_of_line_are_read(void **state)
{
    struct recording *recording =
        parsed("\xEF\xBB\xBF" OPENING "\r\n[5, \"caption\", {\"text\": \"Hello\"}]\r\n"
               "[6,\"hologram\",[]]\n[1,\"end\",{}]\r\n");

    (void)state;
    assert_string_equal(recording->flaw.text, "");
    assert_int_equal(recording->record_count, 4);
    assert_string_equal(recording->records[2].name, "Hello");
    assert_int_equal(recording->records[3].time_ms, 5);
    recording_free(recording);
}

static void damage_is_named_and_a_later_frame_mends_it(void **state)
{
    struct recording *recording =
        parsed(OPENING "[1,\"change\",{\"holders\":[3]}]\n[2,\"frame\",{}]\nrubbish\n");
    struct snapshot *snapshot = NULL;
    struct error error;

    (void)state;
    assert_string_equal(recording->flaw.text, "is damaged at line 6");
    assert_int_equal(recording_snapshot(recording, &recording->records[2], &snapshot, &error),
                     STATUS_FAILED);
    assert_non_null(strstr(error.message, "damaged at line 4: holders"));
    assert_int_equal(recording_snapshot(recording, &recording->records[3], &snapshot, &error),
                     STATUS_OK);
    snapshot_release(snapshot);
    recording_free(recording);
}

static void idle_hours_pass_in_seconds_and_steps_take_in_the_outcome(void **state)
{
    struct recording *recording =
        parsed(OPENING "[1000,\"action\",{}]\n[1400,\"change\",{}]\n"
                       "[1804000,\"change\",{}]\n[3604000,\"action\",{}]\n"
                       "[3604200,\"action\",{}]\n");
    struct timeline timeline;

    (void)state;
    timeline_open(&timeline, recording);
    assert_int_equal(timeline.first_position, 2);
    assert_int_equal(timeline.play_ms[3], 1400);
    assert_int_equal(timeline.play_ms[4], 4750);
    assert_int_equal(timeline.length_ms, 5700);
    assert_int_equal(timeline_position_at(&timeline, 4750), 5);
    assert_int_equal(timeline_recorded_at(&timeline, 5, 4750), STARTED + 1804);
    assert_int_equal(timeline_next(&timeline, 2, RECORD_ACTION, 1), 4);
    assert_int_equal(timeline_next(&timeline, 4, RECORD_ACTION, 1), 6);
    assert_int_equal(timeline_next(&timeline, 6, RECORD_ACTION, -1), 4);
    assert_int_equal(timeline_next(&timeline, 4, RECORD_ACTION, -1), 2);
    timeline_close(&timeline);
    recording_free(recording);
}

static void bytes_that_are_not_utf8_are_replaced(void **state)
{
    struct writer *writer = open_writer();
    struct snapshot *snapshot = fixture_snapshot(
        "{'jobs':[{'id':1,'name':'a\x9bz \xc2\x9b \xc3\xa9 \xed\xa0\x80 \xe2\x82'}]}");
    struct buffer file = {0};
    struct error error;

    (void)state;
    writer_add_snapshot(writer, 0, snapshot);
    writer_add_answer(writer, 0, "log", false, "{\"reason\":\"\xff\"}");
    writer_add_caption(writer, 0, "\x9b");
    recording_free(close_and_open(writer, 0));
    assert_int_equal(file_read_text(path, 1 << 20, &file, &error), STATUS_OK);
    assert_non_null(strstr(file.bytes, "a\\ufffdz \\u009b \xc3\xa9 \\ufffd\\ufffd\\ufffd \\ufffd"));
    assert_true(text_is_utf8(file.bytes));
    buffer_free(&file);
    snapshot_release(snapshot);
}

static void a_failed_write_names_nobody_once_anonymised(void **state)
{
    struct recording *recording =
        parsed(OPENING "[0,\"view\",{\"view\":{\"dialog\":{\"stage\":\"failure\",\"lines\":"
                       "[{\"text\":\"zoe on head7 has held the journal\"}]}}}]\n");
    struct buffer copy = {0};
    struct error error;

    (void)state;
    assert_int_equal(anonymise_recording(recording, KEEP_NO_NOTES, &copy, &error), STATUS_OK);
    assert_non_null(strstr(copy.bytes, "[{\"text\":\"the cause is withheld\"}]"));
    buffer_free(&copy);
    recording_free(recording);
}

static int remove_file(void **state)
{
    (void)state;
    return unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_poll_comes_back_in_any_order, remove_file),
        cmocka_unit_test_teardown(a_file_cut_at_any_byte_plays_up_to_the_cut, remove_file),
        cmocka_unit_test_teardown(the_file_is_private_and_never_replaces_another, remove_file),
        cmocka_unit_test_teardown(bytes_that_are_not_utf8_are_replaced, remove_file),
        cmocka_unit_test(a_failed_write_names_nobody_once_anonymised),
        cmocka_unit_test(other_files_are_refused_with_the_cause),
        cmocka_unit_test(an_edited_file_and_later_kinds_of_line_are_read),
        cmocka_unit_test(damage_is_named_and_a_later_frame_mends_it),
        cmocka_unit_test(idle_hours_pass_in_seconds_and_steps_take_in_the_outcome),
    };

    path = memory_format("%s/session.jsonl", (char *)memory_require(mkdtemp(folder)));

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    free(path);
    return failures + (rmdir(folder) != 0);
}
