/* A plan's line on what its accounts have not yet given out. */
#ifndef BUDGETTOP_CHANGE_PREVIEW_SHARES_H
#define BUDGETTOP_CHANGE_PREVIEW_SHARES_H

#include "change/plan.h"
#include "output/page.h"

void preview_add_given_out(struct page *page, const struct plan *plan);

#endif
