/* Which holders -a, -A, --subtree and -u pick, for the commands that list budgets. */
#ifndef BUDGETTOP_CLI_SELECTION_H
#define BUDGETTOP_CLI_SELECTION_H

#include <stdbool.h>

#include "cli/session.h"
#include "money/burn.h"

/* What the state of a row rests on. */
#define VERDICT_PARTS (PART_POLICY | PART_PARTITIONS)

#define SUBTREE_FLAG                                                \
    {                                                               \
        "subtree", 0, NULL, "with -A: the accounts under those too" \
    }

struct selection {
    const char *accounts; /* NULL if not restricted, as for `users` */
    const char *users;
    bool has_all_users;
    bool has_subtrees;
    bool has_qos_budgets;                 /* also each QOS that keeps the budget of a chosen row */
    const struct priced_snapshot *priced; /* the session's */
};

/* Reads those holders, with `request`'s other parts. Fails on a name that the cluster lacks. */
enum status selection_read(struct session *session, struct read_request request,
                           struct selection *selection, struct error *error);

/* Its two halves, for a command that also knows holders that the cluster no longer has. */
enum status selection_read_unchecked(struct session *session, struct read_request request,
                                     struct selection *selection, struct error *error);
enum status selection_check(const struct selection *selection, const struct snapshot *snapshot,
                            struct error *error);

/* What forecasts need: fills a zeroed index, which the caller frees even after a failure. */
enum status selection_read_burns(struct session *session, const struct selection *selection,
                                 struct burn_index *burns, struct error *error);

typedef void (*balance_visitor)(void *context, const struct balance *balance);

/* In tree order: each holder's own TRES, then every other that it has a limit on. */
void selection_each_balance(const struct selection *selection, balance_visitor visit,
                            void *context);

#endif
