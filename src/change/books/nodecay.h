/* Moves an account's budget into a NoDecay QOS of its own. doc/budgettop.7 has the rules. */
#ifndef BUDGETTOP_CHANGE_BOOKS_NODECAY_H
#define BUDGETTOP_CHANGE_BOOKS_NODECAY_H

#include "change/plan.h"
#include "rules/qos_budget.h"
#include "source/source.h"

/* As typed. */
struct nodecay {
    const char *const *accounts;
    size_t account_count;
    const char *qos; /* only with one account; NULL for the one it has, or ACCOUNT-CLUSTER */
};

/*
 * As the makers in plan.h, but it asks `source` which QOS other clusters share and which rows have
 * QOS of their own. The plan's snapshot already has the new QOS, its flags and the moved jobs.
 */
enum status plan_nodecay(struct source *source, const struct priced_snapshot *priced,
                         const struct nodecay *nodecay, struct plan **plan, struct error *error);

/* nodecay_notes.c: what the move loses, and what it leaves open. */
void nodecay_add_notes(struct plan *plan, const struct qos_budget *budget);

#endif
