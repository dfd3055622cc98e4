#include "query/report.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/zone.h"
#include "source/removed.h"

struct run_reading {
    struct report *report;
    const struct holder *qos; /* NULL for all */
};

static void restore_removed(struct report *report, const struct usage_history *history)
{
    const struct snapshot *restored = usage_history_restore_removed(history, report->snapshot);
    snapshot_release(report->snapshot);
    report->snapshot = restored;
}

/* Job records are read without a history, so they need the removed accounts in any case. */
static enum status check_selection(struct source *source, struct report *report, report_warner warn,
                                   struct error *error)
{
    struct error why;
    const enum status found = selection_check(&report->selection, report->snapshot, error);
    if (found == STATUS_USAGE || (found == STATUS_OK && report_uses_history(report)))
        return found;
    const struct snapshot *live = report->snapshot;
    const bool wants_users = found != STATUS_OK && report->selection.users;
    if (removed_holders_restore(source, live, wants_users, &report->snapshot, &why) != STATUS_OK)
        warn("removed accounts are not known, nor priced as their own: %s", why.message);
    snapshot_release(live);
    return selection_check(&report->selection, report->snapshot, error);
}

static enum status read_history(struct source *source, struct report *report,
                                struct usage_history *history, struct error *error)
{
    char *accounts = selection_account_filter(&report->selection, report->snapshot);
    const struct history_request request = {report->starts, report->ends, accounts,
                                            report->grouping != BY_ACCOUNT};
    const enum status status = source_history(source, &request, history, error);
    free(accounts);
    return status;
}

static enum status add_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    const struct run_reading *reading = context;
    if (!reading->qos || text_equal(run->qos, reading->qos->key.qos))
        report_add_run(reading->report, run);
    return STATUS_OK;
}

static enum status read_runs(struct source *source, struct run_reading reading, struct error *error)
{
    char *accounts = selection_account_filter(&reading.report->selection, reading.report->snapshot);
    const struct job_run_request request = {
        .starts = reading.report->starts,
        .ends = reading.report->ends,
        .accounts = accounts,
        .users = reading.report->selection.users,
        .qos_id = reading.qos ? reading.qos->id : 0,
    };
    const enum status status = source_job_runs(source, &request, add_run, &reading, error);
    free(accounts);
    return status;
}

/* The history's own figures are valid without these, so a failure is only a warning. */
static void read_factors(struct source *source, struct report *report, report_warner warn)
{
    struct error why;
    for (size_t i = 0; i < report->factor_count && !report->lacks_runs; i++) {
        const struct run_reading reading = {report, report->factors[i].qos};
        report->lacks_runs = read_runs(source, reading, &why) != STATUS_OK;
    }
    if (report->lacks_runs)
        warn("cannot tell what UsageFactor changes: %s", why.message);
}

static enum status read_part(struct source *source, struct report *report, bool is_first,
                             report_warner warn, struct error *error)
{
    const bool uses_history = report_uses_history(report);
    struct usage_history history = {0};
    const enum status status =
        uses_history ? read_history(source, report, &history, error) : STATUS_OK;
    if (is_first && uses_history)
        restore_removed(report, &history);
    if (is_first)
        report_begin(report);
    report_add_history(report, &history);
    usage_history_free(&history);

    if (status == STATUS_OK && (!uses_history || ratio_is_valid(report->config->energy_price)))
        return read_runs(source, (struct run_reading){report, NULL}, error);
    if (status == STATUS_OK && report->count && !report->lacks_runs)
        read_factors(source, report, warn);
    return status;
}

/* Sets the day of the part that starts then, and ends it where the next price begins. */
static void choose_part(struct report *report, struct time_range rest)
{
    const struct zone_scope zone = zone_enter(report->config->timezone);
    int64_t ends = rest.ends;
    struct error never;
    if (report->config->has_dated_prices) {
        /* The history is in whole hours, so a part may start in the last hour of the day before. */
        report->price_day = date_day_number(rest.starts + HOUR_SECONDS - 1);
        const uint32_t next = config_next_price_day(report->config, report->price_day);
        if (next && date_parse(date_day_number_text(next).text, &ends, NULL, &never) != STATUS_OK)
            ends = rest.ends;
    }
    zone_leave(zone);
    report->starts = rest.starts;
    report->ends = ends < rest.ends ? date_hour_start(ends) : rest.ends;
    if (report->ends <= rest.starts)
        report->ends = rest.ends;
}

/* The time is read in parts, one for each price that it had. */
enum status report_read(struct source *source, struct report *report, report_warner warn,
                        struct error *error)
{
    const struct time_range whole = {report->starts, report->ends};
    enum status status = check_selection(source, report, warn, error);
    for (int64_t starts = whole.starts; status == STATUS_OK;) {
        choose_part(report, (struct time_range){starts, whole.ends});
        status = read_part(source, report, starts == whole.starts, warn, error);
        starts = report->ends;
        if (starts >= whole.ends)
            break;
    }
    report->starts = whole.starts;
    report->ends = whole.ends;
    report_finish(report);
    return status;
}
