/* Makes a plan from the rows of a budget file. One bad row fails it all, naming its line. */
#ifndef BUDGETTOP_CHANGE_IMPORT_APPLY_H
#define BUDGETTOP_CHANGE_IMPORT_APPLY_H

#include "change/import/budget_file.h"
#include "change/plan.h"

/* Makes each limit what its row says. `tres` is for rows without one; NULL is the holder's own. */
enum status plan_apply(const struct priced_snapshot *priced, const struct budget_file *file,
                       const char *tres, struct plan **plan, struct error *error);

struct missing_holder {
    struct holder_key key;
    size_t line; /* the first that needs it */
};

/*
 * The holders that a file needs and the snapshot lacks, each once, with an account before its
 * users. The caller frees the array, which is NULL if there are none; its names are in `arena`.
 */
struct missing_holder *budget_file_missing_holders(const struct snapshot *snapshot,
                                                   const struct budget_file *file,
                                                   struct arena *arena, size_t *count);

/* The limit that one row asks for. */
struct requested_limit {
    struct balance balance;
    uint64_t minutes;    /* or UNLIMITED */
    struct ratio budget; /* for plan_add_budget, where the books are in use; else invalid */
};

/*
 * The limits that a file asks for, each once. Adds notes to `plan` about the rows that were
 * ignored. The caller frees `*limits`, even after a failure.
 */
enum status budget_file_requested_limits(struct plan *plan, const struct priced_snapshot *priced,
                                         const struct budget_file *file, const char *tres,
                                         struct requested_limit **limits, size_t *count,
                                         struct error *error);

/* The rest is shared with the import of grants. */

/* Whether the row is the sum at the end of a sheet. */
bool budget_row_is_total(const struct snapshot *snapshot, const struct budget_file *file,
                         const struct budget_row *row);

enum status budget_row_check_cluster(const struct budget_row *row, const struct snapshot *snapshot,
                                     struct error *error);

/* Its amount as a person would type it, with its column's unit, for a budget kept in `tres`. */
enum status budget_row_amount(const struct budget_file *file, const struct budget_row *row,
                              const char *tres, struct arena *arena, const char **amount,
                              struct error *error);

/* Warns of the file's rows and columns that were not read. */
void budget_file_note_ignored(struct plan *plan, const struct budget_file *file);

#endif
