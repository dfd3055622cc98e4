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
#include <syslog.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "journal/journal_access.h"

#define JOURNAL_MAX_MB 256
/* Not for everyone to read: reasons may be private, and any reader could hold the lock. */
#define JOURNAL_MODE 0660
#define LOCK_RETRY_MS 10
/* A group may be able to write the folder, so root must not follow a link out of it. */
#define OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

struct journal {
    const char *path; /* NULL: in memory */
    struct buffer memory;
    int64_t lock_timeout_seconds;
    int descriptor; /* while locked; else -1 */
    off_t marked_length;
};

struct journal *journal_open(const struct config *config, const struct source *source)
{
    struct journal *journal = memory_new(1, sizeof *journal);
    journal->path = source && source->is_simulated ? NULL : config->journal_path;
    journal->lock_timeout_seconds = config->timeout_seconds;
    journal->descriptor = -1;
    return journal;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    journal_unlock(journal);
    buffer_free(&journal->memory);
    free(journal);
}

/* Not file_read_text: a crash can leave NUL bytes at the end, which must spoil only that line. */
static enum status read_bytes(int descriptor, const char *path, struct buffer *bytes,
                              struct error *error)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return fail(error, "the journal %s is not a plain file; set [journal] path to one", path);
    if (facts.st_size > (off_t)JOURNAL_MAX_MB << 20)
        return fail(error, "the journal %s is larger than %d MB; move it aside to begin a new one",
                    path, JOURNAL_MAX_MB);
    char block[65536];
    ssize_t got = 0;
    while ((got = pread(descriptor, block, sizeof block, (off_t)bytes->length)) > 0)
        buffer_add(bytes, block, (size_t)got);
    return got == 0 ? STATUS_OK
                    : fail(error, "cannot read the journal %s: %s", path, strerror(errno));
}

enum status journal_read(const struct journal *journal, struct journal_entries *entries,
                         struct error *error)
{
    if (!journal->path) {
        entries_parse(entries, buffer_text(&journal->memory), journal->memory.length);
        return STATUS_OK;
    }
    /* Where flock is emulated, closing a second descriptor would release the lock. */
    bool is_locked = journal->descriptor >= 0;
    int descriptor = is_locked ? journal->descriptor : open(journal->path, O_RDONLY | OPEN_FLAGS);
    if (descriptor < 0 && errno == ENOENT)
        return STATUS_OK;
    if (descriptor < 0)
        return fail(error, "cannot read the journal %s: %s", journal->path, strerror(errno));
    struct buffer bytes = {0};
    enum status status = read_bytes(descriptor, journal->path, &bytes, error);
    if (!is_locked)
        close(descriptor);
    if (status == STATUS_OK)
        entries_parse(entries, buffer_text(&bytes), bytes.length);
    buffer_free(&bytes);
    return status;
}

static enum status check_access(const char *path, struct error *error)
{
    struct buffer fix = {0};
    const enum status status = journal_access_check(path, &fix, error);
    buffer_free(&fix);
    return status;
}

enum status journal_check(const struct journal *journal, struct error *error)
{
    return journal->path ? check_access(journal->path, error) : STATUS_OK;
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

static enum status open_for_appending(const char *path, int *descriptor, struct error *error)
{
    if (check_access(path, error) != STATUS_OK)
        return STATUS_FAILED;
    *descriptor = open(path, O_RDWR | O_APPEND | OPEN_FLAGS);
    if (*descriptor >= 0)
        return STATUS_OK;

    char *scratch = memory_copy_text(path);
    const char *folder = dirname(scratch);
    mode_t mask = umask(S_IWOTH);
    enum status status = file_make_folder(folder, error);
    if (status == STATUS_OK) {
        *descriptor = open(path, O_RDWR | O_APPEND | O_CREAT | OPEN_FLAGS, JOURNAL_MODE);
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
    enum status status = open_for_appending(path, &descriptor, error);
    if (status != STATUS_OK)
        return status;
    if (group &&
        (fchown(descriptor, (uid_t)-1, group_id) != 0 || fchmod(descriptor, JOURNAL_MODE) != 0))
        status = fail(error, "cannot give the journal %s to the group %s: %s", path, group,
                      strerror(errno));
    close(descriptor);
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
    bool is_unfinished = journal_read(journal, &entries, &ignored) == STATUS_OK &&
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

enum status journal_lock(struct journal *journal, struct error *error)
{
    if (journal->path &&
        (open_for_appending(journal->path, &journal->descriptor, error) != STATUS_OK ||
         wait_for_lock(journal, error) != STATUS_OK)) {
        journal_unlock(journal);
        return STATUS_FAILED;
    }
    return STATUS_OK;
}

/* Not LOCK_UN: a child that is still writing must keep the lock until it ends. */
void journal_unlock(struct journal *journal)
{
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    journal->descriptor = -1;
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

/* Frees the line. */
static void copy_to_syslog(struct buffer *line)
{
    openlog("budgettop", LOG_PID, LOG_USER);
    syslog(LOG_NOTICE, "%.*s", (int)(line->length - 1), buffer_text(line));
    closelog();
    buffer_free(line);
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
    struct buffer line = {0};
    entry_format_intent(entry, &line);
    if (line.length <= ENTRY_MAX_BYTES && !can_be_read(&line)) {
        buffer_free(&line);
        return fail(error,
                    "the journal could not read this entry back; check the clock and prices");
    }
    if (add_line(journal, &line, error) != STATUS_OK)
        return STATUS_FAILED;
    /* Syslog cuts long messages, so each change gets its own. */
    struct journal_entry part = *entry;
    part.change_count = 1;
    part.counter_count = 0;
    for (size_t i = 0; journal->path && i < entry->change_count; i++) {
        part.changes = &entry->changes[i];
        entry_format_intent(&part, &line);
        copy_to_syslog(&line);
        part.jobs = "";
    }
    return STATUS_OK;
}

enum status journal_add_outcome(struct journal *journal, const struct journal_entry *entry,
                                struct error *error)
{
    struct buffer line = {0};
    entry_format_outcome(entry, &line);
    enum status status = add_line(journal, &line, error);
    if (journal->path) {
        entry_format_outcome(entry, &line);
        copy_to_syslog(&line);
    }
    return status;
}
