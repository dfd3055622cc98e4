/* What `init` says of the cluster, once it has written the configuration. */
#ifndef BUDGETTOP_CLI_COMMANDS_INIT_ADVICE_H
#define BUDGETTOP_CLI_COMMANDS_INIT_ADVICE_H

#include <stdio.h>

#include "cli/commands/init/draft.h"

/* Prints the lines that slurm.conf needs, each group after an empty line. False if there are none.
 */
bool advice_print_conf_changes(FILE *stream, const struct config_draft *draft,
                               const struct snapshot *snapshot);

/* Prints those lines, doctor's other findings, and the next command. */
enum status advice_print(const struct config_draft *draft, struct session *session,
                         struct error *error);

#endif
