/* The part of a preview that shows a plan of the books. */
#ifndef BUDGETTOP_CHANGE_BOOKS_PREVIEW_BOOKS_H
#define BUDGETTOP_CHANGE_BOOKS_PREVIEW_BOOKS_H

#include "change/plan.h"
#include "output/page.h"

/* For a plan with a title: its jobs, each budget before and after, and its other limits. */
void preview_add_books(struct page *page, const struct plan *plan);

/* On one line: "chem: nsf ends; $96.00 in nsf lapses", "12 budgets changed". */
void preview_add_books_summary(const struct plan *plan, struct buffer *text);

#endif
