#include "journal/index/tables.h"

#include <stdarg.h>
#include <stdlib.h>

#include "journal/checksum.h"
#include "journal/index/packed.h"
#include "journal/index/pasts.h"

/* Raise it when the same journal would give other rows. Tables and schemas are compared as well. */
#define INDEX_REVISION 1

/* A column that ends in _sum has a checksum of a text; one in _at, an offset in the journal. */
static const char tables[] =
    "CREATE TABLE state (id INTEGER PRIMARY KEY, packed);"
    "CREATE TABLE entries (intent_at INTEGER PRIMARY KEY, intent_bytes, outcome_at, outcome_bytes,"
    " number, time, cluster_sum, key_sum, undoes, outcome, traits);"
    "CREATE INDEX by_number ON entries (number);"
    "CREATE INDEX by_time ON entries (time);"
    "CREATE INDEX by_key ON entries (key_sum) WHERE key_sum <> 0;"
    "CREATE INDEX by_undone ON entries (undoes) WHERE undoes <> 0;"
    "CREATE INDEX unresolved ON entries (outcome) WHERE outcome = 0;"
    "CREATE TABLE last_changes (cluster_sum, holder_sum, has_price, intent_at,"
    " PRIMARY KEY (cluster_sum, holder_sum, has_price)) WITHOUT ROWID;"
    "CREATE TABLE clusters (cluster PRIMARY KEY, is_public) WITHOUT ROWID;"
    "CREATE TABLE books (cluster, holder, packed, PRIMARY KEY (cluster, holder)) WITHOUT ROWID;"
    "CREATE TABLE spans (cluster, holder, posting, part, packed,"
    " PRIMARY KEY (cluster, holder, posting, part)) WITHOUT ROWID;"
    "CREATE TABLE job_shares (cluster, job, start_time, posting, packed,"
    " PRIMARY KEY (cluster, job, start_time, posting)) WITHOUT ROWID;"
    "CREATE TABLE eras (cluster, era, earliest, PRIMARY KEY (cluster, era)) WITHOUT ROWID;"
    "CREATE TABLE pasts (cluster, era, holder, book_before, steps,"
    " PRIMARY KEY (cluster, era, holder)) WITHOUT ROWID;"
    "CREATE TABLE months (cluster, starts, holder, packed,"
    " PRIMARY KEY (cluster, starts, holder)) WITHOUT ROWID;"
    "CREATE TABLE open_reasons (cluster PRIMARY KEY) WITHOUT ROWID;"
    "CREATE TABLE reasons (entry_at INTEGER PRIMARY KEY, cluster, lines);";

/* pages.c makes a save whole or void, so SQLite needs no journal of its own. Reasons that are
 * closed must leave no trace in a free page. */
static const char settings[] = "PRAGMA secure_delete = ON;"
                               "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cell_size_check = ON;"
                               "PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY;";

static const struct field state_fields[] = {
    FIELD(index_state, layout),           FIELD(index_state, journal_bytes),
    FIELD(index_state, journal_checksum), FIELD(index_state, journal_stamp),
    FIELD(index_state, last_number),      FIELD(index_state, damaged_lines),
    FIELD(index_state, newer_lines),      FIELD(index_state, books.posting_count),
    FIELD(index_state, books.checksum),   FIELD(index_state, era),
    FIELD(index_state, lost_entry),
};
static const struct schema schema_state = SCHEMA_OF(index_state, state_fields);

const struct schema schema_job_share = {&(const struct field){.type = FIELD_RATIO}, 1,
                                        sizeof(struct ratio), NULL};

struct prepared {
    sqlite3_stmt *statement;
};

static bool check(struct index *index, int result)
{
    index->is_broken = index->is_broken || result != SQLITE_OK;
    return !index->is_broken;
}

static sqlite3_stmt *prepare(struct index *index, const char *sql)
{
    if (index->is_broken)
        return NULL;
    const int32_t position = name_index_get(&index->prepared_by_text, sql);
    if (position != NO_INDEX) {
        sqlite.reset(index->prepared[position].statement);
        return index->prepared[position].statement;
    }
    sqlite3_stmt *statement = NULL;
    if (!check(index, sqlite.prepare_v2(index->connection, sql, -1, &statement, NULL)))
        return NULL;
    name_index_put(&index->prepared_by_text, arena_text(&index->arena, sql),
                   (int32_t)index->prepared_count);
    APPEND(index->prepared, index->prepared_count)->statement = statement;
    return statement;
}

static int bind_row(struct index *index, sqlite3_stmt *statement, int place,
                    const struct schema *schema, const void *row)
{
    buffer_truncate(&index->packed, 0);
    packed_add(&index->packed, schema, row);
    return sqlite.bind_blob64(statement, place, index->packed.bytes, index->packed.length,
                              SQLITE_STATIC);
}

sqlite3_stmt *tables_query(struct index *index, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = prepare(index, sql);
    va_list values;
    va_start(values, types);
    for (int place = 1; statement && *types; place++, types++) {
        if (*types == 'n') {
            check(index, sqlite.bind_int64(statement, place, va_arg(values, int64_t)));
        } else if (*types == 't') {
            check(index, sqlite.bind_text(statement, place, va_arg(values, const char *), -1,
                                          SQLITE_STATIC));
        } else if (*types == 'b') {
            const struct buffer *bytes = va_arg(values, const struct buffer *);
            check(index, sqlite.bind_blob64(statement, place, buffer_text(bytes), bytes->length,
                                            SQLITE_STATIC));
        } else {
            const struct schema *schema = va_arg(values, const struct schema *);
            check(index, bind_row(index, statement, place, schema, va_arg(values, const void *)));
        }
    }
    va_end(values);
    return statement;
}

bool tables_next_row(struct index *index, sqlite3_stmt *statement)
{
    if (index->is_broken)
        return false;
    const int result = sqlite.step(statement);
    index->is_broken = result != SQLITE_ROW && result != SQLITE_DONE;
    return result == SQLITE_ROW;
}

void tables_run(struct index *index, sqlite3_stmt *statement)
{
    tables_next_row(index, statement);
    index->is_changed = true;
}

uint64_t tables_text_sum(const char *text)
{
    return text && *text ? checksum_add_text(0, text) | 1 : 0;
}

uint64_t tables_number(sqlite3_stmt *statement, int column)
{
    return (uint64_t)sqlite.column_int64(statement, column);
}

bool tables_unpack(struct index *index, sqlite3_stmt *statement, int column,
                   const struct schema *schema, void *row, struct arena *arena)
{
    const void *bytes = sqlite.column_blob(statement, column);
    if (!bytes ||
        !packed_read(bytes, (size_t)sqlite.column_bytes(statement, column), schema, row, arena))
        index->is_broken = true;
    return !index->is_broken;
}

void tables_begin(struct index *index)
{
    tables_run(index, tables_query(index, "BEGIN", ""));
}

void tables_commit(struct index *index)
{
    tables_run(index, tables_query(index, "REPLACE INTO state VALUES (1, ?)", "r", &schema_state,
                                   &index->state));
    tables_run(index, tables_query(index, "COMMIT", ""));
}

struct entry_places tables_entry_places(sqlite3_stmt *statement)
{
    return (struct entry_places){{tables_number(statement, 0), tables_number(statement, 1)},
                                 {tables_number(statement, 2), tables_number(statement, 3)},
                                 tables_number(statement, 4)};
}

bool tables_read_entry(struct index *index, const struct journal_bytes *bytes,
                       struct entry_places places, struct journal_entries *entries)
{
    const size_t position = entries->count;
    const size_t damaged_lines = entries->damaged_lines;
    if (!journal_bytes_parse(bytes, places.intent, entries) ||
        (places.outcome.length > 0 && !journal_bytes_parse(bytes, places.outcome, entries)) ||
        entries->count != position + 1 || entries->items[position].number != places.number ||
        entries->damaged_lines != damaged_lines)
        index->is_broken = true;
    return !index->is_broken;
}

static uint64_t layout(void)
{
    const uint64_t sum =
        packed_layout(packed_layout(INDEX_REVISION, &schema_book), &schema_charge_span);
    return packed_layout(sum, &schema_stored_step);
}

static void create_tables(struct index *index)
{
    index->state.layout = layout();
    tables_begin(index);
    if (!index->is_broken)
        check(index, sqlite.exec(index->connection, tables, NULL, NULL, NULL));
    tables_commit(index);
}

/* A view or a trigger in the file would run with the rights of whoever reads it. */
static bool has_only_our_tables(struct index *index)
{
    struct buffer found = {0};
    sqlite3_stmt *rows = tables_query(index, "SELECT sql FROM sqlite_master", "");
    while (found.length < sizeof tables && tables_next_row(index, rows)) {
        const char *sql = (const char *)sqlite.column_text(rows, 0);
        buffer_format(&found, "%s;", sql ? sql : "");
    }
    const bool is_same = text_equal(buffer_text(&found), tables);
    buffer_free(&found);
    return is_same;
}

static bool read_state(struct index *index)
{
    sqlite3_stmt *row = tables_query(index, "SELECT packed FROM state", "");
    return tables_next_row(index, row) &&
           tables_unpack(index, row, 0, &schema_state, &index->state, &index->arena) &&
           !tables_next_row(index, row) && index->state.layout == layout();
}

struct index *index_open(const struct page_file *file)
{
    struct index *index = memory_new(1, sizeof *index);
    index->pages = pages_open(file);
    if (!check(index, sqlite.open_v2("index", &index->connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                     pages_file_system(index->pages))) ||
        !check(index, sqlite.exec(index->connection, settings, NULL, NULL, NULL)))
        return index;
    if (!file)
        create_tables(index);
    else if (!has_only_our_tables(index) || !read_state(index))
        index->is_broken = true;
    return index;
}

void index_close(struct index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->prepared_count; i++)
        sqlite.finalize(index->prepared[i].statement);
    sqlite.close(index->connection);
    pages_close(index->pages);
    free(index->prepared);
    name_index_free(&index->prepared_by_text);
    arena_free(&index->arena);
    buffer_free(&index->packed);
    free(index);
}

const struct index_state *index_state(const struct index *index)
{
    return &index->state;
}

bool index_is_broken(const struct index *index)
{
    return index->is_broken;
}

bool index_is_changed(const struct index *index)
{
    return index->is_changed;
}

bool index_save(struct index *index, struct page_file *file)
{
    if (index->is_broken || !pages_save(index->pages, file))
        return false;
    index->is_changed = false;
    return true;
}
