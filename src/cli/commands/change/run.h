/* What every command that changes the cluster does before and after it makes its plan. */
#ifndef BUDGETTOP_CLI_COMMANDS_CHANGE_RUN_H
#define BUDGETTOP_CLI_COMMANDS_CHANGE_RUN_H

#include "change/import/budget_file.h"
#include "change/plan.h"
#include "cli/session.h"
#include "journal/journal.h"

struct plan_inputs {
    const struct priced_snapshot *priced;
    const struct budget_file *file; /* NULL if the command names none */
    struct source *source;
    struct journal *journal;
};

/* Makes a command's plan, which the caller frees. */
typedef enum status (*plan_maker)(struct session *session, struct plan_inputs inputs,
                                  struct plan **plan, struct error *error);

/*
 * Runs a command with FLAGS_CHANGING: reads the file of budgets (NULL for none), resolves
 * interrupted writes, reads the cluster, checks --id, makes the plan, shows it, asks, calls the
 * gate and reports.
 */
enum status run_change(struct session *session, plan_maker make_plan, const char *file_path,
                       struct error *error);

/* Adds the plan to the open --json document. `entry` is the journal's, or 0. */
void plan_json_write(struct json_writer *json, const struct plan *plan, const char *result,
                     uint64_t entry);

#endif
