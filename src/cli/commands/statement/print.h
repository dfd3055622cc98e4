/* A statement in each of its forms. Dates are in the local zone, which should be the site's. */
#ifndef BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_PRINT_H
#define BUDGETTOP_SRC_CLI_COMMANDS_STATEMENT_PRINT_H

#include "output/listing.h"
#include "query/statement/statement.h"

void statement_print_text(const struct statement *statement, size_t columns, FILE *stream);
void statement_add_html(const struct statement *statement, struct buffer *html);
/* Into the document that the caller has begun. */
void statement_put_json(const struct statement *statement, struct json_writer *json);
/* As CSV or -P. No row is a total, so the amounts add up to the closing balance. Fails on an
 * unknown field. */
enum status statement_print_rows(const struct statement *statement,
                                 const struct output_options *options, FILE *stream,
                                 struct error *error);

#endif
