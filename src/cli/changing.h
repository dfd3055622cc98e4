/* What every command that changes the cluster does before and after it makes its plan. */
#ifndef BUDGETTOP_CLI_CHANGING_H
#define BUDGETTOP_CLI_CHANGING_H

#include "change/journal.h"
#include "change/plan.h"
#include "cli/session.h"

/* Makes the command's plan, which the caller of this function frees. */
typedef enum status (*plan_maker)(struct session *session, const struct ledger *ledger,
                                  struct plan **plan, struct error *error);

/*
 * The whole of a command with FLAGS_CHANGING. Settles the journal, honours --id, reads PLAN_PARTS
 * and `more_parts`, calls `make`, shows the plan, asks, passes the gate and reports.
 */
enum status changing_run(struct session *session, uint32_t more_parts, plan_maker make,
                         struct error *error);

/* Settles what is open, with a word on standard error, and reads the journal as journal_read. */
enum status changing_read_journal(struct session *session, struct journal_entries *entries,
                                  struct error *error);

#endif
