/* The Budgets pane's rows as a table, in money, hours or sshare's raw figures. */
#ifndef BUDGETTOP_UI_PANES_BUDGETS_TABLE_H
#define BUDGETTOP_UI_PANES_BUDGETS_TABLE_H

#include "ui/panes/budgets/budgets.h"
#include "ui/widgets/table.h"

/* The caller sets the first five members, which are borrowed. */
struct budget_sheet {
    const struct console *console;
    const struct forecast_cache *forecasts;
    const struct budget_tree *tree;
    const struct name_list *marks;
    bool is_roomy; /* states may be spelt out */

    struct table_column columns[TABLE_MAX_COLUMNS];
    struct short_text day_title;
};

/* It lasts as long as the sheet. */
struct table_model budget_sheet_model(struct budget_sheet *sheet);

/* A holder's own balance, with its rate in the console's units. */
struct balance budget_balance(const struct console *console, const struct holder *holder);
/* As balance_shown, in those units and with the row's own standing. */
struct balance budget_shown_balance(const struct console *console, const struct balance *balance);
/* "$4.10/h"; with no price, what running jobs hold: "64 cpu". */
struct short_text budget_burn_text(const struct balance *balance);
/* In place of a figure: "hidden" or "unknown"; NULL if the figure is known. */
const char *budget_unseen_limit(const struct balance *balance);
const char *budget_unseen_usage(const struct balance *balance);

#endif
