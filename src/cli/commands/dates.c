#include "cli/commands/dates.h"

#include "base/clock.h"

enum status dates_read_month(const char *text, int64_t now, struct time_range *month,
                             struct error *error)
{
    if (text_equal_caseless(text, "last"))
        month->starts = date_month_start(now, -1);
    else if (date_parse_month(text, &month->starts, error) != STATUS_OK)
        return STATUS_USAGE;
    month->ends = date_month_start(month->starts, 1);
    return STATUS_OK;
}

enum status dates_read(const struct session *session, int64_t now, struct time_range *range,
                       struct error *error)
{
    const char *month = session_value(session, "month");
    const char *from = session_value(session, "from");
    const char *to = session_value(session, "to");
    if (month && (from || to))
        return fail_usage(error, "choose --month, or --from and --to");
    if (month && dates_read_month(month, now, range, error) != STATUS_OK)
        return fail_usage(error, "--month: %s", error->message);
    if (month)
        return STATUS_OK;

    range->ends = date_midnight(now, 1);
    if (to && date_parse_end(to, &range->ends, error) != STATUS_OK)
        return fail_usage(error, "--to: %s", error->message);
    range->starts = date_month_start(range->ends - 1, 0);
    if (from && date_parse(from, &range->starts, NULL, error) != STATUS_OK)
        return fail_usage(error, "--from: %s", error->message);
    if (range->starts >= range->ends)
        return fail_usage(error, "--from lies after %s", to ? "--to" : "today");
    return STATUS_OK;
}
