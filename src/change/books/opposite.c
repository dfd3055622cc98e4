/* Undo for the books: the past never changes, so an entry's opposite is posted today, in money. */
#include <inttypes.h>
#include <stdlib.h>

#include "change/books/bookkeeping.h"
#include "rules/permission.h"

static enum status fail_ended(const struct posting *posting, struct error *error)
{
    return fail(error, "its grant, %s of %s, has ended", posting->grant, posting->holder);
}

static enum status reverse_amount(struct draft *draft, const struct book *book,
                                  const struct posting *posting, struct error *error)
{
    const struct grant *grant = book_find_grant(book, posting->grant);
    const struct ratio opposite = ratio_negate(posting->amount);
    if (grant && !*grant->name && posting->period_starts != grant->period_starts)
        return fail(error, "what it gave back to %s had been written off, and has lapsed",
                    posting->holder);
    if (!grant || grant->state != GRANT_LIVE || grant->period_starts != posting->period_starts)
        return fail_ended(posting, error);

    const bool is_award = posting->kind == POSTING_DEPOSIT || posting->kind == POSTING_ADJUSTMENT;
    if (is_award && !*grant->name)
        draft_deposit(draft, posting->kind, book, opposite, "");
    else if (is_award)
        draft_post_amount(draft, posting->kind, book, grant,
                          ratio_larger(opposite, ratio_negate(grant->awarded)));
    else if (posting->kind == POSTING_CHARGE && ratio_sign(opposite) < 0)
        draft_give_back(draft, POSTING_REFUND, book, grant->name, posting->amount);
    else
        draft_post_amount(draft, posting->kind, book, grant, opposite);
    return STATUS_OK;
}

static enum status reverse_terms(struct bookkeeping *books, const struct holder *holder,
                                 const struct posting *posting, const struct posting *former,
                                 struct error *error)
{
    struct draft *draft = &books->draft;
    const struct book *book = draft_book(draft, holder);
    const struct grant *grant = book_find_grant(book, posting->grant);
    if (!grant || grant->state == GRANT_ENDED)
        return fail_ended(posting, error);
    if (former)
        return bookkeeping_change_terms(books, holder, grant->name, &former->terms, NULL, error);
    if (grant->period_starts != posting->period_starts || ratio_sign(grant->excess) > 0)
        return fail(error, "%s of %s has renewed, or was moved; use grant end", grant->name,
                    holder->name);

    struct posting cancel = posting_blank(POSTING_CANCEL, holder->name);
    cancel.grant = posting->grant;
    draft_post(draft, cancel);
    return STATUS_OK;
}

static enum status reverse_freeze(struct bookkeeping *books, const struct holder *holder,
                                  bool was_frozen, struct error *error)
{
    if ((holder->settings.max_jobs == 0) != was_frozen)
        return fail(error, "%s has been %sfrozen since", holder->name, was_frozen ? "un" : "");
    if (was_frozen)
        bookkeeping_thaw(books, holder);
    else
        bookkeeping_freeze(books, holder);
    return STATUS_OK;
}

static enum status reverse_posting(struct bookkeeping *books, const struct posting *posting,
                                   const struct posting *before, struct error *error)
{
    const struct holder *holder = snapshot_find_holder(books->snapshot, posting->holder);
    struct posting opposite = *posting;
    if (!holder)
        return fail(error, "%s has been deleted", posting->holder);
    if (permission_check_limit(books->snapshot, holder, error) != STATUS_OK)
        return STATUS_FAILED;

    switch (posting->kind) {
    case POSTING_FREEZE:
    case POSTING_THAW:
        return reverse_freeze(books, holder, posting->kind == POSTING_FREEZE, error);
    case POSTING_JOB:
        if (ratio_sign(posting->share) < 0)
            return fail(error, "it took back a refund; refund job %s again", posting->text);
        opposite.time = 0;
        opposite.share = ratio_negate(posting->share);
        opposite.amount = ratio_negate(posting->amount);
        draft_post(&books->draft, opposite);
        return STATUS_OK;
    case POSTING_END:
        return fail(error, "%s of %s has ended; grant change with a new --ends brings it back",
                    posting->grant, posting->holder);
    case POSTING_REOPEN:
        return fail(error, "it brought %s back; use grant end", posting->grant);
    case POSTING_CANCEL:
        return fail(error, "it took back the grant %s; add it again", posting->grant);
    case POSTING_TERMS:
        if (bookkeeping_touch(books, holder, error) != STATUS_OK)
            return STATUS_FAILED;
        return reverse_terms(books, holder, posting,
                             before && before->kind == POSTING_FORMER_TERMS ? before : NULL, error);
    case POSTING_DEPOSIT:
    case POSTING_ADJUSTMENT:
    case POSTING_CHARGE:
    case POSTING_REFUND:
    case POSTING_CORRECTION:
        if (bookkeeping_touch(books, holder, error) != STATUS_OK)
            return STATUS_FAILED;
        return reverse_amount(&books->draft, draft_book(&books->draft, holder), posting, error);
    default:
        return STATUS_OK;
    }
}

struct reversal {
    const struct posting **postings;
    size_t count;
    struct name_index holders; /* that have one */
};

static void collect(void *context, const struct posting *posting)
{
    struct reversal *reversal = context;
    if (posting->is_due)
        return;
    *APPEND(reversal->postings, reversal->count) = posting;
    if (posting->kind != POSTING_JOB)
        name_index_put(&reversal->holders, posting->holder, 0);
}

/* For an entry that gave a holder its first limit, or cleared it. */
static void reverse_having_a_limit(struct draft *draft, const struct book *book,
                                   const struct change *change)
{
    const struct book_totals totals = book_totals(book);
    struct posting limit = posting_blank(POSTING_LIMIT, book->holder);
    if (change->new_minutes == UNLIMITED && book->limit_minutes == UNLIMITED)
        limit.limit_minutes = change->old_minutes;
    else if (change->old_minutes != UNLIMITED || totals.named[GRANT_LIVE] > 0 ||
             ratio_sign(totals.budget) > 0)
        return;
    draft_post(draft, limit);
}

/* The postings have seen to the limits that the books had then. */
static enum status reverse_change(struct bookkeeping *books, const struct journal_entry *entry,
                                  const struct change *change, bool has_postings,
                                  struct error *error)
{
    const struct holder *holder = snapshot_find_holder(books->snapshot, change->holder);
    if (!holder)
        return fail(error, "%s has been deleted", change->holder);
    const struct book *book = draft_book(&books->draft, holder);
    const bool is_booked = book_is_open(book) && text_equal(book->tres, change->rate.tres);
    const bool is_shift = change->old_minutes != UNLIMITED && change->new_minutes != UNLIMITED;
    const wide_int minutes = (wide_int)change->old_minutes - change->new_minutes;

    if (is_booked && has_postings) {
        reverse_having_a_limit(&books->draft, book, change);
        return STATUS_OK;
    }
    if (is_booked && entry->action >= CHANGE_GRANT)
        return STATUS_OK;
    if (!is_shift)
        return fail(error, "it set or cleared the limit of %s; set the budget as it should be",
                    holder->name);
    if (!is_booked)
        return bookkeeping_shift_limit(books, holder, change->rate.tres, minutes, error);
    if (bookkeeping_touch(books, holder, error) != STATUS_OK)
        return STATUS_FAILED;
    const struct rate posted = {book->tres, book->price, book->safety, change->rate.currency};
    const bool has_same_unit = rate_has_price(&change->rate) == rate_has_price(&posted);
    draft_deposit(&books->draft, POSTING_DEPOSIT, book,
                  rate_budget(has_same_unit ? &change->rate : &posted, ratio_whole(minutes)), "");
    return STATUS_OK;
}

enum status plan_opposite(struct books_inputs inputs, const struct journal_entry *entry,
                          struct plan **plan, struct error *error)
{
    struct bookkeeping books;
    struct reversal reversal = {0};
    enum status status = bookkeeping_begin(&books, inputs, CHANGE_UNDO, error);
    entry_each_posting_in_force(entry, collect, &reversal);
    for (size_t i = reversal.count; status == STATUS_OK && i-- > 0;)
        status = reverse_posting(&books, reversal.postings[i],
                                 i > 0 ? reversal.postings[i - 1] : NULL, error);

    for (size_t i = 0; i < entry->change_count && status == STATUS_OK; i++) {
        const struct change *change = &entry->changes[i];
        if (change->kind == WRITE_LIMIT && entry_change_outcome(entry, i) == OUTCOME_APPLIED)
            status = reverse_change(&books, entry, change,
                                    name_index_get(&reversal.holders, change->holder) != NO_INDEX,
                                    error);
    }
    bookkeeping_set_title(&books, "Undo entry %" PRIu64, entry->number);
    free(reversal.postings);
    name_index_free(&reversal.holders);
    return bookkeeping_end(&books, status, plan, error);
}
