/* Copies of the entries that give a reason, for those who cannot read the journal. */
#include "journal/index/tables.h"

bool index_has_reasons(struct index *index, const char *cluster)
{
    bool is_open = false;
    sqlite3_stmt *rows =
        tables_query(index, "SELECT 1 FROM open_reasons WHERE ?1 IN (cluster, '')", "t", cluster);
    while (tables_next_row(index, rows))
        is_open = true;
    return is_open;
}

void tables_copy_reason(struct index *index, const struct journal_entry *entry, uint64_t intent_at)
{
    if (!index_has_reasons(index, entry->cluster))
        return;
    struct arena arena = {0};
    struct buffer lines = {0};
    struct journal_entry copy = entry_for_log(*entry, &arena);
    copy.sudo_user = copy.jobs = copy.message = "";
    entry_format(&copy, &lines);
    tables_run(index, tables_query(index, "REPLACE INTO reasons VALUES (?, ?, ?)", "ntb", intent_at,
                                   entry->cluster, &lines));
    buffer_free(&lines);
    arena_free(&arena);
}

void index_open_reasons(struct index *index, const struct journal_bytes *bytes, const char *cluster)
{
    if (index_has_reasons(index, cluster))
        return;
    tables_begin(index);
    tables_run(index, tables_query(index, "INSERT INTO open_reasons VALUES (?)", "t", cluster));
    sqlite3_stmt *rows = tables_query(index,
                                      "SELECT " ENTRY_COLUMNS " FROM entries"
                                      " WHERE cluster_sum = ? AND traits & ? AND outcome_bytes > 0",
                                      "nn", tables_text_sum(cluster), (uint64_t)TRAIT_EXPLAINS);
    while (tables_next_row(index, rows)) {
        const struct entry_places places = tables_entry_places(rows);
        struct journal_entries one = {0};
        if (tables_read_entry(index, bytes, places, &one))
            tables_copy_reason(index, one.items, places.intent.offset);
        entries_free(&one);
    }
    tables_commit(index);
}

void index_close_reasons(struct index *index, const char *cluster)
{
    if (!index_has_reasons(index, cluster))
        return;
    tables_run(index, tables_query(index, "DELETE FROM open_reasons WHERE ?1 IN (cluster, '')", "t",
                                   cluster));
    tables_run(index,
               tables_query(index, "DELETE FROM reasons WHERE ?1 IN (cluster, '')", "t", cluster));
}

void index_each_reason(struct index *index, const struct journal_filter *filter,
                       bool (*visit)(void *context, const struct journal_entry *entry),
                       void *context)
{
    sqlite3_stmt *rows =
        tables_query_entries(index, "lines FROM reasons JOIN entries ON intent_at = entry_at",
                             filter, " ORDER BY entry_at DESC");
    for (bool wants_more = true; wants_more && tables_next_row(index, rows);) {
        struct journal_entries one = {0};
        const char *lines = sqlite.column_blob(rows, 0);
        entries_parse(&one, lines, (size_t)sqlite.column_bytes(rows, 0));
        wants_more = one.count != 1 || visit(context, one.items);
        entries_free(&one);
    }
    sqlite.reset(rows);
}
