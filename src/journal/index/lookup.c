/* What can be asked of an index. */
#include <stdlib.h>

#include "journal/index/tables.h"

struct found_entries {
    struct entry_places *items;
    size_t count;
};

/* Each condition names its value by number, so that all can be bound whichever are used. */
static void add_conditions(struct buffer *sql, const struct journal_filter *filter)
{
    const struct {
        bool applies;
        const char *text;
    } conditions[] = {
        {filter->cluster, "cluster_sum = ?1"},
        {filter->number, "number = ?2"},
        {filter->key, "key_sum <> 0 AND key_sum = ?3"},
        {!filter->has_backdated && (filter->since || filter->until), "time >= ?4 AND time < ?5"},
        {filter->has_backdated,
         "+time < ?5 AND intent_at >= (SELECT min(+intent_at) FROM entries WHERE time >= ?4)"},
        {filter->is_unresolved, "outcome = 0"},
        {filter->is_last_change, "intent_at IN (SELECT intent_at FROM last_changes)"},
    };
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        if (conditions[i].applies)
            buffer_format(sql, " AND %s", conditions[i].text);
    }
}

sqlite3_stmt *tables_query_entries(struct index *index, const char *source,
                                   const struct journal_filter *filter, const char *rest)
{
    struct buffer sql = {0};
    buffer_format(&sql, "SELECT %s WHERE traits & ?6 = 0", source);
    add_conditions(&sql, filter);
    buffer_add_text(&sql, rest);
    const uint64_t skipped = (filter->skips_routine ? TRAIT_ROUTINE : 0U) |
                             (filter->skips_readings ? TRAIT_ONLY_READINGS : 0U);
    sqlite3_stmt *rows =
        tables_query(index, buffer_text(&sql), "nnnnnn", tables_text_sum(filter->cluster),
                     filter->number, tables_text_sum(filter->key), filter->since,
                     filter->until ? filter->until : INT64_MAX, skipped);
    buffer_free(&sql);
    return rows;
}

static void find_matches(struct index *index, const struct journal_filter *filter,
                         struct found_entries *found)
{
    const struct short_text order =
        filter->newest ? text_short(" ORDER BY intent_at DESC LIMIT %zu", filter->newest)
                       : (struct short_text){""};
    sqlite3_stmt *rows =
        tables_query_entries(index, ENTRY_COLUMNS " FROM entries", filter, order.text);
    while (tables_next_row(index, rows))
        *APPEND(found->items, found->count) = tables_entry_places(rows);
}

static int compare_places(const void *left, const void *right)
{
    const uint64_t left_at = ((const struct entry_places *)left)->intent.offset;
    const uint64_t right_at = ((const struct entry_places *)right)->intent.offset;
    return (left_at > right_at) - (left_at < right_at);
}

/* Adds the entries that undo those found, and the ones that undo these. */
static void find_undos(struct index *index, struct found_entries *found)
{
    struct name_index added = {0};
    struct arena arena = {0};
    for (size_t i = 0; i < found->count; i++) {
        const struct entry_places undone = found->items[i];
        sqlite3_stmt *rows = tables_query(index,
                                          "SELECT " ENTRY_COLUMNS " FROM entries"
                                          " WHERE undoes <> 0 AND undoes = ? AND intent_at > ?",
                                          "nn", undone.number, undone.intent.offset);
        while (tables_next_row(index, rows)) {
            const struct entry_places undo = tables_entry_places(rows);
            const struct short_text name = text_short("%ju", (uintmax_t)undo.intent.offset);
            if (name_index_get(&added, name.text) != NO_INDEX)
                continue;
            name_index_put(&added, arena_text(&arena, name.text), 0);
            *APPEND(found->items, found->count) = undo;
        }
    }
    name_index_free(&added);
    arena_free(&arena);
}

static uint64_t first_free_number(struct index *index)
{
    uint64_t number = index->state.last_number + 1;
    sqlite3_stmt *rows =
        tables_query(index, "SELECT DISTINCT number FROM entries WHERE number >= ? ORDER BY number",
                     "n", number);
    while (tables_next_row(index, rows))
        number += tables_number(rows, 0) == number;
    return number;
}

void index_select(struct index *index, const struct journal_bytes *bytes,
                  const struct journal_filter *filter, struct journal_entries *entries)
{
    struct found_entries found = {0};
    find_matches(index, filter, &found);
    find_undos(index, &found);
    if (found.count > 0)
        qsort(found.items, found.count, sizeof *found.items, compare_places);
    for (size_t i = 0; i < found.count && !index->is_broken; i++) {
        if (i == 0 || compare_places(&found.items[i - 1], &found.items[i]) != 0)
            tables_read_entry(index, bytes, found.items[i], entries);
    }
    free(found.items);
    entries->last_number = index->state.last_number;
    entries->free_number = first_free_number(index);
    entries->damaged_lines = index->state.damaged_lines;
    entries->newer_lines = index->state.newer_lines;
}

void index_spans(struct index *index, const char *cluster, const char *holder,
                 struct charge_span **spans, size_t *count, struct arena *arena)
{
    struct charge_span *found = NULL;
    sqlite3_stmt *rows = tables_query(
        index, "SELECT packed FROM spans WHERE cluster = ? AND holder = ? ORDER BY posting, part",
        "tt", cluster, holder);
    for (*count = 0; tables_next_row(index, rows);)
        tables_unpack(index, rows, 0, &schema_charge_span, APPEND(found, *count), arena);
    *spans = arena_copy(arena, found, *count, sizeof *found);
    free(found);
}

struct ratio index_job_share(struct index *index, const char *cluster, const char *job,
                             int64_t start_time)
{
    struct ratio sum = ratio_whole(0);
    struct ratio share;
    sqlite3_stmt *rows = tables_query(
        index, "SELECT packed FROM job_shares WHERE cluster = ? AND job = ? AND start_time = ?",
        "ttn", cluster, job, start_time);
    while (tables_next_row(index, rows) &&
           tables_unpack(index, rows, 0, &schema_job_share, &share, NULL))
        sum = ratio_add(sum, share);
    return sum;
}

void index_job_shares(struct index *index, const char *cluster, struct job_share **shares,
                      size_t *count, struct arena *arena)
{
    struct job_share *found = NULL;
    sqlite3_stmt *rows = tables_query(
        index, "SELECT job, start_time, packed FROM job_shares WHERE cluster = ? ORDER BY job", "t",
        cluster);
    for (*count = 0; tables_next_row(index, rows);) {
        struct job_share *run = APPEND(found, *count);
        run->job = arena_text(arena, (const char *)sqlite.column_text(rows, 0));
        run->start_time = (int64_t)tables_number(rows, 1);
        tables_unpack(index, rows, 2, &schema_job_share, &run->share, NULL);
    }
    *shares = arena_copy(arena, found, *count, sizeof *found);
    free(found);
}

void index_each_book(struct index *index, const char *cluster, struct arena *arena,
                     void (*visit)(void *context, const struct book *book), void *context)
{
    sqlite3_stmt *rows =
        tables_query(index, "SELECT packed FROM books WHERE cluster = ?", "t", cluster);
    while (tables_next_row(index, rows)) {
        struct book *book = arena_new(arena, 1, sizeof *book);
        if (tables_unpack(index, rows, 0, &schema_book, book, arena))
            visit(context, book);
    }
}

void index_set_public(struct index *index, const char *cluster, bool is_public)
{
    tables_next_row(
        index,
        tables_query(index,
                     "UPDATE clusters SET is_public = ?2 WHERE cluster = ?1 AND is_public <> ?2",
                     "tn", cluster, (uint64_t)is_public));
    if (!index->is_broken && sqlite.changes(index->connection) > 0)
        index->is_changed = true;
}

bool index_is_public(struct index *index)
{
    bool is_public = true;
    sqlite3_stmt *rows = tables_query(index, "SELECT 1 FROM clusters WHERE NOT is_public", "");
    while (tables_next_row(index, rows))
        is_public = false;
    return is_public && !index->is_broken;
}
