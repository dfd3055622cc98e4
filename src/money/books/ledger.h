/*
 * The books of one cluster, as the sum of their postings. This is the meaning of the journal's
 * format 2, so it must give the same result in every later release: what to post, and when, is
 * decided elsewhere (draft.h). It accepts any postings, and passes over those that make no sense.
 */
#ifndef BUDGETTOP_MONEY_BOOKS_LEDGER_H
#define BUDGETTOP_MONEY_BOOKS_LEDGER_H

#include "base/name_index.h"
#include "money/books/posting.h"

/*
 * What a refund needs of the past: who paid for a holder's usage, at what price. A span lasts until
 * the holder's next one that starts later; spans that start together share that time.
 */
struct charge_span {
    const char *holder;
    int64_t starts;
    int64_t first_read_at; /* the end of its first reading */
    const char *grant;
    int64_t period_starts;
    struct ratio amount; /* of that reading; 0 in a span that only notes a new UsageFactor */
    struct ratio price;
    double usage_factor; /* of a QOS */
};

extern const struct schema schema_charge_span;

/* Zeroed, it is empty. Its owner calls ledger_free. */
struct ledger {
    struct book **books; /* in the order of their first posting; each stays where it is */
    size_t count;
    struct charge_span *spans; /* that postings have begun. The owner may take them, and zero */
    size_t span_count;         /* the count */
    struct name_index by_holder;
    struct arena arena;
};

/* NULL if there is none. */
const struct book *ledger_find(const struct ledger *ledger, const char *holder);

/* Starts from a copy of `book`, in place of any that its holder has. */
void ledger_adopt(struct ledger *ledger, const struct book *book);

/* Copies what it keeps of the posting. `entry` is the journal's. */
void ledger_post(struct ledger *ledger, const struct posting *posting, uint64_t entry);

void ledger_free(struct ledger *ledger);

/* By their present periods. */
bool grant_ends_before(const struct grant *grant, const struct grant *other);

/* The live grant with money left that ends soonest; else the undated money. The book is open. */
struct grant *ledger_next_payer(const struct book *book);

/* What so many minutes are worth at an open book's posted price. */
struct ratio ledger_value(const struct book *book, struct ratio minutes);

#endif
