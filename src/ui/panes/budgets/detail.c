/* Below the table: the selected budget in words, in figures, by grant, and as Slurm keeps it. */
#include <inttypes.h>

#include "ui/panes/budgets/budgets.h"

#define FULL_HEIGHT 6
#define BRIEF_HEIGHT 3
#define RAW_ROWS 2
/* On a wide pane the grants stand beside the figures, and on a tall one below them. */
#define FIGURES_COLUMNS 86
#define WIDE_COLUMNS 156
#define TALL_ROWS 26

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

static void draw_counter(struct pen *pen, const char *tres, uint64_t minutes, bool is_first)
{
    if (pen_whole(pen, STYLE_NORMAL, "%s%s=%" PRIu64, is_first ? "" : ",", tres, minutes))
        return;
    pen_text(pen, STYLE_DIM, canvas_symbol(pen->canvas, SYMBOL_ELLIPSIS));
    pen->end = pen->x;
}

/* Every limited TRES in sshare's spelling, the holder's own first. */
static void draw_raw(const struct balance *balance, struct pen *limits, struct pen *usage)
{
    const struct holder *holder = balance->holder;
    const char *missing_limit = budget_missing_limit_word(balance);
    const char *missing_usage = budget_missing_usage_word(balance);
    bool has_limits = balance->limit_state == LIMIT_SET;
    pen_text(limits, STYLE_DIM, "GrpTRESMins ");
    pen_text(usage, STYLE_DIM, "GrpTRESRaw  ");
    if (has_limits)
        draw_counter(limits, balance->rate.tres, balance->limit_minutes, true);
    if (missing_usage)
        pen_text(usage, STYLE_DIM, missing_usage);
    else
        draw_counter(usage, balance->rate.tres, balance->used_minutes, true);
    for (size_t i = 0; i < holder->counters.count && !missing_limit; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes == UNLIMITED || text_equal(counter->tres, balance->rate.tres))
            continue;
        draw_counter(limits, counter->tres, counter->limit_minutes, !has_limits);
        if (!missing_usage)
            draw_counter(usage, counter->tres, counter->used_seconds / 60, false);
        has_limits = true;
    }
    if (!has_limits)
        pen_text(limits, STYLE_DIM, missing_limit ? missing_limit : "none");
}

static void draw_last_change(const char *last_change, struct pen pen)
{
    static const char label[] = "Last change";
    int width = (int)(sizeof label + text_width(last_change));
    if (last_change[0] == '\0' || pen_room(&pen) < width + 2)
        return;
    pen_skip(&pen, pen_room(&pen) - width);
    widget_labelled_value(&pen, label, STYLE_NORMAL, last_change);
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
    struct rect money; /* the sentence and the values */
    struct rect grants;
    struct rect divider; /* where they stand beside the figures */
    struct rect rest;    /* the jobs and, if there is room, the raw figures */
};

/* On a small screen the grants take the raw figures' rows, so that the table keeps its own. */
static struct detail_layout take_layout(struct rect *pane, size_t grant_count)
{
    const int grant_rows =
        grant_count < (size_t)pane->height / 4 ? (int)grant_count : pane->height / 4;
    const bool is_wide = pane->width >= WIDE_COLUMNS;
    const bool is_tall = pane->height >= TALL_ROWS;
    int height = pane->height >= 3 * BRIEF_HEIGHT ? BRIEF_HEIGHT : 0;
    if (pane->height >= 2 * FULL_HEIGHT + 2)
        height = FULL_HEIGHT;
    if (is_tall)
        height = is_wide ? int_max(height, 1 + grant_rows) : height + grant_rows;

    struct rect area = rect_take_bottom(pane, height);
    struct detail_layout layout = {.rule = rect_take_top(&area, 1)};
    layout.rest = rect_inset(area, 1, 0);
    if (grant_count > 0 && is_wide) {
        layout.grants = rect_take_right(&layout.rest, layout.rest.width - FIGURES_COLUMNS);
        layout.divider = rect_inset(rect_take_right(&layout.rest, 3), 1, 0);
    }
    layout.money = rect_take_top(&layout.rest, 2);
    if (!is_wide)
        layout.grants =
            rect_take_top(&layout.rest, is_tall ? grant_rows : int_min(grant_rows, RAW_ROWS));
    return layout;
}

void budget_detail_draw(struct console *console, const struct holder *holder,
                        const char *last_change, struct canvas *canvas, struct rect *pane)
{
    const struct forecast_inputs *forecasts = console_forecasts(console);
    struct balance balance = budget_balance(console, holder);
    struct balance shown = budget_shown_balance(console, &balance);
    struct forecast_summary summary = forecast_summary_of(forecasts, &shown, &shown.rate);
    struct grant_lines grants = grant_lines_of(forecasts, &shown);
    const struct detail_layout layout =
        take_layout(pane, console_units(console) == UNITS_RAW ? 0 : grants.count);

    const int listed = budget_grants_draw(&grants, &shown.rate, canvas, layout.grants);
    draw_rule(console, holder, listed > 0 ? grants.count - (size_t)listed : 0, canvas, layout.rule);
    canvas_fill(canvas, layout.divider, STYLE_BORDER, canvas_symbol(canvas, SYMBOL_VERTICAL));
    struct rect money = layout.money;
    budget_sentence_draw(console, &balance, &summary, canvas, rect_take_top(&money, 1));
    draw_values(&shown, &summary, pen_at(canvas, money, 0));
    draw_jobs(&balance, pen_at(canvas, layout.rest, 0));

    struct pen limits = pen_at(canvas, layout.rest, 1);
    struct pen usage = pen_at(canvas, layout.rest, 2);
    if (pen_room(&usage) == 0) {
        usage = limits;
        pen_skip(&usage, layout.rest.width / 2);
        limits.end = int_max(limits.x, usage.x - 1);
    }
    draw_raw(&balance, &limits, &usage);
    draw_last_change(last_change, limits);
    grant_lines_free(&grants);
}
