/* The plan that does what is due: it starts, renews, ends and reprices, and takes readings. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "change/books/bookkeeping.h"
#include "money/books/calendar.h"
#include "rules/qos_budget.h"

#define MOST_WARNINGS 10

struct sync {
    struct bookkeeping books;
    enum sync_mode mode;
    const bool *is_deadly; /* by holder: an earlier try found that its change would kill a job */
    bool is_first_today;
    size_t bookable_count;
    size_t left_alone_count;
    struct error why_no_books; /* of the first holder that can keep none */
};

static void leave_alone(struct sync *sync, const struct holder *holder, const struct error *cause)
{
    if (++sync->left_alone_count <= MOST_WARNINGS)
        plan_add_note(sync->books.plan, LINE_WARNING, "%s is left alone: %s.", holder->name,
                      cause->message);
}

/* Only the counter is moved, so the money stays what it was, and the limit follows it down. */
static void restore_balance(struct sync *sync, const struct holder *holder, uint64_t lost_minutes)
{
    struct draft *draft = &sync->books.draft;
    const struct book *book = draft_book(draft, holder);
    struct posting counter = posting_blank(POSTING_COUNTER, holder->name);
    counter.used_minutes = smaller(follow_used_minutes(holder, book),
                                   book->used_minutes - smaller(lost_minutes, book->used_minutes));
    counter.text = holder->parent_account;
    draft->is_due = false;
    draft_post(draft, counter);
    draft->is_due = true;
}

static enum status settle_doubts(struct sync *sync, const struct holder *holder,
                                 const struct rate *due, struct error *error)
{
    struct bookkeeping *books = &sync->books;
    struct draft *draft = &books->draft;
    const struct book *book = draft_book(draft, holder);
    const struct fall *fall = &books->falls[snapshot_position(books->snapshot, holder)];
    const char *actor = books_evidence_actor(books->evidence, holder);
    const struct rate rate = config_rate(draft->config, books->snapshot, holder);
    if (!book_is_open(book))
        return STATUS_OK;

    /* A dated line converts from the posted price, whatever the plain one has become. */
    struct rate expected = rate;
    if (due && ratio_is_valid(book->price))
        expected = (struct rate){due->tres, book->price, due->safety, due->currency};
    if (sync->mode == SYNC_USUAL &&
        bookkeeping_check_unchanged(books, holder, &expected, error) != STATUS_OK)
        return STATUS_FAILED;
    if (sync->mode == SYNC_RESTORE && follow_check_rate(book, &expected, error) != STATUS_OK)
        return STATUS_FAILED;

    if (fall->lost) {
        draft_note_limit(draft, book, holder_counter(holder, book->tres).limit_minutes, actor);
        if (sync->mode == SYNC_RESTORE)
            restore_balance(sync, holder, fall->lost_minutes);
        else
            follow_shift(draft, holder, -(wide_int)fall->lost_minutes);
    }
    if (!book_has_rate(book, &expected))
        follow_slurm(draft, holder, actor);
    return STATUS_OK;
}

/*
 * Whether a new price leaves the limit as it is. Each cluster would convert it once more, if it is
 * a QOS's that others share or that no cluster offers. While that is not known, the price waits.
 */
static enum status check_keeps_limit(struct sync *sync, const struct holder *holder,
                                     bool *keeps_limit, struct error *error)
{
    const struct bookkeeping *books = &sync->books;
    *keeps_limit = false;
    if (holder->key.kind != HOLDER_QOS || !holder_has_limit(holder))
        return STATUS_OK;
    struct error unknown;
    const bool is_known =
        books_evidence_check_sharing(books->evidence, holder, &unknown) == STATUS_OK;
    if (!is_known && sync->mode != SYNC_ACCEPT)
        return fail(error,
                    "%s, so its new price waits; sync --accept would post it and keep the limit",
                    unknown.message);
    *keeps_limit = !is_known || books_evidence_is_shared(books->evidence, holder) ||
                   (books_evidence_has_other_clusters(books->evidence) &&
                    !qos_is_offered(books->snapshot, holder));
    if (*keeps_limit)
        plan_add_note(books->plan, LINE_WARNING,
                      "%s keeps its limit, which is the same on all clusters, so the new price "
                      "changes what it is worth.",
                      holder->name);
    return STATUS_OK;
}

static void post_price(struct sync *sync, const struct holder *holder, const struct rate *rate,
                       uint32_t price_from, bool keeps_limit)
{
    struct draft *draft = &sync->books.draft;
    const struct book *book = draft_book(draft, holder);
    const size_t first = draft->count;
    const bool is_first_price = !ratio_is_valid(book->price);
    draft_post_rate(draft, is_first_price && !book->is_in_use ? POSTING_OPEN : POSTING_PRICE,
                    holder, rate, price_from);
    if (is_first_price || keeps_limit)
        draft_note_limit(draft, book, holder_counter(holder, book->tres).limit_minutes, "");
    if (!keeps_limit)
        bookkeeping_spare_jobs(&sync->books, holder, first);
}

static enum status sync_book(struct sync *sync, const struct holder *holder, struct error *error)
{
    struct bookkeeping *books = &sync->books;
    struct rate due;
    uint32_t price_from = 0;
    const bool has_new_price = calendar_due_rate(books->snapshot, books->priced->config, holder,
                                                 books->priced->today, &due, &price_from);
    bool keeps_limit = false;
    if (settle_doubts(sync, holder, has_new_price ? &due : NULL, error) != STATUS_OK ||
        bookkeeping_catch_up(books, holder, error) != STATUS_OK ||
        (has_new_price && check_keeps_limit(sync, holder, &keeps_limit, error) != STATUS_OK))
        return STATUS_FAILED;
    if (has_new_price)
        post_price(sync, holder, &due, price_from, keeps_limit);
    return bookkeeping_settle(books, holder, error);
}

/* Such a limit is spent again and again, so a new price keeps its budget, and not what is left. */
static enum status reprice_without_books(struct sync *sync, const struct holder *holder,
                                         struct error *error)
{
    struct bookkeeping *books = &sync->books;
    const struct balance balance = balance_of(books->priced, holder, NULL);
    struct rate due;
    uint32_t price_from = 0;
    if (!calendar_due_rate(books->snapshot, books->priced->config, holder, books->priced->today,
                           &due, &price_from))
        return STATUS_OK;
    if (book_is_open(holder_book(holder)))
        return fail(error, "its books are open, but its counter no longer keeps them");

    bool keeps_limit = false;
    if (check_keeps_limit(sync, holder, &keeps_limit, error) != STATUS_OK)
        return STATUS_FAILED;
    uint64_t minutes = balance.limit_minutes;
    if (!keeps_limit && balance.limit_state == LIMIT_SET && rate_has_price(&balance.rate)) {
        const struct ratio scale = ratio_divide(balance.rate.price, due.price);
        if (!ratio_to_count(ratio_multiply(ratio_whole(minutes), scale), ROUND_DOWN, &minutes) ||
            minutes > LIMIT_MAX_MINUTES ||
            minutes < bookkeeping_lowest_limit(books, holder, due.tres))
            return fail(error, "its running jobs need its limit, so its new price must wait");
        if (minutes != balance.limit_minutes &&
            plan_add_budget(books->plan, &balance, minutes, change_budget(&due, minutes), error) !=
                STATUS_OK)
            return STATUS_FAILED;
    }
    draft_post_rate(&books->draft, POSTING_PRICE, holder, &due, price_from);
    return STATUS_OK;
}

/* Else it would take the new price of the account above it, with its limit not converted. */
static void pin_price(struct sync *sync, const struct holder *holder)
{
    const struct config *config = sync->books.priced->config;
    const struct snapshot *snapshot = sync->books.snapshot;
    const struct rate rate = config_rate(config, snapshot, holder);
    if (config->has_dated_prices && !(holder_book(holder) && holder_book(holder)->has_posted_price))
        draft_post_rate(&sync->books.draft, POSTING_PRICE, holder, &rate,
                        config_posted_price_day(config, snapshot, holder));
}

/* Postings can be taken back here because no holder is looked at twice. */
static void sync_holder(struct sync *sync, const struct holder *holder)
{
    struct bookkeeping *books = &sync->books;
    struct draft *draft = &books->draft;
    const size_t first_posting = draft->count;
    const size_t first_change = books->plan->change_count;
    struct error problem;
    enum status status =
        follow_check_counter(books->snapshot, books->priced->config, holder, &problem);

    draft->is_due = true;
    if (sync->is_deadly[snapshot_position(books->snapshot, holder)]) {
        sync->bookable_count++;
        status = fail(&problem, "its new limit could kill a job");
    } else if (status == STATUS_OK) {
        sync->bookable_count++;
        status = sync_book(sync, holder, &problem);
    } else if (!book_is_open(holder_book(holder)) || !holder_book(holder)->is_in_use) {
        if (!*sync->why_no_books.message && holder_has_limit(holder))
            sync->why_no_books = problem;
        status = reprice_without_books(sync, holder, &problem);
    }

    /* Each cluster's books would set it by their own counter, and so stop the others' jobs. */
    if (status == STATUS_OK && books->plan->change_count > first_change &&
        books_evidence_is_shared(books->evidence, holder))
        status = fail(&problem, "other clusters share its limit, so sync does not change it");
    if (status == STATUS_OK && books->plan->change_count > first_change)
        status = books_evidence_check_sharing(books->evidence, holder, &problem);

    const struct posting *added = draft->postings + first_posting;
    if (status != STATUS_OK) {
        draft->count = first_posting;
        books->plan->change_count = first_change;
        books->is_unsettled[snapshot_position(books->snapshot, holder)] = false;
        leave_alone(sync, holder, &problem);
        pin_price(sync, holder);
    } else if (!sync->is_first_today && draft->count == first_posting + 1 &&
               added->kind == POSTING_READING && !added->is_estimate) {
        draft->count = first_posting;
    }
}

static enum status sync_all(struct sync *sync, struct error *error)
{
    struct bookkeeping *books = &sync->books;
    const struct snapshot *snapshot = books->snapshot;
    const struct holder *root = snapshot_find_holder(snapshot, "root");
    const enum role role = snapshot->viewer.role;
    if (role == ROLE_USER || role == ROLE_COORDINATOR || !root)
        return fail(error, "%s may not sync: that takes an operator or an administrator",
                    snapshot->viewer.user);
    if (!snapshot->policy.is_known)
        return follow_check_counter(snapshot, books->priced->config, root, error);

    sync->is_first_today = books_synced_at(snapshot) < date_midnight(books->draft.now, 0);
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (holder->key.kind == HOLDER_ACCOUNT || holder_has_limit(holder) ||
            book_is_open(holder_book(holder)))
            sync_holder(sync, holder);
    }
    if (sync->bookable_count == 0 && !books->priced->config->has_dated_prices) {
        *error = sync->why_no_books;
        return *error->message ? STATUS_FAILED
                               : follow_check_counter(snapshot, books->priced->config, root, error);
    }

    if (sync->left_alone_count > MOST_WARNINGS)
        plan_add_note(books->plan, LINE_WARNING, "%zu more are left alone.",
                      sync->left_alone_count - MOST_WARNINGS);
    books->draft.is_due = true;
    if (sync->is_first_today)
        draft_post(&books->draft, posting_blank(POSTING_SYNC, root->name));
    return STATUS_OK;
}

/* Marks the holders whose limits make the plan deadly. False if there is no new one. */
static bool mark_deadly(const struct plan *plan, bool *is_deadly)
{
    bool has_new = false;
    for (size_t i = 0; i < plan->effect.job_count; i++) {
        const struct job_effect *effect = &plan->effect.jobs[i];
        bool *mark = &is_deadly[snapshot_position(plan->snapshot, effect->holder)];
        if (effect_kind_is_deadly(effect->kind) && !*mark)
            has_new = *mark = true;
    }
    return has_new;
}

/*
 * Each limit is kept at what its own jobs need. Should the plan as a whole still kill one, that
 * budget waits, and the others are not held up.
 */
enum status plan_sync(struct books_inputs inputs, enum sync_mode mode, struct plan **plan,
                      struct error *error)
{
    bool *is_deadly = memory_new(inputs.priced->snapshot->holder_count + 1, sizeof *is_deadly);
    enum status status = STATUS_OK;
    for (*plan = NULL; status == STATUS_OK && !*plan;) {
        struct sync sync = {.mode = mode, .is_deadly = is_deadly};
        status = bookkeeping_begin(&sync.books, inputs, CHANGE_SYNC, error);
        if (status == STATUS_OK)
            status = sync_all(&sync, error);
        bookkeeping_set_title(&sync.books, "Sync as of %.16s",
                              date_time_text(sync.books.draft.now).text);
        status = bookkeeping_end(&sync.books, status, plan, error);
        if (status != STATUS_OK || !effect_is_deadly(&(*plan)->effect))
            break;
        if (!mark_deadly(*plan, is_deadly))
            status =
                fail(error, "sync cannot be sure that it would kill no job, so it does nothing");
        plan_free(*plan);
        *plan = NULL;
    }
    free(is_deadly);
    return status;
}
