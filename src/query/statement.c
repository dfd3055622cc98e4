#include "query/statement.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/zone.h"

struct run_reading {
    struct statement *statement;
    const struct holder *qos; /* NULL for all */
};

static void restore_removed(struct statement *statement, const struct usage_history *history)
{
    const struct snapshot *restored = usage_history_restore_removed(history, statement->snapshot);
    snapshot_release(statement->snapshot);
    statement->snapshot = restored;
}

/* Any history lists the removed accounts and users, so ask for the present hour's, which is empty.
 */
static enum status read_removed(struct source *source, bool wants_users,
                                struct statement *statement, struct error *error)
{
    const int64_t now = statement->snapshot->cluster.taken_at;
    const struct history_request request = {now, now + HOUR_SECONDS, NULL, wants_users};
    struct usage_history history = {0};
    const enum status status = source_history(source, &request, &history, error);
    restore_removed(statement, &history);
    usage_history_free(&history);
    return status;
}

/* Job records are read without a history, so they need the removed accounts in any case. */
static enum status check_selection(struct source *source, struct statement *statement,
                                   statement_warner warn, struct error *error)
{
    struct error why;
    const enum status found = selection_check(&statement->selection, statement->snapshot, error);
    if (found == STATUS_USAGE || (found == STATUS_OK && statement_uses_history(statement)))
        return found;
    if (read_removed(source, found != STATUS_OK && statement->selection.users, statement, &why) !=
        STATUS_OK)
        warn("removed accounts are not known, nor priced as their own: %s", why.message);
    return selection_check(&statement->selection, statement->snapshot, error);
}

static enum status read_history(struct source *source, struct statement *statement,
                                struct usage_history *history, struct error *error)
{
    char *accounts = selection_account_filter(&statement->selection, statement->snapshot);
    const struct history_request request = {statement->starts, statement->ends, accounts,
                                            statement->grouping != BY_ACCOUNT};
    const enum status status = source_history(source, &request, history, error);
    free(accounts);
    return status;
}

static enum status add_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    const struct run_reading *reading = context;
    if (!reading->qos || text_equal(run->qos, reading->qos->key.qos))
        statement_add_run(reading->statement, run);
    return STATUS_OK;
}

static enum status read_runs(struct source *source, struct run_reading reading, struct error *error)
{
    char *accounts =
        selection_account_filter(&reading.statement->selection, reading.statement->snapshot);
    const struct job_run_request request = {
        .starts = reading.statement->starts,
        .ends = reading.statement->ends,
        .accounts = accounts,
        .users = reading.statement->selection.users,
        .qos_id = reading.qos ? reading.qos->id : 0,
    };
    const enum status status = source_job_runs(source, &request, add_run, &reading, error);
    free(accounts);
    return status;
}

/* The history's own figures are valid without these, so a failure is only a warning. */
static void read_factors(struct source *source, struct statement *statement, statement_warner warn)
{
    struct error why;
    for (size_t i = 0; i < statement->factor_count && !statement->lacks_runs; i++) {
        const struct run_reading reading = {statement, statement->factors[i].qos};
        statement->lacks_runs = read_runs(source, reading, &why) != STATUS_OK;
    }
    if (statement->lacks_runs)
        warn("cannot tell what UsageFactor changes: %s", why.message);
}

static enum status read_part(struct source *source, struct statement *statement, bool is_first,
                             statement_warner warn, struct error *error)
{
    const bool uses_history = statement_uses_history(statement);
    struct usage_history history = {0};
    const enum status status =
        uses_history ? read_history(source, statement, &history, error) : STATUS_OK;
    if (is_first && uses_history)
        restore_removed(statement, &history);
    if (is_first)
        statement_begin(statement);
    statement_add_history(statement, &history);
    usage_history_free(&history);

    if (status == STATUS_OK && (!uses_history || ratio_is_valid(statement->config->energy_price)))
        return read_runs(source, (struct run_reading){statement, NULL}, error);
    if (status == STATUS_OK && statement->count && !statement->lacks_runs)
        read_factors(source, statement, warn);
    return status;
}

/* Sets the day of the part that starts then, and ends it where the next price begins. */
static void choose_part(struct statement *statement, struct time_range rest)
{
    const struct zone_scope zone = zone_enter(statement->config->timezone);
    int64_t ends = rest.ends;
    struct error never;
    if (statement->config->has_dated_prices) {
        /* The history is in whole hours, so a part may start in the last hour of the day before. */
        statement->price_day = date_day_number(rest.starts + HOUR_SECONDS - 1);
        const uint32_t next = config_next_price_day(statement->config, statement->price_day);
        if (next && date_parse(date_day_number_text(next).text, &ends, NULL, &never) != STATUS_OK)
            ends = rest.ends;
    }
    zone_leave(zone);
    statement->starts = rest.starts;
    statement->ends = ends < rest.ends ? date_hour_start(ends) : rest.ends;
    if (statement->ends <= rest.starts)
        statement->ends = rest.ends;
}

/* The time is read in parts, one for each price that it had. */
enum status statement_read(struct source *source, struct statement *statement,
                           statement_warner warn, struct error *error)
{
    const struct time_range whole = {statement->starts, statement->ends};
    enum status status = check_selection(source, statement, warn, error);
    for (int64_t starts = whole.starts; status == STATUS_OK;) {
        choose_part(statement, (struct time_range){starts, whole.ends});
        status = read_part(source, statement, starts == whole.starts, warn, error);
        starts = statement->ends;
        if (starts >= whole.ends)
            break;
    }
    statement->starts = whole.starts;
    statement->ends = whole.ends;
    statement_finish(statement);
    return status;
}
