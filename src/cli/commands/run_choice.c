#include "cli/commands/run_choice.h"

#include <string.h>

#include "base/clock.h"
#include "base/zone.h"

static const char *const choosers[] = {"node", "state", "from", "to", "accounts", "users"};

enum status run_choice_check(const struct session *session, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(choosers); i++) {
        if (!*session_value_or(session, choosers[i], "not given"))
            return fail_usage(error, "--%s is empty", choosers[i]);
    }
    for (size_t i = 0; session_operand(session, i); i++) {
        const char *id = session_operand(session, i);
        if (!*id || id[strspn(id, "0123456789_+,")])
            return fail_usage(error, "'%s' is not a job's id, such as 17, 20_3 or 31+1", id);
    }
    return STATUS_OK;
}

bool run_choice_is_made(const struct session *session)
{
    bool is_made = session_operand(session, 0) != NULL;
    for (size_t i = 0; i < COUNT_OF(choosers); i++)
        is_made = is_made || session_has(session, choosers[i]);
    return is_made;
}

struct run_filter run_choice_filter(const struct session *session, struct buffer *ids)
{
    for (size_t i = 0; session_operand(session, i); i++) {
        buffer_separate(ids, ",");
        buffer_add_text(ids, session_operand(session, i));
    }
    return (struct run_filter){
        .job_ids = ids->length > 0 ? buffer_text(ids) : NULL,
        .nodes = session_value(session, "node"),
        .states = session_value(session, "state"),
        .accounts = session_value(session, "accounts"),
        .users = session_value(session, "users"),
    };
}

enum status run_choice_range(const struct session *session, const struct config *config,
                             struct time_range *range, struct error *error)
{
    const char *from = session_value(session, "from");
    const char *to = session_value(session, "to");
    enum status status = STATUS_OK;
    const struct zone_scope zone = zone_enter(config->timezone);
    if (from && date_parse(from, &range->starts, NULL, error) != STATUS_OK)
        status = fail_usage(error, "--from: %s", error->message);
    else if (to && date_parse_end(to, &range->ends, error) != STATUS_OK)
        status = fail_usage(error, "--to: %s", error->message);
    else if (from && to && range->starts >= range->ends)
        status = fail_usage(error, "--from %s is after --to %s", from, to);
    zone_leave(zone);
    return status;
}
