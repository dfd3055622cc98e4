/* The part of a preview that says what happens to jobs. */
#ifndef BUDGETTOP_CHANGE_PREVIEW_EFFECT_H
#define BUDGETTOP_CHANGE_PREVIEW_EFFECT_H

#include <stdbool.h>

#include "change/plan.h"
#include "output/page.h"

/* Jobs that will or may be killed, and the lowest budget that lets them finish. */
void preview_add_killed_jobs(struct page *page, const struct plan *plan, bool offers_tab);
/* Jobs held or released, usage decay, and budgets that add up to more than their parent's. */
void preview_add_other_effects(struct page *page, const struct plan *plan);

#endif
