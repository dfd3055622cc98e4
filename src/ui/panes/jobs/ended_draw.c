/* How the ended jobs look: a summary, their table, and the selected one in full. */
#include "base/clock.h"
#include "query/waste.h"
#include "ui/panes/jobs/ended.h"
#include "ui/widgets/units.h"

#define ROWS_WORTH_A_DETAIL 14
#define DETAIL_ROWS 4
#define LABEL_COLUMNS 6

enum {
    ID,
    USER,
    ACCOUNT,
    PARTITION,
    NODES,
    ENDED,
    TIME,
    COST,
    BACK,
    STATE
};

static const struct table_column columns[] = {
    [ID] = {"JOBID", TABLE_TEXT, .min_width = 12},
    [USER] = {"USER", TABLE_TEXT, .drop_rank = 1, .min_width = 8},
    [ACCOUNT] = {"ACCOUNT", TABLE_TEXT, .drop_rank = 3, .min_width = 10},
    [PARTITION] = {"PARTITION", TABLE_TEXT, .drop_rank = 7, .min_width = 9},
    [NODES] = {"NODES", TABLE_TEXT, .drop_rank = 6, .min_width = 10},
    [ENDED] = {"ENDED", TABLE_FIGURE, .drop_rank = 4},
    [TIME] = {"TIME", TABLE_FIGURE, .drop_rank = 5},
    [COST] = {"COST", TABLE_FIGURE, .drop_rank = 0},
    [BACK] = {"BACK", TABLE_FIGURE, .drop_rank = 2, .hides_if_empty = true},
    [STATE] = {"STATE", TABLE_WORD, .drop_rank = 0},
};

static struct rate rate_of(const struct console *console, const struct ended_run *run)
{
    return (struct rate){run->tres, run->price, ratio_whole(1), &console_config(console)->currency};
}

/* Money is not today's price of the minutes, so it comes from the answer. */
static struct short_text share_text(const struct console *console, const struct ended_run *run,
                                    struct ratio share)
{
    const struct rate rate = rate_of(console, run);
    return console_units(console) == UNITS_MONEY
               ? rate_text(&rate, ratio_multiply(run->cost, share))
               : units_text(console, rate, ratio_multiply(run->minutes, share));
}

static int64_t seconds_of(const struct ended_run *run)
{
    return run->end_time > run->start_time ? run->end_time - run->start_time : 0;
}

static void fill_row(const void *context, size_t position, struct table_row *row)
{
    const struct ended_view *view = context;
    const struct ended_run *run = view->rows[position].run;
    const bool is_marked = name_list_has(&view->marks, view->rows[position].key);
    const bool is_all_back = ratio_compare(run->returned_share, ratio_whole(1)) >= 0;
    table_set(row, ID, is_marked ? STYLE_KEY : STYLE_NORMAL, "%s", run->label);
    if (is_marked)
        table_set_mark(row, STYLE_KEY, SYMBOL_MARK);
    table_set(row, USER, STYLE_NORMAL, "%s", run->user);
    table_set(row, ACCOUNT, STYLE_NORMAL, "%s", run->account);
    table_set(row, PARTITION, STYLE_DIM, "%s", run->partition);
    table_set(row, NODES, STYLE_DIM, "%s", run->nodes);
    table_set(row, ENDED, STYLE_DIM, "%s",
              date_brief_text(run->end_time, console_now(view->console)).text);
    table_set(row, TIME, STYLE_DIM, "%s", duration_text(seconds_of(run)).text);
    table_set(row, COST, is_all_back ? STYLE_DIM : STYLE_NORMAL, "%s",
              share_text(view->console, run, ratio_whole(1)).text);
    if (ratio_sign(run->returned_share) > 0)
        table_set(row, BACK, STYLE_ACCENT, "%s",
                  share_text(view->console, run, run->returned_share).text);
    table_set(row, STATE,
              loss_of_state(run->state) != LOSS_COUNT || run->is_edited ? STYLE_WARNING : STYLE_DIM,
              "%s%s", run->state, run->is_edited ? ", edited" : "");
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct ended_view *)context)->rows[position].key;
}

struct table_model ended_view_model(const struct ended_view *view)
{
    return (struct table_model){
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .row_count = view->row_count,
        .context = view,
        .fill = fill_row,
        .key = row_key,
        .sorted_by = columns[COST].title,
        .is_descending = true,
    };
}

static struct short_text range_text(const struct ended_view *view)
{
    const int days = ended_view_days(view);
    return days == 1 ? text_short("24 hours") : text_short("%d days", days);
}

static void draw_summary(const struct ended_view *view, struct pen *pen)
{
    const struct ended_jobs_answer *answer = view->result.answer;
    const struct currency *currency = &console_config(view->console)->currency;
    const bool shows_money = console_units(view->console) == UNITS_MONEY;
    if (holder_is_root(view->holder))
        pen_text(pen, STYLE_STRONG, "Ended jobs");
    else
        pen_format(pen, STYLE_STRONG, "Ended jobs of %s", view->holder->name);
    if (answer->may_hide)
        pen_whole(pen, STYLE_DIM, " that you may see");
    if (answer->total_count == 0)
        return;
    pen_whole(pen, STYLE_NORMAL, "  %s in %s", text_grouped(answer->total_count).text,
              range_text(view).text);
    if (shows_money && ratio_is_valid(answer->cost))
        pen_whole(pen, STYLE_NORMAL, " for %s", money_text(currency, answer->cost).text);
    if (answer->total_count > answer->run_count)
        pen_whole(pen, STYLE_WARNING, "  the dearest %s", text_grouped(answer->run_count).text);
    if (shows_money && ratio_sign(answer->refunded) > 0)
        pen_whole(pen, STYLE_ACCENT, "  %s given back",
                  money_text(currency, answer->refunded).text);
}

/* At the right end of the rule, where it takes no line. */
static void draw_refund_hint(const struct ended_view *view, struct canvas *canvas, struct rect line)
{
    const struct ended_run *run = view->rows[view->table.selected].run;
    const size_t marked = view->marks.count;
    if (!console_offers(view->console, ACTION_REFUND) ||
        (marked == 0 && ratio_compare(run->returned_share, ratio_whole(1)) >= 0))
        return;
    struct pen pen = pen_at(canvas, rect_inset(line, 2, 0), 0);
    pen_skip(&pen, line.width / 3);
    if (pen_right(&pen, STYLE_NORMAL, " Refund %s ",
                  marked ? text_short("the %zu marked", marked).text : "it"))
        pen_right(&pen, STYLE_KEY, " %s", console_key_name(view->console, ACTION_REFUND).text);
}

static void add_cost(const struct console *console, const struct ended_run *run,
                     struct buffer *text)
{
    const struct rate rate = rate_of(console, run);
    buffer_format(text, "%s %s-hours",
                  ratio_text_grouped(ratio_divide(run->minutes, ratio_whole(60)), 1).text,
                  run->tres);
    if (rate_has_price(&rate))
        buffer_format(text, " for %s", rate_text(&rate, run->cost).text);
    if (!ratio_is_valid(run->returned_share))
        buffer_add_text(text, "; refunds are not known");
    else if (ratio_sign(run->returned_share) > 0)
        buffer_format(
            text, "; %s%% was given back",
            ratio_text_trimmed(ratio_multiply(run->returned_share, ratio_whole(100)), 0, 1).text);
    if (run->is_edited)
        buffer_add_text(text, "; its record was edited");
}

static void draw_field(struct canvas *canvas, struct rect *area, const char *label,
                       struct buffer *text)
{
    struct rect line = rect_take_top(area, 1);
    widget_field(canvas, &line, LABEL_COLUMNS, label, STYLE_NORMAL, buffer_text(text));
    buffer_free(text);
}

static void draw_detail(const struct ended_view *view, struct canvas *canvas, struct rect area)
{
    const struct ended_run *run = view->rows[view->table.selected].run;
    const struct rect rule = rect_take_top(&area, 1);
    widget_rule(canvas, rule, run->label);
    draw_refund_hint(view, canvas, rule);
    area = rect_inset(area, 1, 0);

    struct buffer text = {0};
    buffer_format(&text, "from %s to %s", date_time_text(run->start_time).text,
                  date_time_text(run->end_time).text);
    draw_field(canvas, &area, "Ran", &text);
    buffer_format(&text, "%s CPU%s", text_grouped(run->cpus).text, text_plural(run->cpus));
    if (run->gpus > 0)
        buffer_format(&text, " and %s GPU%s", text_grouped(run->gpus).text, text_plural(run->gpus));
    buffer_format(&text, " in %s, QOS %s, on %s", run->partition, run->qos, run->nodes);
    draw_field(canvas, &area, "Had", &text);
    add_cost(view->console, run, &text);
    draw_field(canvas, &area, "Cost", &text);
}

static void draw_empty(const struct ended_view *view, struct canvas *canvas, struct rect area)
{
    const struct ended_jobs_answer *answer = view->result.answer;
    if (view->result.state == ANSWER_FAILED)
        widget_notice(canvas, area, "The ended jobs cannot be read", view->result.problem);
    else if (view->result.state == ANSWER_AWAITED)
        widget_notice(canvas, area, "Reading the jobs from Slurm's database", "");
    else if (answer->run_count > 0)
        widget_notice(canvas, area, "No job matches the filter", "");
    else
        widget_notice(canvas, area,
                      text_short("No job has ended in %s", range_text(view).text).text,
                      text_short("%s changes the span of dates.",
                                 console_key_name(view->console, ACTION_RANGE).text)
                          .text);
}

void ended_view_draw(struct ended_view *view, struct canvas *canvas, struct rect area)
{
    if (!view->holder) {
        widget_notice(canvas, area, "No budget is selected", "Select one in Budgets.");
        return;
    }
    if (view->row_count > 0 && area.height >= ROWS_WORTH_A_DETAIL)
        draw_detail(view, canvas, rect_take_bottom(&area, DETAIL_ROWS));
    struct pen pen = pen_at(canvas, rect_inset(rect_take_top(&area, area.height > 3), 1, 0), 0);
    draw_summary(view, &pen);
    const struct table_model model = ended_view_model(view);
    if (view->row_count > 0)
        table_draw(&view->table, &model, canvas, area);
    else
        draw_empty(view, canvas, area);
}
