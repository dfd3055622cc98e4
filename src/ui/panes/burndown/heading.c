/* The lines of text above and below the Burn-down chart. */
#include <stdlib.h>

#include "base/clock.h"
#include "money/budget_row.h"
#include "query/budget_grants.h"
#include "ui/panes/burndown/chart.h"
#include "ui/widgets/units.h"
#include "ui/widgets/widgets.h"

#define ROWS_WORTH_A_NOTE 9

static struct short_text minutes_text(const struct chart *chart, struct ratio minutes)
{
    return units_text(chart->console, chart->balance.rate, minutes);
}

static void draw_figure(struct pen *pen, enum style style, const char *figure, const char *words)
{
    if ((int)(text_width(figure) + 1 + text_width(words)) > pen_room(pen))
        return;
    pen_text(pen, style, figure);
    pen_format(pen, STYLE_DIM, " %s", words);
    pen_skip(pen, 2);
}

static void draw_balance(const struct chart *chart, struct pen *pen)
{
    const struct balance *balance = &chart->balance;
    const bool has_limit = balance->limit_state == LIMIT_SET;
    if (balance->usage != KNOWLEDGE_KNOWN || chart->forecast.mode == MODE_NOT_COUNTED)
        return;
    const struct balance in_units =
        balance_in_rate(*balance, console_rate(chart->console, balance->rate));
    const struct short_text spent = console_units(chart->console) == UNITS_RAW
                                        ? minutes_text(chart, ratio_whole(balance->used_minutes))
                                        : rate_text(&in_units.rate, balance_spent(&in_units));
    if (has_limit) {
        const wide_int left = (wide_int)balance->limit_minutes - balance->used_minutes;
        const enum style if_none = balance_grants_have_ended(balance) ? STYLE_DIM : STYLE_DANGER;
        draw_figure(pen, left > 0 ? STYLE_STRONG : if_none,
                    minutes_text(chart, ratio_whole(left < 0 ? -left : left)).text,
                    left < 0 ? "over" : "left");
    }
    struct short_text words = {"spent"};
    if (balance->limit_state == LIMIT_NONE)
        words = holder_has_limit(balance->holder)
                    ? text_short("spent, with no %s limit", balance->rate.tres)
                    : text_short("spent, with no limit");
    draw_figure(pen, STYLE_NORMAL, spent.text, words.text);
}

static void draw_unit(const struct chart *chart, struct pen *pen)
{
    const struct rate rate = console_rate(chart->console, chart->balance.rate);
    if (rate_has_price(&rate))
        widget_labelled_value(pen, "", STYLE_DIM, rate_price_text(&rate).text);
    else
        widget_labelled_value(
            pen, "", STYLE_DIM,
            text_short("in %s-%s", rate.tres,
                       console_units(chart->console) == UNITS_RAW ? "minutes" : "hours")
                .text);
}

static void draw_forecast(const struct chart *chart, struct console *console, struct pen *pen)
{
    const struct balance *balance = &chart->balance;
    const struct forecast *forecast = &chart->forecast;
    const struct rate rate = console_rate(console, balance->rate);
    const struct forecast_summary summary =
        forecast_summary_of(console_forecasts(console), balance, &rate);
    enum style style = summary.is_urgent ? STYLE_WARNING : STYLE_NORMAL;
    if (balance->budget_state >= BUDGET_ENDED)
        style = widget_balance_style(balance);
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct short_text due = budget_due_text(priced, balance);
    if (*priced->snapshot->cluster.books_problem)
        widget_labelled_value(pen, "", STYLE_WARNING, "Slurm's own figures");
    if (*due.text)
        widget_labelled_value(pen, "", STYLE_WARNING, due.text);
    if (balance->budget_state == BUDGET_FROZEN)
        widget_labelled_value(pen, "", style, budget_freeze_text(priced, balance).text);
    else if (balance->budget_state == BUDGET_BLOCKED ||
             balance->budget_state == BUDGET_NOT_COUNTED ||
             balance->budget_state == BUDGET_MASKED ||
             (balance->budget_state == BUDGET_RESTRICTED &&
              balance->blockage.jobs >= STOPS_ALL_EXCEPT_QOS))
        widget_labelled_value(pen, "", widget_state_style(balance->budget_state),
                              balance_state_text(balance).text);
    else if (*summary.verdict.text && !widget_labelled_value(pen, "", style, summary.verdict.text))
        widget_labelled_value(pen, summary.runs_out_at ? "runs out" : "", style,
                              summary.runs_out.text);
    if (forecast->basis == BASIS_NONE)
        return;
    const struct short_text burn = minutes_text(chart, forecast->minutes_per_day);
    if (!pen_right(pen, STYLE_DIM, "%s a day in %s", burn.text, forecast_basis_text(forecast).text))
        pen_right(pen, STYLE_DIM, "%s a day", burn.text);
}

void chart_draw_heading(const struct chart *chart, struct console *console, struct canvas *canvas,
                        struct rect *area)
{
    const struct rect lines = rect_inset(rect_take_top(area, 2), 1, 0);
    struct pen pen = pen_at(canvas, lines, 0);
    pen_text(&pen, STYLE_STRONG, chart->holder->name);
    pen_skip(&pen, 2);
    draw_balance(chart, &pen);
    draw_unit(chart, &pen);
    if (chart->burndown.count && !chart->lacks_past)
        pen_right(&pen, STYLE_DIM, "%s", chart_span_text(chart).text);
    pen = pen_at(canvas, lines, 1);
    draw_forecast(chart, console, &pen);
}

static struct short_text cause_text(const struct chart *chart)
{
    if (chart->burndown.mismatch == MISMATCH_DECAY)
        return text_short("usage decays, with a half-life of %s",
                          duration_brief_text(chart->forecast.half_life_seconds).text);
    if (chart->burndown.mismatch == MISMATCH_COUNTER_MORE)
        return text_short("earlier use, the last hour's, or a UsageFactor");
    return text_short("%s, or a UsageFactor",
                      chart->forecast.mode == MODE_UNKNOWN ? "decay, a reset" : "a reset");
}

static char *mismatch_text(const struct chart *chart)
{
    const struct burndown *burndown = &chart->burndown;
    if (chart->forecast.mode == MODE_NOT_COUNTED)
        return memory_copy_text("This is the database's history. The controller counts nothing, so "
                                "no budget runs down: see Doctor.");
    if (burndown->mismatch == MISMATCH_NONE)
        return memory_copy_text("");
    const bool ends_at_counter =
        chart_shows_left(chart) || !(burndown->days[0].opening_minutes < 0);
    return memory_format("The history has %s since %s and Slurm's counter %s: %s. The curve %s.",
                         minutes_text(chart, ratio_from_double(burndown->history_minutes)).text,
                         date_brief_text(burndown->compared_since, chart->forecast.now).text,
                         minutes_text(chart, ratio_whole(chart->balance.used_minutes)).text,
                         cause_text(chart).text,
                         ends_at_counter ? "ends at the counter" : "is the history's");
}

void chart_draw_mismatch(const struct chart *chart, struct canvas *canvas, struct rect *area)
{
    if (area->height < ROWS_WORTH_A_NOTE)
        return;
    char *text = mismatch_text(chart);
    widget_footnote(canvas, area, STYLE_DIM, text);
    free(text);
}
