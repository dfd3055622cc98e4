#include "ui/panes/cloud/comparison.h"

#include <stdlib.h>

#include "base/clock.h"
#include "ui/widgets/widgets.h"

enum {
    MAX_AGE_SECONDS = 10 * MINUTE_SECONDS,
    BOX_MAX_AGE_SECONDS = 6 * HOUR_SECONDS,
    NAME_COLUMNS = 13,
    MONEY_COLUMNS = 14,
    REMARK_COLUMNS = 29,
    MAX_BAR_COLUMNS = 50,
};

struct comparison comparison_ask(struct console *console, enum asking when,
                                 const struct holder *holder, int days)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    struct comparison comparison = {0};
    if (holder && holder->key.kind != HOLDER_QOS)
        comparison.account = snapshot_find_holder(snapshot, holder->key.account);
    if (!comparison.account)
        return comparison;
    comparison.may_lack_jobs = !visibility_includes(snapshot, comparison.account->name, "");
    currency_from_code("USD", &comparison.dollars);
    comparison.rate = config_rate(console_config(console), snapshot, comparison.account);
    comparison.rate.safety = ratio_whole(1);
    const struct cloud_question question = {snapshot, comparison.account, comparison.rate.tres,
                                            days};
    char *name = days == ESTIMATE_USUAL_DAYS
                     ? memory_format("cloud:%s", comparison.account->name)
                     : memory_format("cloud-%d:%s", days, comparison.account->name);
    comparison.result =
        console_ask_when(console, when, &query_cloud, name,
                         when == ASK_NOW ? MAX_AGE_SECONDS : BOX_MAX_AGE_SECONDS, &question);
    free(name);
    comparison.answer = *(const struct cloud_answer *)comparison.result.answer;
    return comparison;
}

/* Invalid unless it is in the clouds' currency. */
static struct ratio comparable_charge(const struct comparison *comparison)
{
    return rate_has_price(&comparison->rate) &&
                   text_equal(comparison->rate.currency->code, comparison->dollars.code)
               ? cloud_cluster_charge(&comparison->answer, &comparison->rate)
               : RATIO_NONE;
}

static struct ratio highest_cost(const struct comparison *comparison)
{
    struct ratio highest = comparable_charge(comparison);
    for (int provider = 0; provider < PROVIDER_COUNT; provider++) {
        const struct ratio cost = cloud_figure(comparison->answer.quotes[provider].cost);
        if (ratio_compare(cost, highest) > 0)
            highest = cost;
    }
    return highest;
}

struct comparison_line {
    const char *name;
    struct short_text figure;
    struct ratio share; /* of the highest cost; invalid if it cannot be compared */
    struct short_text remark;
    enum style bar_style;
    struct short_text brief_remark;
};

static void draw_comparison_line(struct pen pen, const struct comparison_line *line)
{
    int name_end = pen.x + NAME_COLUMNS;
    pen_text(&pen, STYLE_NORMAL, line->name);
    int spare = int_min(name_end + MONEY_COLUMNS, pen.end) - pen.x;
    pen_skip(&pen, int_max(spare - (int)text_width(line->figure.text), 1));
    pen_whole(&pen, STYLE_STRONG, "%s", line->figure.text);
    pen_skip(&pen, 2);
    int bar_width = int_min(pen_room(&pen) - REMARK_COLUMNS - 2, MAX_BAR_COLUMNS);
    if (bar_width > 2 && ratio_is_valid(line->share))
        widget_bar(&pen, bar_width,
                   (struct bar){.spent = ratio_to_double(line->share), .style = line->bar_style});
    else if (bar_width > 2)
        pen_skip(&pen, bar_width);
    pen_skip(&pen, bar_width > 2 ? 2 : 0);
    if (!pen_whole(&pen, STYLE_DIM, "%s", line->remark.text))
        pen_whole(&pen, STYLE_DIM, "%s", line->brief_remark.text);
}

void comparison_draw(const struct comparison *comparison, struct canvas *canvas, struct rect area)
{
    struct ratio highest = highest_cost(comparison);
    struct ratio here = comparable_charge(comparison);
    draw_comparison_line(pen_at(canvas, area, 0),
                         &(struct comparison_line){
                             "This cluster",
                             rate_text(&comparison->rate, cloud_cluster_charge(&comparison->answer,
                                                                               &comparison->rate)),
                             ratio_divide(here, highest),
                             rate_price_text(&comparison->rate),
                             STYLE_NORMAL,
                             {""}});
    for (int provider = 0; provider < PROVIDER_COUNT; provider++) {
        const struct cloud_quote *quote = &comparison->answer.quotes[provider];
        const struct ratio cost = cloud_figure(quote->cost);
        struct ratio times = ratio_divide(cost, here);
        struct short_text remark = text_short("%s, %s", quote->region, quote->date);
        struct short_text factor = {""};
        if (ratio_is_valid(times)) {
            factor =
                text_short("%s%s", ratio_text(times, 1).text, canvas_symbol(canvas, SYMBOL_TIMES));
            remark = text_short("%s  %s", factor.text, remark.text);
        }
        draw_comparison_line(pen_at(canvas, area, 1 + provider),
                             &(struct comparison_line){provider_title((enum provider)provider),
                                                       money_text(&comparison->dollars, cost),
                                                       ratio_divide(cost, highest), remark,
                                                       STYLE_ACCENT, factor});
    }
}
