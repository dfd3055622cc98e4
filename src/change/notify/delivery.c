#include "change/notify/delivery.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/shell.h"
#include "journal/author.h"
#include "journal/journal_access.h"

#define MOST_ERROR_BYTES ((size_t)1 << 20)
#define MOST_TIMEOUTS_IN_A_ROW 3
/* Each entry waits for the disk. A run that is killed repeats at most one entry's mails. */
#define MOST_ENTRIES 50

struct delivery {
    struct outbox *outbox;
    const char *from;
    struct posting *unrecorded;
    size_t unrecorded_count;
    size_t timeouts_in_a_row;
};

/* It has the journal's group and mode: whoever could open it could hold up all mail. */
static int open_lock_file(const char *journal_path)
{
    struct stat journal;
    if (stat(journal_path, &journal) != 0)
        return -1;
    char *path = memory_format("%s.mail-lock", journal_path);
    const int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int descriptor = open(path, flags | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        descriptor = open(path, flags);
    else if (fchown(descriptor, journal.st_uid, journal.st_gid) == 0 ||
             fchown(descriptor, (uid_t)-1, journal.st_gid) == 0)
        fchmod(descriptor, journal.st_mode & (S_IRWXU | S_IRWXG));
    free(path);
    return descriptor;
}

enum status mail_lock_take(struct mail_lock *lock, struct journal *journal,
                           const struct config *config, struct error *error)
{
    *lock = (struct mail_lock){.descriptor = -1};
    if (journal_lock(journal, error) != STATUS_OK)
        return STATUS_FAILED;
    lock->descriptor = open_lock_file(config->journal_path);
    if (lock->descriptor < 0) {
        lock->journal = journal;
        return STATUS_OK;
    }
    journal_unlock(journal);
    while (flock(lock->descriptor, LOCK_EX) != 0) {
        if (errno != EINTR) {
            error_format(error, "cannot lock %s.mail-lock: %s", config->journal_path,
                         strerror(errno));
            mail_lock_release(lock);
            return STATUS_FAILED;
        }
    }
    return STATUS_OK;
}

void mail_lock_release(struct mail_lock *lock)
{
    if (lock->journal)
        journal_unlock(lock->journal);
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    *lock = (struct mail_lock){.descriptor = -1};
}

/* Fails unless the journal would take an entry with postings. */
static enum status next_number(struct journal *journal, uint64_t *number, struct error *error)
{
    struct journal_entries open = {0};
    enum status status =
        journal_select(journal, &(struct journal_filter){.is_unresolved = true}, &open, error);
    if (status == STATUS_OK && open.newer_lines > 0)
        status = fail(error, "the journal has entries from a later budgettop; use that release");
    *number = entries_next_number(&open);
    entries_free(&open);
    return status == STATUS_OK ? journal_check_not_cut(journal, error) : status;
}

/* Not through the gate: this asks nothing of Slurm, and must be noted even if Slurm has gone. */
static enum status record(struct outbox *outbox, struct posting *postings, size_t count,
                          struct error *error)
{
    const struct snapshot *snapshot = outbox->priced->snapshot;
    if (count == 0)
        return STATUS_OK;
    struct journal_entry entry = {
        .time = snapshot->cluster.taken_at,
        .cluster = snapshot->cluster.name,
        .user = snapshot->viewer.user,
        .sudo_user = "",
        .host = "",
        .action = CHANGE_NOTIFY,
        .reason = "",
        .key = "",
        .command = "",
        .jobs = "",
        .postings = {postings, count},
        .outcome = OUTCOME_APPLIED,
        .outcome_time = snapshot->cluster.taken_at,
        .message = "",
    };
    for (size_t i = 0; i < count; i++)
        postings[i].time = entry.time;
    entry_identify_author(&entry, &outbox->arena);
    if (journal_lock(outbox->journal, error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = next_number(outbox->journal, &entry.number, error);
    if (status == STATUS_OK)
        status = journal_add_intent(outbox->journal, &entry, error);
    if (status == STATUS_OK)
        status = journal_add_outcome(outbox->journal, &entry, error);
    journal_unlock(outbox->journal);
    return status;
}

static const char *sender_of(struct outbox *outbox)
{
    const char *configured = outbox->priced->config->notify.from;
    char host[256] = "localhost";
    if (*configured)
        return configured;
    (void)gethostname(host, sizeof host - 1);
    return arena_format(&outbox->arena, "%s@%s", login_name_of(geteuid()).text, host);
}

static enum status run_command(struct delivery *delivery, const struct mail *mail,
                               struct error *error)
{
    const struct priced_snapshot *priced = delivery->outbox->priced;
    struct buffer message = {0};
    struct buffer complaint = {0};
    mail_format(mail, delivery->from, priced->snapshot->cluster.taken_at, &message);
    const struct shell_command command = {
        .name = "the command in [notify]",
        .text = priced->config->notify.command,
        .input = &message,
        .kept_stream = STDERR_FILENO,
        .most_bytes = MOST_ERROR_BYTES,
        .timeout_seconds = priced->config->notify.timeout_seconds,
    };
    const enum status status = shell_run(&command, &complaint, error);
    if (status != STATUS_OK && complaint.length > 0) {
        const char *said = text_trim(complaint.bytes);
        error_format(error, "%s: %.*s", error->message, (int)strcspn(said, "\r\n"), said);
    }
    buffer_free(&complaint);
    buffer_free(&message);
    return status;
}

static void send_letter(struct delivery *delivery, struct letter *letter)
{
    struct error problem = {"not tried, as the command in [notify] keeps timing out"};
    enum status status = STATUS_UNCERTAIN;
    if (delivery->timeouts_in_a_row < MOST_TIMEOUTS_IN_A_ROW)
        status = run_command(delivery, &letter->mail, &problem);
    delivery->timeouts_in_a_row = status == STATUS_UNCERTAIN ? delivery->timeouts_in_a_row + 1 : 0;
    letter->state = status == STATUS_OK ? LETTER_SENT : LETTER_FAILED;
    if (status != STATUS_OK)
        letter->problem = arena_text(&delivery->outbox->arena, problem.message);
    for (size_t i = 0; status == STATUS_OK && i < letter->posting_count; i++)
        *APPEND(delivery->unrecorded, delivery->unrecorded_count) = letter->postings[i];
}

enum status outbox_deliver(struct outbox *outbox, struct error *error)
{
    uint64_t unused = 0;
    if ((outbox_keeps_record(outbox) &&
         next_number(outbox->journal, &unused, error) != STATUS_OK) ||
        record(outbox, outbox->over, outbox->over_count, error) != STATUS_OK)
        return STATUS_FAILED;

    struct delivery delivery = {.outbox = outbox, .from = sender_of(outbox)};
    const size_t letters_per_entry = 1 + outbox->count / MOST_ENTRIES;
    enum status status = STATUS_OK;
    for (size_t done = 0; done < outbox->count && status == STATUS_OK;) {
        send_letter(&delivery, &outbox->letters[done++]);
        if (done % letters_per_entry == 0 || done == outbox->count) {
            status = record(outbox, delivery.unrecorded, delivery.unrecorded_count, error);
            delivery.unrecorded_count = 0;
        }
    }
    free(delivery.unrecorded);
    return status == STATUS_OK
               ? STATUS_OK
               : fail(error, "%s; the last mail is not on record, and will go again",
                      error->message);
}
