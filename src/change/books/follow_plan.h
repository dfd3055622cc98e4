/* What the gate does for the books. */
#ifndef BUDGETTOP_CHANGE_BOOKS_FOLLOW_PLAN_H
#define BUDGETTOP_CHANGE_BOOKS_FOLLOW_PLAN_H

#include "change/plan.h"
#include "money/books/draft.h"

/* Fails if a book that the plan posts to has had another entry since the plan was made. */
enum status follow_plan_check_books(const struct plan *plan, const struct snapshot *fresh,
                                    struct error *error);

/*
 * For a plan with no postings of its own, such as a raise: those that keep open books in step with
 * its limits and resets. Updates the budgets of its changes. The caller frees the draft.
 */
struct draft follow_plan(struct plan *plan, const struct snapshot *fresh);

#endif
