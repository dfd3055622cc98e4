/* The plan to change a partition's weights, with its prices before and after. */
#ifndef BUDGETTOP_CHANGE_REPRICE_H
#define BUDGETTOP_CHANGE_REPRICE_H

#include "change/plan.h"

/* As the plans of plan.h. Needs PART_NODES. Bad weights fail, naming the item at fault. */
enum status plan_weights(const struct priced_snapshot *priced, const char *partition,
                         const char *weights, struct plan **plan, struct error *error);

#endif
