#include "journal/index/sqlite.h"

#include "base/library.h"
#include "journal/index/index.h"

struct sqlite sqlite;

enum status index_load_sqlite(struct error *error)
{
#define ENTRY(name) {"sqlite3_" #name, (void *)&sqlite.name},
    static const struct library_function functions[] = {SQLITE_FUNCTIONS(ENTRY){0}};
    static struct library library = {"libsqlite3.so.0", "the journal", functions, false};
    return library_load(&library, error);
}
