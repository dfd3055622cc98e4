/* The Burn-down pane: the selected budget's money over time, and who spent it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cluster/json.h"
#include "money/budget_row.h"
#include "ui/frame/pane.h"
#include "ui/panes/burndown/chart.h"
#include "ui/widgets/table.h"
#include "ui/widgets/units.h"

/* The database sums usage once an hour. */
#define HISTORY_MAX_AGE_SECONDS (20 * MINUTE_SECONDS)
#define LOG_MAX_AGE_SECONDS (5 * MINUTE_SECONDS)
#define ROWS_WORTH_SPENDERS 15

static const struct {
    const char *name; /* in recordings */
    int days;         /* 0 for the period */
} ranges[] = {{"period", 0}, {"month", 30}, {"quarter", 90}, {"year", 365}, {"week", 7}};

enum {
    NAME,
    SPENT,
    PER_DAY,
    SHARE,
    PERCENT
};

static const struct table_column columns[] = {
    [NAME] = {"WHO SPENT IT", TABLE_TEXT, .min_width = 12},
    [SPENT] = {"SPENT", TABLE_FIGURE, .drop_rank = 0},
    [PER_DAY] = {"A DAY", TABLE_FIGURE, .drop_rank = 3},
    [SHARE] = {"SHARE", TABLE_BAR, .drop_rank = 2, .min_width = 8},
    [PERCENT] = {"", TABLE_FIGURE, .drop_rank = 1},
};

struct burndown_pane {
    size_t range;
    bool hides_spenders;
    struct table table;

    const struct holder *holder;
    bool is_range_cut;
    struct query_result result;
    struct burndown_answer past; /* zeroed, or borrowed from `result` */
    struct chart chart;
};

static void fill_row(const void *context, size_t position, struct table_row *row)
{
    const struct burndown_pane *pane = context;
    const struct chart *chart = &pane->chart;
    const struct spender *spender = &pane->past.spenders[position];
    const char *slash = pane->holder->key.kind == HOLDER_QOS ? NULL : strchr(spender->holder, '/');
    const struct ratio minutes = ratio_of(spender->seconds, MINUTE_SECONDS);
    const struct ratio per_day = spender_minutes_per_day(&pane->past, spender, chart->forecast.now);
    const double share = fmin(1, (double)spender->seconds / (double)pane->past.total_seconds);
    if (*spender->holder)
        table_set(row, NAME, STYLE_NORMAL, "%s", slash ? slash + 1 : spender->holder);
    else
        table_set(row, NAME, STYLE_DIM, "others");
    table_set(row, SPENT, STYLE_NORMAL, "%s",
              units_text(chart->console, chart->balance.rate, minutes).text);
    table_set(row, PER_DAY, STYLE_DIM, "%s",
              units_text(chart->console, chart->balance.rate, per_day).text);
    table_set_bar(row, SHARE, (struct bar){.spent = share, .style = STYLE_ACCENT});
    table_set(row, PERCENT, STYLE_NORMAL, "%.0f%%", share * 100);
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct burndown_pane *)context)->past.spenders[position].holder;
}

static struct table_model model_of(const struct burndown_pane *pane)
{
    return (struct table_model){
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .row_count = pane->past.spender_count,
        .context = pane,
        .fill = fill_row,
        .key = row_key,
    };
}

static bool has_period(const struct forecast *forecast)
{
    return forecast_origin(forecast) && forecast_origin(forecast) < forecast->now;
}

static size_t range_in_view(const struct burndown_pane *pane)
{
    return ranges[pane->range].days || has_period(&pane->chart.forecast) ? pane->range
                                                                         : pane->range + 1;
}

static void fetch_past(struct burndown_pane *pane, struct console *console)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct forecast *forecast = &pane->chart.forecast;
    const size_t range = range_in_view(pane);
    const int64_t wanted = ranges[range].days ? date_midnight(forecast->now, -ranges[range].days)
                                              : date_midnight(forecast_origin(forecast), 0);
    const int64_t earliest =
        date_midnight(forecast->now, -burndown_day_limit(snapshot, pane->holder));
    pane->chart.spans_period = !ranges[range].days;
    pane->is_range_cut = wanted < earliest;
    struct burndown_question question = {snapshot, pane->holder, pane->chart.balance.rate.tres,
                                         pane->is_range_cut ? earliest : wanted};
    char *name = memory_format("past-%s:%s", ranges[range].name, pane->holder->name);
    pane->result = console_ask(console, &query_burndown, name, HISTORY_MAX_AGE_SECONDS, &question);
    free(name);

    /* An older answer is shown while a new one is fetched, unless its TRES or dates are wrong. */
    const struct burndown_answer *past = pane->result.answer;
    const int64_t oldest = date_midnight(forecast->now, -2 * BURNDOWN_MAX_DAYS);
    if (past->use.starts >= oldest && text_equal(past->tres, question.tres))
        pane->past = *past;
}

static void fetch_limits(struct chart *chart, struct console *console)
{
    const struct log_question question = {console_journal(console), console_now(console)};
    const struct log_answer *log =
        console_ask(console, &query_log, "log", LOG_MAX_AGE_SECONDS, &question).answer;
    chart->limits = limit_history_of(log, console_priced_snapshot(console), &chart->balance);
}

static void forget_holder(struct burndown_pane *pane)
{
    pane->past = (struct burndown_answer){0};
    burndown_free(&pane->chart.burndown);
    free(pane->chart.limits.changes);
    grant_turns_free(&pane->chart.turns);
    pane->chart = (struct chart){0};
}

static void update(void *state, struct console *console)
{
    struct burndown_pane *pane = state;
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    struct chart *chart = &pane->chart;
    forget_holder(pane);
    pane->holder = console_holder(console);
    if (!pane->holder)
        return;
    chart->console = console;
    const struct balance own = balance_of_row(priced, pane->holder);
    chart->balance = balance_shown(priced, &own);
    chart->holder = pane->holder = budget_owner_of(priced->snapshot, chart->balance.holder);
    chart->forecast = forecast_of(priced, &chart->balance, console_forecasts(console)->burns);
    if (chart->balance.usage != KNOWLEDGE_KNOWN)
        return;
    fetch_past(pane, console);
    fetch_limits(chart, console);
    /* A recording may lack this holder's past, and still has its forecast. */
    uint64_t no_seconds = 0;
    const struct daily_use today = {date_midnight(chart->forecast.now, 0), &no_seconds, 1};
    chart->lacks_past = pane->result.state == ANSWER_FAILED && chart_shows_left(chart) &&
                        chart_has_projection(chart);
    chart->burndown = burndown_of(priced->snapshot, &chart->balance, &chart->forecast,
                                  chart->lacks_past ? today : pane->past.use);
    if (chart->burndown.count && chart_shows_left(chart))
        chart->turns =
            grant_turns_of(priced, &chart->balance, &chart->forecast, chart_range(chart));
    const struct table_model model = model_of(pane);
    if (model.row_count)
        table_follow(&pane->table, &model);
}

static void draw_why_no_chart(const struct burndown_pane *pane, struct canvas *canvas,
                              struct rect area)
{
    const enum knowledge usage = pane->chart.balance.usage;
    if (usage == KNOWLEDGE_HIDDEN)
        widget_notice(canvas, area, "This usage is hidden from you",
                      "PrivateData=usage shows an account only to its coordinators. An "
                      "administrator can make you one.");
    else if (usage == KNOWLEDGE_UNKNOWN)
        widget_notice(
            canvas, area, "This usage is unknown",
            console_priced_snapshot(pane->chart.console)->snapshot->cluster.unknown_reason);
    else if (pane->result.state == ANSWER_FAILED)
        widget_notice(canvas, area, "The history cannot be read", pane->result.problem);
    else
        widget_notice(canvas, area, "Reading the history from Slurm's database", "");
}

static void draw_spenders(struct burndown_pane *pane, struct canvas *canvas, struct rect *area)
{
    const struct table_model model = model_of(pane);
    if (!model.row_count || pane->hides_spenders || area->height < ROWS_WORTH_SPENDERS)
        return;
    const int most_rows = int_max(3, (area->height - 6) / 3);
    struct rect rows = rect_take_bottom(
        area, 2 + (model.row_count < (size_t)most_rows ? (int)model.row_count : most_rows));
    const struct ratio minutes = ratio_of(pane->past.total_seconds, MINUTE_SECONDS);
    const bool was_repriced =
        ratio_is_valid(limit_history_price_at(&pane->chart.limits, pane->past.use.starts));
    widget_rule(canvas, rect_take_top(&rows, 1),
                text_short("%s since %s, in finished hours%s",
                           units_text(pane->chart.console, pane->chart.balance.rate, minutes).text,
                           date_brief_text(pane->past.use.starts, pane->chart.forecast.now).text,
                           was_repriced ? " at today's price" : "")
                    .text);
    table_draw(&pane->table, &model, canvas, rows);
}

static struct short_text range_text(const struct burndown_pane *pane)
{
    const int days = ranges[range_in_view(pane)].days;
    if (pane->is_range_cut && pane->past.use.day_count)
        return text_short("%zu days: a large tree", pane->past.use.day_count - 1);
    return days ? text_short("%d days", days) : text_short("period");
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct burndown_pane *pane = state;
    if (!pane->holder) {
        widget_notice(canvas, area, "No budget is selected", "Select one in Budgets.");
        return;
    }
    chart_draw_heading(&pane->chart, console, canvas, &area, range_text(pane).text);
    if (!pane->chart.burndown.count) {
        draw_why_no_chart(pane, canvas, area);
        return;
    }
    draw_spenders(pane, canvas, &area);
    if (pane->chart.lacks_past) {
        char *note = memory_format("The past is not drawn: %s", pane->result.problem);
        widget_footnote(canvas, &area, STYLE_DIM, note);
        free(note);
    } else {
        chart_draw_mismatch(&pane->chart, canvas, &area);
    }
    chart_draw(&pane->chart, canvas, rect_inset(area, 1, 0));
}

static void select_holder(struct console *console, const struct holder *holder)
{
    if (holder)
        console_select_holder(console, holder->name);
}

static bool act(void *state, struct console *console, enum action action)
{
    struct burndown_pane *pane = state;
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct table_model model = model_of(pane);
    if (!pane->holder)
        return false;
    if (action == ACTION_RANGE) {
        pane->range = (range_in_view(pane) + 1) % COUNT_OF(ranges);
        update(pane, console);
    } else if (action == ACTION_VIEW) {
        pane->hides_spenders = !pane->hides_spenders;
    } else if (action == ACTION_LEFT) {
        select_holder(console, snapshot_parent(snapshot, console_holder(console)));
    } else if (action == ACTION_OPEN) {
        const struct holder *spender =
            model.row_count ? snapshot_find_holder(snapshot, row_key(pane, pane->table.selected))
                            : NULL;
        console_show_ended_jobs(console, (spender ? spender : pane->holder)->name);
    } else if (action == ACTION_RIGHT && model.row_count) {
        select_holder(console, snapshot_find_holder(snapshot, row_key(pane, pane->table.selected)));
    } else {
        return model.row_count && table_act(&pane->table, &model, action);
    }
    return true;
}

static void close_pane(void *state)
{
    struct burndown_pane *pane = state;
    forget_holder(pane);
    table_free(&pane->table);
}

static void save(const void *state, cJSON *view)
{
    const struct burndown_pane *pane = state;
    cJSON_AddStringToObject(view, "range", ranges[pane->range].name);
    cJSON_AddBoolToObject(view, "chart_only", pane->hides_spenders);
    table_save(&pane->table, view);
}

static void restore(void *state, const cJSON *view)
{
    struct burndown_pane *pane = state;
    pane->range = 0;
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (text_equal(json_text(view, "range"), ranges[i].name))
            pane->range = i;
    pane->hides_spenders = cJSON_IsTrue(cJSON_GetObjectItem(view, "chart_only"));
    table_restore(&pane->table, view);
}

static const enum action actions[] = {ACTION_SHOW(PANE_CLOUD),
                                      ACTION_SHOW(PANE_STATEMENT),
                                      ACTION_UNITS,
                                      ACTION_RANGE,
                                      ACTION_VIEW,
                                      ACTION_RAISE,
                                      ACTION_LOWER,
                                      ACTION_SET,
                                      ACTION_MOVE,
                                      ACTION_UNDO,
                                      ACTION_ADD_GRANT,
                                      ACTION_END_GRANT,
                                      ACTION_FREEZE,
                                      ACTION_NONE};

const struct pane_type pane_burndown = {
    .actions = actions,
    .view_help = "show or hide who spent it",
    .state_size = sizeof(struct burndown_pane),
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
    .save = save,
    .restore = restore,
};
