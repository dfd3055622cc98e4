/* The view of all clusters: how each is doing, and every budget on each of them. */
#include "ui/panes/clusters/clusters.h"

#include <stdlib.h>
#include <string.h>

#include "source/feed.h"
#include "ui/frame/pane.h"
#include "ui/panes/budgets/budgets.h"

struct clusters_pane {
    struct all_clusters all;
    struct table table;
    struct arena keys;
};

static void forget_figures(struct clusters_pane *pane)
{
    for (size_t i = 0; i < pane->all.cluster_count; i++)
        priced_snapshot_free(pane->all.clusters[i].priced);
    free(pane->all.clusters);
    free(pane->all.budgets);
    arena_free(&pane->keys);
}

/* The rows that have a budget and, of those that were asked for, every account. */
static bool is_listed(const struct console *console, const struct snapshot *snapshot,
                      const struct holder *holder, bool is_narrowed)
{
    if (budget_owner_of(snapshot, holder) != holder ||
        !console_filter_matches(console, holder->name))
        return false;
    return holder_has_limit(budget_holder_of(snapshot, holder)) ||
           (holder->key.kind == HOLDER_ACCOUNT && (is_narrowed || *console_filter(console)));
}

static void add_cluster(struct clusters_pane *pane, struct cluster_figures *cluster)
{
    static const struct daily_uses no_history;
    const struct console *console = pane->all.console;
    const struct snapshot *snapshot = cluster->priced->snapshot;
    bool *rows = budget_scope_rows(snapshot, console_scope(console));
    cluster->totals = totals_of(&(struct totals_question){cluster->priced, &no_history, rows,
                                                          console_units(console) == UNITS_MONEY});
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if ((!rows || rows[i]) && is_listed(console, snapshot, holder, rows != NULL))
            *APPEND(pane->all.budgets, pane->all.budget_count) = (struct cluster_budget){
                cluster, holder,
                arena_format(&pane->keys, "%s %s", holder->name, cluster->view.name)};
    }
    free(rows);
}

static int compare_budgets(const void *left_item, const void *right_item)
{
    const struct cluster_budget *left = left_item;
    const struct cluster_budget *right = right_item;
    const int by_kind =
        (left->holder->key.kind == HOLDER_QOS) - (right->holder->key.kind == HOLDER_QOS);
    const int by_name = by_kind ? by_kind : strcmp(left->holder->name, right->holder->name);
    return by_name ? by_name : (left->cluster > right->cluster) - (left->cluster < right->cluster);
}

static void update(void *state, struct console *console)
{
    struct clusters_pane *pane = state;
    struct clusters_pane before = *pane;
    const size_t count = console_cluster_count(console);
    pane->keys = (struct arena){0};
    pane->all = (struct all_clusters){.console = console,
                                      .clusters = memory_new(count + 1, sizeof *pane->all.clusters),
                                      .cluster_count = count};
    for (size_t i = 0; i < count; i++) {
        struct cluster_figures *cluster = &pane->all.clusters[i];
        struct cluster_figures *earlier =
            i < before.all.cluster_count ? &before.all.clusters[i] : NULL;
        cluster->view = console_cluster_at(console, i);
        const struct snapshot *snapshot = cluster->view.feed->snapshot;
        if (earlier && earlier->priced && earlier->priced->snapshot == snapshot) {
            cluster->priced = earlier->priced;
            earlier->priced = NULL;
        } else if (snapshot) {
            cluster->priced = priced_snapshot_new(snapshot, cluster->view.config);
        }
        if (cluster->priced)
            add_cluster(pane, cluster);
    }
    forget_figures(&before);
    if (pane->all.budget_count == 0)
        return;
    qsort(pane->all.budgets, pane->all.budget_count, sizeof *pane->all.budgets, compare_budgets);
    const struct table_model model = cluster_budgets_model(&pane->all);
    /* The top stays selected while the clusters answer, one after another. */
    if (pane->table.selected > 0)
        table_follow(&pane->table, &model);
}

static void draw_problems(const struct all_clusters *all, struct canvas *canvas, struct rect *area)
{
    for (size_t i = all->cluster_count;
         i-- > 0 && area->height > table_box_rows(all->cluster_count);) {
        const struct cluster_view *view = &all->clusters[i].view;
        if (!view->feed->is_stale)
            continue;
        char *text = memory_format("%s: %s", view->name, view->feed->problem.message);
        widget_footnote(canvas, area, STYLE_DANGER, text);
        free(text);
    }
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct clusters_pane *pane = state;
    if (pane->all.cluster_count == 0) {
        widget_notice(canvas, area, "The view of all clusters is not recorded",
                      "A recording has one cluster at a time.");
        return;
    }
    draw_problems(&pane->all, canvas, &area);
    struct table_model model = clusters_model(&pane->all);
    table_draw_box(&model, "Clusters", canvas,
                   rect_take_top(&area, int_min(table_box_rows(model.row_count), area.height / 2)));
    widget_rule(canvas, rect_take_top(&area, 1), "Budgets");
    model = cluster_budgets_model(&pane->all);
    if (model.row_count > 0)
        table_draw(&pane->table, &model, canvas, area);
    else
        widget_notice(canvas, area,
                      *console_filter(console) ? "Nothing matches" : "No budget has been read", "");
}

static bool act(void *state, struct console *console, enum action action)
{
    struct clusters_pane *pane = state;
    const struct table_model model = cluster_budgets_model(&pane->all);
    if (model.row_count == 0)
        return false;
    if (action != ACTION_OPEN)
        return table_act(&pane->table, &model, action);
    const struct cluster_budget *budget = &pane->all.budgets[pane->table.selected];
    if (console_switch_cluster(console, (size_t)(budget->cluster - pane->all.clusters))) {
        console_show_budget(console, budget->holder->name);
    }
    return true;
}

static void close_pane(void *state)
{
    struct clusters_pane *pane = state;
    forget_figures(pane);
    table_free(&pane->table);
}

static const enum action actions[] = {ACTION_FILTER, ACTION_UNITS, ACTION_NONE};

const struct pane_type pane_clusters = {
    .actions = actions,
    .updates_only_in_view = true,
    .needs_no_snapshot = true,
    .state_size = sizeof(struct clusters_pane),
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
};
