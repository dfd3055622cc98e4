/* The plan that takes a journal entry back. */
#ifndef BUDGETTOP_CHANGE_UNDO_H
#define BUDGETTOP_CHANGE_UNDO_H

#include <stdint.h>

#include "change/entry.h"
#include "change/plan.h"

/*
 * Of entry `number`, or with 0 of this cluster's last change that is still in force, so that
 * repeated undos walk back. Fails if a value has changed since. The entries need not outlive it.
 */
enum status plan_undo(const struct ledger *ledger, const struct journal_entries *entries,
                      uint64_t number, struct plan **plan, struct error *error);

#endif
