/* Gathers what a chart shows. */
#include <stdlib.h>

#include "base/clock.h"
#include "money/budget_row.h"
#include "query/daily_uses.h"
#include "ui/panes/burndown/chart.h"

/* The database sums usage once an hour. */
#define HISTORY_MAX_AGE_SECONDS (20 * MINUTE_SECONDS)
#define LOG_MAX_AGE_SECONDS (5 * MINUTE_SECONDS)

const char *const chart_span_names[SPAN_COUNT] = {"period", "month", "quarter", "year", "week"};
static const int span_days[SPAN_COUNT] = {0, 30, 90, 365, 7};

static void forget_holder(struct chart *chart)
{
    burndown_free(&chart->burndown);
    free(chart->limits.changes);
    grant_turns_free(&chart->turns);
    *chart = (struct chart){.log = chart->log,
                            .log_serial = chart->log_serial,
                            .snapshot_serial = chart->snapshot_serial};
}

void chart_free(struct chart *chart)
{
    forget_holder(chart);
    changelog_free(&chart->log);
}

static void choose_dates(struct chart *chart, const struct snapshot *snapshot, enum chart_span span)
{
    const int64_t now = chart->forecast.now;
    const int64_t origin = forecast_origin(&chart->forecast);
    chart->span = span == SPAN_PERIOD && !(origin && origin < now) ? SPAN_MONTH : span;
    const int64_t wanted = chart->span == SPAN_PERIOD ? date_midnight(origin, 0)
                                                      : date_midnight(now, -span_days[chart->span]);
    const int64_t earliest = date_midnight(now, -burndown_day_limit(snapshot, chart->holder));
    chart->is_span_cut = wanted < earliest;
    chart->starts = chart->is_span_cut ? earliest : wanted;
}

/* False if there is no usage to chart. */
static bool take_holder(struct chart *chart, struct console *console, const struct holder *holder,
                        enum chart_span span)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    forget_holder(chart);
    if (!holder)
        return false;
    const struct balance own = balance_of_row(priced, holder);
    chart->console = console;
    chart->balance = balance_shown(priced, &own);
    chart->holder = budget_owner_of(priced->snapshot, chart->balance.holder);
    chart->forecast = forecast_of(priced, &chart->balance, console_forecasts(console)->burns);
    choose_dates(chart, priced->snapshot, span);
    return chart->balance.usage == KNOWLEDGE_KNOWN;
}

static void fetch_past(struct chart *chart, struct console *console, enum asking when)
{
    const struct burndown_question question = {console_priced_snapshot(console)->snapshot,
                                               chart->holder, chart->balance.rate.tres,
                                               chart->starts};
    char *name = memory_format("past-%s:%s", chart_span_names[chart->span], chart->holder->name);
    chart->result =
        console_ask_when(console, when, &query_burndown, name, HISTORY_MAX_AGE_SECONDS, &question);
    free(name);

    /* An older answer is shown while a new one is fetched, unless its TRES or dates are wrong. */
    const struct burndown_answer *past = chart->result.answer;
    const int64_t oldest = date_midnight(chart->forecast.now, -2 * BURNDOWN_MAX_DAYS);
    if (past->use.starts >= oldest && text_equal(past->tres, question.tres))
        chart->past = *past;
}

static void fetch_limits(struct chart *chart, struct console *console, int64_t max_age_seconds)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);
    const struct log_question question = {console_journal(console), console_now(console),
                                          console_priced_snapshot(console)->snapshot};
    const struct query_result result =
        console_ask(console, &query_log, "log", max_age_seconds, &question);
    const struct log_answer *log = result.answer;
    if (chart->log_serial != result.serial ||
        chart->snapshot_serial != console_snapshot_serial(console)) {
        changelog_free(&chart->log);
        chart->log =
            changelog_merge(&log->entries, &log->transactions, priced->config, priced->snapshot);
        chart->log_serial = result.serial;
        chart->snapshot_serial = console_snapshot_serial(console);
    }
    chart->limits = limit_history_of(&chart->log, priced, &chart->balance);
}

/* With no days in `use`, it has today alone. */
static void trace(struct chart *chart, struct daily_use use)
{
    const struct priced_snapshot *priced = console_priced_snapshot(chart->console);
    uint64_t no_seconds = 0;
    if (!use.day_count && chart->lacks_past && chart_shows_left(chart) &&
        chart_has_projection(chart))
        use = (struct daily_use){date_midnight(chart->forecast.now, 0), &no_seconds, 1};
    chart->burndown = burndown_of(priced->snapshot, &chart->balance, &chart->forecast, use);
    if (chart->burndown.count && chart_shows_left(chart))
        chart->turns =
            grant_turns_of(priced, &chart->balance, &chart->forecast, chart_range(chart));
}

void chart_update(struct chart *chart, struct console *console, const struct holder *holder,
                  enum chart_span span)
{
    if (!take_holder(chart, console, holder, span))
        return;
    fetch_past(chart, console, ASK_NOW);
    fetch_limits(chart, console, LOG_MAX_AGE_SECONDS);
    /* A recording may lack this holder's past, and still has its forecast. */
    chart->lacks_past = chart->result.state == ANSWER_FAILED;
    chart->starts =
        chart->lacks_past ? date_midnight(chart->forecast.now, 0) : chart->past.use.starts;
    trace(chart, chart->past.use);
}

void chart_update_for_box(struct chart *chart, struct console *console, const struct holder *holder)
{
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    if (!take_holder(chart, console, holder, SPAN_PERIOD))
        return;
    /* The past of a QOS is added up from every job's record, which is too much to do unasked. */
    fetch_past(chart, console, chart->holder->key.kind == HOLDER_QOS ? ASK_NEVER : ASK_AT_REST);
    fetch_limits(chart, console, HISTORY_MAX_AGE_SECONDS);
    chart->lacks_past = !chart->past.use.day_count;
    if (!chart->lacks_past)
        chart->starts = chart->past.use.starts;
    trace(chart, chart->lacks_past ? daily_uses_of(console_daily_uses(console).answer, snapshot,
                                                   chart->holder, chart->balance.rate.tres)
                                   : chart->past.use);
}

struct short_text chart_span_text(const struct chart *chart)
{
    if (chart->is_span_cut && chart->past.use.day_count)
        return text_short("%zu days: a large tree", chart->past.use.day_count - 1);
    return chart->span == SPAN_PERIOD ? text_short("period")
                                      : text_short("%d days", span_days[chart->span]);
}
