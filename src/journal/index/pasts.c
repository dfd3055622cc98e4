#include "journal/index/pasts.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "journal/index/packed.h"

#define ERA_SECONDS (INT64_C(1) << 21)

/* Nearly all steps are plain readings, which are stored without their posting. */
struct stored_step {
    int64_t moment;
    int64_t covered_seconds;
    uint64_t entry;
    uint32_t business;
    uint64_t used_minutes;
    struct posting_list posting; /* none or one */
};

static const struct field step_fields[] = {
    FIELD(stored_step, moment),
    FIELD(stored_step, covered_seconds),
    FIELD(stored_step, entry),
    FIELD(stored_step, business),
    FIELD(stored_step, used_minutes),
    FIELD_NESTED(FIELD_LIST, "posting", stored_step, posting, &schema_posting),
};

const struct schema schema_stored_step = SCHEMA_OF(stored_step, step_fields);

struct waiting_steps {
    char *holder;
    struct buffer book_before;
    struct buffer steps;
};

void past_writer_flush(struct past_writer *writer)
{
    struct index *index = writer->index;
    if (writer->count > 0)
        tables_run(index,
                   tables_query(index,
                                "INSERT INTO eras VALUES (?1, ?2, ?3) ON CONFLICT (cluster, era)"
                                " DO UPDATE SET earliest = min(earliest, ?3)",
                                "tnn", writer->cluster, writer->era, writer->earliest));
    for (size_t i = 0; i < writer->count; i++) {
        struct waiting_steps *row = &writer->rows[i];
        tables_run(index, tables_query(index,
                                       "INSERT INTO pasts VALUES (?1, ?2, ?3, ?4, ?5)"
                                       " ON CONFLICT (cluster, era, holder)"
                                       " DO UPDATE SET steps = CAST(steps || ?5 AS BLOB)",
                                       "tntbb", writer->cluster, writer->era, row->holder,
                                       &row->book_before, &row->steps));
        free(row->holder);
        buffer_free(&row->book_before);
        buffer_free(&row->steps);
    }
    free(writer->rows);
    name_index_free(&writer->by_holder);
    *writer = (struct past_writer){.index = index, .cluster = writer->cluster};
}

static struct waiting_steps *row_of(struct past_writer *writer, const char *holder,
                                    const struct book *book)
{
    const int32_t position = name_index_get(&writer->by_holder, holder);
    if (position != NO_INDEX)
        return &writer->rows[position];
    struct waiting_steps *row = APPEND(writer->rows, writer->count);
    row->holder = memory_copy_text(holder);
    packed_add(&row->book_before, &schema_book, book ? book : schema_book.blank);
    name_index_put(&writer->by_holder, row->holder, (int32_t)writer->count - 1);
    return row;
}

void past_writer_add(struct past_writer *writer, const struct ledger *ledger,
                     const struct journal_entry *entry, enum job_business business,
                     const struct posting *posting)
{
    struct index *index = writer->index;
    if (posting->kind == POSTING_NOTICE)
        return;
    if (posting->kind == POSTING_MONTH) {
        tables_run(index, tables_query(index, "INSERT OR IGNORE INTO months VALUES (?, ?, ?, ?)",
                                       "tntr", writer->cluster, posting->period_starts,
                                       posting->holder, &schema_posting, posting));
        return;
    }
    const struct book *book = ledger_find(ledger, posting->holder);
    if (!book_is_open(book) && posting->kind != POSTING_OPEN && posting->kind != POSTING_JOB)
        return;

    const struct book_step step = book_step_of(posting, book, ledger_find(ledger, "root"));
    /* By the entry's time, so that its backdated steps stay with the rest. */
    index->state.era =
        signed_larger(index->state.era, signed_larger(entry->time, step.moment) / ERA_SECONDS);
    if (writer->era != index->state.era)
        past_writer_flush(writer);
    writer->era = index->state.era;
    writer->earliest =
        writer->count > 0 ? signed_smaller(writer->earliest, step.since) : step.since;

    const struct posting open_to_all = entry_posting_without_address(*posting);
    const bool is_plain = posting->kind == POSTING_READING && !posting->is_estimate;
    const struct stored_step stored = {step.moment,
                                       step.moment - step.since,
                                       entry->number,
                                       business,
                                       is_plain ? posting->used_minutes : 0,
                                       {&open_to_all, !is_plain}};
    packed_add(&row_of(writer, posting->holder, book)->steps, &schema_stored_step, &stored);
}

static struct book_step step_from(const struct stored_step *stored, const char *holder)
{
    struct posting reading = posting_blank(POSTING_READING, holder);
    reading.time = stored->moment + 1;
    reading.used_minutes = stored->used_minutes;
    return (struct book_step){
        stored->posting.count > 0 ? *stored->posting.items : reading, stored->entry,
        stored->business <= JOBS_RECHARGED ? (enum job_business)stored->business : JOBS_UNTOUCHED,
        stored->moment, stored->moment - stored->covered_seconds};
}

static void add_steps(struct index *index, sqlite3_stmt *row, const char *holder,
                      struct book_past *past, struct arena *arena)
{
    const void *bytes = sqlite.column_blob(row, 2);
    struct field_list stored = {0};
    if (!bytes || !packed_read_rows(bytes, (size_t)sqlite.column_bytes(row, 2), &schema_stored_step,
                                    &stored, arena))
        index->is_broken = true;
    for (size_t i = 0; i < stored.count && !index->is_broken; i++)
        *APPEND(past->steps, past->count) =
            step_from(schema_row_at(&schema_stored_step, stored.items, i), holder);
    free((void *)stored.items);
}

static const struct book *book_in(struct index *index, sqlite3_stmt *row, int column,
                                  struct arena *arena)
{
    struct book *book = arena_new(arena, 1, sizeof *book);
    return tables_unpack(index, row, column, &schema_book, book, arena) ? book : NULL;
}

/* The last that has a step from before `moment`; -1 if none has. */
static int64_t last_era_before(struct index *index, const char *cluster, int64_t moment)
{
    int64_t era = -1;
    sqlite3_stmt *rows =
        tables_query(index, "SELECT era FROM eras WHERE cluster = ? AND earliest < ? ORDER BY era",
                     "tn", cluster, moment);
    while (tables_next_row(index, rows))
        era = (int64_t)tables_number(rows, 0);
    return era;
}

void index_book_past(struct index *index, const char *cluster, const char *holder,
                     struct time_range range, struct book_past *past, struct arena *arena)
{
    struct book_past found = {0};
    const int64_t last_era = last_era_before(index, cluster, range.ends);
    sqlite3_stmt *rows =
        tables_query(index,
                     "SELECT era, book_before, steps FROM eras CROSS JOIN pasts"
                     " USING (cluster, era) WHERE cluster = ? AND era >= ? AND holder = ?"
                     " ORDER BY era",
                     "tnt", cluster, range.starts / ERA_SECONDS, holder);
    while (tables_next_row(index, rows)) {
        found.before = found.before ? found.before : book_in(index, rows, 1, arena);
        if ((int64_t)tables_number(rows, 0) > last_era)
            break;
        add_steps(index, rows, holder, &found, arena);
    }
    sqlite.reset(rows);

    rows = tables_query(index, "SELECT packed FROM books WHERE cluster = ? AND holder = ?", "tt",
                        cluster, holder);
    while (tables_next_row(index, rows))
        found.before = found.before ? found.before : book_in(index, rows, 0, arena);
    *past = (struct book_past){found.before,
                               arena_copy(arena, found.steps, found.count, sizeof *found.steps),
                               found.count};
    free(found.steps);
}

/* A month is found within a day of its start, in case the site's time zone has been changed. */
struct posting_list index_month(struct index *index, const char *cluster, int64_t starts,
                                const char *holder, struct arena *arena)
{
    struct posting *found = NULL;
    size_t count = 0;
    sqlite3_stmt *rows = tables_query(index,
                                      "SELECT packed FROM months WHERE cluster = ?1 AND starts ="
                                      " (SELECT min(starts) FROM months WHERE cluster = ?1"
                                      " AND starts BETWEEN ?2 AND ?3) AND holder BETWEEN ?4 AND ?5",
                                      "tnntt", cluster, starts - DAY_SECONDS, starts + DAY_SECONDS,
                                      holder ? holder : "", holder ? holder : "\xff");
    while (tables_next_row(index, rows))
        tables_unpack(index, rows, 0, &schema_posting, APPEND(found, count), arena);
    const struct posting_list list = {arena_copy(arena, found, count, sizeof *found), count};
    free(found);
    return list;
}
