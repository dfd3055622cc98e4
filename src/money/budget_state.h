/* The part of a balance that is a verdict. For ledger.c alone. */
#ifndef BUDGETTOP_MONEY_BUDGET_STATE_H
#define BUDGETTOP_MONEY_BUDGET_STATE_H

#include "money/priced_snapshot.h"

/* What a verdict needs besides the balance's own figures. */
struct budget_state_evidence {
    struct route_map *map;
    struct blockages *blockages;
    bool has_any_usage;     /* anywhere in the snapshot */
    bool is_held_by_unseen; /* Slurm holds a job of the holder for a limit that is out of view */
};

/* Fills in the verdict of a balance that has its figures. */
void budget_state_judge(const struct priced_snapshot *priced, struct budget_state_evidence evidence,
                        struct balance *balance);

#endif
