/* The part of a balance that is a verdict. For ledger.c alone. */
#ifndef BUDGETTOP_MONEY_BUDGET_STATE_H
#define BUDGETTOP_MONEY_BUDGET_STATE_H

#include "money/priced_snapshot.h"

/* What a verdict needs besides the balance's own figures. */
struct standing_evidence {
    struct route_map *map;
    struct stoppages *stoppages;
    bool has_any_usage;     /* anywhere in the snapshot */
    bool is_held_by_unseen; /* Slurm holds a job of the holder for a limit that is out of view */
};

/* Fills in the verdict of a balance that has its figures. */
void standing_judge(const struct ledger *ledger, struct standing_evidence evidence,
                    struct balance *balance);

#endif
