/* The Burn-down pane: the selected budget's money over time, and who spent it. */
#include <stdlib.h>

#include "ui/frame/pane.h"
#include "ui/panes/burndown/chart.h"

#define ROWS_WORTH_SPENDERS 15

struct burndown_pane {
    enum chart_span span;
    bool hides_spenders;
    struct table table;

    struct chart chart;
    struct spender_table spender_table;
    struct table_model spenders;
};

static void update(void *state, struct console *console)
{
    struct burndown_pane *pane = state;
    chart_update(&pane->chart, console, console_holder(console), pane->span);
    pane->spenders = chart_spenders(&pane->chart, &pane->spender_table);
    if (pane->spenders.row_count)
        table_follow(&pane->table, &pane->spenders);
}

static void draw_spenders(struct burndown_pane *pane, struct canvas *canvas, struct rect *area)
{
    const size_t count = pane->spenders.row_count;
    if (!count || pane->hides_spenders || area->height < ROWS_WORTH_SPENDERS)
        return;
    const int most_rows = int_max(3, (area->height - 6) / 3);
    struct rect rows =
        rect_take_bottom(area, 2 + (count < (size_t)most_rows ? (int)count : most_rows));
    widget_rule(canvas, rect_take_top(&rows, 1), chart_spenders_title(&pane->chart).text);
    table_draw(&pane->table, &pane->spenders, canvas, rows);
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct burndown_pane *pane = state;
    const struct chart *chart = &pane->chart;
    if (!chart->holder) {
        widget_notice(canvas, area, "No budget is selected", "Select one in Budgets.");
        return;
    }
    chart_draw_heading(chart, console, canvas, &area);
    if (chart->burndown.count && chart->lacks_past) {
        char *note = memory_format("The past is not drawn: %s", chart->result.problem);
        widget_footnote(canvas, &area, STYLE_DIM, note);
        free(note);
    } else if (chart->burndown.count) {
        draw_spenders(pane, canvas, &area);
        chart_draw_mismatch(chart, canvas, &area);
    }
    chart_draw(chart, canvas, rect_inset(area, 1, 0));
}

static const struct holder *selected_spender(const struct burndown_pane *pane,
                                             const struct snapshot *snapshot)
{
    if (!pane->spenders.row_count)
        return NULL;
    return snapshot_find_holder(snapshot, pane->chart.past.spenders[pane->table.selected].holder);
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
    const struct holder *spender = selected_spender(pane, snapshot);
    if (!pane->chart.holder)
        return false;
    if (action == ACTION_RANGE) {
        pane->span = (pane->chart.span + 1) % SPAN_COUNT;
        update(pane, console);
    } else if (action == ACTION_VIEW) {
        pane->hides_spenders = !pane->hides_spenders;
    } else if (action == ACTION_LEFT) {
        select_holder(console, snapshot_parent(snapshot, console_holder(console)));
    } else if (action == ACTION_OPEN) {
        console_show_ended_jobs(console, (spender ? spender : pane->chart.holder)->name);
    } else if (action == ACTION_RIGHT) {
        select_holder(console, spender);
    } else {
        return pane->spenders.row_count && table_act(&pane->table, &pane->spenders, action);
    }
    return true;
}

static void close_pane(void *state)
{
    struct burndown_pane *pane = state;
    chart_free(&pane->chart);
    table_free(&pane->table);
}

static void save(const void *state, cJSON *view)
{
    const struct burndown_pane *pane = state;
    cJSON_AddStringToObject(view, "range", chart_span_names[pane->span]);
    cJSON_AddBoolToObject(view, "chart_only", pane->hides_spenders);
    table_save(&pane->table, view);
}

static void restore(void *state, const cJSON *view)
{
    struct burndown_pane *pane = state;
    pane->span = pane_word_position(view, "range", chart_span_names, SPAN_COUNT);
    pane->hides_spenders = cJSON_IsTrue(cJSON_GetObjectItem(view, "chart_only"));
    table_restore(&pane->table, view);
}

static const enum action actions[] = {
    ACTION_UNITS, ACTION_RANGE, ACTION_VIEW,      ACTION_RAISE,     ACTION_LOWER,  ACTION_SET,
    ACTION_MOVE,  ACTION_UNDO,  ACTION_ADD_GRANT, ACTION_END_GRANT, ACTION_FREEZE, ACTION_NONE};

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
