/* Recognises the header row of a budget file, and what each of its columns holds. */
#ifndef BUDGETTOP_CHANGE_IMPORT_BUDGET_HEADER_H
#define BUDGETTOP_CHANGE_IMPORT_BUDGET_HEADER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/money.h"

#define NO_COLUMN SIZE_MAX

enum column_role {
    HOLDER_COLUMN,
    ACCOUNT_COLUMN,
    ACCOUNT_NAME_COLUMN,
    USER_COLUMN,
    PARTITION_COLUMN,
    QOS_COLUMN,
    CLUSTER_COLUMN,
    TRES_COLUMN,
    CURRENCY_COLUMN,
    BUDGET_COLUMN,
    HOURS_COLUMN,
    MINUTES_COLUMN,
    /* Of a file of grants only. */
    GRANT_COLUMN,
    STARTS_COLUMN,
    ENDS_COLUMN,
    EVERY_COLUMN,
    CARRY_COLUMN,
    CODE_COLUMN,
    EMAIL_COLUMN,

    NOTE_COLUMN,
    COLUMN_ROLE_COUNT,
};

/* Borrowed, and trimmed. */
struct title_row {
    const char *const *titles;
    size_t count;
    bool is_of_grants;
};

struct budget_header {
    size_t columns[COLUMN_ROLE_COUNT]; /* or NO_COLUMN; a note counts only next to the amount */
    enum column_role name_role;        /* the column that names the account, user or QOS */
    size_t amount_column;              /* the budget's, else that of hours, else that of minutes */
    const char *counted_tres; /* that the amounts' title names, as CPU Hours does; else "" */
};

struct budget_header budget_header_of(struct title_row row, const struct currency *currency);
/* How many it has of the two columns that a header needs: the holders and the amounts. */
size_t budget_header_required_found(const struct budget_header *header);

/* Each takes the row that the header was made from. */

/* Fails if a column is missing, saying what would do, or if one could mean two things. */
enum status budget_header_check(const struct budget_header *header, struct title_row row,
                                const struct currency *currency, struct error *error);
/* Adds the titles of the columns that are not read, with commas. */
void budget_header_list_ignored(const struct budget_header *header, struct title_row row,
                                struct buffer *list);

#endif
