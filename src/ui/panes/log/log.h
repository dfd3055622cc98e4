/* What the files of the Log pane share. */
#ifndef BUDGETTOP_SRC_UI_PANES_LOG_LOG_H
#define BUDGETTOP_SRC_UI_PANES_LOG_LOG_H

#include "query/log.h"
#include "ui/frame/console.h"
#include "ui/widgets/table.h"

struct shown_row {
    const struct changelog_row *row;
    struct short_text key;
};

/* table.c */

/* The caller sets the members above the blank line. */
struct log_table {
    const struct console *console;
    struct shown_row *rows;
    size_t count;
    int width; /* that it is drawn in */
    bool is_of_one_budget;

    struct table_column columns[TABLE_MAX_COLUMNS];
};

/* It lasts as long as the table. */
struct table_model log_table_model(struct log_table *table);
/* That of its row in Budgets: the account's, for the QOS that keeps its budget. */
const char *log_row_name(const struct console *console, const struct change *change);

/* detail.c: all that is known of one row. */

/* The rows that it fills at this width, with each of its texts in no more than `most_text_rows`. */
int log_detail_height(const struct changelog_row *row, int width, int most_text_rows);
void log_detail_draw(const struct changelog_row *row, struct canvas *canvas, struct rect area);

#endif
