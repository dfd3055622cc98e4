/* A list of running and pending jobs as a table. */
#include <string.h>

#include "base/clock.h"
#include "ui/panes/jobs/jobs.h"
#include "ui/widgets/units.h"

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

static const struct {
    size_t column;
    bool is_descending;
} orders[JOB_ORDER_COUNT] = {
    [JOBS_BY_STATE] = {STATE, false},     [JOBS_BY_PER_HOUR] = {PER_HOUR, true},
    [JOBS_BY_SO_FAR] = {SO_FAR, true},    [JOBS_BY_AT_MOST] = {AT_MOST, true},
    [JOBS_BY_ID] = {ID, false},           [JOBS_BY_USER] = {USER, false},
    [JOBS_BY_ACCOUNT] = {ACCOUNT, false},
};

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
    const struct job_list *list = context;
    const struct job *job = list->items[position].job;
    struct diagnosis diagnosis = job_list_diagnosis(list, job);
    const struct job_cost *cost = &diagnosis.cost;
    const enum style style = job->phase == PHASE_RUNNING ? STYLE_NORMAL : STYLE_DIM;
    table_set(row, ID, STYLE_NORMAL, "%s", job->label);
    table_set(row, USER, STYLE_NORMAL, "%s", job->user);
    if (!list->subject.holder || !text_equal(list->subject.holder->key.account, job->account))
        table_set(row, ACCOUNT, STYLE_NORMAL, "%s", job->account);
    table_set(row, NAME, STYLE_DIM, "%s", job->name);
    table_set(row, PARTITION, STYLE_DIM, "%s", job->partition);
    table_set(row, PER_HOUR, style, "%s",
              units_text(list->console, cost->rate, cost->per_hour).text);
    if (job->phase != PHASE_PENDING) {
        table_set(row, ELAPSED, STYLE_DIM, "%s", duration_text(job->elapsed_seconds).text);
        table_set(row, SO_FAR, style, "%s%s", cost->is_at_least ? ">" : "",
                  units_text(list->console, cost->rate, cost->so_far).text);
    }
    if (ratio_is_valid(cost->at_most))
        table_set(row, AT_MOST, style, "%s",
                  units_text(list->console, cost->rate, cost->at_most).text);
    else
        table_set(row, AT_MOST, STYLE_DIM, "no limit");
    fill_state(row, &diagnosis);
    diagnosis_free(&diagnosis);
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct job_list *)context)->items[position].job->label;
}

struct table_model job_list_model(const struct job_list *list, struct job_choice choice)
{
    return (struct table_model){
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .row_count = list->count,
        .context = list,
        .fill = fill_row,
        .key = row_key,
        .sorted_by = columns[orders[choice.order].column].title,
        .is_descending = orders[choice.order].is_descending != choice.is_reversed,
    };
}

void job_list_draw_box(const struct job_list *list, const char *title, bool sees_all,
                       struct canvas *canvas, struct rect box)
{
    struct table_column box_columns[COUNT_OF(columns)];
    memcpy(box_columns, columns, sizeof columns);
    /* What the box's title says is not repeated, and what a job has cost comes before the rest. */
    const struct holder *holder = list->subject.holder;
    box_columns[SO_FAR].drop_rank = columns[ACCOUNT].drop_rank;
    box_columns[ACCOUNT].drop_rank = columns[holder ? AT_MOST : USER].drop_rank;
    if (list->subject.partition)
        box_columns[PARTITION].title = NULL;
    else if (!holder || holder->key.kind == HOLDER_USER)
        box_columns[USER].title = NULL;
    box_columns[ACCOUNT].hides_if_empty = true;
    const struct table_model model = {.columns = box_columns,
                                      .column_count = COUNT_OF(columns),
                                      .row_count = list->count,
                                      .unlisted_count = list->total - list->count,
                                      .context = list,
                                      .fill = fill_row};
    struct rect inside = table_draw_box(
        &model, text_short("%s%s", title, sees_all ? "" : " that you may see").text, canvas, box);
    if (list->count == 0)
        widget_paragraph(canvas, &inside, STYLE_DIM, "None is running or waiting.");
}
