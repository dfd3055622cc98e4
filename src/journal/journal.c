#include "journal/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/counts.h"
#include "base/file.h"
#include "journal/journal_access.h"
#include "journal/state.h"
#include "journal/syslog_copy.h"

/* Not for everyone to read: reasons may be private, and any reader could hold the lock. */
#define JOURNAL_MODE 0660
#define LOCK_RETRY_MS 10

static void forget_source(struct snapshot_hook *hook)
{
    ((struct journal *)hook)->source = NULL;
}

static struct journal *journal_at(const char *path, int64_t lock_timeout_seconds,
                                  bool opens_reasons)
{
    struct journal *journal = memory_new(1, sizeof *journal);
    *journal = (struct journal){
        .hook = {journal_attach_books, forget_source},
        .references = 1,
        .path = path ? memory_copy_text(path) : NULL,
        .keeper = keeper_new(path, opens_reasons),
        .opens_reasons = opens_reasons,
        .lock_timeout_seconds = lock_timeout_seconds,
        .descriptor = -1,
    };
    return journal;
}

static struct journal *open_own(const struct config *config)
{
    char *path = journal_access_own_path();
    struct journal *own = path ? journal_at(path, config->timeout_seconds, false) : NULL;
    if (own)
        own->is_own = true;
    free(path);
    return own;
}

struct journal *journal_open(const struct config *config, struct source *source)
{
    if (source && source->hook) {
        struct journal *shared = (struct journal *)source->hook;
        shared->references++;
        return shared;
    }
    struct journal *journal =
        journal_at(source && source->is_simulated ? NULL : config->journal_path,
                   config->timeout_seconds, config->opens_reasons);
    journal->own = journal->path ? open_own(config) : NULL;
    journal->source = source;
    if (source)
        source->hook = &journal->hook;
    return journal;
}

static void free_journal(struct journal *journal)
{
    while (journal->lock_depth > 0)
        journal_unlock(journal);
    keeper_free(journal->keeper);
    buffer_free(&journal->memory);
    free(journal->path);
    free(journal);
}

void journal_close(struct journal *journal)
{
    if (!journal || --journal->references > 0)
        return;
    if (journal->source)
        journal->source->hook = NULL;
    if (journal->own)
        free_journal(journal->own);
    free_journal(journal);
}

static enum status check_access(const char *path, bool is_own, struct error *error)
{
    if (is_own)
        return journal_access_check_own(path, error);
    struct buffer fix = {0};
    const enum status status = journal_access_check(path, &fix, error);
    buffer_free(&fix);
    return status;
}

enum status journal_check(const struct journal *journal, struct error *error)
{
    return journal->path ? check_access(journal->path, journal->is_own, error) : STATUS_OK;
}

struct journal *journal_own_in_use(const struct journal *site)
{
    struct error refusal;
    return site->own && journal_check(site, &refusal) != STATUS_OK ? site->own : NULL;
}

/* Those above a coordinator move the site's money, which must all be in the site's journal. */
bool journal_gives_own(const struct journal *site, const struct snapshot *snapshot)
{
    return snapshot->viewer.role == ROLE_COORDINATOR && journal_own_in_use(site);
}

struct journal *journal_for_changes(struct journal *site, const struct snapshot *snapshot)
{
    return journal_gives_own(site, snapshot) ? site->own : site;
}

bool journal_is_own(const struct journal *journal)
{
    return journal->is_own;
}

/* A new file's name is on the disk only once its folder is synced. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static enum status open_for_appending(const char *path, bool is_own, int *descriptor,
                                      struct error *error)
{
    if (check_access(path, is_own, error) != STATUS_OK)
        return STATUS_FAILED;
    *descriptor = open(path, O_RDWR | O_APPEND | JOURNAL_OPEN_FLAGS);
    if (*descriptor >= 0)
        return STATUS_OK;

    char *scratch = memory_copy_text(path);
    const char *folder = dirname(scratch);
    mode_t mask = umask(is_own ? S_IRWXG | S_IRWXO : S_IWOTH);
    enum status status = file_make_folder(folder, error);
    if (status == STATUS_OK) {
        *descriptor = open(path, O_RDWR | O_APPEND | O_CREAT | JOURNAL_OPEN_FLAGS, JOURNAL_MODE);
        if (*descriptor < 0)
            status = fail(error, "cannot write the journal %s: %s", path, strerror(errno));
        else
            sync_folder(folder);
    }
    umask(mask);
    free(scratch);
    return status;
}

enum status journal_create(const char *path, const char *group, struct error *error)
{
    const struct group *found = group ? getgrnam(group) : NULL;
    if (group && !found)
        return fail(error, "there is no group \"%s\" to share the journal", group);
    gid_t group_id = found ? found->gr_gid : 0;
    int descriptor = -1;
    enum status status = open_for_appending(path, false, &descriptor, error);
    if (status != STATUS_OK)
        return status;
    if (group &&
        (fchown(descriptor, (uid_t)-1, group_id) != 0 || fchmod(descriptor, JOURNAL_MODE) != 0))
        status = fail(error, "cannot give the journal %s to the group %s: %s", path, group,
                      strerror(errno));
    close(descriptor);
    /* A group that cannot write the folder could not make the index. */
    struct journal *journal = journal_at(path, 0, false);
    struct error ignored;
    if (journal_lock(journal, &ignored) == STATUS_OK)
        journal_unlock(journal);
    journal_close(journal);
    return status;
}

static off_t current_length(const struct journal *journal)
{
    return journal->path ? lseek(journal->descriptor, 0, SEEK_END) : (off_t)journal->memory.length;
}

/* A last entry with no outcome is a write under way, perhaps on another host. */
static bool describe_unfinished_entry(const struct journal *journal, struct buffer *text)
{
    struct journal_entries entries = {0};
    struct error ignored;
    const struct journal_filter newest = {.newest = 1};
    bool is_unfinished = journal_select(journal, &newest, &entries, &ignored) == STATUS_OK &&
                         entries.count > 0 && entries.items[entries.count - 1].outcome_time == 0;
    if (is_unfinished) {
        const struct journal_entry *last = &entries.items[entries.count - 1];
        buffer_format(text, "%s on %s (entry %" PRIu64 ")", entry_author(last), last->host,
                      last->number);
    }
    entries_free(&entries);
    return is_unfinished;
}

static enum status fail_locked(const struct journal *journal, struct error *error)
{
    struct buffer owner = {0};
    if (!journal_access_add_lock_owner(journal->descriptor, &owner) &&
        !describe_unfinished_entry(journal, &owner))
        buffer_add_text(&owner, "a process that this host does not show");
    error_format(error,
                 "%s has held the journal %s for %" PRId64 " s; try again when that has ended",
                 buffer_text(&owner), journal->path, journal->lock_timeout_seconds);
    buffer_free(&owner);
    return STATUS_FAILED;
}

/* The timeout restarts whenever the journal grows: other writers are making progress. */
static enum status wait_for_lock(const struct journal *journal, struct error *error)
{
    off_t seen_length = -1;
    int64_t deadline_ms = 0;
    while (flock(journal->descriptor, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return fail(error, "cannot lock the journal %s: %s", journal->path, strerror(errno));
        off_t length = current_length(journal);
        if (length != seen_length)
            deadline_ms = clock_monotonic_ms() + journal->lock_timeout_seconds * 1000;
        seen_length = length;
        if (clock_monotonic_ms() > deadline_ms)
            return fail_locked(journal, error);
        poll(NULL, 0, LOCK_RETRY_MS);
    }
    return STATUS_OK;
}

/* Not LOCK_UN: a child that is still writing must keep the lock until it ends. */
static void close_file(struct journal *journal)
{
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    journal->descriptor = -1;
}

static void note_locked(struct journal *journal)
{
    if (journal->lock_depth++ == 0)
        keeper_note_lock(journal->keeper, true);
}

enum status journal_lock(struct journal *journal, struct error *error)
{
    if (journal->path && journal->lock_depth == 0 &&
        (open_for_appending(journal->path, journal->is_own, &journal->descriptor, error) !=
             STATUS_OK ||
         wait_for_lock(journal, error) != STATUS_OK)) {
        close_file(journal);
        return STATUS_FAILED;
    }
    note_locked(journal);
    return STATUS_OK;
}

void journal_unlock(struct journal *journal)
{
    if (journal->lock_depth == 0 || --journal->lock_depth > 0)
        return;
    struct journal_bytes bytes = journal_open_bytes(journal);
    keeper_save(journal->keeper, &bytes);
    keeper_note_lock(journal->keeper, false);
    close_file(journal);
}

void journal_keep_index(struct journal *journal)
{
    if (journal->lock_depth > 0 || !keeper_has_unsaved_work(journal->keeper))
        return;
    journal->descriptor = open(journal->path, O_RDWR | O_APPEND | JOURNAL_OPEN_FLAGS);
    if (journal->descriptor >= 0 && flock(journal->descriptor, LOCK_EX | LOCK_NB) == 0) {
        note_locked(journal);
        journal_unlock(journal);
    }
    close_file(journal);
}

uint64_t journal_next_number(const struct journal *journal, const struct journal_entries *entries)
{
    const uint64_t number = entries_next_number(entries);
    return journal->is_own ? larger(number, ENTRY_FIRST_OWN_NUMBER) : number;
}

void journal_mark_length(struct journal *journal)
{
    journal->marked_length = current_length(journal);
}

bool journal_has_grown(const struct journal *journal)
{
    return current_length(journal) > journal->marked_length;
}

static bool ends_mid_line(int descriptor)
{
    off_t length = lseek(descriptor, 0, SEEK_END);
    char last = '\n';
    return length > 0 && pread(descriptor, &last, 1, length - 1) == 1 && last != '\n';
}

/* Frees the line. */
static enum status add_line(struct journal *journal, struct buffer *line, struct error *error)
{
    enum status status = STATUS_OK;
    int descriptor = journal->descriptor;
    if (line->length > ENTRY_MAX_BYTES)
        status = fail(error, "the change is too large for one journal entry; make it in parts");
    else if (!journal->path)
        buffer_add(&journal->memory, line->bytes, line->length);
    else if ((ends_mid_line(descriptor) && !file_write_all(descriptor, "\n", 1)) ||
             !file_write_all(descriptor, line->bytes, line->length) || fsync(descriptor) != 0)
        status = fail(error, "cannot write the journal %s: %s", journal->path, strerror(errno));
    buffer_free(line);
    return status;
}

/* An entry that the reader skips could not be undone, and its --id would be applied again. */
static bool can_be_read(const struct buffer *line)
{
    struct journal_entries entries = {0};
    entries_parse(&entries, line->bytes, line->length);
    bool is_read = entries.count == 1;
    entries_free(&entries);
    return is_read;
}

enum status journal_add_intent(struct journal *journal, const struct journal_entry *entry,
                               struct error *error)
{
    if (journal->path && entry->postings.count > 0 &&
        journal_check_not_cut(journal, error) != STATUS_OK)
        return STATUS_FAILED;
    struct buffer line = {0};
    entry_format_intent(entry, &line);
    if (line.length <= ENTRY_MAX_BYTES && !can_be_read(&line)) {
        buffer_free(&line);
        return fail(error,
                    "the journal could not read this entry back; check the clock and prices");
    }
    if (add_line(journal, &line, error) != STATUS_OK)
        return STATUS_FAILED;
    if (journal->path)
        syslog_copy_intent(entry);
    return STATUS_OK;
}

enum status journal_add_outcome(struct journal *journal, const struct journal_entry *entry,
                                struct error *error)
{
    struct buffer line = {0};
    entry_format_outcome(entry, &line);
    enum status status = add_line(journal, &line, error);
    if (journal->path)
        syslog_copy_outcome(entry);
    return status;
}
