#include "change/books/follow_plan.h"

#include <stdlib.h>

#include "base/counts.h"
#include "money/books/calendar.h"
#include "money/books/falls.h"
#include "money/books/follow.h"

static uint64_t last_entry(const struct snapshot *snapshot, const char *name)
{
    const struct holder *holder = snapshot_find_holder(snapshot, name);
    return holder && holder_book(holder) ? holder_book(holder)->entry : 0;
}

enum status follow_plan_check_books(const struct plan *plan, const struct snapshot *fresh,
                                    struct error *error)
{
    for (size_t i = 0; i < plan->posting_count; i++) {
        const char *name = plan->postings[i].holder;
        if (plan->postings[i].kind != POSTING_MONTH &&
            last_entry(plan->snapshot, name) != last_entry(fresh, name))
            return fail(error, "the books of %s have changed", name);
    }
    for (size_t i = 0; i < plan->change_count && plan->action != CHANGE_RAISE &&
                       plan->action != CHANGE_LOWER && plan->action != CHANGE_MOVE;
         i++) {
        const struct change *change = &plan->changes[i];
        const struct holder *holder = snapshot_find_holder(fresh, change->holder);
        const struct book *book = holder ? holder_book(holder) : NULL;
        if (change->kind == WRITE_LIMIT && book && book->is_in_use &&
            last_entry(plan->snapshot, change->holder) != book->entry)
            return fail(error, "the books of %s have changed", change->holder);
    }
    return STATUS_OK;
}

/* A reading would settle these without anyone being told, so they are left for sync. */
static bool has_open_question(const struct draft *draft, const struct fall *falls,
                              const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    const struct fall *fall = &falls[snapshot_position(draft->snapshot, holder)];
    const struct rate rate = config_rate(draft->config, draft->snapshot, holder);
    struct error cause;
    return fall->lost || fall->moved_minutes != 0 || !book_has_rate(book, &rate) ||
           follow_check_counter(draft->snapshot, draft->config, holder, &cause) != STATUS_OK;
}

/* Books only the difference, so that whatever else has happened is still there for sync to find. */
static void follow_difference(struct draft *draft, const struct book *book,
                              const struct change *change)
{
    const wide_int minutes = (wide_int)change->new_minutes - change->old_minutes;
    if (book->limit_minutes == UNLIMITED || change->old_minutes == UNLIMITED ||
        change->new_minutes == UNLIMITED || book->limit_minutes + minutes < 0 ||
        book->limit_minutes + minutes > LIMIT_MAX_MINUTES)
        return;
    draft_deposit(draft, POSTING_DEPOSIT, book,
                  ratio_divide(ledger_value(book, ratio_whole(minutes)), book->safety), "");
    draft_note_limit(draft, book, (uint64_t)(book->limit_minutes + minutes), "");
}

static struct ratio deposit_of(const struct plan *plan, const struct book *book,
                               const struct change *change)
{
    const struct ratio budget = book_totals(book).budget;
    if (change->new_minutes == UNLIMITED)
        return ratio_negate(budget);
    if (ratio_is_valid(change->new_budget) &&
        (plan->action == CHANGE_SET || plan->action == CHANGE_APPLY))
        return ratio_subtract(change->new_budget, budget);
    const struct ratio minutes =
        ratio_subtract(ratio_whole(change->new_minutes), book_wanted_limit(book));
    return ratio_divide(ledger_value(book, minutes), book->safety);
}

static void follow_limit(struct draft *draft, const struct plan *plan, const struct fall *falls,
                         struct change *change)
{
    const struct holder *holder = snapshot_find_holder(draft->snapshot, change->holder);
    const struct book *book = draft_book(draft, holder);
    if (!book_is_open(book) || !text_equal(book->tres, change->rate.tres))
        return;
    const bool was_edited = change->old_minutes != book->limit_minutes &&
                            change->old_minutes != UNLIMITED && book->limit_minutes != UNLIMITED;
    if (was_edited || has_open_question(draft, falls, holder)) {
        follow_difference(draft, book, change);
        return;
    }

    /* Past a date, the usage has to be split there, which is for sync too. */
    draft->is_due = true;
    if (!calendar_has_passed_a_date(draft, book))
        follow_counter(draft, holder);
    draft_note_limit(draft, book, change->old_minutes, "");
    draft->is_due = false;
    const struct ratio old_budget = book_totals(book).budget;
    draft_deposit(draft, POSTING_DEPOSIT, book, deposit_of(plan, book, change), "");
    draft->is_due = true;
    draft_note_limit(draft, book, change->new_minutes, "");
    draft->is_due = false;
    if (book->is_in_use && change->old_minutes != UNLIMITED)
        change->old_budget = old_budget;
    if (book->is_in_use && change->new_minutes != UNLIMITED)
        change->new_budget = book_totals(book).budget;
}

/* A reset in the journal is no fall: each counter that it lowers is read, and then moved. */
static void follow_resets(struct draft *draft, const struct plan *plan, const struct fall *falls)
{
    const struct snapshot *snapshot = draft->snapshot;
    draft->is_due = true;
    for (size_t position = 0; position < snapshot->holder_count; position++) {
        const struct holder *holder = &snapshot->holders[position];
        const struct book *book = holder_book(holder);
        if (!book_is_open(book))
            continue;
        const uint64_t used_seconds = holder_counter(holder, book->tres).used_seconds;
        uint64_t kept_seconds = used_seconds;
        for (size_t i = 0; i < plan->change_count; i++) {
            if (plan->changes[i].kind != WRITE_USAGE_RESET)
                continue;
            const struct holder *top = snapshot_find_holder(snapshot, plan->changes[i].holder);
            if (snapshot_is_within(snapshot, holder, top))
                kept_seconds = 0;
            else if (snapshot_is_within(snapshot, top, holder))
                kept_seconds -= smaller(kept_seconds, holder_counter(top, book->tres).used_seconds);
        }
        if (kept_seconds == used_seconds || falls[position].lost)
            continue;
        follow_counter(draft, holder);
        follow_shift(draft, holder, (wide_int)(kept_seconds / 60) - used_seconds / 60);
    }
    draft->is_due = false;
}

static bool has_open_book(const struct snapshot *snapshot, const struct change *change)
{
    const struct holder *holder = snapshot_find_holder(snapshot, change->holder);
    return change->kind == WRITE_LIMIT && holder && book_is_open(holder_book(holder));
}

struct draft follow_plan(struct plan *plan, const struct snapshot *fresh)
{
    struct draft draft = draft_begin(fresh, plan->config);
    struct fall *falls = NULL;
    if (fresh->cluster.is_journal_cut)
        return draft;
    for (size_t i = 0; i < plan->change_count; i++) {
        if (!has_open_book(fresh, &plan->changes[i]))
            continue;
        falls = falls ? falls : falls_find(fresh);
        follow_limit(&draft, plan, falls, &plan->changes[i]);
    }
    if (plan_resets_usage(plan)) {
        falls = falls ? falls : falls_find(fresh);
        follow_resets(&draft, plan, falls);
    }
    free(falls);
    return draft;
}
