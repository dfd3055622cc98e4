/* Takes a journal's lines into the index, and their postings into its books. */
#include <stdlib.h>

#include "journal/checksum.h"
#include "journal/index/packed.h"
#include "journal/index/pasts.h"

/* One cluster's books, while lines are being taken in. */
struct open_books {
    char *cluster;
    struct ledger ledger;
    struct past_writer pasts;
    uint64_t *stored_checksums; /* of the books that came from the index, by position */
    size_t stored_count;
};

struct fold {
    struct index *index;
    const struct journal_bytes *bytes;
    struct open_books *books;
    size_t books_count;

    /* The entry of the last line. Its outcome nearly always follows. */
    struct journal_entries current;
    uint64_t intent_at;
    uint64_t traits;
    enum job_business business;
    struct open_books *current_books;
};

static uint64_t book_checksum(struct index *index, const struct book *book)
{
    buffer_truncate(&index->packed, 0);
    packed_add(&index->packed, &schema_book, book);
    return checksum_add_bytes(0, index->packed.bytes, index->packed.length);
}

static void adopt_book(void *ledger, const struct book *book)
{
    ledger_adopt(ledger, book);
}

static struct open_books *books_of(struct fold *fold, const char *cluster)
{
    for (size_t i = 0; i < fold->books_count; i++) {
        if (text_equal(fold->books[i].cluster, cluster))
            return &fold->books[i];
    }
    struct open_books *books = APPEND(fold->books, fold->books_count);
    struct arena scratch = {0};
    books->cluster = memory_copy_text(cluster);
    books->pasts = (struct past_writer){.index = fold->index, .cluster = books->cluster};
    index_each_book(fold->index, cluster, &scratch, adopt_book, &books->ledger);
    arena_free(&scratch);
    for (size_t i = 0; i < books->ledger.count; i++)
        *APPEND(books->stored_checksums, books->stored_count) =
            book_checksum(fold->index, books->ledger.books[i]);
    return books;
}

static void store_books(struct index *index, const char *cluster, const struct ledger *ledger,
                        const uint64_t *stored_checksums, size_t stored_count)
{
    tables_run(index,
               tables_query(index, "INSERT OR IGNORE INTO clusters VALUES (?, 0)", "t", cluster));
    for (size_t i = 0; i < ledger->count; i++) {
        const struct book *book = ledger->books[i];
        if (i >= stored_count || stored_checksums[i] != book_checksum(index, book))
            tables_run(index, tables_query(index, "REPLACE INTO books VALUES (?, ?, ?)", "ttr",
                                           cluster, book->holder, &schema_book, book));
    }
}

/* By the figures and not by the line, so that a reason may be edited or a line respaced. */
static void advance_mark(struct index *index, const struct posting *posting)
{
    struct books_mark *mark = &index->state.books;
    const uint64_t figures[] = {
        posting->kind,
        (uint64_t)posting->time,
        posting->used_minutes,
        posting->limit_minutes,
        (uint64_t)posting->amount.numerator,
        (uint64_t)posting->terms.amount.numerator,
    };
    mark->checksum = checksum_add_text(mark->checksum, posting->holder);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        mark->checksum = checksum_add_number(mark->checksum, figures[i]);
    if (++mark->posting_count == index->awaited.posting_count &&
        mark->checksum == index->awaited.checksum)
        index->awaited.posting_count = 0;
}

static void post(void *context, const struct posting *posting)
{
    struct fold *fold = context;
    struct index *index = fold->index;
    const struct journal_entry *entry = fold->current.items;
    if (!fold->current_books)
        fold->current_books = books_of(fold, entry->cluster);
    struct ledger *ledger = &fold->current_books->ledger;
    past_writer_add(&fold->current_books->pasts, ledger, entry, fold->business, posting);
    ledger_post(ledger, posting, entry->number);
    advance_mark(index, posting);

    const uint64_t serial = index->state.books.posting_count;
    for (uint64_t part = 0; part < ledger->span_count; part++) {
        const struct charge_span *span = &ledger->spans[part];
        tables_run(index, tables_query(index, "INSERT INTO spans VALUES (?, ?, ?, ?, ?)", "ttnnr",
                                       entry->cluster, span->holder, serial, part,
                                       &schema_charge_span, span));
    }
    ledger->span_count = 0;
    if (posting->kind == POSTING_JOB)
        tables_run(index,
                   tables_query(index, "INSERT INTO job_shares VALUES (?, ?, ?, ?, ?)", "ttnnr",
                                entry->cluster, posting->text, posting->period_starts, serial,
                                &schema_job_share, &posting->share));
}

static void add_intent(struct fold *fold, struct line_place place)
{
    const struct journal_entry *entry = fold->current.items;
    fold->intent_at = place.offset;
    fold->traits = (change_action_is_routine(entry->action) ? TRAIT_ROUTINE : 0U) |
                   (entry_has_only_readings(entry) ? TRAIT_ONLY_READINGS : 0U) |
                   (*entry->reason || entry->undoes ? TRAIT_EXPLAINS : 0);
    tables_run(fold->index,
               tables_query(fold->index,
                            "INSERT INTO entries VALUES (?, ?, 0, 0, ?, ?, ?, ?, ?, 0, ?)",
                            "nnnnnnnn", place.offset, place.length, entry->number, entry->time,
                            tables_text_sum(entry->cluster), tables_text_sum(entry->key),
                            entry->undoes, fold->traits));
}

static void note_last_changes(const struct fold *fold)
{
    const struct journal_entry *entry = fold->current.items;
    for (size_t i = 0; i < entry->change_count; i++) {
        const struct change *change = &entry->changes[i];
        if (change->kind != WRITE_LIMIT)
            continue;
        tables_run(fold->index,
                   tables_query(fold->index,
                                "INSERT INTO last_changes VALUES (?1, ?2, ?3, ?4)"
                                " ON CONFLICT (cluster_sum, holder_sum, has_price)"
                                " DO UPDATE SET intent_at = max(intent_at, ?4)",
                                "nnnn", tables_text_sum(entry->cluster),
                                tables_text_sum(change->holder),
                                (uint64_t)rate_has_price(&change->rate), fold->intent_at));
    }
}

static enum job_business business_of(const struct journal_entry *entry)
{
    for (size_t i = 0; i < entry->postings.count; i++) {
        if (entry->postings.items[i].kind == POSTING_JOB)
            return entry->action == CHANGE_RECHARGE ? JOBS_RECHARGED : JOBS_REFUNDED;
    }
    return JOBS_UNTOUCHED;
}

static void add_outcome(struct fold *fold, struct line_place place)
{
    const struct journal_entry *entry = fold->current.items;
    if (entry->outcome != OUTCOME_UNKNOWN && !(fold->traits & TRAIT_DECIDED)) {
        fold->traits |= TRAIT_DECIDED;
        fold->current_books = NULL;
        fold->business = business_of(entry);
        entry_each_posting_in_force(entry, post, fold);
    }
    if (entry->outcome == OUTCOME_APPLIED)
        note_last_changes(fold);
    if (fold->traits & TRAIT_EXPLAINS)
        tables_copy_reason(fold->index, entry, fold->intent_at);
    tables_run(fold->index,
               tables_query(fold->index,
                            "UPDATE entries SET outcome_at = ?, outcome_bytes = ?, outcome = ?,"
                            " traits = ? WHERE intent_at = ?",
                            "nnnnn", place.offset, place.length, (uint64_t)entry->outcome,
                            fold->traits, fold->intent_at));
}

/* Makes `current` the newest entry with this number, or empty. */
static void turn_to_entry(struct fold *fold, uint64_t number)
{
    if (entries_find(&fold->current, number))
        return;
    entries_free(&fold->current);
    if (number == 0)
        return;
    sqlite3_stmt *row = tables_query(fold->index,
                                     "SELECT " ENTRY_COLUMNS ", traits FROM entries"
                                     " WHERE number = ? ORDER BY intent_at DESC LIMIT 1",
                                     "n", number);
    while (tables_next_row(fold->index, row)) {
        const struct entry_places places = tables_entry_places(row);
        fold->intent_at = places.intent.offset;
        fold->traits = tables_number(row, 5);
        tables_read_entry(fold->index, fold->bytes, places, &fold->current);
    }
}

static bool add_to_checksum(void *context, const char *text, struct line_place place)
{
    uint64_t *sum = context;
    *sum =
        checksum_add_bytes(checksum_add_number(*sum, place.offset), text, text ? place.length : 0);
    return true;
}

static bool take_line(void *context, const char *text, struct line_place place)
{
    struct fold *fold = context;
    struct index_state *state = &fold->index->state;
    struct journal_entries *current = &fold->current;
    add_to_checksum(&state->journal_checksum, text, place);

    cJSON *record = text ? cJSON_ParseWithLength(text, place.length) : NULL;
    const uint64_t decided = entry_number_of_outcome(record);
    turn_to_entry(fold, decided);
    if (decided && current->count == 0 && !state->lost_entry && entry_outcome_has_postings(record))
        state->lost_entry = decided;
    current->damaged_lines = current->newer_lines = 0;
    entries_add_record(current, record);
    cJSON_Delete(record);

    state->damaged_lines += current->damaged_lines;
    state->newer_lines += current->newer_lines;
    if (state->last_number < current->last_number)
        state->last_number = current->last_number;
    if (current->damaged_lines + current->newer_lines == 0 && !fold->index->is_broken)
        (decided ? add_outcome : add_intent)(fold, place);
    return !fold->index->is_broken;
}

bool index_matches(const struct index *index, const struct journal_bytes *bytes)
{
    const struct index_state *state = &index->state;
    if (state->journal_stamp == bytes->stamp && state->journal_bytes == bytes->length)
        return true;
    uint64_t checksum = 0;
    struct error ignored;
    return state->journal_bytes <= bytes->length &&
           journal_bytes_break_at(bytes, state->journal_bytes) &&
           journal_bytes_each_line(bytes, 0, state->journal_bytes, add_to_checksum, &checksum,
                                   &ignored) == STATUS_OK &&
           checksum == state->journal_checksum;
}

enum status index_catch_up(struct index *index, const struct journal_bytes *bytes,
                           struct error *error)
{
    struct index_state *state = &index->state;
    if (state->journal_stamp == bytes->stamp && state->journal_bytes == bytes->length)
        return STATUS_OK;
    struct fold fold = {.index = index, .bytes = bytes};
    tables_begin(index);
    const enum status status = journal_bytes_each_line(bytes, state->journal_bytes, bytes->length,
                                                       take_line, &fold, error);
    index->is_broken = index->is_broken || status != STATUS_OK;
    for (size_t i = 0; i < fold.books_count; i++) {
        struct open_books *books = &fold.books[i];
        store_books(index, books->cluster, &books->ledger, books->stored_checksums,
                    books->stored_count);
        past_writer_flush(&books->pasts);
        ledger_free(&books->ledger);
        free(books->stored_checksums);
        free(books->cluster);
    }
    state->journal_bytes = bytes->length;
    state->journal_stamp = bytes->stamp;
    tables_commit(index);
    free(fold.books);
    entries_free(&fold.current);
    return status;
}

void index_start_from(struct index *index, const char *cluster, const struct ledger *ledger)
{
    tables_begin(index);
    store_books(index, cluster, ledger, NULL, 0);
    tables_commit(index);
}

void index_await(struct index *index, struct books_mark mark)
{
    index->awaited = mark;
}

bool index_lacks_books(const struct index *index)
{
    return index->awaited.posting_count > 0;
}
