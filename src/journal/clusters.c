#include "journal/clusters.h"

#include "journal/index/tables.h"
#include "journal/state.h"

static void find_clusters(struct index *index, const struct journal_bytes *bytes, void *names)
{
    (void)bytes;
    buffer_truncate(names, 0);
    sqlite3_stmt *rows = tables_query(index, "SELECT cluster FROM clusters ORDER BY cluster", "");
    while (tables_next_row(index, rows)) {
        const unsigned char *name = sqlite3_column_text(rows, 0);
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
