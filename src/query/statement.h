/* Asks Slurm's database for what goes into a statement. */
#ifndef BUDGETTOP_QUERY_STATEMENT_H
#define BUDGETTOP_QUERY_STATEMENT_H

#include "cli/budget_list.h"
#include "money/statement.h"

/*
 * Checks the selection's names, then fills and finishes the statement. Its snapshot must be a
 * reference of the caller's own: it is exchanged for one that also has the removed holders.
 */
enum status report_read(struct source *source, const struct budget_list *list,
                        struct statement *statement, struct error *error);

#endif
