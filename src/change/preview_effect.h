/* The part of a preview that says what happens to jobs. */
#ifndef BUDGETTOP_CHANGE_PREVIEW_EFFECT_H
#define BUDGETTOP_CHANGE_PREVIEW_EFFECT_H

#include <stdbool.h>

#include "change/plan.h"
#include "output/page.h"

void preview_add_dying_jobs(struct page *page, const struct plan *plan, bool offers_tab);
/* Jobs held or released, and children over their parent. */
void preview_add_other_effects(struct page *page, const struct plan *plan);

#endif
