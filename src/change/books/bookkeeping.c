#include "change/books/bookkeeping.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "money/books/calendar.h"
#include "money/books/summary.h"
#include "rules/permission.h"
#include "rules/usage.h"

static const struct books_evidence no_evidence;

/* A move shows in several books at once, so it is booked in all of them, whatever the plan. */
static void follow_moves(struct bookkeeping *books)
{
    for (size_t i = 0; i < books->snapshot->holder_count; i++) {
        const struct holder *holder = &books->snapshot->holders[i];
        const struct book *book = holder_book(holder);
        if (book_is_open(book) &&
            (books->falls[i].moved_minutes != 0 ||
             (*holder->parent_account && !text_equal(book->parent, holder->parent_account))))
            follow_shift(&books->draft, holder, books->falls[i].moved_minutes);
    }
}

/* After a lost entry, a book's money may not buy its limit. Slurm's figure is then the one to keep.
 */
static void follow_unexplained_limits(struct bookkeeping *books)
{
    for (size_t i = 0; i < books->snapshot->holder_count; i++) {
        const struct holder *holder = &books->snapshot->holders[i];
        const struct book *book = holder_book(holder);
        if (book_is_open(book) && book->limit_minutes != UNLIMITED &&
            ratio_compare(book_wanted_limit(book), ratio_whole(book->limit_minutes)) != 0)
            draft_note_limit(&books->draft, draft_book(&books->draft, holder), book->limit_minutes,
                             "");
    }
}

/* A later refund must know what factor a job was charged at, which Slurm does not record. */
static void note_usage_factors(struct bookkeeping *books)
{
    const struct snapshot *snapshot = books->snapshot;
    struct error unusable;
    for (size_t i = snapshot->holder_count;
         i-- > 0 && snapshot->holders[i].key.kind == HOLDER_QOS;) {
        const struct holder *qos = &snapshot->holders[i];
        const struct book *book = holder_book(qos);
        struct posting factor = posting_blank(POSTING_FACTOR, qos->name);
        factor.amount = ratio_from_double(usage_factor_of_qos(qos));
        if ((book_is_open(book) &&
             ratio_compare(ratio_from_double(book->usage_factor), factor.amount) == 0) ||
            follow_check_counter(snapshot, books->priced->config, qos, &unusable) != STATUS_OK)
            continue;
        if (!book_is_open(book))
            follow_open(&books->draft, qos);
        draft_post(&books->draft, factor);
        if (book_is_open(book) && !book->is_in_use && !books->falls[i].lost)
            follow_counter(&books->draft, qos);
    }
}

enum status bookkeeping_begin(struct bookkeeping *books, struct books_inputs inputs,
                              enum change_action action, struct error *error)
{
    const struct snapshot *snapshot = inputs.priced->snapshot;
    *books = (struct bookkeeping){
        .plan = plan_begin(inputs.priced, action),
        .draft = draft_begin(snapshot, inputs.priced->config),
        .priced = inputs.priced,
        .snapshot = snapshot,
        .evidence = inputs.evidence ? inputs.evidence : &no_evidence,
        .falls = falls_find(snapshot),
        .is_unsettled = memory_new(snapshot->holder_count + 1, sizeof(bool)),
        .live = live_index_new(snapshot),
        .zone = zone_enter(inputs.priced->config->timezone),
    };
    books->plan->title = "";
    if (*snapshot->cluster.books_problem)
        return fail(error, "the books cannot be read: %s", snapshot->cluster.books_problem);
    if (snapshot->cluster.is_journal_cut)
        return fail(
            error,
            "the journal %s lacks books that its index has, so it was cut, edited or moved "
            "aside; restore the journal, or delete %s.index to start afresh from what it has",
            inputs.priced->config->journal_path, inputs.priced->config->journal_path);

    const uint64_t lost = snapshot->cluster.lost_entry;
    if (lost && (action == CHANGE_REFUND || action == CHANGE_RECHARGE))
        return fail(error,
                    "entry %" PRIu64
                    " of the journal is damaged, and may have given these jobs back already; "
                    "budgettop doctor has the way on",
                    lost);

    books->draft.is_due = true;
    if (lost)
        plan_add_note(books->plan, LINE_WARNING,
                      "Entry %" PRIu64
                      " of the journal is damaged, so the books lack it; see budgettop doctor.",
                      lost);
    follow_unexplained_limits(books);
    follow_moves(books);
    note_usage_factors(books);
    books->draft.is_due = false;
    return STATUS_OK;
}

void bookkeeping_set_title(struct bookkeeping *books, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = memory_format_list(format, values);
    va_end(values);
    books->plan->title =
        arena_format(&books->plan->arena, "%s on %s", text, books->snapshot->cluster.name);
    free(text);
}

enum status bookkeeping_find(struct bookkeeping *books, const char *typed,
                             const struct holder **holder, struct error *error)
{
    if (snapshot_resolve_holder(books->snapshot, typed, holder, error) != STATUS_OK)
        return STATUS_FAILED;
    *holder = budget_holder_of(books->snapshot, *holder);
    return permission_check_limit(books->snapshot, *holder, error);
}

enum status bookkeeping_check_unchanged(const struct bookkeeping *books,
                                        const struct holder *holder, const struct rate *expected,
                                        struct error *error)
{
    const struct fall *fall = &books->falls[snapshot_position(books->snapshot, holder)];
    const struct book *book = holder_book(holder);
    if (fall->lost)
        return fail(error, FALLS_LOST_FORMAT, fall->lost->name);
    return book_is_open(book) ? follow_check_rate(book, expected, error) : STATUS_OK;
}

static struct usage_split split_of(const struct bookkeeping *books, const struct holder *holder)
{
    struct usage_split split = {books->evidence->late, 0};
    if (!split.late || !late_usage_since(split.late))
        return split;
    const struct balance balance = balance_of(books->priced, holder, NULL);
    uint64_t live_minutes = 0;
    if (ratio_to_count(live_used_minutes(books->live, &balance), ROUND_DOWN, &live_minutes))
        split.uncounted_minutes = live_minutes - balance.used_minutes;
    return split;
}

/* An edit of the limit comes first: one that stopped a grant by hand leaves it nothing to lapse. */
enum status bookkeeping_catch_up(struct bookkeeping *books, const struct holder *holder,
                                 struct error *error)
{
    struct draft *draft = &books->draft;
    const struct book *book = draft_book(draft, holder);
    const size_t first = draft->count;
    if (!book_is_open(book))
        book = follow_open(draft, holder);
    const uint64_t limit_minutes = holder_counter(holder, book->tres).limit_minutes;
    if (limit_minutes != book->limit_minutes &&
        books_evidence_confirms_limit(books->evidence, book))
        return fail(error, "slurmdbd has a new limit that slurmctld has not received; try again "
                           "in a minute, and if it stays so, restart slurmctld");
    if (limit_minutes != book->limit_minutes)
        draft_note_limit(draft, book, limit_minutes, books_evidence_actor(books->evidence, holder));
    if (follow_used_minutes(holder, book) < book->used_minutes)
        follow_counter(draft, holder);

    const int64_t event = book_next_event(book);
    if (event && event <= draft->now && books_evidence_is_shared(books->evidence, holder))
        return fail(error, "other clusters share its limit, so its grants neither start nor end");
    /* Sync must go on when the job records cannot be read, and then divides by time. */
    if (!books->evidence->late && books->plan->action != CHANGE_SYNC &&
        follow_used_minutes(holder, book) > book->used_minutes &&
        calendar_has_passed_a_date(draft, book))
        return fail(
            error, "its usage must be divided at a date that has passed; run budgettop sync first");
    const bool had_live_grant = book_totals(book).named[GRANT_LIVE] > 0;
    const bool is_news = draft->count > first || (event && event <= draft->now);
    calendar_catch_up(draft, holder, split_of(books, holder));
    if (had_live_grant && is_news && book->limit_minutes == UNLIMITED)
        plan_add_note(books->plan, LINE_WARNING,
                      "%s has lost its limit outside budgettop, so its grants stop no job; set its "
                      "budget again, or end them.",
                      budget_owner_of(books->snapshot, holder)->name);
    if (limit_minutes == UNLIMITED && book->limit_minutes != UNLIMITED &&
        bookkeeping_lowest_limit(books, holder, book->tres) == UNLIMITED)
        return fail(error, "its first limit would kill a job that has no time limit");
    bookkeeping_spare_jobs(books, holder, first);
    books->is_unsettled[snapshot_position(books->snapshot, holder)] = true;
    return STATUS_OK;
}

enum status bookkeeping_touch(struct bookkeeping *books, const struct holder *holder,
                              struct error *error)
{
    if (books->is_unsettled[snapshot_position(books->snapshot, holder)])
        return STATUS_OK;
    if (follow_check_counter(books->snapshot, books->priced->config, holder, error) != STATUS_OK)
        return STATUS_FAILED;

    struct draft *draft = &books->draft;
    const struct rate rate = config_rate(books->priced->config, books->snapshot, holder);
    draft->is_due = true;
    enum status status = bookkeeping_check_unchanged(books, holder, &rate, error);
    if (status == STATUS_OK && book_is_open(holder_book(holder)) &&
        !book_has_rate(holder_book(holder), &rate))
        follow_slurm(draft, holder, "");
    if (status == STATUS_OK)
        status = bookkeeping_catch_up(books, holder, error);
    draft->is_due = false;
    return status == STATUS_OK ? STATUS_OK : fail_within(error, "%s", holder->name);
}

static enum status limit_from(struct ratio minutes, const struct holder *holder, const char *tres,
                              uint64_t *limit_minutes, struct error *error)
{
    if (ratio_to_count(minutes, ROUND_DOWN, limit_minutes) && *limit_minutes <= LIMIT_MAX_MINUTES)
        return STATUS_OK;
    return fail(error, "%s would need a %s limit %s", holder->name, tres,
                ratio_sign(minutes) < 0 ? "below 0, which Slurm cannot hold"
                                        : "too large for Slurm to count up to");
}

enum status bookkeeping_shift_limit(struct bookkeeping *books, const struct holder *holder,
                                    const char *tres, wide_int minutes, struct error *error)
{
    const struct balance balance = balance_of(books->priced, holder, tres);
    uint64_t new_minutes = 0;
    if (minutes == 0 || balance.limit_state == LIMIT_NONE)
        return STATUS_OK;
    if (plan_check_balance(books->plan, &balance, error) != STATUS_OK ||
        limit_from(ratio_whole(balance.limit_minutes + minutes), holder, tres, &new_minutes,
                   error) != STATUS_OK)
        return STATUS_FAILED;
    return plan_add_limit(books->plan, &balance, new_minutes, error);
}

/* What is held back for running jobs must not go to new ones. */
static void settle_freeze(struct bookkeeping *books, const struct holder *holder)
{
    const struct book *book = draft_book(&books->draft, holder);
    const struct book_totals totals = book_totals(book);
    const bool is_frozen = holder->settings.max_jobs == 0;
    const bool needs_freeze = book->limit_minutes != UNLIMITED && ratio_sign(totals.excess) > 0 &&
                              ratio_compare(totals.left, ledger_value(book, ratio_whole(1))) < 0;
    const struct book *before = holder_book(holder);
    const bool was_safe =
        !book_is_open(before) || ratio_sign(book_totals(before).excess) == 0 || is_frozen;
    if (!needs_freeze && was_safe && ratio_sign(totals.excess) > 0 &&
        book->limit_minutes != UNLIMITED && (!is_frozen || book->freeze.is_by_sync))
        plan_add_note(books->plan, LINE_WARNING,
                      "New jobs of %s can spend what is held back for its running ones, which are "
                      "killed if that runs "
                      "out; budgettop freeze stops new jobs.",
                      budget_owner_of(books->snapshot, holder)->name);
    if (books->snapshot->cluster.writes_by_row) {
        if (needs_freeze != (book->freeze.since && book->freeze.is_by_sync) &&
            needs_freeze != is_frozen)
            plan_add_note(books->plan, LINE_WARNING,
                          "%s should be %sfrozen, which slurmrestd cannot do safely: run sync with "
                          "--source libslurm.",
                          holder->name, needs_freeze ? "" : "un");
        return;
    }
    books->draft.is_due = true;
    if (needs_freeze && !is_frozen)
        bookkeeping_freeze(books, holder);
    else if (book->freeze.since && (!is_frozen || (book->freeze.is_by_sync && !needs_freeze)))
        bookkeeping_thaw(books, holder);
    books->draft.is_due = false;
}

enum status bookkeeping_settle(struct bookkeeping *books, const struct holder *holder,
                               struct error *error)
{
    const struct book *book = draft_book(&books->draft, holder);
    uint64_t new_minutes = UNLIMITED;
    books->is_unsettled[snapshot_position(books->snapshot, holder)] = false;
    if (book->limit_minutes != UNLIMITED &&
        limit_from(book_wanted_limit(book), holder, book->tres, &new_minutes, error) != STATUS_OK)
        return STATUS_FAILED;

    if (new_minutes != holder_counter(holder, book->tres).limit_minutes) {
        const struct balance balance = balance_of(books->priced, holder, book->tres);
        const struct ratio budget =
            new_minutes == UNLIMITED ? RATIO_NONE : book_totals(book).budget;
        if (plan_add_budget(books->plan, &balance, new_minutes, budget, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    books->draft.is_due = true;
    draft_note_limit(&books->draft, book, new_minutes, "");
    books->draft.is_due = false;
    settle_freeze(books, holder);
    return STATUS_OK;
}

/* A limit that has no books is still converted at a new price. */
static void reprice_row(const struct plan *plan, const struct balance *balance, struct ratio price,
                        struct book_row *row)
{
    for (const struct change *change = plan->changes; change < plan->changes + plan->change_count;
         change++) {
        if (change->kind != WRITE_LIMIT || !text_equal(change->holder, row->holder) ||
            !text_equal(change->rate.tres, balance->rate.tres))
            continue;
        struct balance after = *balance;
        after.rate.price = row->rate.price = price;
        after.limit_minutes = change->new_minutes;
        row->after = (struct book_figures){balance_budget(&after), balance_spent(&after),
                                           balance_left(&after), after.limit_minutes};
    }
}

static void add_book_row(struct bookkeeping *books, const struct posting_summary *summary)
{
    const struct holder *holder = snapshot_find_holder(books->snapshot, summary->holder);
    const struct balance balance = balance_of(books->priced, holder, NULL);
    const struct book *book = draft_book(&books->draft, holder);
    struct book_row row = {.holder = summary->holder, .text = summary->text, .rate = balance.rate};
    row.before = (struct book_figures){balance_budget(&balance), balance_spent(&balance),
                                       balance_left(&balance), balance.limit_minutes};
    row.after = row.before;
    if (book_is_open(book) && book->limit_minutes != UNLIMITED &&
        book->used_minutes == balance.used_minutes) {
        const struct book_totals totals = book_totals(book);
        const wide_int left_minutes = (wide_int)book->limit_minutes - book->used_minutes;
        row.rate.price = book->price;
        row.after = (struct book_figures){totals.budget, totals.spent,
                                          ledger_value(book, ratio_whole(left_minutes)),
                                          book->limit_minutes};
    } else if (book_is_open(book) && book->limit_minutes == UNLIMITED) {
        row.after =
            (struct book_figures){RATIO_NONE, book_totals(book).spent, RATIO_NONE, UNLIMITED};
    } else if (!book_is_open(book) && book && book->has_posted_price) {
        reprice_row(books->plan, &balance, book->price, &row);
    }
    *APPEND(books->plan->book_rows, books->plan->book_row_count) = row;
}

/* A command that finds all as asked leaves what is due to sync. */
static bool has_news(const struct bookkeeping *books)
{
    for (size_t i = 0; i < books->draft.count; i++) {
        if (!books->draft.postings[i].is_due)
            return true;
    }
    return books->plan->action == CHANGE_SYNC || books->plan->action == CHANGE_UNDO;
}

static void copy_postings_to_plan(struct bookkeeping *books)
{
    struct plan *plan = books->plan;
    for (size_t i = 0; i < books->draft.count; i++)
        plan_add_posting(plan, books->draft.postings[i]);

    struct posting_summaries summaries =
        postings_summarise((struct posting_list){plan->postings, plan->posting_count}, plan->config,
                           books->snapshot, &plan->arena);
    for (size_t i = 0; i < summaries.count; i++)
        add_book_row(books, &summaries.items[i]);
    posting_summaries_free(&summaries);
}

/* Sync and an import treat each row by itself, so a rerun finishes one that stopped half way. */
static enum status check_source_can_write(const struct plan *plan, struct error *error)
{
    if (!plan->snapshot->cluster.writes_by_row || plan->change_count <= 1 ||
        plan->action == CHANGE_SYNC || plan->action == CHANGE_GRANT)
        return STATUS_OK;
    return fail(error,
                "this %s changes %zu limits, all or none, which slurmrestd cannot promise; use "
                "--source libslurm",
                change_action_word(plan->action), plan->change_count);
}

enum status bookkeeping_end(struct bookkeeping *books, enum status status, struct plan **plan,
                            struct error *error)
{
    for (size_t i = 0; i < books->snapshot->holder_count && status == STATUS_OK; i++) {
        if (books->is_unsettled[i])
            status = bookkeeping_settle(books, &books->snapshot->holders[i], error);
    }
    if (status == STATUS_OK && has_news(books))
        copy_postings_to_plan(books);
    else
        books->plan->change_count = 0;
    if (status == STATUS_OK)
        status = check_source_can_write(books->plan, error);

    zone_leave(books->zone);
    live_index_free(books->live);
    free(books->is_unsettled);
    free(books->falls);
    draft_free(&books->draft);
    return plan_end(books->plan, status, plan);
}
