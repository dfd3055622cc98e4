/* What the files of the Budgets pane share. */
#ifndef BUDGETTOP_UI_PANES_BUDGETS_BUDGETS_H
#define BUDGETTOP_UI_PANES_BUDGETS_BUDGETS_H

#include "money/budget_row.h"
#include "query/budget_grants.h"
#include "query/budget_order.h"
#include "ui/frame/console.h"
#include "ui/widgets/name_list.h"
#include "ui/widgets/table.h"

/* tree.c: which accounts, users and QOS are listed, and in what order. */

enum folding {
    FOLDING_USUAL, /* accounts that have sub-accounts are unfolded, and the viewer's own */
    FOLDING_NONE,
    FOLDING_ALL,
    FOLDING_COUNT,
};

enum branch {
    BRANCH_LEAF,
    BRANCH_FOLDED,
    BRANCH_UNFOLDED,
};

struct budget_row {
    const struct holder *holder;
    int indent;
    enum branch branch;
    bool is_match; /* for the filter or the scope */
};

/* A zeroed tree is empty, in the usual order. */
struct budget_tree {
    enum budget_order order; /* among siblings; ORDER_TROUBLE makes one flat list */
    bool is_reversed;
    enum folding folding;
    struct name_list unfolded; /* these two overrule `folding` */
    struct name_list folded;

    struct budget_row *rows; /* into the snapshot that it was last built from */
    size_t row_count;
};

void budget_tree_build(struct budget_tree *tree, const struct console *console,
                       const struct forecast_inputs *forecasts);
void budget_tree_fold(struct budget_tree *tree, const char *account, bool is_folded);
void budget_tree_fold_all(struct budget_tree *tree, enum folding folding);
void budget_tree_free(struct budget_tree *tree);

/* The last part of a holder's name: "ana" of chem/ana, but "ana/gpu" and "qos:grant". */
const char *budget_own_name(const struct holder *holder);

/* table.c: the rows as a table. */

/* The caller sets the members above the blank line, which are borrowed. */
struct budget_table {
    const struct console *console;
    const struct forecast_inputs *forecasts;
    const struct budget_tree *tree;
    const struct name_list *marks;
    bool is_roomy; /* states may be spelt out */

    struct table_column columns[TABLE_MAX_COLUMNS];
    struct short_text day_title;
};

/* It lasts as long as the table. */
struct table_model budget_table_model(struct budget_table *table);

/* As balance_of_row, in the console's units. */
struct balance budget_balance(const struct console *console, const struct holder *holder);
/* As balance_shown, in those units and with the row's own state. */
struct balance budget_shown_balance(const struct console *console, const struct balance *balance);
/* "$4.10/h"; with no price, what running jobs hold: "64 cpu". */
struct short_text budget_burn_text(const struct balance *balance);
/* In place of a figure: "hidden" or "unknown"; NULL if the figure is known. */
const char *budget_missing_limit_word(const struct balance *balance);
const char *budget_missing_usage_word(const struct balance *balance);

/* detail.c: the selected row, below the table. */

/* Takes its rows off the bottom of `pane`, if there is room for it. `last_change` may be "". */
void budget_detail_draw(struct console *console, const struct holder *holder,
                        const char *last_change, struct canvas *canvas, struct rect *pane);

/* sentence.c: one line on what the row's state means for those who submit jobs. */

void budget_sentence_draw(const struct console *console, const struct balance *balance,
                          const struct forecast_summary *summary, struct canvas *canvas,
                          struct rect line);

/* grants.c */

/* Returns how many of the lines had room. */
int budget_grants_draw(const struct grant_lines *lines, const struct rate *rate,
                       struct canvas *canvas, struct rect area);

#endif
