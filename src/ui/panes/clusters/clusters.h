/* What the files of the view of all clusters share. */
#ifndef BUDGETTOP_SRC_UI_PANES_CLUSTERS_CLUSTERS_H
#define BUDGETTOP_SRC_UI_PANES_CLUSTERS_CLUSTERS_H

#include "query/totals.h"
#include "ui/frame/console.h"
#include "ui/widgets/table.h"

/* What was last read of one cluster. */
struct cluster_figures {
    struct cluster_view view;
    struct priced_snapshot *priced; /* NULL until it has answered */
    struct totals totals;
};

struct cluster_budget {
    const struct cluster_figures *cluster;
    const struct holder *holder;
    const char *key;
};

struct all_clusters {
    const struct console *console;
    struct cluster_figures *clusters;
    size_t cluster_count;
    struct cluster_budget *budgets; /* by name, and then in the clusters' order */
    size_t budget_count;
};

/* tables.c. Each lasts as long as `all`. */
struct table_model clusters_model(const struct all_clusters *all);
struct table_model cluster_budgets_model(const struct all_clusters *all);

#endif
