/* Keeps a limit that the books lower from killing a running job. */
#include "base/counts.h"
#include "change/books/bookkeeping.h"
#include "rules/enforcement/enforcement.h"

/* A job that is charged nothing can still be killed at a spent limit, and a masked one cannot. */
static bool can_kill_a_job(const struct snapshot *snapshot, const struct holder *holder,
                           const char *tres)
{
    for (const struct job *job = snapshot->jobs; job < snapshot->jobs + snapshot->job_count;
         job++) {
        if (job->phase == PHASE_PENDING || !snapshot_job_counts_for(snapshot, job, holder))
            continue;
        for (struct limit_walk walk = limit_walk_of(snapshot, job); limit_walk_next(&walk);) {
            if (walk.limit.holder == holder && text_equal(walk.limit.counter.tres, tres) &&
                enforcement_can_kill(snapshot, &walk.limit))
                return true;
        }
    }
    return false;
}

uint64_t bookkeeping_lowest_limit(const struct bookkeeping *books, const struct holder *holder,
                                  const char *tres)
{
    if (policy_enforcement(&books->snapshot->policy) == ENFORCEMENT_HOLDS)
        return 0;
    const struct balance balance = balance_of(books->priced, holder, tres);
    if (!balance.jobs_known)
        return balance.limit_minutes;
    if ((balance.running_jobs == 0 && !(balance.burn_per_minute > 0)) ||
        (balance.limit_state == LIMIT_SET && !can_kill_a_job(books->snapshot, holder, tres)))
        return 0;
    return smaller(balance.limit_minutes,
                   effect_lowest_safe_minutes(books->snapshot, holder, tres));
}

/* Puts back the latest lapses first. What no grant lost, as at a new price, is a loan of no grant.
 */
static void hold_back(struct draft *draft, const struct book *book, size_t first,
                      struct ratio needed)
{
    for (size_t i = draft->count; i-- > first && ratio_sign(needed) > 0;) {
        const struct posting lapse = draft->postings[i];
        if (lapse.kind != POSTING_LAPSE || ratio_sign(lapse.amount) <= 0 ||
            !text_equal(lapse.holder, book->holder))
            continue;
        const struct ratio part = ratio_smaller(needed, lapse.amount);
        draft_post_amount(draft, POSTING_LAPSE, book, book_find_grant(book, lapse.grant),
                          ratio_negate(part));
        needed = ratio_subtract(needed, part);
    }
    draft_post_amount(draft, POSTING_LAPSE, book, book->grants.items, ratio_negate(needed));
}

static void lapse_excess(struct draft *draft, const struct book *book, struct ratio spare)
{
    for (size_t i = 0; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        const struct ratio part = ratio_smaller(spare, grant->excess);
        draft_post_amount(draft, POSTING_LAPSE, book, grant, part);
        spare = ratio_subtract(spare, part);
    }
}

void bookkeeping_spare_jobs(struct bookkeeping *books, const struct holder *holder, size_t first)
{
    struct draft *draft = &books->draft;
    const struct book *book = draft_book(draft, holder);
    const struct ratio wanted = book_wanted_limit(book);
    const struct ratio excess = book_totals(book).excess;
    const uint64_t present = holder_counter(holder, book->tres).limit_minutes;
    if (book->limit_minutes == UNLIMITED ||
        (ratio_sign(excess) == 0 && ratio_compare(wanted, ratio_whole(present)) >= 0))
        return;

    const uint64_t lowest = bookkeeping_lowest_limit(books, holder, book->tres);
    const struct ratio spare = ledger_value(book, ratio_subtract(wanted, ratio_whole(lowest)));
    if (ratio_sign(spare) >= 0)
        lapse_excess(draft, book, lowest == 0 ? excess : spare);
    else if (lowest > 0)
        hold_back(draft, book, first, ratio_negate(spare));
    if (ratio_sign(book_wanted_limit(book)) < 0)
        draft_post_amount(draft, POSTING_CORRECTION, book, book->grants.items,
                          ratio_negate(ledger_value(book, book_wanted_limit(book))));
}
