#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "check.h"
#include "journal/journal.h"

static struct buffer system_log;

/* In place of the C library's, under both names that a build may call it by. */
void syslog(int priority, const char *format, ...) PRINTF_LIKE(2, 3);
void __syslog_chk(int priority, int flag, const char *format, ...) PRINTF_LIKE(3, 4);

static void PRINTF_LIKE(1, 0) keep_message(const char *format, va_list values)
{
    char message[1024];
    vsnprintf(message, sizeof message, format, values);
    buffer_format(&system_log, "%s\n", message);
}

void syslog(int priority, const char *format, ...)
{
    (void)priority;
    va_list values;
    va_start(values, format);
    keep_message(format, values);
    va_end(values);
}

void __syslog_chk(int priority, int flag, const char *format, ...)
{
    (void)priority;
    (void)flag;
    va_list values;
    va_start(values, format);
    keep_message(format, values);
    va_end(values);
}

static struct buffer format_1(void)
{
    char *path = memory_format("%s/data/journal-format-1.jsonl", getenv("TEST_SRCDIR"));
    struct buffer text = {0};
    struct error error;
    assert_int_equal(file_read_text(path, 1 << 20, &text, &error), STATUS_OK);
    free(path);
    return text;
}

static void test_format_1_is_read_and_written(void **state)
{
    (void)state;
    struct buffer text = format_1();
    struct journal_entries entries = {0};
    entries_parse(&entries, text.bytes, text.length);
    assert_int_equal(entries.count, 5);
    assert_int_equal(entries.damaged_lines, 0);
    const struct journal_entry *items = entries.items;
    assert_string_equal(items[0].sudo_user, "ana");
    assert_int_equal(items[0].changes[0].old_minutes, UNLIMITED);
    assert_string_equal(change_brief_text(&items[0].changes[0]).text, "set to $1,000.00");
    assert_int_equal(items[1].changes[0].old_minutes, 9007199254740993U);
    assert_true(items[1].outcome == OUTCOME_FAILED && items[1].is_resolved_later);
    assert_int_equal(items[2].undoes, 1);
    assert_string_equal(items[3].changes[0].new_text, "CPU=1,GRES/gpu=8");
    assert_int_equal(items[4].outcome, OUTCOME_UNKNOWN);
    assert_int_equal(items[4].counters[1].used_seconds, 7260);
    assert_ptr_equal(entries_find_key(&entries, "lab", "ticket-7"), &items[0]);
    assert_null(entries_find_key(&entries, "other", "ticket-7"));

    for (size_t i = 0; i < entries.count; i++) {
        struct buffer line = {0};
        entry_format_intent(&items[i], &line);
        if (items[i].outcome == OUTCOME_APPLIED)
            entry_format_outcome(&items[i], &line);
        assert_non_null(strstr(text.bytes, line.bytes));
        buffer_free(&line);
    }
    entries_free(&entries);
    buffer_free(&text);
}

static void test_entries_numbered_past_2_to_the_53_are_read(void **state)
{
    (void)state;
    static const char text[] =
        "{\"version\":1,\"record\":\"intent\",\"entry\":\"9007199254740992\",\"time\":9,"
        "\"cluster\":\"lab\",\"id\":\"once\",\"action\":\"rollover\","
        "\"changes\":[{\"kind\":\"usage_reset\",\"holder\":\"chem\"}]}\n";
    struct journal_entries entries = {0};
    entries_parse(&entries, text, strlen(text));
    assert_non_null(entries_find_key(&entries, "lab", "once"));
    assert_int_equal(entries_next_number(&entries), 1);
    entries_free(&entries);
}

static void test_a_cut_at_any_byte_loses_only_that_line(void **state)
{
    (void)state;
    struct buffer text = format_1();
    size_t whole_intents = 0;
    const char *line = text.bytes;
    for (size_t length = 0; length < text.length; length++) {
        if (text.bytes[length] == '\n') {
            whole_intents += text_starts_with(line, "{\"version\":1,\"record\":\"intent\"");
            line = text.bytes + length + 1;
        }
        struct journal_entries entries = {0};
        entries_parse(&entries, text.bytes, length);
        assert_int_equal(entries.count, whole_intents);
        assert_in_range(entries.damaged_lines, 0, 1);
        entries_free(&entries);
    }
    buffer_free(&text);
}

static void test_an_entry_after_a_torn_line_is_whole_and_in_syslog(void **state)
{
    (void)state;
    char path[] = "/tmp/budgettop-journal-XXXXXX";
    int descriptor = mkstemp(path);
    struct buffer text = format_1();
    assert_true(file_write_all(descriptor, text.bytes, text.length - 20));
    close(descriptor);

    struct config *config = config_new();
    config->journal_path = path;
    config->timeout_seconds = 0;
    struct journal *journal = journal_open(config, NULL);
    struct journal *rival = journal_open(config, NULL);
    struct journal_entries entries = {0};
    struct error error;
    assert_int_equal(journal_lock(journal, &error), STATUS_OK);
    assert_int_equal(journal_lock(rival, &error), STATUS_FAILED);
    assert_non_null(
        strstr(error.message, text_short("(test_journal, process %d) has held", getpid()).text));
    assert_int_equal(journal_read(journal, &entries, &error), STATUS_OK);
    struct journal_entry entry = entries.items[1];
    entry.number = entries_next_number(&entries);
    entry.reason = "two\nlines \xff";
    assert_int_equal(journal_add_intent(journal, &entry, &error), STATUS_OK);
    entries_free(&entries);

    assert_int_equal(journal_read(rival, &entries, &error), STATUS_OK);
    assert_int_equal(entries.count, 5);
    assert_int_equal(entries.damaged_lines, 1);
    assert_true(text_starts_with(entries.items[4].reason, "two\nlines "));
    entries_free(&entries);

    /* Syslog has a whole line for each of the move's two changes. */
    entries_parse(&entries, buffer_text(&system_log), system_log.length);
    assert_int_equal(entries.count, 2);
    assert_string_equal(entries.items[1].changes[0].holder, "qos:grant");
    buffer_free(&system_log);
    struct source simulated = {.is_simulated = true};
    struct journal *pretence = journal_open(config, &simulated);
    assert_int_equal(journal_add_intent(pretence, &entries.items[0], &error), STATUS_OK);
    assert_int_equal(journal_add_outcome(pretence, &entries.items[0], &error), STATUS_OK);
    assert_int_equal(system_log.length, 0);
    entries_free(&entries);
    journal_close(pretence);
    journal_close(journal);
    journal_close(rival);
    config_free(config);
    buffer_free(&text);
    unlink(path);
    unlink(text_short("%s.index", path).text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_format_1_is_read_and_written),
        cmocka_unit_test(test_entries_numbered_past_2_to_the_53_are_read),
        cmocka_unit_test(test_a_cut_at_any_byte_loses_only_that_line),
        cmocka_unit_test(test_an_entry_after_a_torn_line_is_whole_and_in_syslog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
