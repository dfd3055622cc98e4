#include "query/statement/archive.h"

#include "base/clock.h"
#include "base/counts.h"
#include "money/books/calendar.h"
#include "money/books/follow.h"
#include "rules/visibility.h"
#include "source/removed.h"

static void add_removed_holder(struct snapshot *snapshot, const struct book *book)
{
    struct holder_key key;
    struct error malformed;
    if (visibility_may_hide_holder(snapshot, book->holder) ||
        holder_key_parse(book->holder, &snapshot->arena, &key, &malformed) != STATUS_OK)
        return;
    struct holder *holder = snapshot_add_holder(snapshot, key.kind);
    holder->key = key;
    if (key.kind == HOLDER_ACCOUNT)
        holder->parent_account =
            *book->parent || text_equal(key.account, "root") ? book->parent : "root";
}

static void adopt_with_books(struct archive *archive, const struct snapshot *known)
{
    struct snapshot *snapshot = snapshot_copy(known);
    struct book *books = NULL;
    size_t count = 0;
    if (journal_books(archive->journal, known->cluster.name, &books, &count, &snapshot->arena,
                      &archive->books_problem) == STATUS_OK)
        archive->books_problem = (struct error){0};
    for (size_t i = 0; i < count; i++) {
        if (!snapshot_find_holder(known, books[i].holder))
            add_removed_holder(snapshot, &books[i]);
    }
    snapshot_finish(snapshot);
    for (size_t i = 0; i < count; i++) {
        const struct holder *holder = snapshot_find_holder(snapshot, books[i].holder);
        if (holder)
            snapshot->holders[snapshot_position(snapshot, holder)].book =
                (struct book_slot){&books[i], 1};
    }
    archive->snapshot = snapshot;
    archive->priced = priced_snapshot_new(snapshot, archive->live->config);
    archive->rates = past_rates_new(archive->priced, archive->journal);
}

void archive_open_books(struct archive *archive)
{
    adopt_with_books(archive, archive->live->snapshot);
}

enum status archive_open(struct archive *archive, struct error *error)
{
    const struct snapshot *restored = NULL;
    const enum status status =
        removed_holders_restore(archive->source, archive->live->snapshot, true, &restored, error);
    adopt_with_books(archive, restored);
    snapshot_release(restored);
    return status;
}

void archive_close(struct archive *archive)
{
    past_rates_free(archive->rates);
    priced_snapshot_free(archive->priced);
    snapshot_release(archive->snapshot);
}

static const struct holder *live_holder(const struct archive *archive, const struct holder *holder)
{
    return snapshot_find_holder(archive->live->snapshot, holder->name);
}

bool archive_is_removed(const struct archive *archive, const struct holder *holder)
{
    return !live_holder(archive, holder);
}

enum status archive_find(const struct archive *archive, const char *typed,
                         const struct holder **holder, struct error *error)
{
    if (snapshot_resolve_holder(archive->snapshot, typed, holder, error) != STATUS_OK)
        return STATUS_FAILED;
    *holder = budget_owner_of(archive->snapshot, *holder);
    const struct holder *live = live_holder(archive, *holder);
    if (live ? live->usage == KNOWLEDGE_HIDDEN : visibility_hides_usage(archive->snapshot))
        return fail(error, "the usage of %s is hidden from you (PrivateData)", (*holder)->name);
    return STATUS_OK;
}

const struct holder *archive_budget_holder(const struct archive *archive,
                                           const struct holder *holder, struct time_range range)
{
    const struct holder *keeper = budget_holder_of(archive->snapshot, holder);
    const struct book *book = holder_book(keeper);
    if (book_is_open(book) && book->opened_at >= range.ends)
        return holder;
    return archive_is_removed(archive, keeper) && (!book || book->read_at < range.starts) ? holder
                                                                                          : keeper;
}

int64_t archive_closed_until(const struct archive *archive)
{
    const struct book *root = books_of_root(archive->snapshot);
    return root ? root->closed_until : 0;
}

int64_t archive_books_end(const struct archive *archive, const struct holder *holder)
{
    const struct snapshot *snapshot = archive->live->snapshot;
    const struct holder *live = live_holder(archive, holder);
    const struct book *book = holder_book(holder);
    struct error cause;
    const bool has_stopped =
        !live || (snapshot->policy.is_known && live->usage == KNOWLEDGE_KNOWN &&
                  live->limits == KNOWLEDGE_KNOWN &&
                  follow_check_counter(snapshot, archive->live->config, live, &cause) != STATUS_OK);
    return book && book_is_open(book) && has_stopped ? book->read_at : INT64_MAX;
}

uint32_t archive_due_price_day(const struct archive *archive, const struct holder *holder,
                               int64_t moment)
{
    const struct config *config = archive->live->config;
    struct rate rate;
    uint32_t day = 0;
    return calendar_due_rate(archive->snapshot, config, holder, date_day_number(moment - 1), &rate,
                             &day) &&
                   day > config_posted_price_day(config, archive->snapshot, holder)
               ? day
               : 0;
}

/* The steps that an entry would post now. */
static void add_unposted(const struct archive *archive, const struct holder *live,
                         struct book_past *past, struct arena *arena)
{
    struct draft draft = draft_begin(archive->live->snapshot, archive->live->config);
    follow_slurm(&draft, live, "");
    struct book_step *steps = arena_new(arena, past->count + draft.count, sizeof *steps);
    for (size_t i = 0; i < past->count; i++)
        steps[i] = past->steps[i];
    for (size_t i = 0; i < draft.count; i++) {
        schema_adopt(&schema_posting, &draft.postings[i], arena);
        steps[past->count++] =
            book_step_of(&draft.postings[i], holder_book(live), books_of_root(archive->snapshot));
    }
    past->steps = steps;
    draft_free(&draft);
}

enum status archive_movements(const struct archive *archive, const struct holder *holder,
                              struct time_range range, struct movements *movements,
                              struct arena *arena, struct error *error)
{
    const struct holder *live = live_holder(archive, holder);
    const struct book *book = live ? holder_book(live) : NULL;
    const bool reaches_past_readings =
        book && book_is_open(book) &&
        range.ends > signed_larger(book->read_at, books_synced_at(archive->snapshot)) &&
        live->usage == KNOWLEDGE_KNOWN && live->limits == KNOWLEDGE_KNOWN &&
        archive_books_end(archive, holder) == INT64_MAX;

    struct book_past past = {0};
    const struct time_range read = {range.starts, reaches_past_readings ? INT64_MAX : range.ends};
    *movements = (struct movements){0};
    if (holder_book(holder) &&
        journal_book_past(archive->journal, archive->snapshot->cluster.name, holder->name, read,
                          &past, arena, error) != STATUS_OK)
        return STATUS_FAILED;
    if (reaches_past_readings)
        add_unposted(archive, live, &past, arena);
    *movements = movements_of(&past, holder->name, range);
    return STATUS_OK;
}

const char *archive_reason(const struct archive *archive, uint64_t entry, struct arena *arena)
{
    const struct journal_filter filter = {.number = entry, .skips_routine = true};
    struct journal_entries entries = {0};
    struct error unreadable;
    if (entry)
        (void)journal_select_visible(archive->journal, archive->snapshot, &filter, &entries,
                                     &unreadable);
    const struct journal_entry *found = entries_find(&entries, entry);
    const char *reason = arena_text(arena, found ? found->reason : "");
    entries_free(&entries);
    return reason;
}
