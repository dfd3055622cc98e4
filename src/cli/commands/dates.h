/* The time that --month, or --from and --to, name. Dates are in the local zone. */
#ifndef BUDGETTOP_SRC_CLI_COMMANDS_DATES_H
#define BUDGETTOP_SRC_CLI_COMMANDS_DATES_H

#include "cli/session.h"
#include "cluster/history.h"

/* clang-format off */
#define DATE_FLAGS                                                                       \
    {"month", 0, "MONTH", "a whole month, such as 2026-11, or last"},                        \
    {"from", 0, "DATE", "the first day; by default the start of the last day's month"},  \
    {"to", 0, "DATE", "the last day, which is included; by default today"}
/* clang-format on */

/* "2026-11", or "last" for the one before that of `now`. A bad one is STATUS_USAGE. */
enum status dates_read_month(const char *text, int64_t now, struct time_range *month,
                             struct error *error);

/* With none of them, this month up to the end of today. A bad one is STATUS_USAGE. */
enum status dates_read(const struct session *session, int64_t now, struct time_range *range,
                       struct error *error);

#endif
