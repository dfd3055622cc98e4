/* The Log pane: every change of a budget, newest first. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "money/budget_row.h"
#include "query/log.h"
#include "query/log_news.h"
#include "ui/frame/pane.h"
#include "ui/widgets/table.h"
#include "ui/widgets/units.h"

#define MAX_AGE_SECONDS 60
#define DETAIL_ROWS 4
#define MOST_BOOKS_ROWS 3
#define ROWS_WORTH_A_DETAIL 9

enum {
    ENTRY,
    WHEN,
    WHO,
    ACTION,
    HOLDER,
    CHANGE,
    AFTER,
    TRES,
    STATE,
    REASON,
};

static const struct table_column columns[] = {
    [ENTRY] = {"#", TABLE_FIGURE, .drop_rank = 2, .hides_if_empty = true},
    [WHEN] = {"WHEN", TABLE_FIGURE, .drop_rank = 1},
    [WHO] = {"WHO", TABLE_TEXT, .drop_rank = 3, .min_width = 8},
    [ACTION] = {"ACTION", TABLE_WORD, .drop_rank = 4},
    [HOLDER] = {"HOLDER", TABLE_TEXT, .drop_rank = 0, .min_width = 12},
    [CHANGE] = {"CHANGE", TABLE_FIGURE, .drop_rank = 0},
    [AFTER] = {"AFTER", TABLE_FIGURE, .drop_rank = 2},
    [TRES] = {"TRES", TABLE_WORD, .drop_rank = 6, .hides_if_empty = true},
    [STATE] = {"STATE", TABLE_WORD, .drop_rank = 1, .hides_if_empty = true},
    [REASON] = {"REASON", TABLE_TEXT, .drop_rank = 5, .min_width = 6, .hides_if_empty = true},
};

struct shown_row {
    const struct changelog_row *row;
    struct short_text key;
};

struct log_pane {
    struct table table;
    enum answer_state state;
    const char *problem;
    struct changelog log;
    struct shown_row *shown;
    size_t shown_count;
    bool is_restored; /* since the last update */
    const struct console *console;
};

static bool is_raise_or_lowering(const struct changelog_row *row)
{
    return row->change.kind == WRITE_LIMIT && row->has_old_value &&
           row->change.old_minutes != UNLIMITED && row->change.new_minutes != UNLIMITED;
}

static struct short_text change_text(const struct console *console, const struct changelog_row *row)
{
    const struct change *change = &row->change;
    if (!is_raise_or_lowering(row)) {
        bool is_set = change->kind == WRITE_LIMIT && change->new_minutes != UNLIMITED;
        return is_set ? text_short("set") : change_brief_text(change);
    }
    return units_step_text(console, change->rate, change->old_minutes, change->new_minutes);
}

/* Where the books are in use, the limit no longer gives the budget, so Slurm's log has none. */
static struct short_text budget_after_text(const struct console *console,
                                           const struct changelog_row *row)
{
    const struct change *change = &row->change;
    const struct rate rate = console_rate(console, change->rate);
    if (!row->entry && row->books && console_units(console) != UNITS_RAW)
        return (struct short_text){""};
    if (!ratio_is_valid(change->new_budget) || console_units(console) == UNITS_RAW)
        return units_budget_text(console, change->rate, change->new_minutes);
    return rate_text(&rate, budget_in_rate(change->new_budget, &change->rate, &rate));
}

static const char *row_name(const struct console *console, const struct change *change)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct holder *holder =
        change->kind == WRITE_WEIGHTS ? NULL : snapshot_find_holder(snapshot, change->holder);
    return holder ? budget_owner_of(snapshot, holder)->name : change->holder;
}

static void fill_row(const void *context, size_t position, struct table_row *cells)
{
    const struct log_pane *pane = context;
    const struct changelog_row *row = pane->shown[position].row;
    const struct change *change = &row->change;
    bool is_not_in_force = row->undone_by || row->outcome == OUTCOME_FAILED || row->dispute;
    enum style style = is_not_in_force ? STYLE_DIM : STYLE_NORMAL;
    enum style step_style = change->new_minutes > change->old_minutes ? STYLE_GOOD : STYLE_WARNING;
    if (row->entry) {
        table_set(cells, ENTRY, STYLE_DIM, "%" PRIu64, row->entry->number);
        table_set(cells, REASON, style, "%s", row->entry->reason);
    }
    if (row->entry && !*row->entry->reason && row->books)
        table_set(cells, REASON, STYLE_DIM, "%s", row->books);
    table_set(cells, WHEN, STYLE_DIM, "%s %.5s",
              date_brief_text(row->time, console_now(pane->console)).text,
              date_time_text(row->time).text + sizeof "2026-07-01");
    table_set(cells, WHO, style, "%s", row->entry ? entry_author(row->entry) : row->user);
    table_set(cells, ACTION, row->entry ? style : STYLE_DIM, "%s", changelog_action_word(row));
    table_set(cells, HOLDER, style, "%s", row_name(pane->console, change));
    const char *news = log_news_word(console_priced_snapshot(pane->console), row);
    if (news)
        table_set(cells, CHANGE, style, "%s", news);
    else
        table_set(cells, CHANGE, is_raise_or_lowering(row) && !is_not_in_force ? step_style : style,
                  "%s", change_text(pane->console, row).text);
    if (change->kind == WRITE_LIMIT)
        table_set(cells, AFTER, style, "%s", budget_after_text(pane->console, row).text);
    const struct rate rate = console_rate(pane->console, change->rate);
    if (change->kind == WRITE_LIMIT && !rate_has_price(&rate))
        table_set(cells, TRES, STYLE_DIM, "%s", rate.tres);
    table_set(cells, STATE, row->undone_by && !row->dispute ? STYLE_DIM : STYLE_DANGER, "%s",
              changelog_state_text(row));
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct log_pane *)context)->shown[position].key.text;
}

static struct table_model model_of(const struct log_pane *pane)
{
    return (struct table_model){
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .row_count = pane->shown_count,
        .context = pane,
        .fill = fill_row,
        .key = row_key,
    };
}

static bool passes_filter(const struct console *console, const struct changelog_row *row)
{
    return console_filter_matches(console, row->change.holder) ||
           console_filter_matches(console, row_name(console, &row->change)) ||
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
    pane->shown_count = 0;
    for (size_t end = log->count; end > 0;) {
        size_t start = end - 1;
        while (start > 0 && log->rows[start - 1].time == log->rows[start].time)
            start--;
        for (; end > start; end--) {
            const struct changelog_row *row = &log->rows[end - 1];
            if (passes_filter(pane->console, row))
                *APPEND(pane->shown, pane->shown_count) =
                    (struct shown_row){row, text_short("%" PRId64 ".%zu", row->time, end - start)};
        }
    }
}

static void update(void *state, struct console *console)
{
    struct log_pane *pane = state;
    const struct log_question question = {console_journal(console), console_now(console)};
    const struct query_result result =
        console_ask(console, &query_log, "log", MAX_AGE_SECONDS, &question);
    const struct log_answer *answer = result.answer;
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    pane->console = console;
    pane->state = result.state;
    pane->problem = result.state == ANSWER_FAILED ? result.problem : answer->problem;
    changelog_free(&pane->log);
    pane->log =
        changelog_merge(&answer->entries, &answer->transactions, priced->config, priced->snapshot);
    list_rows(pane);
    struct table_model model = model_of(pane);
    if (pane->shown_count == 0)
        return;
    /* Whoever is at the top is watching for the newest change. */
    if (pane->table.selected == 0 && !pane->is_restored)
        table_select(&pane->table, &model, 0);
    else
        table_follow(&pane->table, &model);
    pane->is_restored = false;
}

static const struct changelog_row *selected_row(const struct log_pane *pane)
{
    return pane->table.selected < pane->shown_count ? pane->shown[pane->table.selected].row : NULL;
}

static struct short_text minutes_text(uint64_t minutes)
{
    return minutes == UNLIMITED ? text_short("none") : text_grouped(minutes);
}

static void draw_values(struct pen *pen, const struct changelog_row *row)
{
    const struct change *change = &row->change;
    const char *arrow = canvas_symbol(pen->canvas, SYMBOL_ARROW);
    if (change->kind == WRITE_WEIGHTS) {
        pen_format(pen, STYLE_NORMAL, "%s %s %s", *change->old_text ? change->old_text : "none",
                   arrow, *change->new_text ? change->new_text : "none");
    } else if (change->kind == WRITE_USAGE_RESET) {
        pen_text(pen, STYLE_NORMAL, "Usage was reset to zero. The journal has the old counters.");
    } else if (change->kind == WRITE_SETTING && !*change->setting) {
        pen_text(pen, STYLE_DIM, "Nothing changed in Slurm.");
    } else if (change->kind == WRITE_SETTING) {
        if (change->job_id)
            pen_format(pen, STYLE_DIM, "Job %" PRIu32 "'s ", change->job_id);
        pen_format(pen, STYLE_DIM, "%s ", change->setting);
        pen_format(pen, STYLE_NORMAL, "%s %s %s", *change->old_text ? change->old_text : "none",
                   arrow, *change->new_text ? change->new_text : "none");
    } else {
        widget_labelled_value(
            pen, text_short("GrpTRESMins %s", change->rate.tres).text, STYLE_NORMAL,
            text_short("%s %s %s",
                       row->has_old_value ? minutes_text(change->old_minutes).text : "unknown",
                       arrow, minutes_text(change->new_minutes).text)
                .text);
        if (rate_has_price(&change->rate))
            widget_labelled_value(pen, "", STYLE_DIM, rate_price_text(&change->rate).text);
    }
}

static void draw_who_and_when(struct pen *pen, const struct changelog_row *row)
{
    const struct journal_entry *entry = row->entry;
    widget_labelled_value(pen, "by", STYLE_NORMAL, changelog_who_text(row).text);
    widget_labelled_value(pen, "at", STYLE_NORMAL, date_time_text(row->time).text);
    if (!entry)
        return;
    if (entry->undoes)
        widget_labelled_value(pen, "undoes", STYLE_NORMAL,
                              text_short("%" PRIu64, entry->undoes).text);
    if (row->undone_by)
        widget_labelled_value(pen, "undone by", STYLE_NORMAL,
                              text_short("%" PRIu64, row->undone_by).text);
    if (entry->change_count > 1)
        widget_labelled_value(pen, "one of", STYLE_NORMAL,
                              text_short("%zu", entry->change_count).text);
    if (*entry->jobs)
        pen_format(pen, STYLE_WARNING, "jobs named %s", entry->jobs);
}

static void draw_detail(struct canvas *canvas, struct rect area, const struct changelog_row *row)
{
    const struct journal_entry *entry = row->entry;
    char *title = entry ? memory_format("%s, entry %" PRIu64, row->change.holder, entry->number)
                        : memory_copy_text(row->change.holder);
    widget_rule(canvas, rect_take_top(&area, 1), title);
    free(title);
    area = rect_inset(area, 1, 0);
    struct rect books = rect_take_top(&area, area.height - (DETAIL_ROWS - 1));
    widget_paragraph(canvas, &books, STYLE_STRONG, row->books ? row->books : "");
    struct pen pen = pen_at(canvas, area, 0);
    draw_values(&pen, row);
    pen = pen_at(canvas, area, 1);
    draw_who_and_when(&pen, row);
    pen = pen_at(canvas, area, 2);
    if (!entry)
        pen_text(&pen, STYLE_DIM,
                 "From Slurm's log, which keeps no reason; money at today's price.");
    else if (row->dispute)
        pen_format(&pen, STYLE_DANGER, "%s.", row->dispute);
    else if (*entry->message)
        pen_text(&pen, STYLE_DANGER, entry->message);
    else if (*entry->reason)
        pen_text(&pen, STYLE_NORMAL, entry->reason);
    else
        pen_text(&pen, STYLE_DIM, "No reason is on record.");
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

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    (void)console;
    struct log_pane *pane = state;
    const struct changelog_row *row = selected_row(pane);
    if (!row) {
        draw_empty(pane, canvas, area);
        return;
    }
    const int books_rows =
        row->entry && row->books
            ? int_min(widget_paragraph_height(row->books, int_max(1, area.width - 2)),
                      int_min(MOST_BOOKS_ROWS, area.height - ROWS_WORTH_A_DETAIL))
            : 0;
    if (area.height >= ROWS_WORTH_A_DETAIL)
        draw_detail(canvas, rect_take_bottom(&area, DETAIL_ROWS + books_rows), row);
    if (area.height >= ROWS_WORTH_A_DETAIL - DETAIL_ROWS)
        widget_footnote(canvas, &area, STYLE_WARNING, pane->problem);
    struct table_model model = model_of(pane);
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
        console_select_holder(console, row->change.holder);
        console_show_pane(console, PANE_BUDGETS);
    } else {
        struct table_model model = model_of(pane);
        return table_act(&pane->table, &model, action);
    }
    return true;
}

static void close_pane(void *state)
{
    struct log_pane *pane = state;
    table_free(&pane->table);
    changelog_free(&pane->log);
    free(pane->shown);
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

static const enum action actions[] = {ACTION_FILTER, ACTION_UNITS, ACTION_UNDO, ACTION_NONE};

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
