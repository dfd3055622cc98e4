/* The Cloud pane: what the selected account's jobs cost here, and would cost on AWS and Azure. */
#include <inttypes.h>

#include "cluster/json.h"
#include "ui/frame/pane.h"
#include "ui/panes/cloud/comparison.h"
#include "ui/widgets/table.h"

static const int ranges_in_days[] = {ESTIMATE_USUAL_DAYS, 90, 365, 7};

struct cloud_pane {
    size_t range;
    enum provider provider; /* whose instances the table lists */
    struct table table;

    struct comparison comparison;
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
    const struct cloud_quote *quote = &pane->comparison.answer.quotes[pane->provider];
    const struct cloud_usage *usage = &quote->usage[position];
    double share = share_of(cloud_figure(usage->cost), cloud_figure(quote->cost));
    table_set(row, INSTANCE_COLUMN, STYLE_NORMAL, "%s", usage->instance);
    table_set(row, COUNT_COLUMN, STYLE_NORMAL, "%" PRIu64, usage->count);
    table_set(row, JOBS_COLUMN, STYLE_NORMAL, "%s", text_grouped(usage->jobs).text);
    table_set(row, HOURS_COLUMN, STYLE_NORMAL, "%s",
              ratio_text_grouped(ratio_of(usage->minutes, 60), 1).text);
    table_set(row, COST_COLUMN, STYLE_NORMAL, "%s",
              money_text(&pane->comparison.dollars, cloud_figure(usage->cost)).text);
    table_set(row, SHARE_COLUMN, STYLE_DIM, "%.0f%%", share * 100);
    table_set_bar(row, BAR_COLUMN, (struct bar){.spent = share, .style = STYLE_ACCENT});
}

static const char *usage_key(const void *context, size_t position)
{
    const struct cloud_pane *pane = context;
    return pane->comparison.answer.quotes[pane->provider].usage[position].key;
}

static struct table_model model_of(const struct cloud_pane *pane)
{
    return (struct table_model){
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .row_count = pane->comparison.answer.quotes[pane->provider].usage_count,
        .context = pane,
        .fill = fill_usage,
        .key = usage_key,
    };
}

static void close_pane(void *state)
{
    struct cloud_pane *pane = state;
    table_free(&pane->table);
}

static void update(void *state, struct console *console)
{
    struct cloud_pane *pane = state;
    pane->comparison =
        comparison_ask(console, ASK_NOW, console_holder(console), ranges_in_days[pane->range]);
    struct table_model model = model_of(pane);
    if (pane->comparison.result.state == ANSWER_READY)
        table_follow(&pane->table, &model);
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
    pen_text(&pen, STYLE_STRONG, pane->comparison.account->name);
    pen_skip(&pen, 2);
    pen_whole(&pen, STYLE_DIM, "last %d days", ranges_in_days[pane->range]);
    if (pane->comparison.result.state == ANSWER_READY)
        pen_whole(&pen, STYLE_DIM, " %s %s %s job%s%s", canvas_symbol(canvas, SYMBOL_SEPARATOR),
                  text_grouped(pane->comparison.answer.jobs).text,
                  pane->comparison.answer.includes_failed ? "ended" : "completed",
                  text_plural(pane->comparison.answer.jobs),
                  pane->comparison.answer.includes_failed ? ", failed ones too" : "");
    if (pane->comparison.result.state == ANSWER_READY && pane->comparison.may_lack_jobs)
        pen_whole(&pen, STYLE_DIM, " that you may see");
}

/* False if there is something to compare. */
static bool draw_notice(const struct cloud_pane *pane, struct canvas *canvas, struct rect area)
{
    if (pane->comparison.result.state == ANSWER_AWAITED)
        widget_notice(canvas, area, "Reading the job history",
                      "The console stays usable meanwhile.");
    else if (pane->comparison.result.state == ANSWER_FAILED)
        widget_notice(canvas, area, "The job history cannot be read",
                      pane->comparison.result.problem);
    else if (pane->comparison.answer.jobs == 0)
        widget_notice(canvas, area, "No completed jobs to compare",
                      "None that you may see ran in these days and completed.");
    return pane->comparison.answer.jobs == 0;
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    (void)console;
    struct cloud_pane *pane = state;
    if (!pane->comparison.account) {
        widget_notice(canvas, area, "No account is selected",
                      "Select one in Budgets to compare its jobs with AWS and Azure.");
        return;
    }
    draw_title(pane, canvas, rect_inset(rect_take_top(&area, 2), 1, 0));
    if (draw_notice(pane, canvas, area))
        return;
    comparison_draw(&pane->comparison, canvas,
                    rect_inset(rect_take_top(&area, COMPARISON_ROWS + 1), 1, 0));
    draw_assumptions(&pane->comparison.answer, canvas, &area);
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
    .updates_only_in_view = true, /* its query can be heavy */
    .state_size = sizeof(struct cloud_pane),
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
    .save = save,
    .restore = restore,
};
