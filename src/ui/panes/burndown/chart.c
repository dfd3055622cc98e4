#include "ui/panes/burndown/chart.h"

#include <math.h>

#include "base/clock.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/units.h"

#define ROWS_WORTH_A_LEGEND 7
#define SPAN_WITHOUT_PAST_SECONDS (180 * DAY_SECONDS)
#define MAX_FUTURE_SECONDS (3653 * DAY_SECONDS)

/* An overdraft below this share of the top is not worth a row. */
static const double negligible_share = 0.02;

enum {
    UNCERTAIN_PAST,
    PAST,
    PROJECTION,
    PACE,
    LINE_COUNT
};

struct drawing {
    const struct chart *chart;
    double per_minute; /* in the unit of the axis */
    bool shows_left;
    struct plot plot;
    struct plot_line lines[LINE_COUNT];
};

static double height_of(const struct drawing *drawing, uint64_t limit_minutes, double used_minutes)
{
    return drawing->per_minute *
           (drawing->shows_left ? (double)limit_minutes - used_minutes : used_minutes);
}

static double past_at(const void *context, int64_t moment)
{
    const struct drawing *drawing = context;
    const struct chart *chart = drawing->chart;
    const struct burndown *burndown = &chart->burndown;
    double used = burndown_used_minutes_at(burndown, moment);
    if (!drawing->shows_left && burndown->days[0].opening_minutes < 0)
        used -= burndown->days[0].opening_minutes;

    const double height =
        height_of(drawing, limit_history_next_known(&chart->limits, moment), used);
    struct rate then = chart->balance.rate;
    then.price = limit_history_price_at(&chart->limits, moment);
    if (!drawing->shows_left || !rate_has_price(&then))
        return height;
    return height / drawing->per_minute *
           ratio_to_double(units_of(chart->console, then, ratio_whole(1)));
}

/* NAN where the history holds more than the counter can have, or the limit is not known. */
static double certain_past_at(const void *context, int64_t moment)
{
    const struct drawing *drawing = context;
    const struct chart *chart = drawing->chart;
    const bool is_uncertain = limit_history_at(&chart->limits, moment) == UNLIMITED ||
                              (chart->burndown.mismatch == MISMATCH_HISTORY_MORE &&
                               burndown_used_minutes_at(&chart->burndown, moment) < 0);
    return drawing->shows_left && is_uncertain ? NAN : past_at(context, moment);
}

static double projection_at(const void *context, int64_t moment)
{
    const struct drawing *drawing = context;
    const struct chart *chart = drawing->chart;
    const struct balance *balance = &chart->balance;
    if (chart->forecast.has_grants)
        return drawing->per_minute *
               grant_turns_left_minutes(&chart->turns, balance, &chart->forecast, moment);
    return height_of(drawing, balance->limit_minutes,
                     burndown_projected_minutes(&drawing->chart->forecast, balance, moment));
}

static double pace_at(const void *context, int64_t moment)
{
    const struct drawing *drawing = context;
    const struct chart *chart = drawing->chart;
    return drawing->per_minute *
           burndown_even_minutes(&chart->forecast, &chart->balance, &chart->limits, moment);
}

static double left_at(const void *context, int64_t moment)
{
    const struct drawing *drawing = context;
    return moment < drawing->chart->forecast.now ? past_at(context, moment)
                                                 : projection_at(context, moment);
}

/* To the period's end; else far enough to see the money run out, if that leaves the past room. */
static int64_t last_moment(const struct chart *chart, int64_t starts)
{
    const struct forecast *forecast = &chart->forecast;
    const int64_t now = forecast->now;
    const int64_t least_seconds =
        chart->lacks_past && now - starts < DAY_SECONDS ? SPAN_WITHOUT_PAST_SECONDS : DAY_SECONDS;
    const int64_t past_seconds = now - starts > least_seconds ? now - starts : least_seconds;
    const int64_t horizon = forecast_horizon(forecast);
    if (horizon && chart->span == SPAN_PERIOD && chart->balance.limit_state == LIMIT_SET &&
        horizon - now < MAX_FUTURE_SECONDS)
        return horizon;
    if (!chart_has_projection(chart))
        return starts + past_seconds;
    const int64_t ends = now + (past_seconds / 3);
    const int64_t past_the_end = forecast->runs_out_at + (past_seconds / 6);
    return past_the_end > ends && forecast->runs_out_at - now < past_seconds ? past_the_end : ends;
}

static int64_t earlier_of(int64_t moment, int64_t other_or_zero)
{
    return other_or_zero && other_or_zero < moment ? other_or_zero : moment;
}

/* A line that does not apply ends before it starts. */
static void choose_lines(struct drawing *drawing)
{
    const struct forecast *forecast = &drawing->chart->forecast;
    const int64_t starts = drawing->plot.starts;
    const int64_t ends = earlier_of(drawing->plot.ends, forecast_horizon(forecast));
    const int64_t origin = forecast_origin(forecast);
    enum style projection_style = forecast_is_urgent(forecast) ? STYLE_WARNING : STYLE_ACCENT;
    drawing->lines[PACE] = (struct plot_line){STROKE_DOTTED,
                                              STYLE_DIM,
                                              origin > starts ? origin : starts,
                                              forecast->even_share > 0 ? ends : 0,
                                              pace_at,
                                              drawing};
    /* Grants may bring new money after it has run out, and after the period. */
    const int64_t projection_ends =
        forecast->has_grants && (forecast->refill.time || !forecast->runs_out_at)
            ? earlier_of(drawing->plot.ends, forecast->money_ends_at)
            : earlier_of(forecast->has_grants ? drawing->plot.ends : ends, forecast->runs_out_at);
    drawing->lines[PROJECTION] = (struct plot_line){
        STROKE_DASHED, projection_style,
        forecast->now, chart_has_projection(drawing->chart) ? projection_ends : 0,
        projection_at, drawing};
    drawing->lines[UNCERTAIN_PAST] =
        (struct plot_line){STROKE_FILLED, STYLE_DIM, starts, forecast->now, past_at, drawing};
    drawing->lines[PAST] = (struct plot_line){STROKE_FILLED, STYLE_ACCENT,    starts,
                                              forecast->now, certain_past_at, drawing};
}

/* Always from zero: on any other axis, a budget that is hardly touched would seem to plunge. */
static void choose_scale(struct drawing *drawing)
{
    struct plot *plot = &drawing->plot;
    plot->low = plot->high = 0;
    for (size_t i = 0; i < LINE_COUNT; i++)
        plot_include(plot, &drawing->lines[i]);
    if (plot->low < 0 && -plot->low < negligible_share * plot->high)
        plot->low = 0;
    if (!(plot->high - plot->low >= 0.01))
        plot->high = plot->low + 1;
}

static struct short_text axis_text(const void *context, double value, double step)
{
    const struct chart *chart = ((const struct drawing *)context)->chart;
    struct rate rate = console_rate(chart->console, chart->balance.rate);
    int decimals = 0;
    while (decimals < 4 &&
           fabs(remainder(step * pow(10, decimals), 1)) > 0.001 * fmin(1, step * pow(10, decimals)))
        decimals++;
    if (!rate_has_price(&rate))
        return text_short("%s%s", ratio_text_grouped(ratio_from_double(value), decimals).text,
                          console_units(chart->console) == UNITS_RAW ? "" : " h");
    struct currency currency = *rate.currency;
    currency.decimals = decimals ? int_max(decimals, currency.decimals) : 0;
    return money_text(&currency, ratio_from_double(value));
}

static struct short_text change_text(const struct chart *chart, const struct limit_change *change)
{
    if (change->news)
        return text_short("%s", change->news);
    if (change->new_minutes == UNLIMITED)
        return text_short("cleared");
    if (change->old_minutes == UNLIMITED)
        return text_short("set");
    return units_step_text(chart->console, chart->balance.rate, change->old_minutes,
                           change->new_minutes);
}

/* Sync writes a grant's date some time after it. That is marked as the date, not as a change. */
static bool is_by_a_grant(const struct chart *chart, const struct limit_change *change)
{
    for (size_t i = 0; i < chart->turns.count; i++) {
        const int64_t delay = change->time - chart->turns.items[i].time;
        if (delay == 0 || (delay > 0 && delay < DAY_SECONDS && change->news &&
                           !ratio_is_valid(change->old_price)))
            return true;
    }
    return false;
}

/* Newest first, so that those get the room. Returns whether any is in view. */
static bool draw_changes(const struct drawing *drawing)
{
    const struct chart *chart = drawing->chart;
    bool is_any = false;
    for (size_t i = chart->limits.count;
         i-- > 0 && chart->limits.changes[i].time > drawing->plot.starts;) {
        const struct limit_change *change = &chart->limits.changes[i];
        if (is_by_a_grant(chart, change))
            continue;
        const double value = past_at(drawing, change->time);
        plot_mark_axis(&drawing->plot, change->time, STYLE_KEY, SYMBOL_DIAMOND);
        if (drawing->shows_left && !isnan(value))
            plot_label(&drawing->plot, change->time, value, STYLE_KEY,
                       change_text(chart, change).text);
        is_any = true;
    }
    return is_any;
}

/* The labels say what they are, since the two can end up one above the other. */
static void draw_now_and_run_out(const struct drawing *drawing)
{
    const struct chart *chart = drawing->chart;
    const struct forecast *forecast = &chart->forecast;
    const struct plot *plot = &drawing->plot;
    const double value = past_at(drawing, forecast->now);
    plot_mark(plot, forecast->now, value, STYLE_STRONG, SYMBOL_MARK);
    if (forecast->runs_out_at && forecast->runs_out_at <= plot->ends) {
        plot_mark_axis(plot, forecast->runs_out_at, STYLE_DANGER, SYMBOL_TIMES);
        plot_label(
            plot, forecast->runs_out_at, 0, drawing->lines[PROJECTION].style,
            text_short("runs out %s", date_brief_text(forecast->runs_out_at, forecast->now).text)
                .text);
    }
    if (drawing->shows_left) {
        const wide_int left = (wide_int)chart->balance.limit_minutes - chart->balance.used_minutes;
        const struct short_text figure =
            units_text(chart->console, chart->balance.rate, ratio_whole(left));
        if (!plot_label(plot, forecast->now, value, STYLE_STRONG,
                        text_short("%s today", figure.text).text))
            plot_label(plot, forecast->now, value, STYLE_STRONG, figure.text);
    }
}

static void draw_legend(const struct drawing *drawing, struct rect line, bool has_changes,
                        bool has_grants)
{
    static const char *const names[LINE_COUNT] = {[PACE] = "even pace", [PROJECTION] = "forecast"};
    struct canvas *canvas = drawing->plot.canvas;
    rect_take_left(&line, drawing->plot.area.x - line.x);
    struct pen pen = pen_at(canvas, line, 0);
    plot_draw_legend(&pen, STROKE_FILLED, STYLE_ACCENT, drawing->shows_left ? "left" : "spent");
    if (!canvas->is_ascii && !drawing->chart->lacks_past &&
        isnan(certain_past_at(drawing, drawing->plot.starts)))
        plot_draw_legend(&pen, STROKE_FILLED, STYLE_DIM, "uncertain");
    for (int i = PROJECTION; i <= PACE; i++)
        if (drawing->lines[i].to)
            plot_draw_legend(&pen, drawing->lines[i].stroke, drawing->lines[i].style, names[i]);
    if (has_changes && pen_room(&pen) > (int)sizeof " budget changed") {
        pen_text(&pen, STYLE_KEY, canvas_symbol(canvas, SYMBOL_DIAMOND));
        pen_text(&pen, STYLE_DIM, " budget changed");
        pen_skip(&pen, 3);
    }
    if (has_grants && pen_room(&pen) > (int)sizeof " starts    ends") {
        pen_text(&pen, STYLE_KEY, canvas_symbol(canvas, SYMBOL_UP));
        pen_text(&pen, STYLE_DIM, " starts  ");
        pen_text(&pen, STYLE_KEY, canvas_symbol(canvas, SYMBOL_DOWN));
        pen_text(&pen, STYLE_DIM, " ends");
    }
}

bool chart_shows_left(const struct chart *chart)
{
    return chart->balance.limit_state == LIMIT_SET && chart->forecast.mode != MODE_NOT_COUNTED;
}

bool chart_has_projection(const struct chart *chart)
{
    return chart->forecast.outcome == FORECAST_RUNS_OUT ||
           chart->forecast.outcome == FORECAST_LASTS || chart->forecast.refill.time;
}

struct time_range chart_range(const struct chart *chart)
{
    return (struct time_range){chart->starts, last_moment(chart, chart->starts)};
}

static void draw_why_there_is_none(const struct chart *chart, struct canvas *canvas,
                                   struct rect area)
{
    const enum knowledge usage = chart->balance.usage;
    if (usage == KNOWLEDGE_HIDDEN)
        widget_notice(canvas, area, "This usage is hidden from you",
                      "PrivateData=usage shows an account only to its coordinators. An "
                      "administrator can make you one.");
    else if (usage == KNOWLEDGE_UNKNOWN)
        widget_notice(canvas, area, "This usage is unknown",
                      console_priced_snapshot(chart->console)->snapshot->cluster.unknown_reason);
    else if (chart->result.state == ANSWER_FAILED)
        widget_notice(canvas, area, "The history cannot be read", chart->result.problem);
    else if (chart->lacks_past && chart->holder->key.kind == HOLDER_QOS)
        widget_notice(canvas, area, "The past of a QOS is read on request",
                      text_short("%s adds it up from the records of its jobs.",
                                 console_key_name(chart->console, ACTION_SHOW(PANE_BURNDOWN)).text)
                          .text);
    else
        widget_notice(canvas, area, "Reading the history from Slurm's database", "");
}

void chart_draw(const struct chart *chart, struct canvas *canvas, struct rect area)
{
    if (!chart->burndown.count) {
        draw_why_there_is_none(chart, canvas, area);
        return;
    }
    const struct time_range range = chart_range(chart);
    struct drawing drawing = {
        .chart = chart,
        .per_minute =
            ratio_to_double(units_of(chart->console, chart->balance.rate, ratio_whole(1))),
        .shows_left = chart_shows_left(chart),
        .plot = {.canvas = canvas, .starts = range.starts, .ends = range.ends},
    };
    choose_lines(&drawing);
    choose_scale(&drawing);
    const struct rect legend = rect_take_bottom(&area, area.height >= ROWS_WORTH_A_LEGEND);
    if (!plot_draw_axes(&drawing.plot, area, chart->forecast.now, axis_text, &drawing))
        return;
    for (size_t i = 0; i < LINE_COUNT; i++)
        plot_draw_line(&drawing.plot, &drawing.lines[i]);
    draw_now_and_run_out(&drawing);
    const bool has_changes = draw_changes(&drawing);
    const bool has_grants = chart_mark_grants(
        chart, &drawing.plot, &(struct plot_line){.value_at = left_at, .context = &drawing});
    if (drawing.plot.ends > chart->forecast.now)
        plot_draw_vertical_line(&drawing.plot, chart->forecast.now);
    draw_legend(&drawing, legend, has_changes, has_grants);
}
