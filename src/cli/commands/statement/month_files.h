/* The files of a closed month. They are made from what was stored, so they never differ. */
#ifndef BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_MONTH_FILES_H
#define BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_MONTH_FILES_H

#include "query/statement/archive.h"

struct month_files {
    char *finance_path; /* the caller frees it */
    size_t statement_count;
};

/* `stored` is journal_month's. Only the owner and the group may read the files, as they have
 * reasons. */
enum status month_files_write(const struct archive *archive, struct posting_list stored,
                              const char *folder, struct month_files *files, struct error *error);

/* "statement-2026-11-chem.html", for that ending. Any name is safe in it. The caller frees it. */
char *month_file_name(const struct posting *month, const char *ending);

#endif
