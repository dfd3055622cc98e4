/* Which jobs the operands, --node, --state, --from and --to pick, for jobs, refund and recharge. */
#ifndef BUDGETTOP_CLI_COMMANDS_RUN_CHOICE_H
#define BUDGETTOP_CLI_COMMANDS_RUN_CHOICE_H

#include "cli/session.h"
#include "source/run_filter.h"

/* Fails with STATUS_USAGE on an empty flag, or an operand that is no job's id. */
enum status run_choice_check(const struct session *session, struct error *error);
/* Whether anything is picked at all. */
bool run_choice_is_made(const struct session *session);
/* All but the range. The caller frees `ids`, which the filter borrows. */
struct run_filter run_choice_filter(const struct session *session, struct buffer *ids);
/* By the site's zone. What is not given stays as it is. Fails with STATUS_USAGE. */
enum status run_choice_range(const struct session *session, const struct config *config,
                             struct time_range *range, struct error *error);

#endif
