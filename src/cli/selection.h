/* Which holders -a, -A and -u pick, for the commands that list budgets. */
#ifndef BUDGETTOP_CLI_SELECTION_H
#define BUDGETTOP_CLI_SELECTION_H

#include <stdbool.h>

#include "budget/burn.h"
#include "cli/session.h"

struct selection {
    const char *accounts; /* NULL if not restricted, as for `users` */
    const char *users;
    bool has_all_users;
    const struct ledger *ledger; /* the session's */
};

/* Reads those holders, with `request`'s other parts. Fails on a name that the cluster lacks. */
enum status selection_read(struct session *session, struct read_request request,
                           struct selection *selection, struct error *error);

/* What forecasts need: fills a zeroed index, which the caller frees even after a failure. */
enum status selection_read_burns(struct session *session, const struct selection *selection,
                                 struct burn_index *burns, struct error *error);

typedef void (*balance_visitor)(void *context, const struct balance *balance);

/* In tree order: each holder's own TRES, then every other that it has a limit on. */
void selection_each_balance(const struct selection *selection, balance_visitor visit,
                            void *context);

#endif
