/* The index's tables, and the statements that reach them. Private to this folder. */
#ifndef BUDGETTOP_JOURNAL_INDEX_TABLES_H
#define BUDGETTOP_JOURNAL_INDEX_TABLES_H

#include "journal/index/index.h"
#include "journal/index/sqlite.h"

/* Bits of an entry's `traits`. */
enum entry_trait {
    TRAIT_ROUTINE = 1 << 0,
    TRAIT_ONLY_READINGS = 1 << 1,
    TRAIT_DECIDED = 1 << 2,  /* it has had an outcome, so its postings have been dealt with */
    TRAIT_EXPLAINS = 1 << 3, /* it gives a reason, or undoes an entry that may */
};

struct index {
    struct pages *pages;
    sqlite3 *connection;
    struct prepared *prepared;
    size_t prepared_count;
    struct name_index prepared_by_text;
    struct arena arena;
    struct buffer packed;

    struct index_state state;
    struct books_mark awaited; /* see index_await; its count is 0 once it has been reached */
    bool is_changed;
    bool is_broken;
};

/*
 * These never fail: a fault sets `is_broken`, after which statements are NULL and give no rows.
 *
 * tables_query binds one value for each letter of `types`: `n` a uint64_t or int64_t, `t` a text,
 * `b` a buffer, `r` a schema and a row to pack. The statement lasts until the same text is given
 * again.
 */
sqlite3_stmt *tables_query(struct index *index, const char *sql, const char *types, ...);
bool tables_next_row(struct index *index, sqlite3_stmt *statement);
/* Runs a statement that changes something. */
void tables_run(struct index *index, sqlite3_stmt *statement);

/* What a _sum column has for a text: 0 for NULL or "". */
uint64_t tables_text_sum(const char *text);
uint64_t tables_number(sqlite3_stmt *statement, int column);
bool tables_unpack(struct index *index, sqlite3_stmt *statement, int column,
                   const struct schema *schema, void *row, struct arena *arena);

/* Changes are made between these two. The second stores `state`. */
void tables_begin(struct index *index);
void tables_commit(struct index *index);

/* A row of the table `job_shares`. */
extern const struct schema schema_job_share;

/* The columns of `entries` that tables_entry_places reads. */
#define ENTRY_COLUMNS "intent_at, intent_bytes, outcome_at, outcome_bytes, number"

struct entry_places {
    struct line_place intent;
    struct line_place outcome; /* of no length if there is none */
    uint64_t number;
};

struct entry_places tables_entry_places(sqlite3_stmt *statement);
/* Adds the entry to `entries`. If the journal does not have it there, the index is broken. */
bool tables_read_entry(struct index *index, const struct journal_bytes *bytes,
                       struct entry_places places, struct journal_entries *entries);

/* lookup.c: SELECT `source` WHERE the entry matches, `newest` aside; then `rest`. */
sqlite3_stmt *tables_query_entries(struct index *index, const char *source,
                                   const struct journal_filter *filter, const char *rest);
/* reasons.c: copies an entry that has TRAIT_EXPLAINS, if its cluster's reasons are open. */
void tables_copy_reason(struct index *index, const struct journal_entry *entry, uint64_t intent_at);

#endif
