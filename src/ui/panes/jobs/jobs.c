/* The Jobs pane: what each job costs, and why it waits. For those that have ended, see ended.h. */
#include <stdlib.h>

#include "base/clock.h"
#include "cluster/json.h"
#include "rules/visibility.h"
#include "ui/frame/pane.h"
#include "ui/panes/jobs/ended.h"
#include "ui/panes/jobs/jobs.h"
#include "ui/widgets/table.h"
#include "ui/widgets/units.h"

#define ROWS_WORTH_A_DETAIL 12
#define MAX_DETAIL_ROWS 10
#define HEADING_ROWS 2

enum {
    ID,
    USER,
    ACCOUNT,
    NAME,
    PARTITION,
    ELAPSED,
    PER_HOUR,
    SO_FAR,
    AT_MOST,
    STATE
};

static const struct table_column columns[] = {
    [ID] = {"JOBID", TABLE_TEXT, .min_width = 12},
    [USER] = {"USER", TABLE_TEXT, .drop_rank = 1, .min_width = 8},
    [ACCOUNT] = {"ACCOUNT", TABLE_TEXT, .drop_rank = 2, .min_width = 10},
    [NAME] = {"NAME", TABLE_TEXT, .drop_rank = 7, .min_width = 12},
    [PARTITION] = {"PARTITION", TABLE_TEXT, .drop_rank = 8, .min_width = 9},
    [ELAPSED] = {"TIME", TABLE_FIGURE, .drop_rank = 6},
    [PER_HOUR] = {"AN HOUR", TABLE_FIGURE, .drop_rank = 3},
    [SO_FAR] = {"SO FAR", TABLE_FIGURE, .drop_rank = 4},
    [AT_MOST] = {"AT MOST", TABLE_FIGURE, .drop_rank = 5},
    [STATE] = {"STATE", TABLE_TEXT, .min_width = 20},
};

/* The names are in recordings. */
static const char *const scope_names[SCOPE_COUNT] = {
    [SCOPE_ALL] = "all", [SCOPE_HOLDER] = "holder", [SCOPE_HELD] = "held", [SCOPE_ENDED] = "ended"};

static const struct {
    const char *name;
    size_t column;
    bool is_descending;
} orders[ORDER_COUNT] = {
    [ORDER_STATE] = {"state", STATE, false},
    [ORDER_PER_HOUR] = {"per-hour", PER_HOUR, true},
    [ORDER_SO_FAR] = {"so-far", SO_FAR, true},
    [ORDER_AT_MOST] = {"at-most", AT_MOST, true},
    [ORDER_ID] = {"id", ID, false},
    [ORDER_USER] = {"user", USER, false},
    [ORDER_ACCOUNT] = {"account", ACCOUNT, false},
};

struct jobs_pane {
    struct job_choice choice;
    bool has_chosen_scope;
    struct table table;
    struct job_list list;
    struct ended_view ended;
    const struct console *console;
};

static bool shows_ended(const struct jobs_pane *pane)
{
    return pane->choice.scope == SCOPE_ENDED;
}

static void fill_state(struct table_row *row, const struct diagnosis *diagnosis)
{
    const struct job *job = diagnosis->job;
    const enum style style = jobs_detail_style(diagnosis);
    const struct shortfall *first = diagnosis->shortfall_count ? diagnosis->shortfalls : NULL;
    if (diagnosis->cause == CAUSE_BUDGET && first)
        table_set(row, STATE, style, "HELD by %s", first->limit.holder->name);
    else if (diagnosis->cause == CAUSE_UNSEEN_BUDGET)
        table_set(row, STATE, style, "HELD by a budget");
    else if (diagnosis->cause == CAUSE_CLEARED)
        table_set(row, STATE, STYLE_DIM, "has room now");
    else if (job->phase == PHASE_PENDING)
        table_set(row, STATE, STYLE_DIM, "%s",
                  text_equal(job->reason, "None") || !*job->reason ? "pending" : job->reason);
    else if (first)
        table_set(row, STATE, style, "killed in %s", duration_brief_text(first->seconds_left).text);
    else
        table_set(row, STATE, style, "%s", job->phase == PHASE_RUNNING ? "running" : "suspended");
}

static void fill_row(const void *context, size_t position, struct table_row *row)
{
    const struct jobs_pane *pane = context;
    const struct job *job = pane->list.items[position].job;
    struct diagnosis diagnosis =
        job_list_diagnosis(&pane->list, console_priced_snapshot(pane->console), job);
    const struct job_cost *cost = &diagnosis.cost;
    const enum style style = job->phase == PHASE_RUNNING ? STYLE_NORMAL : STYLE_DIM;
    table_set(row, ID, STYLE_NORMAL, "%s", job->label);
    table_set(row, USER, STYLE_NORMAL, "%s", job->user);
    table_set(row, ACCOUNT, STYLE_NORMAL, "%s", job->account);
    table_set(row, NAME, STYLE_DIM, "%s", job->name);
    table_set(row, PARTITION, STYLE_DIM, "%s", job->partition);
    table_set(row, PER_HOUR, style, "%s",
              units_text(pane->console, cost->rate, cost->per_hour).text);
    if (job->phase != PHASE_PENDING) {
        table_set(row, ELAPSED, STYLE_DIM, "%s", duration_text(job->elapsed_seconds).text);
        table_set(row, SO_FAR, style, "%s%s", cost->is_at_least ? ">" : "",
                  units_text(pane->console, cost->rate, cost->so_far).text);
    }
    if (ratio_is_valid(cost->at_most))
        table_set(row, AT_MOST, style, "%s",
                  units_text(pane->console, cost->rate, cost->at_most).text);
    else
        table_set(row, AT_MOST, STYLE_DIM, "no limit");
    fill_state(row, &diagnosis);
    diagnosis_free(&diagnosis);
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct jobs_pane *)context)->list.items[position].job->label;
}

static struct table_model model_of(const struct jobs_pane *pane)
{
    return (struct table_model){
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .row_count = pane->list.count,
        .context = pane,
        .fill = fill_row,
        .key = row_key,
        .sorted_by = columns[orders[pane->choice.order].column].title,
        .is_descending = orders[pane->choice.order].is_descending != pane->choice.is_reversed,
    };
}

static void update(void *state, struct console *console)
{
    struct jobs_pane *pane = state;
    const enum role role = console_priced_snapshot(console)->snapshot->viewer.role;
    if (!pane->has_chosen_scope)
        pane->choice.scope =
            role == ROLE_USER || role == ROLE_COORDINATOR ? SCOPE_HOLDER : SCOPE_ALL;
    if (shows_ended(pane)) {
        ended_view_update(&pane->ended, console);
        return;
    }
    pane->console = console;
    free(pane->list.items);
    pane->list = job_list_of(console, pane->choice);
    const struct table_model model = model_of(pane);
    if (model.row_count)
        table_follow(&pane->table, &model);
}

static const struct job *selected_job(const struct jobs_pane *pane)
{
    return pane->table.selected < pane->list.count ? pane->list.items[pane->table.selected].job
                                                   : NULL;
}

static void draw_summary(const struct jobs_pane *pane, struct pen *pen)
{
    const struct console *console = pane->console;
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct holder *holder = console_holder(console);
    const struct job_counts *counts = &pane->list.counts;
    if (pane->choice.scope == SCOPE_HOLDER && holder)
        pen_format(pen, STYLE_STRONG, "Jobs of %s", holder->name);
    else if (pane->choice.scope == SCOPE_HELD)
        pen_text(pen, STYLE_STRONG, "Held jobs");
    else
        pen_text(pen, STYLE_STRONG, *console_filter(console) ? "Matching jobs" : "All jobs");
    if (visibility_hides_jobs(snapshot))
        pen_whole(pen, STYLE_DIM, " that you may see");
    if (counts->running)
        pen_whole(pen, STYLE_NORMAL, "  %s running", text_grouped(counts->running).text);
    if (counts->running && ratio_is_valid(counts->money_per_hour) &&
        console_units(console) == UNITS_MONEY)
        pen_whole(pen, STYLE_DIM, " at %s an hour",
                  money_text(&console_config(console)->currency, counts->money_per_hour).text);
    if (counts->held)
        pen_whole(pen, STYLE_DANGER, "  %s held by a budget", text_grouped(counts->held).text);
    if (counts->pending > counts->held)
        pen_whole(pen, STYLE_DIM, "  %s %s", text_grouped(counts->pending - counts->held).text,
                  counts->held ? "more pending" : "pending");
}

static void draw_empty(const struct jobs_pane *pane, struct canvas *canvas, struct rect area)
{
    const struct console *console = pane->console;
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct short_text hint =
        text_short("%s lists other jobs.", console_key_name(console, ACTION_VIEW).text);
    if (!(snapshot->cluster.parts & PART_JOBS))
        widget_notice(canvas, area, "The jobs are unknown", snapshot->cluster.unknown_reason);
    else if (*console_filter(console))
        widget_notice(canvas, area, "No job matches the filter", "");
    else
        widget_notice(canvas, area,
                      pane->choice.scope == SCOPE_HELD ? "No job is held by a budget"
                                                       : "No job is running or pending",
                      snapshot->job_count ? hint.text : "");
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct jobs_pane *pane = state;
    if (shows_ended(pane)) {
        ended_view_draw(&pane->ended, canvas, area);
        return;
    }
    const struct job *job = selected_job(pane);
    const int unused_rows = area.height - HEADING_ROWS - (int)pane->list.count;
    const int detail_rows = int_min(MAX_DETAIL_ROWS, int_max(unused_rows, area.height * 2 / 5));
    if (job && area.height >= ROWS_WORTH_A_DETAIL)
        jobs_detail_draw(console, &pane->list, job, canvas, rect_take_bottom(&area, detail_rows));
    struct pen pen = pen_at(canvas, rect_inset(rect_take_top(&area, area.height > 3), 1, 0), 0);
    draw_summary(pane, &pen);
    const struct table_model model = model_of(pane);
    if (job)
        table_draw(&pane->table, &model, canvas, area);
    else
        draw_empty(pane, canvas, area);
}

/* A key about a budget means the one that stands in the job's way, or else its account's. */
static void act_on_budget(struct console *console, const struct job *job, enum action action)
{
    struct diagnosis diagnosis = diagnosis_of(console_priced_snapshot(console), job);
    const struct shortfall *first = diagnosis.shortfall_count ? diagnosis.shortfalls : NULL;
    const char *holder = first ? first->limit.holder->name : job->account;
    if (action == ACTION_OPEN) {
        console_select_holder(console, holder);
        console_show_pane(console, PANE_BURNDOWN);
    } else if (first && first->raise_minutes != UNLIMITED) {
        console_begin_change(console, ACTION_RAISE, holder,
                             first->is_own_tres ? NULL : first->rate.tres,
                             shortfall_amount_text(first).text);
    } else if (first) {
        console_say(console, STYLE_WARNING,
                    "No raise is sure to be enough for a job that has no end.");
    } else if (diagnosis.cause == CAUSE_UNSEEN_BUDGET) {
        console_say(console, STYLE_WARNING, "The budget that holds this job is not in your view.");
    } else {
        console_begin_change(console, ACTION_RAISE, holder, NULL, "");
    }
    diagnosis_free(&diagnosis);
}

static bool change_choice(struct jobs_pane *pane, enum action action)
{
    struct job_choice *choice = &pane->choice;
    if (action == ACTION_VIEW) {
        choice->scope = (choice->scope + 1) % SCOPE_COUNT;
        pane->has_chosen_scope = true;
    } else if (action == ACTION_SORT_NEXT || action == ACTION_SORT_PREVIOUS) {
        choice->order =
            (choice->order + (action == ACTION_SORT_NEXT ? 1 : ORDER_COUNT - 1)) % ORDER_COUNT;
        choice->is_reversed = false;
    } else if (action == ACTION_SORT_REVERSE) {
        choice->is_reversed = !choice->is_reversed;
    } else {
        return false;
    }
    return true;
}

static bool act(void *state, struct console *console, enum action action)
{
    struct jobs_pane *pane = state;
    if (change_choice(pane, action)) {
        update(pane, console);
        return true;
    }
    if (shows_ended(pane))
        return ended_view_act(&pane->ended, console, action);
    const struct job *job = selected_job(pane);
    if (action == ACTION_OPEN || action == ACTION_RAISE) {
        if (job)
            act_on_budget(console, job, action);
        return true;
    }
    const struct table_model model = model_of(pane);
    return job && table_act(&pane->table, &model, action);
}

/* The only name that this pane is sent to is a holder's, for its ended jobs. */
static void select_ended(void *state, const char *name)
{
    (void)name;
    struct jobs_pane *pane = state;
    pane->choice.scope = SCOPE_ENDED;
    pane->has_chosen_scope = true;
    table_set_key(&pane->ended.table, NULL);
}

static bool withholds(const void *state, enum action action)
{
    if (shows_ended(state))
        return action == ACTION_RAISE || action == ACTION_SORT_NEXT ||
               action == ACTION_SORT_PREVIOUS || action == ACTION_SORT_REVERSE;
    return action == ACTION_RANGE || action == ACTION_MARK || action == ACTION_REFUND ||
           action == ACTION_UNDO;
}

static void close_pane(void *state)
{
    struct jobs_pane *pane = state;
    table_free(&pane->table);
    free(pane->list.items);
    ended_view_free(&pane->ended);
}

static void save(const void *state, cJSON *view)
{
    const struct jobs_pane *pane = state;
    if (pane->has_chosen_scope)
        cJSON_AddStringToObject(view, "scope", scope_names[pane->choice.scope]);
    cJSON_AddStringToObject(view, "order", orders[pane->choice.order].name);
    cJSON_AddBoolToObject(view, "reversed", pane->choice.is_reversed);
    if (shows_ended(pane))
        ended_view_save(&pane->ended, view);
    else
        table_save(&pane->table, view);
}

static void restore(void *state, const cJSON *view)
{
    struct jobs_pane *pane = state;
    pane->choice =
        (struct job_choice){.is_reversed = cJSON_IsTrue(cJSON_GetObjectItem(view, "reversed"))};
    pane->has_chosen_scope = cJSON_HasObjectItem(view, "scope");
    pane->choice.scope = pane_word_position(view, "scope", scope_names, SCOPE_COUNT);
    for (enum job_order order = ORDER_STATE; order < ORDER_COUNT; order++)
        if (text_equal(json_text(view, "order"), orders[order].name))
            pane->choice.order = order;
    if (shows_ended(pane))
        ended_view_restore(&pane->ended, view);
    else
        table_restore(&pane->table, view);
}

static const enum action actions[] = {ACTION_FILTER,       ACTION_SORT_NEXT, ACTION_SORT_PREVIOUS,
                                      ACTION_SORT_REVERSE, ACTION_UNITS,     ACTION_VIEW,
                                      ACTION_RAISE,        ACTION_RANGE,     ACTION_MARK,
                                      ACTION_REFUND,       ACTION_UNDO,      ACTION_NONE};

const struct pane_type pane_jobs = {
    .actions = actions,
    .view_help = "all, a budget's, held, ended",
    .parts = PART_USERS | PART_PARTITIONS | PART_NODES,
    .state_size = sizeof(struct jobs_pane),
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
    .select = select_ended,
    .withholds = withholds,
    .save = save,
    .restore = restore,
};
