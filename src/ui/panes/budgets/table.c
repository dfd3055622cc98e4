/* The Budgets pane's rows as a table, in money, hours or sshare's raw figures. */
#include "ui/panes/budgets/budgets.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MAX_INDENT 8
#define USUAL_WIDTH 80
#define ROOMY_WIDTH 120 /* states are spelt out */
#define WIDTH_FOR_EVERY_DAY 170

enum value_column {
    COLUMN_NAME,
    COLUMN_TRES,
    COLUMN_BUDGET,
    COLUMN_SPENT,
    COLUMN_LEFT,
    COLUMN_RESERVE,
    COLUMN_BAR,
    COLUMN_USED,
    COLUMN_DAYS,
    COLUMN_RUNNING,
    COLUMN_PENDING,
    COLUMN_BURN,
    COLUMN_PER_DAY,
    COLUMN_RUNS_OUT,
};

static const struct table_column value_columns[] = {
    [COLUMN_NAME] = {"  ACCOUNT", TABLE_TEXT, .min_width = 18},
    [COLUMN_TRES] = {"TRES", TABLE_WORD, .drop_rank = 4, .hides_if_empty = true},
    [COLUMN_BUDGET] = {"BUDGET", TABLE_FIGURE, .drop_rank = 3},
    [COLUMN_SPENT] = {"SPENT", TABLE_FIGURE, .drop_rank = 7},
    [COLUMN_LEFT] = {"LEFT", TABLE_FIGURE, .drop_rank = 0},
    [COLUMN_RESERVE] = {"RESERVE", TABLE_FIGURE, .drop_rank = 5, .hides_if_empty = true},
    [COLUMN_BAR] = {"BURN-DOWN", TABLE_BAR, .drop_rank = 2, .min_width = 10,
                    .replaces_column = COLUMN_SPENT},
    [COLUMN_USED] = {"USED", TABLE_FIGURE, .drop_rank = 1},
    [COLUMN_DAYS] = {NULL, TABLE_SPARKLINE, .drop_rank = 6, .hides_if_empty = true},
    [COLUMN_RUNNING] = {"RUN", TABLE_FIGURE, .drop_rank = 9},
    [COLUMN_PENDING] = {"WAIT", TABLE_FIGURE, .drop_rank = 9},
    [COLUMN_BURN] = {"BURN NOW", TABLE_FIGURE, .drop_rank = 8},
    [COLUMN_PER_DAY] = {"A DAY", TABLE_FIGURE, .drop_rank = 6, .hides_if_empty = true},
    [COLUMN_RUNS_OUT] = {"RUNS OUT", TABLE_WORD, .drop_rank = 0},
};

enum raw_column {
    RAW_LIMIT = COLUMN_TRES + 1,
    RAW_USED,
    RAW_RUNNING,
    RAW_USAGE,
    RAW_FAIR_SHARE,
    RAW_STATE,
};

static const struct table_column raw_columns[] = {
    [COLUMN_NAME] = {"  ACCOUNT", TABLE_TEXT, .min_width = 14},
    [COLUMN_TRES] = {"TRES", TABLE_WORD, .drop_rank = 1},
    [RAW_LIMIT] = {"GrpTRESMins", TABLE_FIGURE, .drop_rank = 0},
    [RAW_USED] = {"GrpTRESRaw", TABLE_FIGURE, .drop_rank = 0},
    [RAW_RUNNING] = {"TRESRunMins", TABLE_FIGURE, .drop_rank = 5},
    [RAW_USAGE] = {"RawUsage", TABLE_FIGURE, .drop_rank = 2, .hides_if_empty = true},
    [RAW_FAIR_SHARE] = {"FairShare", TABLE_FIGURE, .drop_rank = 3, .hides_if_empty = true},
    [RAW_STATE] = {"STATE", TABLE_WORD, .drop_rank = 4, .hides_if_empty = true},
};

struct balance budget_balance(const struct console *console, const struct holder *holder)
{
    const struct balance balance = balance_of_row(console_priced_snapshot(console), holder);
    return balance_in_rate(balance, console_rate(console, balance.rate));
}

struct balance budget_shown_balance(const struct console *console, const struct balance *balance)
{
    struct balance shown = balance_shown(console_priced_snapshot(console), balance);
    if (shown.holder != balance->holder) {
        shown = balance_in_rate(shown, console_rate(console, shown.rate));
        shown.budget_state = balance->budget_state;
    }
    return shown;
}

const char *budget_missing_limit_word(const struct balance *balance)
{
    bool is_seen = balance->limit_state == LIMIT_SET || balance->limit_state == LIMIT_NONE;
    return is_seen ? NULL : limit_state_word(balance->limit_state);
}

const char *budget_missing_usage_word(const struct balance *balance)
{
    return balance->usage == KNOWLEDGE_KNOWN ? NULL : knowledge_word(balance->usage);
}

struct short_text budget_burn_text(const struct balance *balance)
{
    struct ratio per_hour = balance_burn_per_hour(balance);
    if (rate_has_price(&balance->rate))
        return text_short("%s/h", rate_text(&balance->rate, per_hour).text);
    return text_short("%s %s", ratio_text_grouped(per_hour, 0).text, balance->rate.tres);
}

/* `shows_qos`: the row has the figures of its default QOS, which has a row of its own. */
static void fill_name(const struct budget_table *table, const struct budget_row *item,
                      bool shows_qos, struct table_row *row)
{
    const struct holder *holder = item->holder;
    enum symbol fold = item->branch == BRANCH_FOLDED ? SYMBOL_FOLDED : SYMBOL_UNFOLDED;
    bool is_marked = name_list_has(table->marks, holder->name);
    table_set(row, COLUMN_NAME, is_marked ? STYLE_KEY : STYLE_NORMAL, "%*s%s %s%s",
              2 * int_min(item->indent, MAX_INDENT), "",
              item->branch == BRANCH_LEAF ? " " : canvas_symbol(table_row_canvas(row), fold),
              item->indent > 0 ? budget_own_name(holder) : holder->name, shows_qos ? " (QOS)" : "");
    if (is_marked)
        table_set_mark(row, STYLE_KEY, SYMBOL_MARK);
}

static struct short_text state_of(const struct budget_table *table, const struct balance *balance)
{
    return budget_state_text(table->forecasts->priced->snapshot, balance,
                             table->width >= ROOMY_WIDTH);
}

static void fill_runs_out(const struct budget_table *table, const struct balance *balance,
                          const struct forecast_summary *summary, struct table_row *row)
{
    struct short_text state = state_of(table, balance);
    enum style style = widget_balance_style(balance);
    if (*budget_due_text(table->forecasts->priced, balance).text)
        table_set(row, COLUMN_RUNS_OUT, *state.text ? style : STYLE_WARNING, "%s%sdue", state.text,
                  *state.text ? ", " : "");
    else if (state.text[0] != '\0' || summary->runs_out.text[0] == '\0')
        table_set(row, COLUMN_RUNS_OUT, style, "%s",
                  state.text[0] == '\0' && balance->budget_state == BUDGET_LOW ? "low"
                                                                               : state.text);
    else if (summary->is_urgent)
        table_set(row, COLUMN_RUNS_OUT, STYLE_WARNING, "%s !", summary->runs_out.text);
    else
        table_set(row, COLUMN_RUNS_OUT, summary->runs_out_at != 0 ? STYLE_NORMAL : STYLE_DIM, "%s",
                  summary->runs_out.text);
}

/* Its money is there, and cannot be used. */
static bool is_held_up(const struct balance *balance)
{
    return balance->budget_state == BUDGET_BLOCKED || balance->budget_state == BUDGET_FROZEN;
}

static void fill_bar(const struct balance *balance, const struct forecast_summary *summary,
                     struct table_row *row)
{
    enum style style = widget_balance_style(balance);
    if (style == STYLE_GOOD && summary->is_urgent)
        style = STYLE_WARNING;
    table_set_bar(row, COLUMN_BAR,
                  (struct bar){.spent = balance_spent_share(balance),
                               .promised = balance_promised_share(balance),
                               .tick = summary->pace,
                               .style = style,
                               .is_blocked = is_held_up(balance)});
    table_set(row, COLUMN_USED, balance->budget_state > BUDGET_UNSEEN ? style : STYLE_NORMAL, "%s",
              balance_percent_text(balance).text);
}

static void fill_values(const struct balance *balance, const struct forecast_summary *summary,
                        struct table_row *row)
{
    const struct rate *rate = &balance->rate;
    const char *missing_limit = budget_missing_limit_word(balance);
    const char *missing_usage = budget_missing_usage_word(balance);
    struct short_text spent = rate_text(rate, balance_spent(balance));
    table_set(row, COLUMN_SPENT, missing_usage ? STYLE_DIM : STYLE_NORMAL, "%s",
              missing_usage ? missing_usage : spent.text);
    if (balance->limit_state != LIMIT_SET) {
        table_set(row, COLUMN_BUDGET, STYLE_DIM, "%s",
                  missing_limit ? missing_limit : budget_other_limit_text(balance->holder).text);
        if (!missing_usage)
            table_set(row, COLUMN_BAR, STYLE_DIM, "%s spent", spent.text);
        else if (!missing_limit)
            table_set(row, COLUMN_BAR, STYLE_DIM, "usage %s", missing_usage);
        return;
    }
    table_set(row, COLUMN_BUDGET, STYLE_NORMAL, "%s",
              rate_text(rate, balance_budget(balance)).text);
    if (rate_has_reserve(rate))
        table_set(row, COLUMN_RESERVE, STYLE_DIM, "%s",
                  rate_text(rate, balance_reserve(balance)).text);
    if (missing_usage) {
        table_set(row, COLUMN_LEFT, STYLE_DIM, "%s", missing_usage);
        return;
    }
    enum style style = is_held_up(balance) ? STYLE_DIM : STYLE_STRONG;
    if (balance->budget_state == BUDGET_SPENT)
        style = widget_balance_style(balance);
    table_set(row, COLUMN_LEFT, style, "%s", rate_text(rate, balance_left(balance)).text);
    fill_bar(balance, summary, row);
}

static void fill_jobs_and_burn(const struct balance *balance, struct ratio minutes_per_day,
                               struct table_row *row)
{
    const struct rate *rate = &balance->rate;
    if (balance->running_jobs > 0)
        table_set(row, COLUMN_RUNNING, STYLE_NORMAL, "%" PRIu32, balance->running_jobs);
    if (balance->pending_jobs > 0)
        table_set(row, COLUMN_PENDING, balance->held_jobs > 0 ? STYLE_WARNING : STYLE_NORMAL,
                  "%" PRIu32, balance->pending_jobs);
    if (!balance->jobs_known)
        table_set(row, COLUMN_BURN, STYLE_DIM, "?");
    else if (balance->burn_per_minute > 0)
        table_set(row, COLUMN_BURN, STYLE_NORMAL, "%s", budget_burn_text(balance).text);
    struct ratio per_day = rate_value(rate, minutes_per_day);
    if (ratio_sign(per_day) > 0)
        table_set(row, COLUMN_PER_DAY, STYLE_NORMAL, "%s",
                  rate_has_price(rate) ? ratio_text_grouped(per_day, rate_decimals(rate)).text
                                       : rate_text(rate, per_day).text);
}

static void fill_days(const struct budget_table *table, const struct holder *holder,
                      const char *tres, struct table_row *row)
{
    const struct daily_use use =
        daily_uses_of(table->uses, table->forecasts->priced->snapshot, holder, tres);
    double values[DAILY_USES_MOST_DAYS];
    for (size_t day = 0; day < use.day_count; day++)
        values[day] = (double)use.seconds[day];
    table_set_sparkline(row, COLUMN_DAYS, values, use.day_count);
}

/* So that a blocked row is not shown by colour alone when the state's column does not fit. */
static void mark_if_stopped(const struct balance *balance, size_t state_column,
                            struct table_row *row)
{
    if (balance->budget_state >= BUDGET_BLOCKED)
        table_set_mark_if_dropped(row, state_column, widget_balance_style(balance),
                                  SYMBOL_BAR_BLOCKED);
}

static void fill_in_values(const void *context, size_t position, struct table_row *row)
{
    const struct budget_table *table = context;
    const struct budget_row *item = &table->tree->rows[position];
    struct balance balance = budget_balance(table->console, item->holder);
    struct balance shown = budget_shown_balance(table->console, &balance);
    struct forecast_summary summary = forecast_summary_of(table->forecasts, &shown, &shown.rate);
    mark_if_stopped(&balance, COLUMN_RUNS_OUT, row);
    fill_name(table, item, shown.holder != balance.holder, row);
    if (!rate_has_price(&shown.rate))
        table_set(row, COLUMN_TRES, STYLE_DIM, "%s", shown.rate.tres);
    fill_values(&shown, &summary, row);
    fill_jobs_and_burn(&balance,
                       shown.holder == balance.holder ? summary.minutes_per_day : RATIO_NONE, row);
    fill_runs_out(table, &balance, &summary, row);
    if (table->uses)
        fill_days(table, item->holder, balance.rate.tres, row);
}

static void set_minutes(struct table_row *row, size_t column, const char *missing, uint64_t minutes)
{
    if (missing || minutes == UNLIMITED)
        table_set(row, column, STYLE_DIM, "%s", missing ? missing : "no limit");
    else
        table_set(row, column, STYLE_NORMAL, "%" PRIu64, minutes);
}

static void fill_in_raw(const void *context, size_t position, struct table_row *row)
{
    const struct budget_table *table = context;
    struct balance balance = budget_balance(table->console, table->tree->rows[position].holder);
    const struct holder *holder = balance.holder;
    const struct holder *association = table->tree->rows[position].holder;
    const char *missing_usage = budget_missing_usage_word(&balance);
    mark_if_stopped(&balance, RAW_STATE, row);
    fill_name(table, &table->tree->rows[position], false, row);
    table_set(row, COLUMN_TRES, STYLE_DIM, "%s", balance.rate.tres);
    set_minutes(row, RAW_LIMIT, budget_missing_limit_word(&balance), balance.limit_minutes);
    set_minutes(row, RAW_USED, missing_usage, balance.used_minutes);
    set_minutes(row, RAW_RUNNING, missing_usage,
                holder_counter(holder, balance.rate.tres).running_seconds / 60);
    if (!missing_usage && !isnan(association->raw_usage))
        table_set(row, RAW_USAGE, STYLE_NORMAL, "%.0f", floor(association->raw_usage));
    if (!missing_usage && !isnan(association->fair_share))
        table_set(row, RAW_FAIR_SHARE, STYLE_NORMAL, "%f", association->fair_share);
    table_set(row, RAW_STATE, widget_balance_style(&balance), "%s", state_of(table, &balance).text);
}

static const char *key_of(const void *context, size_t position)
{
    const struct budget_table *table = context;
    return table->tree->rows[position].holder->name;
}

static void show_order(struct budget_table *table, struct table_model *model)
{
    static const struct {
        enum value_column column;
        bool is_descending;
    } orders[ORDER_COUNT] = {
        [ORDER_NAME] = {COLUMN_NAME, false},    [ORDER_TROUBLE] = {COLUMN_NAME, true},
        [ORDER_USED] = {COLUMN_USED, true},     [ORDER_LEFT] = {COLUMN_LEFT, false},
        [ORDER_BUDGET] = {COLUMN_BUDGET, true}, [ORDER_SPENT] = {COLUMN_SPENT, true},
        [ORDER_BURN] = {COLUMN_BURN, true},     [ORDER_RUNS_OUT] = {COLUMN_RUNS_OUT, false},
    };
    const struct budget_tree *tree = table->tree;
    struct table_column *column = &table->columns[orders[tree->order].column];
    if (tree->order == ORDER_NAME && !tree->is_reversed)
        return;
    if (tree->order == ORDER_TROUBLE)
        column->title = "  BY TROUBLE";
    column->drop_rank = 0;
    model->sorted_by = column->title;
    model->is_descending = orders[tree->order].is_descending != tree->is_reversed;
}

static bool config_has_a_price(const struct config *config)
{
    for (size_t i = 0; i < config->section_count; i++) {
        if (ratio_is_valid(config->sections[i].price))
            return true;
    }
    return ratio_is_valid(config->money.price);
}

struct table_model budget_table_model(struct budget_table *table)
{
    const struct console *console = table->console;
    struct table_model model = {
        .row_count = table->tree->row_count, .context = table, .key = key_of};
    if (console_units(console) == UNITS_RAW) {
        model.columns = raw_columns;
        model.column_count = COUNT_OF(raw_columns);
        model.fill = fill_in_raw;
        return model;
    }
    memcpy(table->columns, value_columns, sizeof value_columns);
    const struct config *config = console_config(console);
    if (console_units(console) == UNITS_MONEY && config_has_a_price(config)) {
        table->day_title = text_short("%s/DAY", currency_label(&config->currency));
        table->columns[COLUMN_PER_DAY].title = table->day_title.text;
    }
    /* The bar takes a share of any further room before another column does. */
    table->columns[COLUMN_BAR].min_width += int_max(0, table->width - USUAL_WIDTH) / 5;
    if (table->uses) {
        const int days = (int)table->uses->day_count;
        table->days_title = text_short("%d DAYS", days);
        table->columns[COLUMN_DAYS].title = table->days_title.text;
        table->columns[COLUMN_DAYS].min_width =
            table->width >= WIDTH_FOR_EVERY_DAY ? days : int_min(days, DAILY_USES_MOST_DAYS / 2);
    }
    model.columns = table->columns;
    model.column_count = COUNT_OF(value_columns);
    model.fill = fill_in_values;
    show_order(table, &model);
    return model;
}
