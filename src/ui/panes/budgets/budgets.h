/* Which holders the Budgets pane lists, and in what order. */
#ifndef BUDGETTOP_UI_PANES_BUDGETS_BUDGETS_H
#define BUDGETTOP_UI_PANES_BUDGETS_BUDGETS_H

#include "ui/frame/console.h"
#include "ui/widgets/name_list.h"

/* Siblings are sorted within the tree; by trouble it becomes one flat list of budgets. */
enum budget_order {
    ORDER_NAME,
    ORDER_TROUBLE,
    ORDER_USED,
    ORDER_LEFT,
    ORDER_BUDGET,
    ORDER_SPENT,
    ORDER_BURN,
    ORDER_RUNS_OUT,
    ORDER_COUNT,
};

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
    bool is_sought; /* by the filter or the scope */
};

/* A zeroed tree is empty, in the usual order. */
struct budget_tree {
    enum budget_order order;
    bool is_reversed;
    enum folding folding;
    struct name_list unfolded; /* these two overrule `folding` */
    struct name_list folded;

    struct budget_row *rows; /* into the ledger that it was last built from */
    size_t row_count;
};

void budget_tree_build(struct budget_tree *tree, const struct console *console,
                       const struct forecast_cache *forecasts);
void budget_tree_fold(struct budget_tree *tree, const char *account, bool is_folded);
void budget_tree_fold_all(struct budget_tree *tree, enum folding folding);
void budget_tree_free(struct budget_tree *tree);

/* The last part of a holder's name: "ana" of chem/ana, but "ana/gpu" and "qos:grant". */
const char *budget_own_name(const struct holder *holder);

#endif
