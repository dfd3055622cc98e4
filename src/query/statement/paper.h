/* A statement as a document, for a reader who knows nothing of Slurm. */
#ifndef BUDGETTOP_SRC_QUERY_STATEMENT_PAPER_H
#define BUDGETTOP_SRC_QUERY_STATEMENT_PAPER_H

#include "output/document.h"
#include "query/statement/statement.h"

/*
 * It borrows from the statement, and the caller calls document_free. With `is_for_file`, nothing in
 * it depends on the viewer's locale.
 */
struct document statement_paper(const struct statement *statement, bool is_for_file);

/* "ana", "chem/ana" in a QOS, or "sub-account bio". In `arena`. */
const char *usage_line_spender(const struct usage_line *line, struct arena *arena);

/* What an hour came to: a GPU-hour if it has any, else a CPU-hour. Invalid with no price. */
struct ratio usage_line_hourly_rate(const struct usage_line *line);

/* chart.c */
void statement_add_chart(const struct statement *statement, const struct rate *rate,
                         struct document *document);

#endif
