/* What `quote` prints. */
#ifndef BUDGETTOP_CLI_COMMANDS_QUOTE_PRINT_H
#define BUDGETTOP_CLI_COMMANDS_QUOTE_PRINT_H

#include "cli/session.h"
#include "query/quote.h"

struct quote_row {
    const struct partition *partition; /* its name is "" if there is no cluster */
    const char *refusal;               /* why the job cannot run there; else NULL */
    struct quote quote; /* if there is no refusal, and nothing in the request is unpriced */
    bool is_weighted;
};

struct quote_sheet {
    const struct job_request *request;
    struct quote_payer payer;
    enum enforcement enforcement;
    bool has_accounts; /* the source gives them */
    struct quote_row *rows;
    size_t count;
};

/* Fails only for an unknown field of -o. */
enum status quote_sheet_print(struct session *session, const struct quote_sheet *sheet,
                              struct error *error);

#endif
