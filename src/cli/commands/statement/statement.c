/* budgettop statement: one budget's balance, deposits and charges over a month or other dates. */
#include "base/clock.h"
#include "base/zone.h"
#include "cli/commands/dates.h"
#include "cli/commands/statement/print.h"
#include "cli/commands/statement/reading.h"

static enum status print_statement(struct session *session, const struct statement *statement,
                                   struct error *error)
{
    const struct output_options *output = session_output(session);
    if (session_has(session, "html")) {
        struct buffer html = {0};
        statement_add_html(statement, &html);
        fputs(buffer_text(&html), stdout);
        buffer_free(&html);
    } else if (output->format == OUTPUT_JSON) {
        statement_put_json(statement, session_json(session));
    } else if (session_is_for_people(session)) {
        statement_print_text(statement, session_columns(stdout), stdout);
    } else {
        if (*statement->books_problem)
            session_warn("there is no balance, as you cannot read the books: %s",
                         statement->books_problem);
        if (statement->hides_jobs)
            session_warn("PrivateData is set: other people's jobs are not listed");
        return statement_print_rows(statement, output, stdout, error);
    }
    return STATUS_OK;
}

static enum status read_range(const struct session *session, int64_t now, struct time_range *range,
                              struct error *error)
{
    if (dates_read(session, now, range, error) != STATUS_OK)
        return STATUS_USAGE;
    if (!session_has(session, "from") && !session_has(session, "to"))
        range->ends = date_month_start(range->starts, 1);
    if (range->starts > now)
        return fail_usage(error, "%s is still to come", date_text(range->starts).text);
    return STATUS_OK;
}

static enum status read_and_print(struct session *session, const struct priced_snapshot *priced,
                                  struct error *error)
{
    struct time_range range;
    struct reading reading;
    struct statement statement = {0};
    const struct holder *holder = NULL;
    if (read_range(session, priced->snapshot->cluster.taken_at, &range, error) != STATUS_OK)
        return STATUS_USAGE;

    enum status status = reading_begin(session, priced, &reading, error);
    if (status == STATUS_OK)
        status = archive_find(&reading.archive, session_operand(session, 0), &holder, error);
    if (status == STATUS_OK)
        status = statement_read(&reading.archive, holder, range, &statement, error);
    progress_line_clear(&reading.progress);
    if (status == STATUS_OK)
        status = print_statement(session, &statement, error);
    statement_free(&statement);
    reading_end(&reading);
    return status;
}

static enum status run_statement(struct session *session, struct error *error)
{
    const struct priced_snapshot *priced = NULL;
    if (session_has(session, "html") && !session_is_for_people(session))
        return fail_usage(error, "--html does not go with -P, --csv, --json, -o or -n");
    if (session_has(session, "json") && session_has(session, "format"))
        return fail_usage(error, "-o picks the columns of --csv and -P, not of --json");
    const enum status status =
        session_read(session, &(struct read_request){.parts = ARCHIVE_PARTS}, &priced, error);
    if (status != STATUS_OK)
        return status;

    const struct zone_scope zone = zone_enter(priced->config->timezone);
    const enum status printed = read_and_print(session, priced, error);
    zone_leave(zone);
    return printed;
}

const struct command command_statement = {
    .name = "statement",
    .operands = "HOLDER",
    .summary = "print a budget's balance, deposits, charges and refunds for a month",
    .groups = FLAGS_FORMAT,
    .flags =
        (const struct flag[]){
            DATE_FLAGS, {"html", 0, NULL, "as one web page with a chart, to print or send"}, {0}},
    .run = run_statement,
};
