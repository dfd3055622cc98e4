#include "cli/commands/dates.h"

#include "base/clock.h"

enum status dates_read(const struct session *session, int64_t now, struct time_range *range,
                       struct error *error)
{
    const char *month = session_value(session, "month");
    const char *from = session_value(session, "from");
    const char *to = session_value(session, "to");
    if (month && (from || to))
        return fail_usage(error, "choose --month, or --from and --to");
    if (month && date_parse_month(month, &range->starts, error) != STATUS_OK)
        return fail_usage(error, "--month: %s", error->message);
    if (month) {
        range->ends = date_month_start(range->starts, 1);
        return STATUS_OK;
    }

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
