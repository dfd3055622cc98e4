/* The Log pane: every change of a budget, newest first. */
#include <inttypes.h>
#include <stdlib.h>

#include "ui/frame/pane.h"
#include "ui/panes/burndown/chart.h"
#include "ui/panes/log/log.h"

#define MAX_AGE_SECONDS 60
#define MOST_TEXT_ROWS 3
#define LEAST_TABLE_ROWS 5
#define ROWS_WORTH_A_DETAIL 9

struct log_pane {
    struct table table;
    enum answer_state state;
    const char *problem;
    struct changelog log;
    struct log_table shown;
    bool is_restored; /* since the last update */

    /* On a large screen, of the selected row's budget. */
    struct chart chart;
    struct log_table of_budget;
};

static bool passes_filter(const struct console *console, const struct changelog_row *row)
{
    return console_filter_matches(console, row->change.holder) ||
           console_filter_matches(console, log_row_name(console, &row->change)) ||
           (row->books && console_filter_matches(console, row->books)) ||
           console_filter_matches(console, changelog_who_text(row).text) ||
           console_filter_matches(console, changelog_action_word(row)) ||
           console_filter_matches(console, changelog_state_text(row)) ||
           (row->entry && console_filter_matches(console, row->entry->reason));
}

/* A key is the time and the place among that second's rows, so it has no name to anonymise. */
static void list_rows(struct log_pane *pane)
{
    const struct changelog *log = &pane->log;
    pane->shown.count = 0;
    for (size_t end = log->count; end > 0;) {
        size_t start = end - 1;
        while (start > 0 && log->rows[start - 1].time == log->rows[start].time)
            start--;
        for (; end > start; end--) {
            const struct changelog_row *row = &log->rows[end - 1];
            if (passes_filter(pane->shown.console, row))
                *APPEND(pane->shown.rows, pane->shown.count) =
                    (struct shown_row){row, text_short("%" PRId64 ".%zu", row->time, end - start)};
        }
    }
}

static const struct changelog_row *selected_row(const struct log_pane *pane)
{
    return pane->table.selected < pane->shown.count ? pane->shown.rows[pane->table.selected].row
                                                    : NULL;
}

static void update_boxes(struct log_pane *pane, struct console *console)
{
    const struct changelog_row *selected = selected_row(pane);
    if (!selected || !console_shows_boxes(console))
        return;
    const struct change *change = &selected->change;
    const bool is_of_weights = change->kind == WRITE_WEIGHTS;
    const char *name = log_row_name(console, change);
    chart_update_for_box(
        &pane->chart, console,
        is_of_weights ? NULL
                      : snapshot_find_holder(console_priced_snapshot(console)->snapshot, name));
    pane->of_budget.count = 0;
    pane->of_budget.is_of_one_budget = true;
    for (size_t i = pane->log.count; i-- > 0;) {
        const struct changelog_row *row = &pane->log.rows[i];
        if ((row->change.kind == WRITE_WEIGHTS) == is_of_weights &&
            text_equal(log_row_name(console, &row->change), name))
            APPEND(pane->of_budget.rows, pane->of_budget.count)->row = row;
    }
}

static void update(void *state, struct console *console)
{
    struct log_pane *pane = state;
    const struct log_question question = {console_journal(console), console_now(console),
                                          console_priced_snapshot(console)->snapshot};
    const struct query_result result =
        console_ask(console, &query_log, "log", MAX_AGE_SECONDS, &question);
    const struct log_answer *answer = result.answer;
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    pane->shown.console = pane->of_budget.console = console;
    pane->state = result.state;
    pane->problem = result.state == ANSWER_FAILED ? result.problem : answer->problem;
    changelog_free(&pane->log);
    pane->log =
        changelog_merge(&answer->entries, &answer->transactions, priced->config, priced->snapshot);
    list_rows(pane);
    struct table_model model = log_table_model(&pane->shown);
    if (pane->shown.count == 0)
        return;
    /* Whoever is at the top is watching for the newest change. */
    if (pane->table.selected == 0 && !pane->is_restored)
        table_select(&pane->table, &model, 0);
    else
        table_follow(&pane->table, &model);
    pane->is_restored = false;
    update_boxes(pane, console);
}

static void draw_empty(const struct log_pane *pane, struct canvas *canvas, struct rect area)
{
    if (pane->state == ANSWER_AWAITED)
        widget_notice(canvas, area, "Reading the journal and Slurm's log", "");
    else if (pane->state == ANSWER_FAILED)
        widget_notice(canvas, area, "The log cannot be read", pane->problem);
    else if (pane->log.count > 0)
        widget_notice(canvas, area, "No change matches the filter", "");
    else
        widget_notice(canvas, area, "No recent change of a budget", pane->problem);
}

static void draw_boxes(struct log_pane *pane, struct console *console, struct canvas *canvas,
                       struct rect area)
{
    const struct changelog_row *row = selected_row(pane);
    const struct chart *chart = &pane->chart;
    const struct rect side = chart->holder ? widget_take_side(&area) : (struct rect){0};
    const int detail_rows = log_detail_height(row, area.width, area.height / 4);
    log_detail_draw(row, canvas, rect_take_top(&area, detail_rows));
    rect_take_top(&area, 1);
    pane->of_budget.width = area.width;
    const struct table_model model = log_table_model(&pane->of_budget);
    table_draw_box(&model, text_short("Changes of %s", log_row_name(console, &row->change)).text,
                   canvas, area);
    if (!chart->holder)
        return;
    chart_draw(chart, canvas, widget_box(canvas, side, chart->holder->name));
    widget_divider(canvas, side);
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct log_pane *pane = state;
    const struct changelog_row *row = selected_row(pane);
    if (!row) {
        draw_empty(pane, canvas, area);
        return;
    }
    if (console_shows_boxes(console)) {
        draw_boxes(pane, console, canvas, widget_take_boxes(&area, pane->shown.count));
    } else if (area.height >= ROWS_WORTH_A_DETAIL) {
        const int rows = int_min(log_detail_height(row, area.width, MOST_TEXT_ROWS),
                                 area.height - LEAST_TABLE_ROWS);
        log_detail_draw(row, canvas, rect_take_bottom(&area, rows));
    }
    if (area.height >= LEAST_TABLE_ROWS)
        widget_footnote(canvas, &area, STYLE_WARNING, pane->problem);
    pane->shown.width = area.width;
    const struct table_model model = log_table_model(&pane->shown);
    table_draw(&pane->table, &model, canvas, area);
}

static bool act(void *state, struct console *console, enum action action)
{
    struct log_pane *pane = state;
    const struct changelog_row *row = selected_row(pane);
    if (!row)
        return false;
    if (action == ACTION_UNDO && row->dispute) {
        console_say(console, STYLE_WARNING, "Cannot undo: %s.", row->dispute);
    } else if (action == ACTION_UNDO && row->entry) {
        console_begin_undo(console, row->entry->number);
    } else if (action == ACTION_UNDO) {
        console_say(console, STYLE_WARNING,
                    "Only budgettop's own changes can be undone; set this budget instead.");
    } else if (action == ACTION_OPEN && row->change.kind == WRITE_WEIGHTS) {
        console_show_partition(console, row->change.holder);
    } else if (action == ACTION_OPEN) {
        console_show_budget(console, row->change.holder);
    } else {
        struct table_model model = log_table_model(&pane->shown);
        const bool is_taken = table_act(&pane->table, &model, action);
        update_boxes(pane, console);
        return is_taken;
    }
    return true;
}

static void close_pane(void *state)
{
    struct log_pane *pane = state;
    table_free(&pane->table);
    changelog_free(&pane->log);
    free(pane->shown.rows);
    free(pane->of_budget.rows);
    chart_free(&pane->chart);
}

static void save(const void *state, cJSON *view)
{
    table_save(&((const struct log_pane *)state)->table, view);
}

static void restore(void *state, const cJSON *view)
{
    struct log_pane *pane = state;
    table_restore(&pane->table, view);
    pane->is_restored = true;
}

static const enum action actions[] = {ACTION_FILTER, ACTION_UNITS, ACTION_BOXES, ACTION_UNDO,
                                      ACTION_NONE};

const struct pane_type pane_log = {
    .actions = actions,
    .state_size = sizeof(struct log_pane),
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
    .save = save,
    .restore = restore,
};
