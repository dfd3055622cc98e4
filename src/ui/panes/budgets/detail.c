/* Below the table: the selected budget in words, in figures, by grant, and as Slurm keeps it. */
#include <inttypes.h>

#include "money/given_out.h"
#include "query/last_change.h"
#include "ui/panes/budgets/budgets.h"

#define FULL_HEIGHT 6
#define BRIEF_HEIGHT 3
#define GRANT_ROWS_IN_FULL 2
#define TALL_ROWS 26
/* Beside a chart, the lines after the money are left out unless it has so many rows. */
#define CHART_ROWS_WORTH_MORE 14
#define LAST_CHANGES_MAX_AGE_SECONDS 60

static const char last_change_label[] = "Last change";

static void draw_value(struct pen *pen, const char *label, const struct rate *rate,
                       struct ratio value, const char *missing)
{
    if (missing)
        widget_labelled_value(pen, label, STYLE_DIM, missing);
    else if (ratio_is_valid(value))
        widget_labelled_value(pen, label, STYLE_NORMAL, rate_text(rate, value).text);
}

static void draw_values(const struct balance *balance, const struct forecast_summary *summary,
                        struct pen pen)
{
    const struct rate *rate = &balance->rate;
    draw_value(&pen, "Budget", rate, balance_budget(balance), budget_missing_limit_word(balance));
    draw_value(&pen, "Spent", rate, balance_spent(balance), budget_missing_usage_word(balance));
    draw_value(&pen, "Left", rate, balance_left(balance), NULL);
    draw_value(&pen, "Reserve", rate, balance_reserve(balance), NULL);
    struct short_text by_now = rate_text(rate, summary->live_spent);
    if (ratio_is_valid(summary->live_spent) &&
        !text_equal(by_now.text, rate_text(rate, balance_spent(balance)).text))
        widget_labelled_value(&pen, "Spent by now", STYLE_NORMAL,
                              text_short("~%s", by_now.text).text);
}

static void draw_jobs(const struct balance *balance, struct pen pen)
{
    const struct rate *rate = &balance->rate;
    if (!balance->jobs_known) {
        widget_labelled_value(&pen, "Jobs", STYLE_DIM, "not visible");
        return;
    }
    pen_text(&pen, STYLE_DIM, "Jobs ");
    pen_whole(&pen, STYLE_NORMAL, "%" PRIu32 " running", balance->running_jobs);
    if (balance->pending_jobs > balance->held_jobs)
        pen_whole(&pen, STYLE_NORMAL, ", %" PRIu32 " waiting",
                  balance->pending_jobs - balance->held_jobs);
    if (balance->held_jobs > 0 && pen_whole(&pen, STYLE_NORMAL, ", "))
        pen_whole(&pen, STYLE_WARNING, "%" PRIu32 " held", balance->held_jobs);
    pen_skip(&pen, 2);
    if (balance->running_jobs == 0)
        return;
    widget_labelled_value(&pen, "Burn now", STYLE_NORMAL, budget_burn_text(balance).text);
    draw_value(&pen, "Promised", rate, balance_promised(balance),
               balance->promised_minutes == UNLIMITED ? "no end" : NULL);
}

/* "billing 840,806,976 of 1,440,000,000" */
static void add_counter(struct buffer *text, const struct balance *balance, const char *tres,
                        uint64_t used_minutes, uint64_t limit_minutes)
{
    const char *missing_usage = budget_missing_usage_word(balance);
    const char *missing_limit = budget_missing_limit_word(balance);
    buffer_separate(text, "  ");
    buffer_format(text, "%s %s", tres,
                  missing_usage ? missing_usage : text_grouped(used_minutes).text);
    if (missing_limit || limit_minutes != UNLIMITED)
        buffer_format(text, " of %s",
                      missing_limit ? missing_limit : text_grouped(limit_minutes).text);
}

/* Slurm's own minutes, for every limited TRES, the holder's own first. The label is
 * shortened if that leaves `wanted_columns` for what follows. */
static void draw_counters(const struct balance *balance, int wanted_columns, struct pen *pen)
{
    static const char label[] = "GrpTRESRaw of GrpTRESMins";
    const struct counter_list counters = balance->holder->counters;
    struct buffer text = {0};
    add_counter(&text, balance, balance->rate.tres, balance->used_minutes, balance->limit_minutes);
    for (size_t i = 0; i < counters.count && !budget_missing_limit_word(balance); i++) {
        const struct counter *counter = &counters.items[i];
        if (counter->limit_minutes != UNLIMITED && !text_equal(counter->tres, balance->rate.tres))
            add_counter(&text, balance, counter->tres, counter->used_seconds / 60,
                        counter->limit_minutes);
    }
    const int long_width = (int)(sizeof label + text_width(buffer_text(&text))) + wanted_columns;
    pen_format(pen, STYLE_DIM, "%s ", long_width <= pen_room(pen) ? label : "Minutes");
    pen_text(pen, STYLE_NORMAL, buffer_text(&text));
    buffer_free(&text);
}

/* What the table's figure for a day stands for, and how the budget is divided. */
static void draw_pace(const struct forecast_inputs *forecasts, const struct budget_detail *detail,
                      const struct balance *balance, struct pen *pen)
{
    const struct forecast forecast = forecast_of(forecasts->priced, balance, forecasts->burns);
    const struct rate *rate = &balance->rate;
    if (forecast.basis != BASIS_NONE &&
        pen_whole(pen, STYLE_NORMAL, "%s",
                  rate_text(rate, rate_value(rate, forecast.minutes_per_day)).text))
        pen_whole(pen, STYLE_DIM, " a day in %s  ", forecast_basis_text(&forecast).text);
    if (*detail->given_out.text)
        widget_labelled_value(pen, "", detail->is_over_promised ? STYLE_WARNING : STYLE_NORMAL,
                              detail->given_out.text);
}

/* At the right end. False if there is no room, or nothing to say. */
static bool draw_last_change(const char *last_change, struct pen pen)
{
    const int width = (int)(sizeof last_change_label + text_width(last_change));
    if (last_change[0] == '\0' || pen_room(&pen) <= width)
        return false;
    pen_skip(&pen, pen_room(&pen) - width);
    return widget_labelled_value(&pen, last_change_label, STYLE_NORMAL, last_change);
}

static void draw_rule(const struct console *console, const struct holder *holder,
                      size_t unlisted_grants, struct canvas *canvas, struct rect area)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct balance balance = balance_of_row(priced, holder);
    struct pen pen = pen_at(canvas, rect_inset(area, 1, 0), 0);
    widget_rule(canvas, area, holder->name);
    pen_skip(&pen, (int)text_width(holder->name) + 4);
    if (*priced->snapshot->cluster.books_problem)
        pen_whole(&pen, STYLE_WARNING, " Slurm's own figures, without the books ");
    if (balance.holder != holder)
        pen_whole(&pen, STYLE_DIM, " kept in %s ", balance.holder->name);
    pen_right(&pen, STYLE_DIM, " %s ", rate_price_text(&balance.rate).text);
    if (unlisted_grants > 0)
        pen_right(&pen, STYLE_DIM, " %zu more grant%s ", unlisted_grants,
                  text_plural(unlisted_grants));
}

struct detail_layout {
    struct rect rule;
    struct rect sentence;
    struct rect values;
    struct rect grants;
    struct rect rest; /* the jobs, the pace and the counters, as far as there is room */
};

struct figures {
    struct balance balance;
    struct balance shown;
    struct grant_lines grants;
};

static struct figures figures_of(struct console *console, const struct holder *holder)
{
    struct figures figures = {.balance = budget_balance(console, holder)};
    figures.shown = budget_shown_balance(console, &figures.balance);
    if (console_units(console) != UNITS_RAW)
        figures.grants = grant_lines_of(console_forecasts(console), &figures.shown);
    return figures;
}

static int grant_rows(const struct figures *figures, int most)
{
    return figures->grants.count < (size_t)most ? (int)figures->grants.count : most;
}

static void draw(struct console *console, const struct budget_detail *detail,
                 const struct figures *figures, struct canvas *canvas, struct detail_layout layout)
{
    const struct forecast_inputs *forecasts = console_forecasts(console);
    const struct balance *shown = &figures->shown;
    const struct forecast_summary summary = forecast_summary_of(forecasts, shown, &shown->rate);
    const int listed = budget_grants_draw(&figures->grants, &shown->rate, canvas, layout.grants);
    draw_rule(console, detail->holder, listed > 0 ? figures->grants.count - (size_t)listed : 0,
              canvas, layout.rule);
    budget_sentence_draw(console, &figures->balance, &summary, canvas, layout.sentence);
    draw_values(shown, &summary, pen_at(canvas, layout.values, 0));

    struct pen jobs = pen_at(canvas, layout.rest, 0);
    struct pen pace = pen_at(canvas, layout.rest, 1);
    struct pen counters = pen_at(canvas, layout.rest, 2);
    draw_jobs(&figures->balance, jobs);
    draw_pace(forecasts, detail, shown, &pace);
    const char *last_change =
        draw_last_change(detail->last_change.text, pace) ? "" : detail->last_change.text;
    draw_counters(&figures->balance,
                  *last_change ? (int)(sizeof last_change_label + text_width(last_change)) + 1 : 0,
                  &counters);
    draw_last_change(last_change, counters);
}

struct budget_detail budget_detail_of(struct console *console, const struct holder *holder)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct snapshot *snapshot = priced->snapshot;
    const struct last_change_question question = {console_journal(console), snapshot->cluster.name};
    const struct query_result changes = console_ask(console, &query_last_changes, "last-changes",
                                                    LAST_CHANGES_MAX_AGE_SECONDS, &question);
    struct budget_detail detail = {
        .holder = holder,
        .last_change = last_change_text(changes.answer, budget_holder_of(snapshot, holder),
                                        console_now(console))};
    const struct given_out given = given_out_of(priced, holder, NULL);
    if (console_units(console) == UNITS_MONEY &&
        (given.budget_count > 0 || snapshot_viewer_coordinates(snapshot, holder))) {
        detail.given_out = given_out_text(&given);
        detail.is_over_promised = ratio_sign(given.rest) < 0;
    }
    return detail;
}

/* On a small screen the grants take the last lines' rows, so that the table keeps its own. */
void budget_detail_draw(struct console *console, const struct budget_detail *detail,
                        struct canvas *canvas, struct rect *pane)
{
    struct figures figures = figures_of(console, detail->holder);
    const bool is_tall = pane->height >= TALL_ROWS;
    const int grants = grant_rows(&figures, is_tall ? pane->height / 4 : GRANT_ROWS_IN_FULL);
    int height = pane->height >= 3 * BRIEF_HEIGHT ? BRIEF_HEIGHT : 0;
    if (pane->height >= 2 * FULL_HEIGHT + 2)
        height = FULL_HEIGHT + (is_tall ? grants : 0);

    struct rect area = rect_take_bottom(pane, height);
    struct detail_layout layout = {.rule = rect_take_top(&area, 1)};
    layout.rest = rect_inset(area, 1, 0);
    layout.sentence = rect_take_top(&layout.rest, 1);
    layout.values = rect_take_top(&layout.rest, 1);
    layout.grants = rect_take_top(&layout.rest, grants);
    draw(console, detail, &figures, canvas, layout);
    grant_lines_free(&figures.grants);
}

void budget_detail_draw_with_chart(struct console *console, const struct budget_detail *detail,
                                   const struct chart *chart, struct canvas *canvas,
                                   struct rect area)
{
    struct figures figures = figures_of(console, detail->holder);
    struct detail_layout layout = {.rule = rect_take_top(&area, 1)};
    area = rect_inset(area, 1, 0);
    const bool is_tall = area.height >= FULL_HEIGHT + CHART_ROWS_WORTH_MORE;
    layout.sentence = rect_take_top(&area, 1);
    layout.values = rect_take_top(&area, 1);
    layout.rest = rect_take_top(&area, is_tall ? FULL_HEIGHT - BRIEF_HEIGHT + 1 : 0);
    layout.grants = rect_take_bottom(&area, grant_rows(&figures, area.height / 4));
    rect_take_bottom(&area, is_tall && layout.grants.height > 0);
    draw(console, detail, &figures, canvas, layout);
    chart_draw(chart, canvas, area);
    grant_lines_free(&figures.grants);
}
