/* What it means for a plan that it goes to a coordinator's own journal, which holds no money. */
#ifndef BUDGETTOP_CHANGE_OWN_JOURNAL_H
#define BUDGETTOP_CHANGE_OWN_JOURNAL_H

#include "change/plan.h"

/* Fails for a plan that has postings. */
enum status own_journal_check_plan(const struct plan *plan, struct error *error);
/* Says where the plan is recorded, and what becomes of it in the site's books. */
void own_journal_add_notes(struct plan *plan);

#endif
