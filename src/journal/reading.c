/* Reading a journal: its entries and its books, through the index. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "journal/state.h"

/* Where flock is emulated, closing a second descriptor would release the lock. */
struct journal_bytes journal_open_bytes(const struct journal *journal)
{
    struct journal_bytes bytes = {
        .path = journal->path, .memory = &journal->memory, .descriptor = journal->descriptor};
    if (bytes.path && bytes.descriptor < 0) {
        bytes.descriptor = open(bytes.path, O_RDONLY | JOURNAL_OPEN_FLAGS);
        bytes.open_errno = errno;
    }
    return bytes;
}

void journal_close_bytes(const struct journal *journal, const struct journal_bytes *bytes)
{
    if (bytes->descriptor != journal->descriptor)
        close(bytes->descriptor);
}

enum status journal_ask(const struct journal *journal, struct index_question question,
                        struct error *error)
{
    struct journal_bytes bytes = journal_open_bytes(journal);
    const enum status status = keeper_ask(journal->keeper, &bytes, question, error);
    journal_close_bytes(journal, &bytes);
    return status;
}

struct selection_question {
    const struct journal_filter *filter;
    struct journal_entries *entries;
};

static void select_entries(struct index *index, const struct journal_bytes *bytes, void *context)
{
    const struct selection_question *asked = context;
    entries_free(asked->entries);
    index_select(index, bytes, asked->filter, asked->entries);
}

enum status journal_select(const struct journal *journal, const struct journal_filter *filter,
                           struct journal_entries *entries, struct error *error)
{
    struct selection_question asked = {filter, entries};
    return journal_ask(journal, (struct index_question){TOPIC_ENTRIES, select_entries, &asked},
                       error);
}

enum status journal_read(const struct journal *journal, struct journal_entries *entries,
                         struct error *error)
{
    return journal_select(journal, &(struct journal_filter){0}, entries, error);
}

struct span_question {
    const char *cluster;
    const char *holder;
    struct arena *arena;
    struct charge_span *spans;
    size_t count;
};

static void find_spans(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct span_question *asked = context;
    index_spans(index, asked->cluster, asked->holder, &asked->spans, &asked->count, asked->arena);
}

enum status journal_spans(const struct journal *journal, const char *cluster, const char *holder,
                          struct charge_span **spans, size_t *count, struct arena *arena,
                          struct error *error)
{
    struct span_question asked = {cluster, holder, arena, NULL, 0};
    const enum status status =
        journal_ask(journal, (struct index_question){TOPIC_BOOKS, find_spans, &asked}, error);
    *spans = asked.spans;
    *count = status == STATUS_OK ? asked.count : 0;
    return status;
}

struct share_question {
    const char *cluster;
    const char *job;
    int64_t start_time;
    struct ratio share;
};

static void find_share(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct share_question *asked = context;
    asked->share = index_job_share(index, asked->cluster, asked->job, asked->start_time);
}

enum status journal_job_share(const struct journal *journal, const char *cluster, const char *job,
                              int64_t start_time, struct ratio *share, struct error *error)
{
    struct share_question asked = {cluster, job, start_time, ratio_whole(0)};
    const enum status status =
        journal_ask(journal, (struct index_question){TOPIC_BOOKS, find_share, &asked}, error);
    *share = asked.share;
    return status;
}

struct shares_question {
    const char *cluster;
    struct arena *arena;
    struct job_share *shares;
    size_t count;
};

static void find_shares(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct shares_question *asked = context;
    index_job_shares(index, asked->cluster, &asked->shares, &asked->count, asked->arena);
}

enum status journal_job_shares(const struct journal *journal, const char *cluster,
                               struct job_share **shares, size_t *count, struct arena *arena,
                               struct error *error)
{
    struct shares_question asked = {cluster, arena, NULL, 0};
    const enum status status =
        journal_ask(journal, (struct index_question){TOPIC_BOOKS, find_shares, &asked}, error);
    *shares = asked.shares;
    *count = status == STATUS_OK ? asked.count : 0;
    return status;
}

struct past_question {
    const char *cluster;
    const char *holder;
    struct time_range range;
    struct arena *arena;
    struct book_past past;
    struct posting_list month;
    struct book *books;
    size_t book_count;
};

static void add_book(void *context, const struct book *book)
{
    struct past_question *asked = context;
    *APPEND(asked->books, asked->book_count) = *book;
}

static void find_books(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct past_question *asked = context;
    free(asked->books);
    asked->books = NULL;
    asked->book_count = 0;
    index_each_book(index, asked->cluster, asked->arena, add_book, asked);
}

enum status journal_books(const struct journal *journal, const char *cluster, struct book **books,
                          size_t *count, struct arena *arena, struct error *error)
{
    struct past_question asked = {.cluster = cluster, .arena = arena};
    const enum status status =
        journal_ask(journal, (struct index_question){TOPIC_BOOKS, find_books, &asked}, error);
    *count = status == STATUS_OK ? asked.book_count : 0;
    *books = arena_copy(arena, asked.books, *count, sizeof **books);
    free(asked.books);
    return status;
}

static void find_past(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct past_question *asked = context;
    index_book_past(index, asked->cluster, asked->holder, asked->range, &asked->past, asked->arena);
}

enum status journal_book_past(const struct journal *journal, const char *cluster,
                              const char *holder, struct time_range range, struct book_past *past,
                              struct arena *arena, struct error *error)
{
    struct past_question asked = {
        .cluster = cluster, .holder = holder, .range = range, .arena = arena};
    const enum status status =
        journal_ask(journal, (struct index_question){TOPIC_BOOKS, find_past, &asked}, error);
    *past = status == STATUS_OK ? asked.past : (struct book_past){0};
    return status;
}

static void find_month(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct past_question *asked = context;
    asked->month =
        index_month(index, asked->cluster, asked->range.starts, asked->holder, asked->arena);
}

enum status journal_month(const struct journal *journal, const char *cluster, int64_t starts,
                          const char *holder, struct posting_list *postings, struct arena *arena,
                          struct error *error)
{
    struct past_question asked = {
        .cluster = cluster, .holder = holder, .range.starts = starts, .arena = arena};
    const enum status status =
        journal_ask(journal, (struct index_question){TOPIC_BOOKS, find_month, &asked}, error);
    *postings = status == STATUS_OK ? asked.month : (struct posting_list){0};
    return status;
}

static void detach_books(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++)
        snapshot->holders[i].book = (struct book_slot){0};
}

static void attach_book(void *context, const struct book *book)
{
    struct snapshot *snapshot = context;
    const struct holder *holder = snapshot_find_holder(snapshot, book->holder);
    if (holder)
        snapshot->holders[snapshot_position(snapshot, holder)].book = (struct book_slot){book, 1};
}

static void attach_books(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)bytes;
    struct snapshot *snapshot = context;
    detach_books(snapshot);
    snapshot->cluster.lost_entry = index_state(index)->lost_entry;
    index_each_book(index, snapshot->cluster.name, &snapshot->arena, attach_book, snapshot);
    journal_drop_foreign_qos(index, snapshot);
}

void journal_attach_books(struct snapshot_hook *hook, struct snapshot *snapshot)
{
    struct journal *journal = (struct journal *)hook;
    if (!journal->path && !journal->has_seen_snapshot)
        keeper_start_from(journal->keeper, snapshot);
    journal->has_seen_snapshot = true;
    keeper_note_policy(journal->keeper, snapshot);

    struct error problem;
    detach_books(snapshot);
    snapshot->cluster.books_problem = "";
    if (journal_ask(journal, (struct index_question){TOPIC_BOOKS, attach_books, snapshot},
                    &problem) != STATUS_OK) {
        detach_books(snapshot);
        snapshot->cluster.books_problem = arena_text(&snapshot->arena, problem.message);
    }
    snapshot->cluster.is_journal_cut = keeper_is_journal_cut(journal->keeper);
}

static void ask_nothing(struct index *index, const struct journal_bytes *bytes, void *context)
{
    (void)index;
    (void)bytes;
    (void)context;
}

static enum status follow_journal(const struct journal *journal, struct error *error)
{
    return journal_ask(journal, (struct index_question){TOPIC_ENTRIES, ask_nothing, NULL}, error);
}

enum status journal_check_not_cut(const struct journal *journal, struct error *error)
{
    if (follow_journal(journal, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!keeper_is_journal_cut(journal->keeper))
        return STATUS_OK;
    return fail(error,
                "the journal %s lacks books that its index has, so it was cut, edited or moved "
                "aside; restore the journal, or delete %s to start afresh from what it has",
                journal->path, keeper_index_path(journal->keeper));
}

enum status journal_rebuild_index(struct journal *journal, struct error *error)
{
    keeper_start_afresh(journal->keeper, journal->path);
    return follow_journal(journal, error);
}
