/* What the files of `budgettop jobs` share. */
#ifndef BUDGETTOP_CLI_COMMANDS_JOBS_JOBS_H
#define BUDGETTOP_CLI_COMMANDS_JOBS_JOBS_H

#include "cli/session.h"
#include "query/run_store.h"
#include "query/waste.h"

/* Each prints a listing and its sums, with dates in the present zone. */
enum status jobs_print_list(struct session *session, const struct priced_snapshot *priced,
                            struct run_costs *costs, const struct run_store *store,
                            struct error *error);
enum status jobs_print_waste(struct session *session, const struct waste *waste,
                             struct error *error);

/* Each fails with STATUS_USAGE on a field of -o that its listing lacks. */
enum status jobs_check_list_fields(const struct session *session, struct error *error);
enum status jobs_check_waste_fields(const struct session *session, struct error *error);

#endif
