/* Which accounts, users and QOS -a, -A, --subtree and -u pick, for the commands that list budgets.
 */
#ifndef BUDGETTOP_CLI_COMMANDS_BUDGET_LIST_H
#define BUDGETTOP_CLI_COMMANDS_BUDGET_LIST_H

#include <stdbool.h>

#include "cli/session.h"
#include "cluster/selection.h"
#include "money/burn.h"

/* What must be read to know a row's state. */
#define VERDICT_PARTS (PART_POLICY | PART_PARTITIONS)

#define SUBTREE_FLAG                                                \
    {                                                               \
        "subtree", 0, NULL, "with -A: the accounts under those too" \
    }

struct budget_list {
    struct selection selection;
    bool has_all_users;
    bool has_qos_budgets;                 /* also each QOS that keeps the budget of a chosen row */
    const struct priced_snapshot *priced; /* the session's */
};

/* Reads them, with `request`'s other parts. Fails on a name that the cluster lacks. */
enum status budget_list_read(struct session *session, struct read_request request,
                             struct budget_list *list, struct error *error);

/* Without that check, for a command that also knows accounts and users that the cluster no longer
 * has. */
enum status budget_list_read_unchecked(struct session *session, struct read_request request,
                                       struct budget_list *list, struct error *error);

/* What forecasts need: fills a zeroed index, which the caller frees even after a failure. */
enum status budget_list_read_burns(struct session *session, const struct budget_list *list,
                                   struct burn_index *burns, struct error *error);

typedef void (*balance_visitor)(void *context, const struct balance *balance);

/* In tree order: each holder's own TRES, then every other that it has a limit on. */
void budget_list_each_balance(const struct budget_list *list, balance_visitor visit, void *context);

#endif
