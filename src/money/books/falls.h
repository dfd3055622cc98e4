/* Counters that have moved for another reason than jobs: lost ones, and those of moved accounts. */
#ifndef BUDGETTOP_MONEY_BOOKS_FALLS_H
#define BUDGETTOP_MONEY_BOOKS_FALLS_H

#include "cluster/snapshot.h"
#include "money/books/figures.h"

/* A message, for the name of the holder whose counter is lost. */
#define FALLS_LOST_FORMAT                                                                         \
    "the usage of %s has fallen to under half its last reading; budgettop sync --restore brings " \
    "back the last balances, and sync --accept keeps the new"

struct fall {
    wide_int moved_minutes;    /* that accounts brought, or took away, with a new parent */
    const struct holder *lost; /* it, or one under it, is at less than half its last reading */
    uint64_t lost_minutes;     /* how far that takes this counter down */
};

/* By the position of a holder. The caller frees the array. */
struct fall *falls_find(const struct snapshot *snapshot) NEVER_NULL;

#endif
