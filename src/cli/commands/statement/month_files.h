/* The files of a closed month. They are made from what was stored, so they never differ. */
#ifndef BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_MONTH_FILES_H
#define BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_MONTH_FILES_H

#include "query/statement/archive.h"

/* Only the owner and the group may read the files, as they have reasons. */

/* The bills of one cluster or several. A zeroed one is empty, and must not be moved. */
struct finance_file {
    size_t cluster_count;

    /* Private. */
    struct listing *listing;
    FILE *stream;
    char *text;
    size_t length;
};

/* Here and below, `stored` is journal_month's. */
void finance_file_add(struct finance_file *file, const struct archive *archive,
                      struct posting_list stored);
/* Once, after the last finance_file_add. */
enum status finance_file_write(struct finance_file *file, const char *path, struct error *error);
void finance_file_free(struct finance_file *file);

enum status month_files_write_statements(const struct archive *archive, struct posting_list stored,
                                         const char *folder, struct error *error);

/* "statement-2026-11-chem.html", for that ending. Any name is safe in it. The caller frees it. */
char *month_file_name(const struct posting *month, const char *ending);

#endif
