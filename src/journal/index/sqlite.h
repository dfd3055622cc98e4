/* SQLite's functions, which index_load_sqlite fills in. */
#ifndef BUDGETTOP_JOURNAL_INDEX_SQLITE_H
#define BUDGETTOP_JOURNAL_INDEX_SQLITE_H

#include <sqlite3.h>

#define SQLITE_FUNCTIONS(X) \
    X(bind_blob64)          \
    X(bind_int64)           \
    X(bind_text)            \
    X(changes)              \
    X(close)                \
    X(column_blob)          \
    X(column_bytes)         \
    X(column_int64)         \
    X(column_text)          \
    X(exec)                 \
    X(finalize)             \
    X(open_v2)              \
    X(prepare_v2)           \
    X(reset)                \
    X(step)                 \
    X(vfs_find)             \
    X(vfs_register)         \
    X(vfs_unregister)

#define SQLITE_MEMBER(name) __typeof__(sqlite3_##name) *(name);

extern struct sqlite {
    SQLITE_FUNCTIONS(SQLITE_MEMBER)
} sqlite;

#endif
