/* The ledger's part for what has been mailed. */
#ifndef BUDGETTOP_MONEY_BOOKS_NOTICES_H
#define BUDGETTOP_MONEY_BOOKS_NOTICES_H

#include "money/books/posting.h"

/* Moves the list to a longer one in `arena`. The texts stay borrowed. */
struct notice *notice_list_add(struct notice_list *notices, const struct notice *notice,
                               struct arena *arena);

/* Applies a POSTING_NOTICE to a book whose lists are in `arena`. The address is not kept. */
void notices_post(struct book *book, const struct posting *posting, uint64_t entry,
                  struct arena *arena);

#endif
