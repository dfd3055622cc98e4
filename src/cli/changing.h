/* What every command that changes the cluster does before and after it makes its plan. */
#ifndef BUDGETTOP_CLI_CHANGING_H
#define BUDGETTOP_CLI_CHANGING_H

#include "change/import/budget_file.h"
#include "change/plan.h"
#include "cli/session.h"
#include "journal/journal.h"

struct plan_inputs {
    const struct priced_snapshot *priced;
    const struct budget_file *file; /* NULL if the command names none */
};

struct changing {
    /* Makes the command's plan, which the caller of this function frees. */
    enum status (*make)(struct session *session, struct plan_inputs inputs, struct plan **plan,
                        struct error *error);
    const char *file_path; /* of budgets; NULL for none */
};

/*
 * The whole of a command with FLAGS_CHANGING. Reads the file, settles the journal, honours --id,
 * reads the cluster, makes the plan, shows it, asks, passes the gate and reports.
 */
enum status changing_run(struct session *session, struct changing changing, struct error *error);

/* Settles what is open, with a word on standard error, and reads the journal as journal_read. */
enum status changing_read_journal(struct session *session, struct journal_entries *entries,
                                  struct error *error);

#endif
