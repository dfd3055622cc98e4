/* Who spent it: the members and sub-accounts of a chart's budget, as a table. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "ui/panes/burndown/chart.h"
#include "ui/widgets/units.h"

enum {
    NAME,
    SPENT,
    PER_DAY,
    SHARE,
    PERCENT
};

static const struct table_column columns[] = {
    [NAME] = {"WHO SPENT IT", TABLE_TEXT, .min_width = 12},
    [SPENT] = {"SPENT", TABLE_FIGURE, .drop_rank = 0},
    [PER_DAY] = {"", TABLE_FIGURE, .drop_rank = 3},
    [SHARE] = {"SHARE", TABLE_BAR, .drop_rank = 2, .min_width = 8},
    [PERCENT] = {"", TABLE_FIGURE, .drop_rank = 1},
};

static void fill_row(const void *context, size_t position, struct table_row *row)
{
    const struct chart *chart = context;
    const struct spender *spender = &chart->past.spenders[position];
    const char *slash = chart->holder->key.kind == HOLDER_QOS ? NULL : strchr(spender->holder, '/');
    const struct ratio minutes = ratio_of(spender->seconds, MINUTE_SECONDS);
    const struct ratio per_day =
        spender_minutes_per_day(&chart->past, spender, chart->forecast.now);
    const double share = fmin(1, (double)spender->seconds / (double)chart->past.total_seconds);
    if (*spender->holder)
        table_set(row, NAME, STYLE_NORMAL, "%s", slash ? slash + 1 : spender->holder);
    else
        table_set(row, NAME, STYLE_DIM, "others");
    table_set(row, SPENT, STYLE_NORMAL, "%s",
              units_text(chart->console, chart->balance.rate, minutes).text);
    table_set(row, PER_DAY, STYLE_DIM, "%s",
              units_text(chart->console, chart->balance.rate, per_day).text);
    table_set_bar(row, SHARE, (struct bar){.spent = share, .style = STYLE_ACCENT});
    table_set(row, PERCENT, STYLE_NORMAL, "%.0f%%", share * 100);
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct chart *)context)->past.spenders[position].holder;
}

struct table_model chart_spenders(const struct chart *chart, struct spender_table *table)
{
    /* Budgets has a figure for a day too, which is of the last weeks alone. */
    table->day_title = text_short(
        "A DAY SINCE %s", date_brief_text(chart->past.use.starts, chart->forecast.now).text);
    for (char *letter = table->day_title.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    memcpy(table->columns, columns, sizeof columns);
    table->columns[PER_DAY].title = table->day_title.text;
    return (struct table_model){
        .columns = table->columns,
        .column_count = COUNT_OF(columns),
        .row_count = chart->past.spender_count,
        .context = chart,
        .fill = fill_row,
        .key = row_key,
    };
}

struct short_text chart_spenders_title(const struct chart *chart)
{
    const int64_t starts = chart->past.use.starts;
    const struct ratio minutes = ratio_of(chart->past.total_seconds, MINUTE_SECONDS);
    const bool was_repriced = ratio_is_valid(limit_history_price_at(&chart->limits, starts));
    return text_short("%s since %s, in finished hours%s",
                      units_text(chart->console, chart->balance.rate, minutes).text,
                      date_brief_text(starts, chart->forecast.now).text,
                      was_repriced ? " at today's price" : "");
}
