/* close --mail: a closed month's statements, to the addresses that have not had them. */
#ifndef BUDGETTOP_CLI_COMMANDS_STATEMENT_MONTH_MAIL_H
#define BUDGETTOP_CLI_COMMANDS_STATEMENT_MONTH_MAIL_H

#include "cli/session.h"

/* Reads the cluster again, and is otherwise as mailing_run. In the site's zone. */
enum status month_mail_send(struct session *session, int64_t month_starts, struct error *error);

#endif
