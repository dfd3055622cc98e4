/* The two tables of the view of all: the clusters, and the budgets on each. */
#include "base/clock.h"
#include "source/feed.h"
#include "ui/panes/budgets/budgets.h"
#include "ui/panes/clusters/clusters.h"

enum {
    NAME,
    PLACE,
    BUDGET,
    LEFT,
    BAR,
    USED,
    RUNNING,
    HELD,
    BURN,
    STATE,
};

static const struct table_column cluster_columns[] = {
    [NAME] = {"CLUSTER", TABLE_TEXT, .min_width = 12},
    [PLACE] = {"AT THE LIMIT", TABLE_WORD, .drop_rank = 4},
    [BUDGET] = {"BUDGETS", TABLE_FIGURE, .drop_rank = 2},
    [LEFT] = {"LEFT", TABLE_FIGURE, .drop_rank = 1},
    [RUNNING] = {"RUN", TABLE_FIGURE, .drop_rank = 3},
    [HELD] = {"HELD", TABLE_FIGURE, .drop_rank = 3},
    [BURN] = {"BURN NOW", TABLE_FIGURE, .drop_rank = 5, .hides_if_empty = true},
    [STATE] = {"READ", TABLE_WORD, .drop_rank = 0},
};

static const struct table_column budget_columns[] = {
    [NAME] = {"ACCOUNT", TABLE_TEXT, .min_width = 14},
    [PLACE] = {"CLUSTER", TABLE_TEXT, .min_width = 10},
    [BUDGET] = {"BUDGET", TABLE_FIGURE, .drop_rank = 3},
    [LEFT] = {"LEFT", TABLE_FIGURE, .drop_rank = 0},
    [BAR] = {"BURN-DOWN", TABLE_BAR, .drop_rank = 2, .min_width = 10},
    [USED] = {"USED", TABLE_FIGURE, .drop_rank = 1},
    [RUNNING] = {"RUN", TABLE_FIGURE, .drop_rank = 4},
    [HELD] = {"HELD", TABLE_FIGURE, .drop_rank = 4},
    [BURN] = {"BURN NOW", TABLE_FIGURE, .drop_rank = 5, .hides_if_empty = true},
    [STATE] = {"STATE", TABLE_TEXT, .min_width = 7, .hides_if_empty = true},
};

static void set_count(struct table_row *row, size_t column, enum style style, size_t count)
{
    if (count > 0)
        table_set(row, column, style, "%s", text_grouped(count).text);
}

static void set_total(struct table_row *row, size_t column, enum style style,
                      const struct total *total)
{
    if (total->count > 0)
        table_set(row, column, style, "%s%s", rate_text(&total->rate, total->value).text,
                  total->left_out > 0 ? "+" : "");
}

static void fill_cluster(const void *context, size_t position, struct table_row *row)
{
    const struct all_clusters *all = context;
    const struct cluster_figures *cluster = &all->clusters[position];
    const struct feed_state *feed = cluster->view.feed;
    table_set(row, NAME, STYLE_STRONG, "%s", cluster->view.name);
    if (!cluster->priced) {
        table_set(row, STATE, feed->is_stale ? STYLE_DANGER : STYLE_DIM, "%s",
                  feed->is_stale ? "NO ANSWER" : "reading");
        return;
    }
    const enum style style = feed->is_stale ? STYLE_DIM : STYLE_NORMAL;
    const struct totals *totals = &cluster->totals;
    const struct short_text age =
        duration_brief_text((clock_monotonic_ms() - feed->received_ms) / 1000);
    table_set(row, PLACE, STYLE_DIM, "%s",
              enforcement_text(policy_enforcement(&cluster->priced->snapshot->policy)));
    set_total(row, BUDGET, style, &totals->budget);
    set_total(row, LEFT, style, &totals->left);
    set_count(row, RUNNING, style, totals->jobs.running);
    set_count(row, HELD, feed->is_stale ? style : STYLE_WARNING, totals->jobs.held);
    if (ratio_sign(totals->jobs.money_per_hour) > 0 && console_units(all->console) == UNITS_MONEY)
        table_set(row, BURN, style, "%s/h",
                  money_text(&cluster->view.config->currency, totals->jobs.money_per_hour).text);
    if (feed->is_stale)
        table_set(row, STATE, STYLE_DANGER, "STALE %s", age.text);
    else
        table_set(row, STATE, STYLE_DIM, "%s ago", age.text);
}

struct table_model clusters_model(const struct all_clusters *all)
{
    return (struct table_model){.columns = cluster_columns,
                                .column_count = COUNT_OF(cluster_columns),
                                .row_count = all->cluster_count,
                                .context = all,
                                .fill = fill_cluster};
}

static void fill_figures(const struct balance *shown, enum style style, bool is_stale,
                         struct table_row *row)
{
    const struct rate *rate = &shown->rate;
    const char *missing_limit = budget_missing_limit_word(shown);
    const char *missing_usage = budget_missing_usage_word(shown);
    if (shown->limit_state != LIMIT_SET) {
        table_set(row, BUDGET, STYLE_DIM, "%s",
                  missing_limit ? missing_limit : budget_other_limit_text(shown->holder).text);
        return;
    }
    table_set(row, BUDGET, is_stale ? STYLE_DIM : STYLE_NORMAL, "%s",
              rate_text(rate, balance_budget(shown)).text);
    if (missing_usage) {
        table_set(row, LEFT, STYLE_DIM, "%s", missing_usage);
        return;
    }
    table_set(row, LEFT, is_stale ? STYLE_DIM : STYLE_STRONG, "%s",
              rate_text(rate, balance_left(shown)).text);
    table_set_bar(row, BAR,
                  (struct bar){.spent = balance_spent_share(shown),
                               .promised = balance_promised_share(shown),
                               .style = style});
    table_set(row, USED, style, "%s", balance_percent_text(shown).text);
}

static void fill_budget(const void *context, size_t position, struct table_row *row)
{
    const struct all_clusters *all = context;
    const struct cluster_budget *budget = &all->budgets[position];
    const bool is_stale = budget->cluster->view.feed->is_stale;
    struct balance balance = balance_of_row(budget->cluster->priced, budget->holder);
    const enum style style = is_stale ? STYLE_DIM : widget_balance_style(&balance);
    balance = balance_in_rate(balance, console_rate(all->console, balance.rate));
    table_set(row, NAME, STYLE_NORMAL, "%s", budget->holder->name);
    table_set(row, PLACE, STYLE_DIM, "%s", budget->cluster->view.name);
    fill_figures(&balance, style, is_stale, row);
    set_count(row, RUNNING, STYLE_NORMAL, balance.running_jobs);
    set_count(row, HELD, STYLE_WARNING, balance.held_jobs);
    if (balance.burn_per_minute > 0)
        table_set(row, BURN, STYLE_NORMAL, "%s", budget_burn_text(&balance).text);
    if (is_stale)
        table_set(row, STATE, STYLE_DANGER, "STALE");
    else if (*balance_state_text(&balance).text)
        table_set(row, STATE, style, "%s", balance_state_text(&balance).text);
}

static const char *budget_key(const void *context, size_t position)
{
    return ((const struct all_clusters *)context)->budgets[position].key;
}

struct table_model cluster_budgets_model(const struct all_clusters *all)
{
    return (struct table_model){.columns = budget_columns,
                                .column_count = COUNT_OF(budget_columns),
                                .row_count = all->budget_count,
                                .context = all,
                                .fill = fill_budget,
                                .key = budget_key};
}
