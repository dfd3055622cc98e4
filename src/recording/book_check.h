/* A recording may come from anywhere, and the books' arithmetic trusts what the ledger made. */
#ifndef BUDGETTOP_RECORDING_BOOK_CHECK_H
#define BUDGETTOP_RECORDING_BOOK_CHECK_H

#include "cluster/snapshot.h"

/*
 * If the finished snapshot has a book that no ledger could have made, it loses them all, and its
 * `books_problem` says so.
 */
void book_check_snapshot(struct snapshot *snapshot);

#endif
