/* What `quote --brief` prints: one line, for contrib/cli_filter.lua. */
#ifndef BUDGETTOP_CLI_COMMANDS_QUOTE_BRIEF_H
#define BUDGETTOP_CLI_COMMANDS_QUOTE_BRIEF_H

#include "cli/commands/quote/print.h"
#include "cli/commands/weights_input.h"

/* The sheet has a row that is not refused, or else its request is unpriced. */
void quote_brief_print(const struct weights_input *input, const struct quote_sheet *sheet);

#endif
