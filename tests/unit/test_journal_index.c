#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "check.h"
#include "journal/index/packed.h"
#include "journal/index/sqlite.h"
#include "journal/journal.h"

#define PAGE_BYTES 4096
#define DAY 86400

/* In place of the C library's, under both names that a build may call it by. */
void syslog(int priority, const char *format, ...);
void __syslog_chk(int priority, int flag, const char *format, ...);
static size_t syslog_count;

void syslog(int priority, const char *format, ...)
{
    (void)priority;
    (void)format;
    syslog_count++;
}

void __syslog_chk(int priority, int flag, const char *format, ...)
{
    (void)flag;
    syslog(priority, format);
}

/* A cluster of two accounts, with a journal in a folder of its own. */
struct site {
    struct source source;
    bool is_private;
    const struct book *own_book; /* of chem, as a simulation has it */
    char folder[32];
    struct short_text path;
    struct short_text index_path;
    struct config *config;
    struct journal *journal;
    struct error error;
};

static enum status read_site(struct source *source, const struct read_request *request,
                             struct snapshot **snapshot, struct error *error)
{
    (void)request;
    (void)error;
    const struct site *site = (struct site *)source;
    *snapshot = snapshot_new();
    (*snapshot)->cluster.name = "lab";
    (*snapshot)->policy.is_known = true;
    (*snapshot)->policy.private_usage = site->is_private;
    snapshot_add_holder(*snapshot, HOLDER_ACCOUNT)->key.account = "bio";
    struct holder *chem = snapshot_add_holder(*snapshot, HOLDER_ACCOUNT);
    chem->key.account = "chem";
    chem->book = (struct book_slot){site->own_book, site->own_book != NULL};
    snapshot_finish(*snapshot);
    return STATUS_OK;
}

/* As the next run of the program finds it. */
static void reopen(struct site *site)
{
    journal_close(site->journal);
    site->journal = journal_open(site->config, &site->source);
}

static int set_up(void **state)
{
    static const struct source_operations operations = {.read = read_site};
    struct site *site = *state = memory_new(1, sizeof *site);
    *site = (struct site){.source.operations = &operations, .folder = "/tmp/budgettop-XXXXXX"};
    assert_non_null(mkdtemp(site->folder));
    site->path = text_short("%s/j", site->folder);
    site->index_path = text_short("%s/j.index", site->folder);
    site->config = config_new();
    site->config->journal_path = site->path.text;
    site->config->timeout_seconds = 0;
    reopen(site);
    return 0;
}

static int tear_down(void **state)
{
    struct site *site = *state;
    journal_close(site->journal);
    config_free(site->config);
    unlink(site->path.text);
    unlink(site->index_path.text);
    assert_int_equal(rmdir(site->folder), 0);
    free(site);
    return 0;
}

static struct buffer content_of(const char *path)
{
    struct buffer content = {0};
    char block[PAGE_BYTES];
    const int descriptor = open(path, O_RDONLY);
    assert_true(descriptor >= 0);
    for (ssize_t got = 0; (got = read(descriptor, block, sizeof block)) > 0;)
        buffer_add(&content, block, (size_t)got);
    close(descriptor);
    return content;
}

static void overwrite(const char *path, const char *bytes, size_t length)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT, 0660);
    assert_true(file_write_all(descriptor, bytes, length));
    assert_int_equal(ftruncate(descriptor, (off_t)length), 0);
    close(descriptor);
}

static void assert_content(const char *path, const struct buffer *expected)
{
    struct buffer found = content_of(path);
    assert_int_equal(found.length, expected->length);
    assert_memory_equal(found.bytes, expected->bytes, found.length);
    buffer_free(&found);
}

static struct snapshot *snapshot_of(struct site *site)
{
    struct snapshot *snapshot = NULL;
    assert_int_equal(source_read(&site->source, &(struct read_request){0}, &snapshot, &site->error),
                     STATUS_OK);
    return snapshot;
}

static struct journal_entry entry_of(enum change_action action, const struct posting *postings,
                                     size_t count)
{
    return (struct journal_entry){
        .cluster = "lab",
        .user = "root",
        .sudo_user = "",
        .host = "head",
        .action = action,
        .reason = "",
        .key = "",
        .command = "",
        .jobs = "",
        .postings = {postings, count},
        .outcome = OUTCOME_APPLIED,
        .message = "",
    };
}

/* As the gate does it. Entry N is of day N. */
static enum status try_to_add(struct site *site, struct journal_entry entry)
{
    struct journal_entries last = {0};
    assert_int_equal(journal_lock(site->journal, &site->error), STATUS_OK);
    snapshot_release(snapshot_of(site));
    assert_int_equal(
        journal_select(site->journal, &(struct journal_filter){.newest = 1}, &last, &site->error),
        STATUS_OK);
    entry.number = entries_next_number(&last);
    entry.time = entry.outcome_time = (int64_t)entry.number * DAY;
    entries_free(&last);
    enum status status = journal_add_intent(site->journal, &entry, &site->error);
    if (status == STATUS_OK)
        status = journal_add_outcome(site->journal, &entry, &site->error);
    journal_unlock(site->journal);
    return status;
}

static void add(struct site *site, struct journal_entry entry)
{
    assert_int_equal(try_to_add(site, entry), STATUS_OK);
}

static struct posting posting_of(enum posting_kind kind, const char *holder, uint64_t used_minutes)
{
    struct posting posting = posting_blank(kind, holder);
    posting.time = 1 + (int64_t)used_minutes;
    posting.used_minutes = used_minutes;
    return posting;
}

static void add_reading(struct site *site, uint64_t used_minutes, enum outcome outcome)
{
    const struct posting reading = posting_of(POSTING_READING, "chem", used_minutes);
    struct journal_entry entry = entry_of(CHANGE_SYNC, &reading, 1);
    entry.outcome = outcome;
    add(site, entry);
}

static void add_raise(struct site *site, const char *holder, const char *key, uint64_t undoes)
{
    struct change change = change_blank(WRITE_LIMIT, holder);
    change.rate = (struct rate){.tres = "cpu", .safety = {1, 1}};
    struct journal_entry entry = entry_of(undoes ? CHANGE_UNDO : CHANGE_RAISE, NULL, 0);
    entry.changes = &change;
    entry.change_count = 1;
    entry.key = key;
    entry.undoes = undoes;
    add(site, entry);
}

/* Four entries: chem has a grant of 10 hours, has used 12, and has had 3/4 of a job back. */
static void add_books(struct site *site)
{
    struct posting opening[] = {
        posting_of(POSTING_OPEN, "chem", 0),
        posting_of(POSTING_OPEN, "gone", 0),
        posting_of(POSTING_TERMS, "chem", 0),
        posting_of(POSTING_START, "chem", 0),
    };
    opening[2].grant = opening[3].grant = "nsf";
    opening[2].terms.amount = ratio_whole(10);
    opening[2].text = "private@example.org";
    struct journal_entry grant = entry_of(CHANGE_GRANT, opening, COUNT_OF(opening));
    grant.reason = "a private reason";
    grant.key = "a private key";
    add(site, grant);
    add_reading(site, 60, OUTCOME_APPLIED);
    add_reading(site, 720, OUTCOME_APPLIED);
    struct posting jobs[] = {posting_of(POSTING_JOB, "chem", 0),
                             posting_of(POSTING_JOB, "chem", 0)};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i].text = "17";
        jobs[i].period_starts = 5;
        jobs[i].share = ratio_of(1, 2 << i);
    }
    add(site, entry_of(CHANGE_REFUND, jobs, COUNT_OF(jobs)));
}

static struct short_text selected(struct site *site, struct journal_filter filter)
{
    struct journal_entries entries = {0};
    struct short_text numbers = {""};
    assert_int_equal(journal_select(site->journal, &filter, &entries, &site->error), STATUS_OK);
    for (size_t i = 0; i < entries.count; i++)
        numbers = text_short("%s%s%d", numbers.text, i ? " " : "", (int)entries.items[i].number);
    entries_free(&entries);
    return numbers;
}

#define assert_selects(site, numbers, ...) \
    assert_string_equal(selected(site, (struct journal_filter){__VA_ARGS__}).text, numbers)

static uint64_t used_by_chem(struct site *site, bool is_cut)
{
    struct snapshot *snapshot = snapshot_of(site);
    const struct book *book = holder_book(snapshot_find_holder(snapshot, "chem"));
    const uint64_t used_minutes = book ? book->used_minutes : UNLIMITED;
    assert_null(holder_book(snapshot_find_holder(snapshot, "bio")));
    assert_string_equal(snapshot->cluster.books_problem, "");
    assert_int_equal(snapshot->cluster.is_journal_cut, is_cut);
    snapshot_release(snapshot);
    return used_minutes;
}

/* All that add_books leaves. */
static void assert_books(struct site *site)
{
    struct snapshot *snapshot = snapshot_of(site);
    const struct book *book = holder_book(snapshot_find_holder(snapshot, "chem"));
    assert_string_equal(ratio_text_exact(book_find_grant(book, "nsf")->spent).text, "10");
    assert_string_equal(ratio_text_exact(book_find_grant(book, "")->left).text, "-2");
    assert_false(snapshot->cluster.is_journal_cut);

    struct charge_span *spans = NULL;
    size_t count = 0;
    assert_int_equal(
        journal_spans(site->journal, "lab", "chem", &spans, &count, &snapshot->arena, &site->error),
        STATUS_OK);
    assert_int_equal(count, 3);
    assert_string_equal(ratio_text_exact(spans[1].amount).text, "9");
    assert_string_equal(spans[2].grant, "");
    snapshot_release(snapshot);

    struct ratio share;
    assert_int_equal(journal_job_share(site->journal, "lab", "17", 5, &share, &site->error),
                     STATUS_OK);
    assert_string_equal(ratio_text_exact(share).text, "0.75");
    assert_int_equal(journal_job_share(site->journal, "lab", "17", 6, &share, &site->error),
                     STATUS_OK);
    assert_string_equal(ratio_text_exact(share).text, "0");
    assert_selects(site, "1", .key = "a private key");
    assert_selects(site, "2 3", .since = 2 * DAY, .until = 4 * DAY);
    assert_selects(site, "4", .number = 4);
}

static void test_a_kept_a_reopened_and_a_fresh_index_agree(void **state)
{
    struct site *site = *state;
    add_books(site);
    assert_books(site);
    reopen(site);
    assert_books(site);
    assert_int_equal(journal_rebuild_index(site->journal, &site->error), STATUS_OK);
    assert_books(site);
}

static void test_filters(void **state)
{
    struct site *site = *state;
    add_books(site);
    add_raise(site, "bio", "k", 0);
    add_raise(site, "chem", "", 0);
    add_raise(site, "bio", "", 5);
    add_raise(site, "bio", "", 7);
    add_reading(site, 800, OUTCOME_UNKNOWN);
    const struct posting lapse = posting_of(POSTING_LAPSE, "chem", 0);
    struct journal_entry elsewhere = entry_of(CHANGE_SYNC, &lapse, 1);
    elsewhere.cluster = "other";
    add(site, elsewhere);

    assert_selects(site, "1 2 3 4 5 6 7 8 9 10", 0);
    assert_selects(site, "10", .cluster = "other");
    assert_selects(site, "5 7 8", .key = "k");
    assert_selects(site, "", .key = "k", .cluster = "other");
    assert_selects(site, "7 8", .number = 7);
    assert_selects(site, "9", .is_unresolved = true);
    assert_selects(site, "8 9", .cluster = "lab", .newest = 2);
    assert_selects(site, "1 4 5 6 7 8", .skips_routine = true);
    assert_selects(site, "1 4 5 6 7 8 10", .skips_readings = true);
    assert_selects(site, "6 8", .is_last_change = true);
    assert_selects(site, "9 10", .since = 9 * DAY);
    assert_selects(site, "1", .until = 2 * DAY);

    elsewhere.number = 11;
    assert_int_equal(journal_lock(site->journal, &site->error), STATUS_OK);
    assert_int_equal(journal_add_intent(site->journal, &elsewhere, &site->error), STATUS_OK);
    assert_selects(site, "10", .since = 10 * DAY);
    assert_selects(site, "10 11", .since = 10 * DAY, .has_backdated = true);
}

static void test_postings_count_once_from_their_first_outcome(void **state)
{
    struct site *site = *state;
    add_books(site);
    add_reading(site, 900, OUTCOME_FAILED);
    add_reading(site, 800, OUTCOME_UNKNOWN);
    assert_int_equal(used_by_chem(site, false), 720);
    add_reading(site, 750, OUTCOME_APPLIED);

    struct journal_entry late = entry_of(CHANGE_SYNC, NULL, 0);
    assert_int_equal(journal_lock(site->journal, &site->error), STATUS_OK);
    for (late.number = 6; late.number > 1; late.number--)
        assert_int_equal(journal_add_outcome(site->journal, &late, &site->error), STATUS_OK);
    journal_unlock(site->journal);
    assert_int_equal(used_by_chem(site, false), 800);
    assert_int_equal(journal_rebuild_index(site->journal, &site->error), STATUS_OK);
    assert_int_equal(used_by_chem(site, false), 800);
}

static void test_no_damage_of_the_index_loses_anything(void **state)
{
    struct site *site = *state;
    add_books(site);
    struct buffer whole = content_of(site->index_path.text);
    for (size_t length = 0; length < whole.length; length += PAGE_BYTES / 4) {
        overwrite(site->index_path.text, whole.bytes, length);
        reopen(site);
        assert_books(site);
    }
    for (size_t at = 0; at < whole.length; at++) {
        if (whole.bytes[at] == 0 || at % 5 != 0)
            continue;
        whole.bytes[at] ^= 1;
        overwrite(site->index_path.text, whole.bytes, whole.length);
        whole.bytes[at] ^= 1;
        reopen(site);
        assert_books(site);
    }
    buffer_free(&whole);
}

static void assert_index_has(struct site *site, const char *sql, const char *expected)
{
    sqlite3 *connection = NULL;
    sqlite3_stmt *row = NULL;
    sqlite.open_v2(site->index_path.text, &connection, SQLITE_OPEN_READONLY, NULL);
    assert_int_equal(sqlite.prepare_v2(connection, sql, -1, &row, NULL), SQLITE_OK);
    assert_int_equal(sqlite.step(row), SQLITE_ROW);
    assert_string_equal((const char *)sqlite.column_text(row, 0), expected);
    sqlite.finalize(row);
    sqlite.close(connection);
}

static void test_a_reader_mends_the_index_only_when_told(void **state)
{
    struct site *site = *state;
    add_books(site);
    const struct buffer rubbish = {(char[]){"rubbish"}, 7, 8};
    overwrite(site->index_path.text, rubbish.bytes, rubbish.length);
    reopen(site);
    assert_books(site);
    assert_content(site->index_path.text, &rubbish);
    journal_keep_index(site->journal);
    assert_index_has(site, "PRAGMA integrity_check", "ok");
    assert_index_has(site, "SELECT group_concat(holder) FROM books", "chem,gone");
}

static void test_a_full_disk_leaves_the_index_whole_and_behind(void **state)
{
    struct site *site = *state;
    add_books(site);
    struct buffer before = content_of(site->index_path.text);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){before.length + 100, usual.rlim_max});
    struct posting openings[200];
    struct short_text names[COUNT_OF(openings)];
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        names[i] = text_short("account%zu", i);
        openings[i] = posting_of(POSTING_OPEN, names[i].text, 0);
    }
    const enum status status =
        try_to_add(site, entry_of(CHANGE_SYNC, openings, COUNT_OF(openings)));
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, STATUS_OK);
    assert_content(site->index_path.text, &before);
    reopen(site);
    assert_selects(site, "5", .newest = 1);
    add_reading(site, 800, OUTCOME_APPLIED);
    assert_index_has(site, "SELECT count(*) FROM books", "202");
    buffer_free(&before);
}

static void test_a_cut_journal_leaves_the_books_to_the_index(void **state)
{
    struct site *site = *state;
    add_books(site);
    struct buffer journal = content_of(site->path.text);
    struct buffer index = content_of(site->index_path.text);
    const struct posting reading = posting_of(POSTING_READING, "chem", 900);
    for (size_t length = 0; length < journal.length - 1; length += 97) {
        overwrite(site->path.text, journal.bytes, length);
        if (length == 0)
            unlink(site->path.text);
        assert_int_equal(used_by_chem(site, true), 720);
        assert_int_equal(try_to_add(site, entry_of(CHANGE_SYNC, &reading, 1)), STATUS_FAILED);
        assert_non_null(strstr(site->error.message, "restore the journal, or delete /tmp/"));
        add_raise(site, "bio", "", 0);
        assert_content(site->index_path.text, &index);
    }
    overwrite(site->path.text, journal.bytes, journal.length);
    assert_books(site);

    unlink(site->path.text);
    unlink(site->index_path.text);
    assert_int_equal(used_by_chem(site, false), UNLIMITED);
    add_books(site);
    buffer_free(&journal);
    buffer_free(&index);
}

static void edit_journal(struct site *site, const char *old_text, const char *new_text)
{
    struct buffer journal = content_of(site->path.text);
    memcpy(strstr(journal.bytes, old_text), new_text, strlen(old_text));
    overwrite(site->path.text, journal.bytes, journal.length);
    /* The clock of files may not have ticked since the last write. */
    const struct timespec times[] = {{0, UTIME_OMIT}, {(time_t)*new_text, 0}};
    assert_int_equal(utimensat(AT_FDCWD, site->path.text, times, 0), 0);
    buffer_free(&journal);
}

static void test_an_edit_is_noticed_and_is_a_cut_only_if_it_changes_the_books(void **state)
{
    struct site *site = *state;
    add_books(site);
    edit_journal(site, "a private key", "another key!!");
    assert_selects(site, "1", .key = "another key!!");
    assert_int_equal(used_by_chem(site, false), 720);
    edit_journal(site, "\"used\":720", "\"used\":120");
    assert_int_equal(used_by_chem(site, true), 720);
}

static void test_a_journal_with_no_books_may_be_moved_aside(void **state)
{
    struct site *site = *state;
    add_raise(site, "bio", "k", 0);
    add_raise(site, "bio", "", 0);
    unlink(site->path.text);
    assert_selects(site, "", .key = "k");
    add_books(site);
    assert_books(site);
}

static void test_format_1_opens_whole_however_it_arrives(void **state)
{
    struct site *site = *state;
    char *path = memory_format("%s/data/journal-format-1.jsonl", getenv("TEST_SRCDIR"));
    struct buffer text = content_of(path);
    for (size_t length = 0; length <= text.length; length++) {
        struct journal_entries parsed = {0};
        struct journal_entries indexed = {0};
        overwrite(site->path.text, text.bytes, length);
        entries_parse(&parsed, text.bytes, length);
        assert_int_equal(journal_read(site->journal, &indexed, &site->error), STATUS_OK);
        assert_int_equal(indexed.count, parsed.count);
        assert_int_equal(indexed.damaged_lines, parsed.damaged_lines);
        assert_int_equal(entries_next_number(&indexed), entries_next_number(&parsed));
        for (size_t i = 0; i < parsed.count; i++)
            assert_int_equal(indexed.items[i].outcome, parsed.items[i].outcome);
        if (length % 200 == 0)
            journal_keep_index(site->journal);
        entries_free(&parsed);
        entries_free(&indexed);
    }
    assert_selects(site, "1 2 3 4 5", 0);
    buffer_free(&text);
    free(path);
}

/* The figures are those of the release that brought this format, and must never change. */
static void test_format_2_adds_up_as_it_always_did(void **state)
{
    struct site *site = *state;
    char *path = memory_format("%s/data/journal-format-2.jsonl", getenv("TEST_SRCDIR"));
    struct buffer text = content_of(path);
    overwrite(site->path.text, text.bytes, text.length);
    assert_selects(site, "1 2 3 4 5 6", 0);
    struct snapshot *snapshot = snapshot_of(site);
    const struct book *book = holder_book(snapshot_find_holder(snapshot, "chem"));
    assert_int_equal(book->grants.count, 1);
    assert_string_equal(ratio_text_exact(book->grants.items->awarded).text, "3.5");
    /* 12,000 minutes at a cent, less a refund of 4 and a correction of 1/3, and a charge of 2. */
    assert_string_equal(ratio_text_exact(book->grants.items->spent).text, "353/3");
    assert_string_equal(book->kept_in, "qos:q");
    snapshot_release(snapshot);
    buffer_free(&text);
    free(path);
}

static mode_t index_mode(const struct site *site)
{
    struct stat facts;
    assert_int_equal(lstat(site->index_path.text, &facts), 0);
    return facts.st_mode & ALLPERMS;
}

static void test_the_index_is_public_only_if_usage_is_known_to_be(void **state)
{
    struct site *site = *state;
    add_books(site);
    assert_int_equal(index_mode(site), 0664);
    struct buffer index = content_of(site->index_path.text);
    assert_non_null(memmem(index.bytes, index.length, "nsf", 3));
    assert_null(memmem(index.bytes, index.length, "private", 7));
    buffer_free(&index);

    unlink(site->index_path.text);
    reopen(site);
    assert_selects(site, "4", .newest = 1);
    journal_keep_index(site->journal);
    assert_int_equal(index_mode(site), 0660);
    add_raise(site, "bio", "", 0);
    assert_int_equal(index_mode(site), 0664);
    site->is_private = true;
    add_raise(site, "bio", "", 0);
    assert_int_equal(index_mode(site), 0660);
}

static void test_a_link_in_place_of_the_index_is_not_followed(void **state)
{
    struct site *site = *state;
    const struct short_text other = text_short("%s/other", site->folder);
    const struct buffer content = {(char[]){"keep"}, 4, 5};
    overwrite(other.text, content.bytes, content.length);
    for (int is_hard = 0; is_hard <= 1; is_hard++) {
        unlink(site->index_path.text);
        assert_int_equal((is_hard ? link : symlink)(other.text, site->index_path.text), 0);
        add_raise(site, "bio", "", 0);
        assert_content(other.text, &content);
        assert_index_has(site, "SELECT count(*) FROM entries", is_hard ? "2" : "1");
    }
    unlink(other.text);
}

static void test_a_reader_beside_a_writer_sees_each_state_whole(void **state)
{
    enum {
        LAST_MINUTES = 800
    };
    struct site *site = *state;
    add_books(site);
    const pid_t writer = fork();
    if (writer == 0) {
        for (uint64_t minutes = 721; minutes <= LAST_MINUTES; minutes++)
            add_reading(site, minutes, OUTCOME_APPLIED);
        _exit(0);
    }
    uint64_t seen_minutes = 720;
    for (bool has_ended = false; !has_ended;) {
        has_ended = waitpid(writer, NULL, WNOHANG) != 0;
        const uint64_t minutes = used_by_chem(site, false);
        assert_in_range(minutes, seen_minutes, LAST_MINUTES);
        assert_selects(site, "1", .key = "a private key");
        seen_minutes = minutes;
    }
    assert_int_equal(seen_minutes, LAST_MINUTES);
}

static void test_locks_nest(void **state)
{
    struct site *site = *state;
    struct journal *rival = journal_open(site->config, NULL);
    assert_int_equal(journal_lock(site->journal, &site->error), STATUS_OK);
    add_raise(site, "bio", "", 0);
    assert_int_equal(journal_lock(rival, &site->error), STATUS_FAILED);
    journal_unlock(site->journal);
    assert_int_equal(journal_lock(rival, &site->error), STATUS_OK);
    journal_close(rival);
}

static void test_readings_stay_out_of_syslog(void **state)
{
    struct site *site = *state;
    syslog_count = 0;
    add_books(site);
    /* The grant's terms and start, the refund's two jobs, and the outcome of each. */
    assert_int_equal(syslog_count, 6);
}

static void test_a_simulation_starts_from_its_own_books(void **state)
{
    struct site *site = *state;
    struct ledger ledger = {0};
    const struct posting opening = posting_of(POSTING_OPEN, "chem", 30);
    ledger_post(&ledger, &opening, 0);
    site->own_book = ledger_find(&ledger, "chem");
    site->source.is_simulated = true;
    reopen(site);
    struct journal *again = journal_open(site->config, &site->source);
    assert_ptr_equal(again, site->journal);
    journal_close(again);

    assert_int_equal(used_by_chem(site, false), 30);
    add_reading(site, 90, OUTCOME_APPLIED);
    assert_int_equal(used_by_chem(site, false), 90);
    assert_int_equal(journal_rebuild_index(site->journal, &site->error), STATUS_OK);
    assert_int_equal(used_by_chem(site, false), 90);
    assert_int_equal(access(site->index_path.text, F_OK), -1);
    ledger_free(&ledger);
}

static void test_a_packed_book_is_checked(void **state)
{
    struct site *site = *state;
    add_books(site);
    struct snapshot *snapshot = snapshot_of(site);
    const struct book *book = holder_book(snapshot_find_holder(snapshot, "chem"));
    struct buffer bytes = {0};
    struct book copy;
    packed_add(&bytes, &schema_book, book);
    assert_true(packed_read(bytes.bytes, bytes.length, &schema_book, &copy, &snapshot->arena));
    assert_true(schema_equal(&schema_book, book, &copy));
    for (size_t at = 0; at < bytes.length; at++) {
        assert_false(packed_read(bytes.bytes, at, &schema_book, &copy, &snapshot->arena));
        const char kept = bytes.bytes[at];
        bytes.bytes[at] = 0x7f;
        const bool is_read =
            packed_read(bytes.bytes, bytes.length, &schema_book, &copy, &snapshot->arena);
        for (size_t i = 0; is_read && i < copy.grants.count; i++)
            assert_in_range(copy.grants.items[i].state, GRANT_FUTURE, GRANT_ENDED);
        bytes.bytes[at] = kept;
    }
    buffer_free(&bytes);
    snapshot_release(snapshot);
}

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITE_TEST(test_a_kept_a_reopened_and_a_fresh_index_agree),
        SITE_TEST(test_filters),
        SITE_TEST(test_postings_count_once_from_their_first_outcome),
        SITE_TEST(test_no_damage_of_the_index_loses_anything),
        SITE_TEST(test_a_reader_mends_the_index_only_when_told),
        SITE_TEST(test_a_full_disk_leaves_the_index_whole_and_behind),
        SITE_TEST(test_a_cut_journal_leaves_the_books_to_the_index),
        SITE_TEST(test_an_edit_is_noticed_and_is_a_cut_only_if_it_changes_the_books),
        SITE_TEST(test_a_journal_with_no_books_may_be_moved_aside),
        SITE_TEST(test_format_1_opens_whole_however_it_arrives),
        SITE_TEST(test_format_2_adds_up_as_it_always_did),
        SITE_TEST(test_the_index_is_public_only_if_usage_is_known_to_be),
        SITE_TEST(test_a_link_in_place_of_the_index_is_not_followed),
        SITE_TEST(test_a_reader_beside_a_writer_sees_each_state_whole),
        SITE_TEST(test_locks_nest),
        SITE_TEST(test_readings_stay_out_of_syslog),
        SITE_TEST(test_a_simulation_starts_from_its_own_books),
        SITE_TEST(test_a_packed_book_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
