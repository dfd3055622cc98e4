#include "journal/clusters.h"

#include "base/text.h"
#include "journal/index/tables.h"
#include "journal/state.h"
#include "rules/qos_budget.h"

static void find_clusters(struct index *index, const struct journal_bytes *bytes, void *names)
{
    (void)bytes;
    buffer_truncate(names, 0);
    sqlite3_stmt *rows = tables_query(index, "SELECT cluster FROM clusters ORDER BY cluster", "");
    while (tables_next_row(index, rows)) {
        const unsigned char *name = sqlite.column_text(rows, 0);
        buffer_separate(names, ",");
        buffer_add_text(names, name ? (const char *)name : "");
    }
}

enum status journal_clusters(const struct journal *journal, struct buffer *names,
                             struct error *error)
{
    struct journal_bytes bytes = journal_open_bytes(journal);
    const enum status status = keeper_ask(
        journal->keeper, &bytes, (struct index_question){TOPIC_BOOKS, find_clusters, names}, error);
    journal_close_bytes(journal, &bytes);
    return status;
}

bool journal_keeps_books_of(const struct journal *journal, const char *cluster)
{
    struct arena arena = {0};
    struct book *books = NULL;
    size_t count = 0;
    struct error unreadable;
    bool keeps_any = false;
    (void)journal_books(journal, cluster, &books, &count, &arena, &unreadable);
    for (size_t i = 0; i < count && !keeps_any; i++)
        keeps_any = book_is_open(&books[i]) || books[i].has_posted_price;
    arena_free(&arena);
    return keeps_any;
}

static bool is_used_here(const struct snapshot *snapshot, const struct holder *qos)
{
    for (size_t i = 0; i < qos->counters.count; i++) {
        if (qos->counters.items[i].used_seconds || qos->counters.items[i].running_seconds)
            return true;
    }
    for (size_t i = 0; i < snapshot->job_count; i++) {
        if (text_equal(snapshot->jobs[i].qos, qos->key.qos))
            return true;
    }
    return (holder_book(qos) && *holder_book(qos)->stands_for) || qos_is_offered(snapshot, qos);
}

static bool is_foreign(const struct snapshot *snapshot, const struct holder *holder)
{
    for (size_t i = 0; holder->key.kind == HOLDER_QOS && i < snapshot->foreign_qos_count; i++) {
        if (text_equal(snapshot->foreign_qos[i].holder, holder->name))
            return true;
    }
    return false;
}

void journal_drop_foreign_qos(struct index *index, struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    const size_t earlier_count = snapshot->foreign_qos_count;
    sqlite3_stmt *rows =
        tables_query(index,
                     "SELECT packed, clusters.cluster FROM clusters CROSS JOIN books"
                     " WHERE clusters.cluster <> ? AND books.cluster = clusters.cluster"
                     " AND holder > 'qos:' AND holder < 'qos;'",
                     "t", snapshot->cluster.name);
    while (tables_next_row(index, rows)) {
        struct book book;
        if (!tables_unpack(index, rows, 0, &schema_book, &book, arena) || !*book.stands_for)
            continue;
        const struct holder *qos = snapshot_find_holder(snapshot, book.holder);
        if (qos && !is_used_here(snapshot, qos))
            *APPEND(snapshot->foreign_qos, snapshot->foreign_qos_count) = (struct foreign_qos){
                book.holder, arena_text(arena, (const char *)sqlite.column_text(rows, 1)),
                book.stands_for};
    }
    if (snapshot->foreign_qos_count == earlier_count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        if (!is_foreign(snapshot, &snapshot->holders[i]))
            snapshot->holders[kept++] = snapshot->holders[i];
    }
    snapshot->holder_count = kept;
    snapshot_finish(snapshot);
}
