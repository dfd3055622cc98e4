/* The Jobs pane: what each job costs, and why it waits. For those that have ended, see ended.h. */
#include <stdlib.h>

#include "rules/visibility.h"
#include "ui/frame/pane.h"
#include "ui/panes/jobs/ended.h"
#include "ui/panes/jobs/jobs.h"
#include "ui/widgets/table.h"

#define ROWS_WORTH_A_DETAIL 12
#define MAX_DETAIL_ROWS 10
#define HEADING_ROWS 2

/* The names are in recordings. */
static const char *const scope_names[SCOPE_COUNT] = {[SCOPE_ALL] = "all",
                                                     [SCOPE_HOLDER] = "holder",
                                                     [SCOPE_HELD] = "held",
                                                     [SCOPE_ENDED] = "ended",
                                                     [SCOPE_OWN] = "own"};

static const char *const order_names[JOB_ORDER_COUNT] = {"state", "per-hour", "so-far", "at-most",
                                                         "id",    "user",     "account"};

struct jobs_pane {
    struct job_choice choice;
    bool has_chosen_scope;
    bool has_own_scope; /* those who run the cluster have no use for it */
    struct table table;
    struct job_list list;
    struct ended_view ended;
};

static bool shows_ended(const struct jobs_pane *pane)
{
    return pane->choice.scope == SCOPE_ENDED;
}

static struct table_model model_of(const struct jobs_pane *pane)
{
    return job_list_model(&pane->list, pane->choice);
}

static void update(void *state, struct console *console)
{
    struct jobs_pane *pane = state;
    pane->has_own_scope = visibility_may_be_limited(console_priced_snapshot(console)->snapshot);
    if (!pane->has_chosen_scope)
        pane->choice.scope = pane->has_own_scope ? SCOPE_OWN : SCOPE_ALL;
    if (shows_ended(pane)) {
        ended_view_update(&pane->ended, console);
        return;
    }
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
    const struct console *console = pane->list.console;
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct holder *holder = console_holder(console);
    const struct job_counts *counts = &pane->list.counts;
    if (pane->choice.scope == SCOPE_HOLDER && holder)
        pen_format(pen, STYLE_STRONG, "Jobs of %s", holder->name);
    else if (pane->choice.scope == SCOPE_OWN)
        pen_text(pen, STYLE_STRONG,
                 *snapshot->viewer.coordinates ? "Jobs of you and your accounts" : "Your jobs");
    else if (pane->choice.scope == SCOPE_HELD)
        pen_text(pen, STYLE_STRONG, "Held jobs");
    else
        pen_text(pen, STYLE_STRONG, *console_filter(console) ? "Matching jobs" : "All jobs");
    if (visibility_hides_jobs(snapshot) && pane->choice.scope != SCOPE_OWN)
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
    const struct console *console = pane->list.console;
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

static enum job_scope next_scope(const struct jobs_pane *pane)
{
    static const enum job_scope next[SCOPE_COUNT] = {[SCOPE_OWN] = SCOPE_HOLDER,
                                                     [SCOPE_ALL] = SCOPE_HOLDER,
                                                     [SCOPE_HOLDER] = SCOPE_HELD,
                                                     [SCOPE_HELD] = SCOPE_ENDED,
                                                     [SCOPE_ENDED] = SCOPE_ALL};
    return pane->choice.scope == SCOPE_ALL && pane->has_own_scope ? SCOPE_OWN
                                                                  : next[pane->choice.scope];
}

static bool change_choice(struct jobs_pane *pane, enum action action)
{
    struct job_choice *choice = &pane->choice;
    if (action == ACTION_VIEW) {
        choice->scope = next_scope(pane);
        pane->has_chosen_scope = true;
    } else if (action == ACTION_SORT_NEXT || action == ACTION_SORT_PREVIOUS) {
        choice->order = (choice->order + (action == ACTION_SORT_NEXT ? 1 : JOB_ORDER_COUNT - 1)) %
                        JOB_ORDER_COUNT;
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
    cJSON_AddStringToObject(view, "order", order_names[pane->choice.order]);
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
    pane->choice.order = pane_word_position(view, "order", order_names, JOB_ORDER_COUNT);
    /* The other list starts afresh, or a task would open with its answer selected. */
    ended_view_restore(&pane->ended, shows_ended(pane) ? view : NULL);
    table_restore(&pane->table, shows_ended(pane) ? NULL : view);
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
