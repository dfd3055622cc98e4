#include "money/books/draft.h"

#include <stdlib.h>

struct draft draft_begin(const struct snapshot *snapshot, const struct config *config)
{
    return (struct draft){
        .snapshot = snapshot, .config = config, .now = snapshot->cluster.taken_at};
}

void draft_free(struct draft *draft)
{
    free(draft->postings);
    ledger_free(&draft->ledger);
    arena_free(&draft->arena);
}

const struct book *draft_book(struct draft *draft, const struct holder *holder)
{
    if (holder_book(holder) && !ledger_find(&draft->ledger, holder->name)) {
        struct book named = *holder_book(holder);
        named.holder = holder->name;
        ledger_adopt(&draft->ledger, &named);
    }
    return ledger_find(&draft->ledger, holder->name);
}

void draft_post(struct draft *draft, struct posting posting)
{
    const struct holder *holder = snapshot_find_holder(draft->snapshot, posting.holder);
    if (holder)
        (void)draft_book(draft, holder);
    posting.time = posting.time ? posting.time : draft->now;
    posting.is_due = draft->is_due;
    *APPEND(draft->postings, draft->count) = posting;
    ledger_post(&draft->ledger, &posting, 0);
}

static struct posting amount_posting(enum posting_kind kind, const struct book *book,
                                     const struct grant *grant, struct ratio amount)
{
    struct posting posting = posting_blank(kind, book->holder);
    posting.grant = grant->name;
    posting.amount = amount;
    posting.period_starts = grant->period_starts;
    return posting;
}

void draft_post_amount(struct draft *draft, enum posting_kind kind, const struct book *book,
                       const struct grant *grant, struct ratio amount)
{
    if (ratio_sign(amount) != 0)
        draft_post(draft, amount_posting(kind, book, grant, amount));
}

void draft_post_rate(struct draft *draft, enum posting_kind kind, const struct holder *holder,
                     const struct rate *rate, uint32_t price_from)
{
    struct posting posting = posting_blank(kind, holder->name);
    posting.tres = rate->tres;
    posting.currency = rate_has_price(rate) ? rate->currency->code : "";
    posting.price = rate->price;
    posting.safety = rate->safety;
    posting.price_from = price_from;
    if (kind == POSTING_OPEN) {
        const struct counter counter = holder_counter(holder, rate->tres);
        posting.used_minutes = counter.used_seconds / 60;
        posting.limit_minutes = counter.limit_minutes;
        posting.text = holder->parent_account;
    }
    draft_post(draft, posting);
}

struct grant_order {
    const struct grant **grants;
    size_t count;
};

/* The undated money, then the live grants from the latest to end. In the draft's arena. */
static struct grant_order last_payers_first(struct draft *draft, const struct book *book)
{
    struct grant_order order = {arena_new(&draft->arena, book->grants.count, sizeof *order.grants),
                                0};
    for (size_t i = 0; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        if (grant->state != GRANT_LIVE)
            continue;
        size_t at = order.count++;
        for (; at > 1 && !grant_ends_before(grant, order.grants[at - 1]); at--)
            order.grants[at] = order.grants[at - 1];
        order.grants[at] = grant;
    }
    return order;
}

static void post_deposit(struct draft *draft, enum posting_kind kind, const struct book *book,
                         const struct grant *grant, struct ratio amount, const char *actor)
{
    struct posting posting = amount_posting(kind, book, grant, amount);
    posting.text = actor;
    if (ratio_sign(amount) != 0)
        draft_post(draft, posting);
}

/* What is unspent is taken first; then what was spent, which leaves an overdraft. */
void draft_deposit(struct draft *draft, enum posting_kind kind, const struct book *book,
                   struct ratio amount, const char *actor)
{
    if (ratio_sign(amount) >= 0) {
        post_deposit(draft, kind, book, book->grants.items, amount, actor);
        return;
    }
    const struct grant_order order = last_payers_first(draft, book);
    struct ratio owed = ratio_negate(amount);
    for (int takes_spent = 0; takes_spent <= 1; takes_spent++) {
        for (size_t i = 0; i < order.count; i++) {
            const struct grant *grant = order.grants[i];
            struct ratio part = ratio_smaller(owed, grant->awarded);
            if (!takes_spent)
                part = ratio_smaller(part, ratio_divide(grant->left, book->safety));
            if (ratio_sign(part) <= 0)
                continue;
            post_deposit(draft, kind, book, grant, ratio_negate(part), actor);
            owed = ratio_subtract(owed, part);
        }
    }
    draft_post_amount(draft, POSTING_CORRECTION, book, book->grants.items,
                      ratio_negate(ratio_multiply(owed, book->safety)));
}

void draft_spend(struct draft *draft, enum posting_kind kind, const struct book *book,
                 struct ratio amount)
{
    while (ratio_sign(amount) > 0) {
        const struct grant *payer = ledger_next_payer(book);
        const struct ratio part = *payer->name ? ratio_smaller(amount, payer->left) : amount;
        draft_post_amount(draft, kind, book, payer,
                          kind == POSTING_CHARGE ? part : ratio_negate(part));
        amount = ratio_subtract(amount, part);
    }
}

/* Returns what the grant could not take back. */
static struct ratio give_back_to(struct draft *draft, enum posting_kind kind,
                                 const struct book *book, const struct grant *grant,
                                 struct ratio amount)
{
    const struct ratio part = ratio_smaller(amount, grant->spent);
    if (grant->state != GRANT_LIVE || ratio_sign(part) <= 0)
        return amount;
    draft_post_amount(draft, kind, book, grant, part);
    return ratio_subtract(amount, part);
}

void draft_give_back(struct draft *draft, enum posting_kind kind, const struct book *book,
                     const char *first, struct ratio amount)
{
    const struct grant *preferred = first ? book_find_grant(book, first) : NULL;
    if (preferred)
        amount = give_back_to(draft, kind, book, preferred, amount);
    const struct grant_order order = last_payers_first(draft, book);
    for (size_t i = 0; i < order.count; i++)
        amount = give_back_to(draft, kind, book, order.grants[i], amount);
    const bool is_refund = kind == POSTING_REFUND;
    draft_deposit(draft, is_refund ? POSTING_DEPOSIT : POSTING_ADJUSTMENT, book,
                  ratio_divide(amount, book->safety), is_refund ? "credit" : "");
}

void draft_note_limit(struct draft *draft, const struct book *book, uint64_t limit_minutes,
                      const char *actor)
{
    if (limit_minutes != book->limit_minutes) {
        struct posting posting = posting_blank(POSTING_LIMIT, book->holder);
        posting.limit_minutes = limit_minutes;
        draft_post(draft, posting);
    }
    if (limit_minutes == UNLIMITED)
        return;
    const struct ratio unexplained_minutes =
        ratio_subtract(ratio_whole(limit_minutes), book_wanted_limit(book));
    draft_deposit(draft, POSTING_ADJUSTMENT, book,
                  ratio_divide(ledger_value(book, unexplained_minutes), book->safety), actor);
}
