/* The Cloud pane: what the selected account's jobs cost here, and would cost on AWS and Azure. */
#include <inttypes.h>
#include <stdlib.h>

#include "cluster/json.h"
#include "query/cloud.h"
#include "ui/frame/pane.h"
#include "ui/widgets/table.h"

enum {
    MAX_AGE_SECONDS = 600,
    NAME_COLUMNS = 14,
    MONEY_COLUMNS = 15,
    REMARK_COLUMNS = 29,
    MAX_BAR_COLUMNS = 50,
};

/* The first is the usual one, and its answer has the plain name. */
static const int ranges_in_days[] = {ESTIMATE_USUAL_DAYS, 90, 365, 7};

struct cloud_pane {
    size_t range;
    enum provider provider; /* whose instances the table lists */
    struct table table;

    const struct holder *account; /* NULL if a QOS, or nothing, is selected */
    struct rate rate;
    struct currency dollars;
    struct query_result result;
    struct cloud_answer answer; /* zeroed, or borrowed from `result` */
};

enum usage_column {
    INSTANCE_COLUMN,
    COUNT_COLUMN,
    JOBS_COLUMN,
    HOURS_COLUMN,
    COST_COLUMN,
    SHARE_COLUMN,
    BAR_COLUMN,
};

static const struct table_column columns[] = {
    [INSTANCE_COLUMN] = {"INSTANCE", TABLE_TEXT, .min_width = 10},
    [COUNT_COLUMN] = {"COUNT", TABLE_FIGURE, .drop_rank = 1},
    [JOBS_COLUMN] = {"JOBS", TABLE_FIGURE, .drop_rank = 2},
    [HOURS_COLUMN] = {"RUN HOURS", TABLE_FIGURE, .drop_rank = 3},
    [COST_COLUMN] = {"COST", TABLE_FIGURE, .drop_rank = 0},
    [SHARE_COLUMN] = {"SHARE", TABLE_FIGURE, .drop_rank = 4},
    [BAR_COLUMN] = {"", TABLE_BAR, .drop_rank = 5, .min_width = 8},
};

static double share_of(struct ratio part, struct ratio whole)
{
    struct ratio share = ratio_divide(part, whole);
    return ratio_is_valid(share) ? ratio_to_double(share) : 0;
}

static void fill_usage(const void *context, size_t position, struct table_row *row)
{
    const struct cloud_pane *pane = context;
    const struct cloud_quote *quote = &pane->answer.quotes[pane->provider];
    const struct cloud_usage *usage = &quote->usage[position];
    double share = share_of(cloud_figure(usage->cost), cloud_figure(quote->cost));
    table_set(row, INSTANCE_COLUMN, STYLE_NORMAL, "%s", usage->instance);
    table_set(row, COUNT_COLUMN, STYLE_NORMAL, "%" PRIu64, usage->count);
    table_set(row, JOBS_COLUMN, STYLE_NORMAL, "%s", text_grouped(usage->jobs).text);
    table_set(row, HOURS_COLUMN, STYLE_NORMAL, "%s",
              ratio_text_grouped(ratio_of(usage->minutes, 60), 1).text);
    table_set(row, COST_COLUMN, STYLE_NORMAL, "%s",
              money_text(&pane->dollars, cloud_figure(usage->cost)).text);
    table_set(row, SHARE_COLUMN, STYLE_DIM, "%.0f%%", share * 100);
    table_set_bar(row, BAR_COLUMN, (struct bar){.spent = share, .style = STYLE_ACCENT});
}

static const char *usage_key(const void *context, size_t position)
{
    const struct cloud_pane *pane = context;
    return pane->answer.quotes[pane->provider].usage[position].key;
}

static struct table_model model_of(const struct cloud_pane *pane)
{
    return (struct table_model){
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .row_count = pane->answer.quotes[pane->provider].usage_count,
        .context = pane,
        .fill = fill_usage,
        .key = usage_key,
    };
}

static void open_pane(void *state)
{
    currency_from_code("USD", &((struct cloud_pane *)state)->dollars);
}

static void close_pane(void *state)
{
    struct cloud_pane *pane = state;
    table_free(&pane->table);
}

static void update(void *state, struct console *console)
{
    struct cloud_pane *pane = state;
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    const struct holder *holder = console_holder(console);
    pane->account = holder && holder->key.kind != HOLDER_QOS
                        ? snapshot_find_holder(snapshot, holder->key.account)
                        : NULL;
    pane->answer = (struct cloud_answer){0};
    if (!pane->account)
        return;
    pane->rate = config_rate(console_config(console), snapshot, pane->account);
    pane->rate.safety = ratio_whole(1);
    struct cloud_question question = {snapshot, pane->account, pane->rate.tres,
                                      ranges_in_days[pane->range]};
    char *name = pane->range == 0
                     ? memory_format("cloud:%s", pane->account->name)
                     : memory_format("cloud-%d:%s", question.days, pane->account->name);
    pane->result = console_ask(console, &query_cloud, name, MAX_AGE_SECONDS, &question);
    free(name);
    pane->answer = *(const struct cloud_answer *)pane->result.answer;
    struct table_model model = model_of(pane);
    if (pane->result.state == ANSWER_READY)
        table_follow(&pane->table, &model);
}

/* Invalid unless it is in the clouds' currency. */
static struct ratio comparable_charge(const struct cloud_pane *pane)
{
    return rate_has_price(&pane->rate) && text_equal(pane->rate.currency->code, pane->dollars.code)
               ? cloud_cluster_charge(&pane->answer, &pane->rate)
               : RATIO_NONE;
}

static struct ratio highest_cost(const struct cloud_pane *pane)
{
    struct ratio highest = comparable_charge(pane);
    for (int provider = 0; provider < PROVIDER_COUNT; provider++) {
        const struct ratio cost = cloud_figure(pane->answer.quotes[provider].cost);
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
    pen_whole(&pen, STYLE_DIM, "%s", line->remark.text);
}

static void draw_comparison(const struct cloud_pane *pane, struct canvas *canvas, struct rect area)
{
    struct ratio highest = highest_cost(pane);
    struct ratio here = comparable_charge(pane);
    draw_comparison_line(
        pen_at(canvas, area, 0),
        &(struct comparison_line){
            "This cluster",
            rate_text(&pane->rate, cloud_cluster_charge(&pane->answer, &pane->rate)),
            ratio_divide(here, highest), rate_price_text(&pane->rate), STYLE_NORMAL});
    for (int provider = 0; provider < PROVIDER_COUNT; provider++) {
        const struct cloud_quote *quote = &pane->answer.quotes[provider];
        const struct ratio cost = cloud_figure(quote->cost);
        struct ratio times = ratio_divide(cost, here);
        struct short_text remark = text_short("%s, %s", quote->region, quote->date);
        if (ratio_is_valid(times))
            remark = text_short("%s%s  %s", ratio_text(times, 1).text,
                                canvas_symbol(canvas, SYMBOL_TIMES), remark.text);
        draw_comparison_line(pen_at(canvas, area, 1 + provider),
                             &(struct comparison_line){provider_title((enum provider)provider),
                                                       money_text(&pane->dollars, cost),
                                                       ratio_divide(cost, highest), remark,
                                                       STYLE_ACCENT});
    }
}

/* Takes its rows off the bottom of `area`. */
static void draw_assumptions(const struct cloud_answer *answer, struct canvas *canvas,
                             struct rect *area)
{
    struct buffer words = {0};
    buffer_add_text(&words,
                    "Run times assumed equal; Linux on demand; storage and traffic not priced.");
    if (answer->requested_memory_jobs > 0)
        buffer_format(&words, " Fitted by requested memory: %s.",
                      text_grouped(answer->requested_memory_jobs).text);
    if (answer->failed_left_out > 0)
        buffer_format(&words, " Ended without completing: %s (cloud --include-failed prices them).",
                      text_grouped(answer->failed_left_out).text);
    if (answer->unpriced_jobs > 0)
        buffer_format(&words, " Unfinished or not priceable: %s.",
                      text_grouped(answer->unpriced_jobs).text);
    widget_footnote(canvas, area, STYLE_DIM, buffer_text(&words));
    buffer_free(&words);
}

static void draw_title(const struct cloud_pane *pane, struct canvas *canvas, struct rect area)
{
    struct pen pen = pen_at(canvas, area, 0);
    pen_text(&pen, STYLE_STRONG, pane->account->name);
    pen_skip(&pen, 2);
    pen_whole(&pen, STYLE_DIM, "last %d days", ranges_in_days[pane->range]);
    if (pane->result.state == ANSWER_READY)
        pen_whole(&pen, STYLE_DIM, " %s %s %s job%s%s", canvas_symbol(canvas, SYMBOL_SEPARATOR),
                  text_grouped(pane->answer.jobs).text,
                  pane->answer.includes_failed ? "ended" : "completed",
                  text_plural(pane->answer.jobs),
                  pane->answer.includes_failed ? ", failed ones too" : "");
}

/* False if there is something to compare. */
static bool draw_notice(const struct cloud_pane *pane, struct canvas *canvas, struct rect area)
{
    if (pane->result.state == ANSWER_AWAITED)
        widget_notice(canvas, area, "Reading the job history",
                      "The console stays usable meanwhile.");
    else if (pane->result.state == ANSWER_FAILED)
        widget_notice(canvas, area, "The job history cannot be read", pane->result.problem);
    else if (pane->answer.jobs == 0)
        widget_notice(canvas, area, "No completed jobs to compare",
                      "None that you may see ran in these days and completed.");
    return pane->answer.jobs == 0;
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    (void)console;
    struct cloud_pane *pane = state;
    if (!pane->account) {
        widget_notice(canvas, area, "No account is selected",
                      "Select one in Budgets to compare its jobs with AWS and Azure.");
        return;
    }
    draw_title(pane, canvas, rect_inset(rect_take_top(&area, 2), 1, 0));
    if (draw_notice(pane, canvas, area))
        return;
    draw_comparison(pane, canvas, rect_inset(rect_take_top(&area, PROVIDER_COUNT + 2), 1, 0));
    draw_assumptions(&pane->answer, canvas, &area);
    widget_rule(canvas, rect_take_top(&area, 1),
                text_short("On %s they would run on", provider_title(pane->provider)).text);
    struct table_model model = model_of(pane);
    table_draw(&pane->table, &model, canvas, area);
}

static bool act(void *state, struct console *console, enum action action)
{
    struct cloud_pane *pane = state;
    if (action == ACTION_RANGE) {
        pane->range = (pane->range + 1) % COUNT_OF(ranges_in_days);
    } else if (action == ACTION_VIEW) {
        pane->provider = pane->provider == PROVIDER_AWS ? PROVIDER_AZURE : PROVIDER_AWS;
    } else {
        struct table_model model = model_of(pane);
        return table_act(&pane->table, &model, action);
    }
    update(pane, console);
    return true;
}

static void save(const void *state, cJSON *view)
{
    const struct cloud_pane *pane = state;
    cJSON_AddNumberToObject(view, "days", ranges_in_days[pane->range]);
    cJSON_AddStringToObject(view, "provider", provider_word(pane->provider));
    table_save(&pane->table, view);
}

static void restore(void *state, const cJSON *view)
{
    struct cloud_pane *pane = state;
    uint64_t days = 0;
    pane->range = 0;
    if (json_to_uint64(cJSON_GetObjectItemCaseSensitive(view, "days"), &days))
        for (size_t i = 0; i < COUNT_OF(ranges_in_days); i++)
            if (days == (uint64_t)ranges_in_days[i])
                pane->range = i;
    pane->provider = text_equal(json_text(view, "provider"), provider_word(PROVIDER_AZURE))
                         ? PROVIDER_AZURE
                         : PROVIDER_AWS;
    table_restore(&pane->table, view);
}

static const enum action actions[] = {ACTION_RANGE, ACTION_VIEW, ACTION_NONE};

const struct pane_type pane_cloud = {
    .actions = actions,
    .view_help = "AWS or Azure",
    .updates_only_in_view = true, /* its query is too heavy to run unasked */
    .state_size = sizeof(struct cloud_pane),
    .open = open_pane,
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
    .save = save,
    .restore = restore,
};
