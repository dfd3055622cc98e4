/* Asks Slurm's database for what goes into a report. */
#ifndef BUDGETTOP_QUERY_REPORT_H
#define BUDGETTOP_QUERY_REPORT_H

#include "money/report.h"
#include "source/source.h"

/* Told, as printf is, of what could not be read although the report can do without it. */
typedef void (*report_warner)(const char *format, ...) PRINTF_LIKE(1, 2);

/*
 * Checks the selection's names, then fills and finishes the report. Its snapshot must be a
 * reference of the caller's own: it is exchanged for one that also has removed accounts and users.
 */
enum status report_read(struct source *source, struct report *report, report_warner warn,
                        struct error *error);

#endif
