/* On a large screen: the totals above the table, and the box of what needs attention. */
#include <inttypes.h>
#include <stdlib.h>

#include "ui/panes/budgets/budgets.h"

#define WIDTH_FOR_ALL 150
#define NAME_COLUMNS 12

enum {
    NAME,
    CONCERN
};

void overview_update(struct overview *overview, struct console *console)
{
    const struct forecast_inputs *forecasts = console_forecasts(console);
    const struct query_result uses = console_daily_uses(console);
    const struct scope scope = console_scope(console);
    const bool in_money = console_units(console) == UNITS_MONEY;
    char *made_from =
        memory_format("%" PRIu64 " %" PRIu64 " %d %d %s %s", console_snapshot_serial(console),
                      uses.serial, forecasts->burns != NULL, in_money, scope.accounts, scope.users);
    if (!overview->made_from || !text_equal(overview->made_from, made_from)) {
        bool *rows = budget_scope_rows(forecasts->priced->snapshot, scope);
        overview->totals =
            totals_of(&(struct totals_question){forecasts->priced, uses.answer, rows, in_money});
        free(overview->attention.items);
        overview->attention = attention_of(forecasts, rows, in_money);
        overview->is_of_part = rows != NULL;
        free(rows);
    }
    overview->uses = uses.answer;
    free(overview->made_from);
    overview->made_from = made_from;
}

void overview_free(struct overview *overview)
{
    free(overview->attention.items);
    free(overview->made_from);
}

static bool draw_total(struct pen *pen, const char *label, enum style style,
                       const struct total *total)
{
    return total->count > 0 &&
           widget_labelled_value(pen, label, style, rate_text(&total->rate, total->value).text);
}

static void draw_job_totals(const struct job_counts *jobs, const struct console *console,
                            struct pen *pen)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    if (!(snapshot->cluster.parts & PART_JOBS))
        return;
    if (jobs->held > 0)
        pen_right(pen, STYLE_DANGER, "  %s held", text_grouped(jobs->held).text);
    if (jobs->pending > jobs->held && pen_room(pen) >= WIDTH_FOR_ALL)
        pen_right(pen, STYLE_DIM, "  %s waiting", text_grouped(jobs->pending - jobs->held).text);
    if (jobs->running > 0 && ratio_is_valid(jobs->money_per_hour) &&
        console_units(console) == UNITS_MONEY)
        pen_right(pen, STYLE_NORMAL, " at %s/h",
                  money_text(&console_config(console)->currency, jobs->money_per_hour).text);
    pen_right(pen, STYLE_NORMAL, "%s running", text_grouped(jobs->running).text);
    pen_right(pen, STYLE_DIM, visibility_hides_jobs(snapshot) ? "  You see " : "  ");
}

static const char *budgets_label(const struct overview *overview)
{
    if (overview->totals.kind != TOTAL_OF_ALL)
        return overview->totals.kind == TOTAL_OF_QOS ? "QOS budgets" : "Account budgets";
    return overview->is_of_part ? "These budgets" : "Budgets";
}

void overview_draw_totals(const struct overview *overview, const struct console *console,
                          struct canvas *canvas, struct rect line)
{
    const struct totals *totals = &overview->totals;
    const size_t day_count = overview->uses->day_count;
    struct pen pen = pen_at(canvas, rect_inset(line, 1, 0), 0);
    draw_job_totals(&totals->jobs, console, &pen);
    draw_total(&pen, budgets_label(overview), STYLE_STRONG, &totals->budget);
    draw_total(&pen, "Left", STYLE_STRONG, &totals->left);
    if (totals->left.count > 0 && totals->left.left_out > 0)
        pen_whole(&pen, STYLE_DIM, "(and %zu more)  ", totals->left.left_out);
    if (totals->used.left_out == 0 &&
        draw_total(&pen, text_short("Last %zu days", day_count).text, STYLE_STRONG, &totals->used))
        widget_sparkline(&pen, (int)(line.width >= WIDTH_FOR_ALL ? day_count : day_count / 2),
                         STYLE_ACCENT, totals->used_by_day, day_count);
}

static void fill_row(const void *context, size_t position, struct table_row *row)
{
    const struct attention_item *item = &((const struct attention *)context)->items[position];
    enum style style = item->concern <= CONCERN_STOPPED ? STYLE_DANGER : STYLE_WARNING;
    if (item->concern >= CONCERN_OVER_PACE)
        style = STYLE_NORMAL;
    table_set(row, NAME, STYLE_STRONG, "%s", item->holder->name);
    table_set(row, CONCERN, style, "%s", item->text.text);
}

void overview_draw_attention(const struct overview *overview, const struct console *console,
                             struct canvas *canvas, struct rect box)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct attention *attention = &overview->attention;
    /* A long name is cut before what is said of it. */
    const struct table_column columns[] = {
        [NAME] = {"", TABLE_TEXT, .min_width = NAME_COLUMNS},
        [CONCERN] = {"", TABLE_TEXT, .min_width = int_max(1, box.width - NAME_COLUMNS - 4)},
    };
    const struct table_model model = {.columns = columns,
                                      .column_count = COUNT_OF(columns),
                                      .row_count = attention->count,
                                      .context = attention,
                                      .fill = fill_row};
    struct rect inside = table_draw_box(&model, "Needs attention", canvas, box);
    if (attention->count > 0)
        return;
    if (policy_enforcement(&snapshot->policy) == ENFORCEMENT_NOT_COUNTED)
        widget_paragraph(canvas, &inside, STYLE_DANGER,
                         "This cluster counts nothing, so no budget holds.");
    else
        widget_paragraph(canvas, &inside, STYLE_DIM,
                         "No budget that you can see is spent, blocked or running out.");
}
