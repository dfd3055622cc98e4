/* On a large screen, below the table: the selected row's chart, and a column of boxes beside it. */
#include <stdlib.h>

#include "ui/panes/budgets/budgets.h"

/* With fewer rows, the side has only the jobs and what needs attention. */
#define ROWS_WORTH_CLOUD 18
#define ROWS_WORTH_SPENDERS 24
/* The comparison reads a month of job records, which is not done unasked for a large or busy
 * account. */
#define MOST_ROWS_COMPARED 200
#define MOST_QUEUED_JOBS_COMPARED 1000

enum box {
    BOX_OWN_JOBS,
    BOX_JOBS,
    BOX_SPENDERS,
    BOX_COUNT,
};

void budget_boxes_update(struct budget_boxes *boxes, struct console *console,
                         const struct holder *holder)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    chart_update_for_box(&boxes->chart, console, holder);
    free(boxes->jobs.items);
    free(boxes->own_jobs.items);
    boxes->jobs = job_list_of_first(console, (struct job_subject){.holder = holder});
    boxes->own_jobs = visibility_may_be_limited(snapshot)
                          ? job_list_of_first(console, (struct job_subject){0})
                          : (struct job_list){0};
    const bool asks_cloud =
        (snapshot->cluster.parts & PART_USERS) && boxes->jobs.total <= MOST_QUEUED_JOBS_COMPARED &&
        holder->subtree_end - snapshot_position(snapshot, holder) <= MOST_ROWS_COMPARED;
    boxes->cloud =
        comparison_ask(console, asks_cloud ? ASK_AT_REST : ASK_NEVER,
                       holder->key.kind == HOLDER_ACCOUNT ? holder : NULL, ESTIMATE_USUAL_DAYS);
}

void budget_boxes_free(struct budget_boxes *boxes)
{
    chart_free(&boxes->chart);
    free(boxes->jobs.items);
    free(boxes->own_jobs.items);
}

static void draw_cloud(const struct budget_boxes *boxes, const struct console *console,
                       struct canvas *canvas, struct rect box)
{
    const struct comparison *cloud = &boxes->cloud;
    const struct short_text key = console_key_name(console, ACTION_SHOW(PANE_CLOUD));
    const struct short_text title = text_short(
        "%s of %d days, in the cloud",
        cloud->may_lack_jobs ? "The jobs that you see" : "Completed jobs", ESTIMATE_USUAL_DAYS);
    struct rect inside = widget_box(canvas, box, title.text);
    if (cloud->answer.jobs > 0)
        comparison_draw(cloud, canvas, inside);
    else if (cloud->result.state == ANSWER_READY)
        widget_paragraph(canvas, &inside, STYLE_DIM, "There are none to compare.");
    else if (cloud->result.state == ANSWER_FAILED)
        widget_paragraph(canvas, &inside, STYLE_DIM,
                         text_short("Not known: %s says why.", key.text).text);
    else
        widget_paragraph(canvas, &inside, STYLE_DIM,
                         text_short("%s compares them with AWS and Azure.", key.text).text);
}

static void draw_selected(const struct budget_boxes *boxes, const struct holder *holder,
                          struct canvas *canvas, struct rect area, bool has_spenders)
{
    const struct snapshot *snapshot = console_priced_snapshot(boxes->jobs.console)->snapshot;
    struct spender_table spender_table;
    const struct table_model spenders = chart_spenders(&boxes->chart, &spender_table);
    int rows[BOX_COUNT] = {
        [BOX_OWN_JOBS] = boxes->own_jobs.count ? table_box_rows(boxes->own_jobs.count) : 0,
        [BOX_JOBS] = table_box_rows(boxes->jobs.count),
        [BOX_SPENDERS] =
            has_spenders && spenders.row_count ? table_box_rows(spenders.row_count) : 0,
    };
    widget_share_rows(area.height, rows, BOX_COUNT);
    if (rows[BOX_OWN_JOBS])
        job_list_draw_box(&boxes->own_jobs, "Your jobs", true, canvas,
                          rect_take_top(&area, rows[BOX_OWN_JOBS]));
    job_list_draw_box(&boxes->jobs, text_short("Jobs of %s", holder->name).text,
                      visibility_includes_jobs(snapshot, holder), canvas,
                      rect_take_top(&area, rows[BOX_JOBS]));
    if (rows[BOX_SPENDERS])
        table_draw_box(&spenders, chart_spenders_title(&boxes->chart).text, canvas, area);
}

void budget_boxes_draw(const struct budget_boxes *boxes, const struct budget_detail *detail,
                       const struct overview *overview, struct console *console,
                       struct canvas *canvas, struct rect area)
{
    const struct rect side = widget_take_side(&area);
    budget_detail_draw_with_chart(console, detail, &boxes->chart, canvas, area);

    /* What needs attention keeps its place while the selection moves. */
    area = side;
    const bool is_tall = side.height >= ROWS_WORTH_SPENDERS;
    const int attention_rows = int_max(2, table_box_rows(overview->attention.count) - 1);
    const int most_rows = side.height >= ROWS_WORTH_CLOUD ? side.height * 2 / 5 : side.height / 2;
    overview_draw_attention(overview, console, canvas,
                            rect_take_bottom(&area, int_min(attention_rows, most_rows)));
    if (boxes->cloud.account && side.height >= ROWS_WORTH_CLOUD)
        draw_cloud(boxes, console, canvas, rect_take_bottom(&area, 1 + COMPARISON_ROWS + is_tall));
    draw_selected(boxes, detail->holder, canvas, area, is_tall);
    widget_divider(canvas, side);
}
