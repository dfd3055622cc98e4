/* On a large screen, below the table: the selected row's chart, and a column of boxes beside it. */
#include <stdlib.h>

#include "ui/panes/budgets/budgets.h"

#define MOST_JOBS 40
#define SIDE_SHARE_PERCENT 42
#define MOST_SIDE_COLUMNS 100
/* With fewer rows, the side has only the jobs and what needs attention. */
#define ROWS_WORTH_CLOUD 15
#define ROWS_WORTH_SPENDERS 24
/* The comparison reads a month of job records, which is not done unasked for a large tree. */
#define MOST_ROWS_COMPARED 200

enum box {
    BOX_OWN_JOBS,
    BOX_JOBS,
    BOX_ATTENTION,
    BOX_SPENDERS,
    BOX_CLOUD,
    BOX_COUNT,
};

void budget_boxes_update(struct budget_boxes *boxes, struct console *console,
                         const struct holder *holder)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    chart_update_for_box(&boxes->chart, console, holder);
    free(boxes->jobs.items);
    free(boxes->own_jobs.items);
    boxes->jobs = job_list_of_first(console, holder, MOST_JOBS);
    boxes->own_jobs = visibility_may_be_limited(snapshot)
                          ? job_list_of_first(console, NULL, MOST_JOBS)
                          : (struct job_list){0};
    boxes->asks_cloud =
        (snapshot->cluster.parts & PART_USERS) &&
        holder->subtree_end - snapshot_position(snapshot, holder) <= MOST_ROWS_COMPARED;
    boxes->cloud =
        comparison_ask(console, boxes->asks_cloud ? ASK_AT_REST : ASK_NEVER,
                       holder->key.kind == HOLDER_ACCOUNT ? holder : NULL, ESTIMATE_USUAL_DAYS);
}

void budget_boxes_free(struct budget_boxes *boxes)
{
    chart_free(&boxes->chart);
    free(boxes->jobs.items);
    free(boxes->own_jobs.items);
}

static void draw_jobs(const struct job_list *list, const char *title, const char *if_none,
                      struct canvas *canvas, struct rect box)
{
    struct table_model model = job_list_model(list, NULL);
    model.unlisted_count = list->total - list->count;
    struct rect inside = table_draw_box(&model, title, canvas, box);
    if (list->count == 0)
        widget_paragraph(canvas, &inside, STYLE_DIM, if_none);
}

static void draw_cloud(const struct budget_boxes *boxes, const struct console *console,
                       struct canvas *canvas, struct rect box)
{
    const struct comparison *cloud = &boxes->cloud;
    const struct short_text key = console_key_name(console, ACTION_SHOW(PANE_CLOUD));
    struct rect inside =
        widget_box(canvas, box,
                   text_short("Completed jobs of %d days, in the cloud", ESTIMATE_USUAL_DAYS).text);
    if (cloud->answer.jobs > 0)
        comparison_draw(cloud, canvas, inside);
    else if (cloud->result.state == ANSWER_READY)
        widget_paragraph(canvas, &inside, STYLE_DIM, "There are none to compare.");
    else if (cloud->result.state == ANSWER_FAILED)
        widget_paragraph(canvas, &inside, STYLE_DIM,
                         text_short("Not known: %s says why.", key.text).text);
    else if (!boxes->asks_cloud)
        widget_paragraph(canvas, &inside, STYLE_DIM,
                         text_short("%s compares them with AWS and Azure.", key.text).text);
}

/* A rule, titles and the rows; or a rule and a line that says there are none. */
static int table_rows(size_t count)
{
    return 2 + (count < MOST_JOBS ? (int)count : MOST_JOBS);
}

static void draw_side(const struct budget_boxes *boxes, const struct holder *holder,
                      const struct overview *overview, const struct console *console,
                      struct canvas *canvas, struct rect area)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    struct spender_table spender_table;
    const struct table_model spenders = chart_spenders(&boxes->chart, &spender_table);
    const size_t concerns = overview->attention.count;
    int rows[BOX_COUNT] = {
        [BOX_OWN_JOBS] = boxes->own_jobs.count ? table_rows(boxes->own_jobs.count) : 0,
        [BOX_JOBS] = table_rows(boxes->jobs.count),
        [BOX_ATTENTION] = table_rows(concerns ? concerns - 1 : 1),
        [BOX_SPENDERS] = spenders.row_count && area.height >= ROWS_WORTH_SPENDERS
                             ? table_rows(spenders.row_count)
                             : 0,
        [BOX_CLOUD] =
            boxes->cloud.account && area.height >= ROWS_WORTH_CLOUD ? 1 + COMPARISON_ROWS : 0,
    };
    const struct rect cloud = rect_take_bottom(&area, rows[BOX_CLOUD]);
    widget_share_rows(area.height, rows, BOX_CLOUD);

    if (rows[BOX_OWN_JOBS])
        draw_jobs(&boxes->own_jobs, "Your jobs", "", canvas,
                  rect_take_top(&area, rows[BOX_OWN_JOBS]));
    draw_jobs(&boxes->jobs, text_short("Jobs of %s", holder->name).text,
              visibility_includes_jobs(snapshot, holder) ? "None is running or waiting."
                                                         : "None that you may see.",
              canvas, rect_take_top(&area, rows[BOX_JOBS]));
    if (rows[BOX_SPENDERS])
        table_draw_box(&spenders, chart_spenders_title(&boxes->chart).text, canvas,
                       rect_take_top(&area, rows[BOX_SPENDERS]));
    if (rows[BOX_CLOUD])
        draw_cloud(boxes, console, canvas, cloud);
    overview_draw_attention(overview, console, canvas, area);
}

void budget_boxes_draw(const struct budget_boxes *boxes, const struct budget_detail *detail,
                       const struct overview *overview, struct console *console,
                       struct canvas *canvas, struct rect area)
{
    const struct rect side =
        rect_take_right(&area, int_min(MOST_SIDE_COLUMNS, area.width * SIDE_SHARE_PERCENT / 100));
    const struct rect divider = rect_take_right(&area, 1);
    budget_detail_draw_with_chart(console, detail, &boxes->chart, canvas, area);
    draw_side(boxes, detail->holder, overview, console, canvas, side);
    widget_divider(canvas, divider);
}
