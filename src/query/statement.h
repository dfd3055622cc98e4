/* Asks Slurm's database for what goes into a statement. */
#ifndef BUDGETTOP_QUERY_STATEMENT_H
#define BUDGETTOP_QUERY_STATEMENT_H

#include "money/statement.h"
#include "source/source.h"

/* Told, as printf is, of what could not be read although the statement can do without it. */
typedef void (*statement_warner)(const char *format, ...) PRINTF_LIKE(1, 2);

/*
 * Checks the selection's names, then fills and finishes the statement. Its snapshot must be a
 * reference of the caller's own: it is exchanged for one that also has removed accounts and users.
 */
enum status statement_read(struct source *source, struct statement *statement,
                           statement_warner warn, struct error *error);

#endif
