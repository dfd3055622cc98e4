/* The burn-down of a statement's balance. */
#include <math.h>

#include "base/clock.h"
#include "query/statement/paper.h"

enum {
    MOST_STEPS = 4,
    MOST_DATES = 5,
};

/* The least of 1, 2, 5, 10, 20 and so on that covers the span in few steps. */
static double round_step(double span)
{
    static const double multiples[] = {1, 2, 5, 10};
    const double power = pow(10, floor(log10(span / MOST_STEPS)));
    size_t at = 0;
    while (at + 1 < COUNT_OF(multiples) && multiples[at] * power * MOST_STEPS < span)
        at++;
    return multiples[at] * power;
}

static const char *value_label(const struct rate *rate, double value, double step,
                               struct arena *arena)
{
    struct currency currency = *rate->currency;
    struct rate whole = *rate;
    currency.decimals = step >= 1 ? 0 : currency.decimals;
    whole.currency = &currency;
    return arena_text(arena, rate_text(&whole, ratio_from_double(value)).text);
}

static double place_of(struct time_range range, int64_t moment)
{
    return (double)(moment - range.starts) / (double)(range.ends - range.starts);
}

static void add_dates(struct time_range range, struct document *document)
{
    struct document_chart *chart = &document->chart;
    const int days = (int)((range.ends - range.starts + DAY_SECONDS / 2) / DAY_SECONDS);
    const int months = days > 62 ? (days / 31 + MOST_DATES - 1) / MOST_DATES : 0;
    const int step_days =
        days <= MOST_DATES ? 1 : 7 * ((days + (7 * MOST_DATES) - 1) / (7 * MOST_DATES));
    for (int i = 0;; i++) {
        const int64_t moment = months ? date_month_start(range.starts, i * months)
                                      : date_midnight(range.starts, i * step_days);
        if (moment >= range.ends)
            return;
        if (moment >= range.starts)
            *APPEND(chart->x_marks, chart->x_mark_count) = (struct chart_mark){
                place_of(range, moment),
                arena_text(&document->arena,
                           date_brief_text(moment, days > 366 ? 0 : moment).text)};
    }
}

void statement_add_chart(const struct statement *statement, const struct rate *rate,
                         struct document *document)
{
    struct document_chart *chart = &document->chart;
    double lowest = 0;
    double highest = 0;
    for (size_t i = 0; i < statement->point_count; i++) {
        lowest = fmin(lowest, statement->points[i].balance);
        highest = fmax(highest, statement->points[i].balance);
    }
    const double step = round_step(fmax(highest - lowest, 1));
    const int first = (int)floor((lowest / step) + 1e-3);
    const int count = (int)fmax(1, ceil((highest / step) - 1e-3) - first);

    chart->heading = "Balance";
    chart->zero = -first / (double)count;
    for (int i = 0; i <= count; i++)
        *APPEND(chart->y_marks, chart->y_mark_count) = (struct chart_mark){
            i / (double)count, value_label(rate, (first + i) * step, step, &document->arena)};
    add_dates(statement->range, document);
    for (size_t i = 0; i < statement->point_count; i++) {
        const struct balance_point *point = &statement->points[i];
        *APPEND(chart->points, chart->point_count) = (struct chart_point){
            place_of(statement->range, point->moment), ((point->balance / step) - first) / count};
    }
}
