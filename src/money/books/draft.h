/*
 * Postings in the making. Each is applied at once to a copy of the snapshot's books, by the ledger
 * that will later apply it from the journal, so what a plan shows is what the books will say.
 */
#ifndef BUDGETTOP_MONEY_BOOKS_DRAFT_H
#define BUDGETTOP_MONEY_BOOKS_DRAFT_H

#include "config/config.h"
#include "money/books/figures.h"

struct draft {
    const struct snapshot *snapshot; /* borrowed, like the configuration */
    const struct config *config;
    int64_t now;
    bool is_due; /* given to each posting */

    struct posting *postings; /* their texts last as long as the draft and its snapshot */
    size_t count;
    struct ledger ledger;
    struct arena arena;
};

/* At the snapshot's time. The caller calls draft_free. */
struct draft draft_begin(const struct snapshot *snapshot, const struct config *config);
void draft_free(struct draft *draft);

/* With the postings so far; NULL if there is none. Its grants move when one is added. */
const struct book *draft_book(struct draft *draft, const struct holder *holder);

/* Its time, if 0, is now. */
void draft_post(struct draft *draft, struct posting posting);

/* The commonest kind of posting: an amount for one grant's present period. */
void draft_post_amount(struct draft *draft, enum posting_kind kind, const struct book *book,
                       const struct grant *grant, struct ratio amount);

/* POSTING_OPEN with Slurm's present figures, or POSTING_PRICE. */
void draft_post_rate(struct draft *draft, enum posting_kind kind, const struct holder *holder,
                     const struct rate *rate, uint32_t price_from);

/* The calls below take an open book of the draft. */

/*
 * A POSTING_DEPOSIT or POSTING_ADJUSTMENT of the budget. It goes to the undated money; a shortfall
 * comes off the grants, the latest to end first.
 */
void draft_deposit(struct draft *draft, enum posting_kind kind, const struct book *book,
                   struct ratio amount, const char *actor);

/* A POSTING_CHARGE or POSTING_CORRECTION that spends `amount`, in the order in which grants pay. */
void draft_spend(struct draft *draft, enum posting_kind kind, const struct book *book,
                 struct ratio amount);

/*
 * A POSTING_REFUND or POSTING_CORRECTION: to the live grant `first`, if not NULL, and then against
 * the order in which grants pay. What is more than was spent is added to the budget.
 */
void draft_give_back(struct draft *draft, enum posting_kind kind, const struct book *book,
                     const char *first, struct ratio amount);

/* Notes Slurm's limit. Whatever that leaves unexplained, beyond rounding, is an adjustment. */
void draft_note_limit(struct draft *draft, const struct book *book, uint64_t limit_minutes,
                      const char *actor);

#endif
