/* What the files of the Budgets pane share. */
#ifndef BUDGETTOP_UI_PANES_BUDGETS_BUDGETS_H
#define BUDGETTOP_UI_PANES_BUDGETS_BUDGETS_H

#include "money/budget_row.h"
#include "query/attention.h"
#include "query/budget_grants.h"
#include "query/budget_order.h"
#include "query/totals.h"
#include "ui/frame/console.h"
#include "ui/panes/burndown/chart.h"
#include "ui/panes/cloud/comparison.h"
#include "ui/panes/jobs/jobs.h"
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

/* By position in the snapshot, the rows that are in scope; NULL for all. The caller frees it. */
bool *budget_scope_rows(const struct snapshot *snapshot, struct scope scope);

/* The last part of a holder's name: "ana" of chem/ana, but "ana/gpu" and "qos:grant". */
const char *budget_own_name(const struct holder *holder);

/* table.c: the rows as a table. */

/* The caller sets the members above the blank line, which are borrowed. */
struct budget_table {
    const struct console *console;
    const struct forecast_inputs *forecasts;
    const struct budget_tree *tree;
    const struct name_list *marks;
    const struct daily_uses *uses; /* for sparklines; or NULL */
    int width;                     /* that it is drawn in */

    struct table_column columns[TABLE_MAX_COLUMNS];
    struct short_text day_title;
    struct short_text days_title;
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

/* state.c */

/* "" where a date says more, or there is nothing to say. The detail area has the long form. */
struct short_text budget_state_text(const struct snapshot *snapshot, const struct balance *balance,
                                    bool is_roomy);
/* For a holder with no limit on its own TRES. It is not unlimited if it has one on another. */
struct short_text budget_other_limit_text(const struct holder *holder);

/* detail.c: the selected row, below the table. */

struct budget_detail {
    const struct holder *holder;
    struct short_text last_change; /* these two may be "" */
    struct short_text given_out;
    bool is_over_promised;
};

struct budget_detail budget_detail_of(struct console *console, const struct holder *holder);
/* Takes its rows off the bottom of `pane`, if there is room for it. */
void budget_detail_draw(struct console *console, const struct budget_detail *detail,
                        struct canvas *canvas, struct rect *pane);
/* Fills `area`, with the chart between the figures and the grants. */
void budget_detail_draw_with_chart(struct console *console, const struct budget_detail *detail,
                                   const struct chart *chart, struct canvas *canvas,
                                   struct rect area);

/* overview.c: on a large screen, the totals and what needs attention. */

/* Zeroed, it is empty. Its owner calls overview_free. */
struct overview {
    const struct daily_uses *uses;
    struct totals totals;
    struct attention attention;
    bool is_of_part; /* of the cluster */
    char *made_from; /* it is too slow to make at every key */
};

void overview_update(struct overview *overview, struct console *console);
void overview_free(struct overview *overview);
void overview_draw_totals(const struct overview *overview, const struct console *console,
                          struct canvas *canvas, struct rect line);
void overview_draw_attention(const struct overview *overview, const struct console *console,
                             struct canvas *canvas, struct rect box);

/* boxes.c: on a large screen, all that is below the table. */

/* Zeroed, they are empty. Their owner calls budget_boxes_free. */
struct budget_boxes {
    struct chart chart;
    struct job_list jobs;
    struct job_list own_jobs; /* of someone who does not run the cluster */
    struct comparison cloud;
};

void budget_boxes_update(struct budget_boxes *boxes, struct console *console,
                         const struct holder *holder);
void budget_boxes_free(struct budget_boxes *boxes);
void budget_boxes_draw(const struct budget_boxes *boxes, const struct budget_detail *detail,
                       const struct overview *overview, struct console *console,
                       struct canvas *canvas, struct rect area);

/* sentence.c: one line on what the row's state means for those who submit jobs. */

void budget_sentence_draw(const struct console *console, const struct balance *balance,
                          const struct forecast_summary *summary, struct canvas *canvas,
                          struct rect line);

/* grants.c */

/* Returns how many of the lines had room. */
int budget_grants_draw(const struct grant_lines *lines, const struct rate *rate,
                       struct canvas *canvas, struct rect area);

#endif
