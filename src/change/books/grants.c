/* The plans that add, import, change and end grants. */
#include "change/books/bookkeeping.h"
#include "change/books/terms.h"
#include "change/import/apply.h"
#include "money/books/calendar.h"

static enum status find_book(struct bookkeeping *books, const char *typed,
                             const struct holder **holder, struct error *error)
{
    if (bookkeeping_find(books, typed, holder, error) != STATUS_OK ||
        books_evidence_check_sharing(books->evidence, *holder, error) != STATUS_OK)
        return STATUS_FAILED;
    if (books_evidence_is_shared(books->evidence, *holder))
        return fail(
            error,
            "other clusters use %s too, and each could spend all of a grant; take it from their "
            "associations and partitions, or give each a QOS of its own (budgettop nodecay)",
            (*holder)->name);
    return bookkeeping_touch(books, *holder, error);
}

static const char *owner_name(const struct bookkeeping *books, const struct holder *holder)
{
    return budget_owner_of(books->snapshot, holder)->name;
}

static void post_terms(struct draft *draft, const struct book *book, enum posting_kind kind,
                       const char *name, const struct grant_terms *terms, struct period period,
                       const char *email)
{
    struct posting posting = posting_blank(kind, book->holder);
    posting.grant = name;
    posting.terms = *terms;
    posting.period_starts = period.starts;
    posting.period_ends = period.ends;
    posting.text = email ? email : "";
    draft_post(draft, posting);
}

static enum status check_not_past(const struct grant_terms *terms, int64_t now, struct error *error)
{
    if (terms->ends && terms->ends <= now)
        return fail(error, "its end, %s, has passed", grant_end_text(terms->ends).text);
    if (terms->ends && terms->ends <= terms->starts)
        return fail(error, "it would end before it starts, %s",
                    grant_start_text(terms->starts).text);
    return STATUS_OK;
}

/* Anything backdated is posted today: an allowance begins with the period that holds now. */
static enum status add_grant(struct bookkeeping *books, const struct holder *holder,
                             const struct grant_request *request, struct error *error)
{
    struct draft *draft = &books->draft;
    const struct book *book = draft_book(draft, holder);
    const struct rate rate = config_rate(draft->config, books->snapshot, holder);
    struct grant_terms terms = ((const struct grant *)schema_grant.blank)->terms;
    if (terms_check_name(request->name, error) != STATUS_OK ||
        terms_apply_request(request, &rate, draft->now, &terms, error) != STATUS_OK ||
        check_not_past(&terms, draft->now, error) != STATUS_OK)
        return STATUS_FAILED;

    const struct period period = grant_period_at(&terms, draft->now);
    post_terms(draft, book, POSTING_TERMS, request->name, &terms, period, request->email);
    if (terms.starts <= draft->now)
        calendar_start(draft, book, request->name, period, draft->now);
    return STATUS_OK;
}

static void note_new_grant(struct bookkeeping *books, const struct holder *holder, const char *name)
{
    const struct book *book = draft_book(&books->draft, holder);
    const struct grant *grant = book_find_grant(book, name);
    const struct balance balance = balance_of(books->priced, holder, NULL);
    if (book->limit_minutes == UNLIMITED)
        plan_add_note(books->plan, LINE_WARNING,
                      "Until it starts, %s has no limit. To hold its jobs, set its budget to 0.",
                      holder->name);
    const struct holder *masking = balance.masked_by ? balance.masked_by : balance.budget_in;
    if (masking)
        plan_add_note(books->plan, LINE_WARNING, "This limit stops no job: that of %s masks it.",
                      masking->name);
    if (ratio_sign(grant->spent) > 0)
        plan_add_note(books->plan, LINE_WARNING, "It first pays an overdraft of %s.",
                      rate_text(&balance.rate, grant->spent).text);

    if (grant_next_event(grant) && books_synced_at(books->snapshot) == 0)
        plan_add_note(books->plan, LINE_WARNING,
                      "Its dates take effect when budgettop sync runs, which it never has: switch "
                      "on budgettop-sync.timer.");
}

enum status plan_grant_add(struct books_inputs inputs, const struct grant_request *request,
                           struct plan **plan, struct error *error)
{
    struct bookkeeping books;
    const struct holder *holder = NULL;
    if (bookkeeping_begin(&books, inputs, CHANGE_GRANT, error) != STATUS_OK ||
        terms_check_name(request->name, error) != STATUS_OK ||
        find_book(&books, request->holder, &holder, error) != STATUS_OK)
        return bookkeeping_end(&books, STATUS_FAILED, plan, error);

    enum status status = STATUS_OK;
    if (book_find_grant(holder_book(holder), request->name))
        status = fail(error,
                      "%s already has a grant called %s: choose another name, or use grant "
                      "change",
                      owner_name(&books, holder), request->name);
    else
        status = add_grant(&books, holder, request, error);
    if (status == STATUS_OK)
        note_new_grant(&books, holder, request->name);
    bookkeeping_set_title(&books, "Add a grant to %s", owner_name(&books, holder));
    return bookkeeping_end(&books, status, plan, error);
}

/* A grant that was changed since its import no longer matches its row, and is passed over too. */
static enum status pass_over_row(struct bookkeeping *books, const struct holder *holder,
                                 const struct grant *grant, const struct grant_request *request,
                                 struct error *error)
{
    const struct rate rate = config_rate(books->priced->config, books->snapshot, holder);
    struct grant_terms terms = ((const struct grant *)schema_grant.blank)->terms;
    terms.starts = grant->terms.starts;
    if (terms_apply_request(request, &rate, books->draft.now, &terms, error) != STATUS_OK)
        return STATUS_FAILED;
    books->plan->unchanged_count++;
    if (!*grant->terms.code &&
        text_equal(terms.code, config_contact(books->priced->config, books->snapshot, holder).code))
        terms.code = "";
    if (ratio_compare(terms.amount, grant_amount(grant)) == 0)
        terms.amount = grant->terms.amount;
    if (terms_equal(&terms, &grant->terms))
        return STATUS_OK;
    if (grant->was_changed || grant->state == GRANT_ENDED) {
        plan_add_note(books->plan, LINE_WARNING, "%s of %s has changed or ended, and stays so.",
                      grant->name, holder->name);
        return STATUS_OK;
    }
    struct buffer text = {0};
    grant_terms_describe(&grant->terms, &rate, &text);
    error_format(error, "%s already has %s, on other terms (%s); use grant change", holder->name,
                 grant->name, buffer_text(&text));
    buffer_free(&text);
    return STATUS_FAILED;
}

static const char *cell_if_any(const char *cell)
{
    return *cell ? cell : NULL;
}

static enum status import_row(struct bookkeeping *books, const struct budget_file *file,
                              const struct budget_row *row, struct name_index *lines,
                              struct error *error)
{
    struct arena *arena = &books->draft.arena;
    const struct holder *holder = NULL;
    struct grant_request request = {
        row->holder,
        row->grant,
        NULL,
        cell_if_any(row->starts),
        cell_if_any(row->ends),
        cell_if_any(row->every),
        cell_if_any(row->carry),
        cell_if_any(row->code),
        cell_if_any(row->email),
    };
    if (budget_row_is_total(books->snapshot, file, row))
        return STATUS_OK;
    if (budget_row_check_cluster(row, books->snapshot, error) != STATUS_OK ||
        terms_check_name(request.name, error) != STATUS_OK ||
        find_book(books, row->holder, &holder, error) != STATUS_OK ||
        budget_row_amount(file, row, draft_book(&books->draft, holder)->tres, arena,
                          &request.amount, error) != STATUS_OK)
        return STATUS_FAILED;

    char *key = text_lower((char *)arena_format(arena, "%s\n%s", holder->name, request.name));
    if (name_index_get(lines, key) != NO_INDEX)
        return fail(error, "line %d has a grant of %s with the same name",
                    name_index_get(lines, key), holder->name);
    name_index_put(lines, key, (int32_t)row->line);

    const struct grant *known = book_find_grant(holder_book(holder), request.name);
    return known ? pass_over_row(books, holder, known, &request, error)
                 : add_grant(books, holder, &request, error);
}

enum status plan_grant_import(struct books_inputs inputs, const struct budget_file *file,
                              struct plan **plan, struct error *error)
{
    struct bookkeeping books;
    struct name_index lines = {0};
    enum status status = bookkeeping_begin(&books, inputs, CHANGE_GRANT, error);
    for (size_t i = 0; i < file->count && status == STATUS_OK; i++) {
        if (import_row(&books, file, &file->rows[i], &lines, error) != STATUS_OK)
            status = fail_within(error, "line %zu", file->rows[i].line);
    }
    const size_t added = lines.count - books.plan->unchanged_count;
    bookkeeping_set_title(&books, "Import %zu grant%s", added, text_plural(added));
    budget_file_note_ignored(books.plan, file);
    name_index_free(&lines);
    return bookkeeping_end(&books, status, plan, error);
}

static enum status find_grant(struct bookkeeping *books, const char *typed_holder, const char *name,
                              const struct holder **holder, const struct grant **grant,
                              struct error *error)
{
    if (find_book(books, typed_holder, holder, error) != STATUS_OK)
        return STATUS_FAILED;
    *grant = *name ? book_find_grant(draft_book(&books->draft, *holder), name) : NULL;
    if (!*grant)
        return fail(error, "%s has no grant called \"%s\"; budgettop grant lists them",
                    owner_name(books, *holder), name);
    return STATUS_OK;
}

/* An allowance that is extended in a later period starts that one; else what lapsed comes back. */
static void revive(struct draft *draft, const struct book *book, const struct grant *grant,
                   struct period period, bool is_same_period)
{
    if (!is_same_period) {
        calendar_start(draft, book, grant->name, period, draft->now);
        return;
    }
    struct posting reopen = posting_blank(POSTING_REOPEN, book->holder);
    const struct ratio unspent = ratio_subtract(ratio_multiply(grant->awarded, book->safety),
                                                ratio_add(grant->spent, grant->excess));
    reopen.grant = grant->name;
    reopen.amount = ratio_larger(ratio_whole(0), ratio_smaller(unspent, grant->lapsed));
    draft_post(draft, reopen);
}

enum status bookkeeping_change_terms(struct bookkeeping *books, const struct holder *holder,
                                     const char *name, const struct grant_terms *terms,
                                     const char *email, struct error *error)
{
    struct draft *draft = &books->draft;
    const struct book *book = draft_book(draft, holder);
    const struct grant *grant = book_find_grant(book, name);
    const struct grant before = *grant;
    const struct period present = {before.period_starts, before.period_ends};
    if (before.state != GRANT_ENDED && check_not_past(terms, draft->now, error) != STATUS_OK)
        return fail(error, "%s; to end it now, use grant end", error->message);
    if (before.state != GRANT_FUTURE &&
        (terms->starts != before.terms.starts || terms->every != before.terms.every))
        return fail(error,
                    "%s has started, so its start and how often it renews cannot change; "
                    "end it, and add another",
                    name);

    struct period period = grant_period_at(terms, draft->now);
    if (before.state == GRANT_LIVE)
        period.starts = present.starts;
    post_terms(draft, book, POSTING_FORMER_TERMS, before.name, &before.terms, present, NULL);
    post_terms(draft, book, POSTING_TERMS, before.name, terms,
               before.state == GRANT_ENDED ? present : period, email);
    if (before.state == GRANT_FUTURE && terms->starts <= draft->now)
        calendar_start(draft, book, name, period, draft->now);
    return STATUS_OK;
}

static enum status extend_ended_grant(struct bookkeeping *books, const struct holder *holder,
                                      const struct grant *grant, const struct grant_terms *terms,
                                      struct error *error)
{
    struct draft *draft = &books->draft;
    if (check_not_past(terms, draft->now, error) != STATUS_OK)
        return STATUS_FAILED;
    if (ratio_sign(grant->awarded) == 0 && ratio_sign(grant->lapsed) == 0)
        return fail(error, "%s was ended with nothing awarded; add a new grant", grant->name);
    const struct period period = grant_period_at(terms, draft->now);
    revive(draft, draft_book(draft, holder), grant, period, period.starts <= grant->period_starts);
    return STATUS_OK;
}

static enum status change_grant(struct bookkeeping *books, const struct holder *holder,
                                const struct grant *grant, const struct grant_request *request,
                                struct error *error)
{
    struct draft *draft = &books->draft;
    const struct rate rate = config_rate(draft->config, books->snapshot, holder);
    const struct ratio old_amount = grant_amount(grant);
    struct grant_terms terms = grant->terms;
    if (terms_apply_request(request, &rate, draft->now, &terms, error) != STATUS_OK)
        return STATUS_FAILED;
    const bool revives = grant->state == GRANT_ENDED && request->ends;
    const bool resizes = request->amount && ratio_compare(terms.amount, old_amount) != 0;
    if (terms_equal(&terms, &grant->terms) && !request->email && !revives && !resizes) {
        books->plan->unchanged_count++;
        return STATUS_OK;
    }
    if (grant->state == GRANT_ENDED && !revives && request->amount)
        return fail(error, "%s has ended; to resize it, give it a new end too", grant->name);
    if (revives && extend_ended_grant(books, holder, grant, &terms, error) != STATUS_OK)
        return STATUS_FAILED;

    const bool was_live = grant->state == GRANT_LIVE;
    if (bookkeeping_change_terms(books, holder, grant->name, &terms, request->email, error) !=
        STATUS_OK)
        return STATUS_FAILED;
    if (was_live && resizes)
        draft_post_amount(
            draft, POSTING_DEPOSIT, draft_book(draft, holder), grant,
            ratio_larger(ratio_subtract(terms.amount, old_amount), ratio_negate(grant->awarded)));
    return STATUS_OK;
}

enum status plan_grant_change(struct books_inputs inputs, const struct grant_request *request,
                              struct plan **plan, struct error *error)
{
    struct bookkeeping books;
    const struct holder *holder = NULL;
    const struct grant *grant = NULL;
    if (bookkeeping_begin(&books, inputs, CHANGE_GRANT, error) != STATUS_OK ||
        find_grant(&books, request->holder, request->name, &holder, &grant, error) != STATUS_OK)
        return bookkeeping_end(&books, STATUS_FAILED, plan, error);
    bookkeeping_set_title(&books, "Change %s of %s", grant->name, owner_name(&books, holder));
    return bookkeeping_end(&books, change_grant(&books, holder, grant, request, error), plan,
                           error);
}

enum status plan_grant_end(struct books_inputs inputs, const char *holder, const char *name,
                           struct plan **plan, struct error *error)
{
    struct bookkeeping books;
    const struct holder *found = NULL;
    const struct grant *grant = NULL;
    if (bookkeeping_begin(&books, inputs, CHANGE_GRANT, error) != STATUS_OK ||
        find_grant(&books, holder, name, &found, &grant, error) != STATUS_OK)
        return bookkeeping_end(&books, STATUS_FAILED, plan, error);

    bookkeeping_set_title(&books, "End %s of %s", grant->name, owner_name(&books, found));
    const size_t first = books.draft.count;
    if (grant->state == GRANT_ENDED) {
        books.plan->unchanged_count++;
    } else {
        calendar_end(&books.draft, draft_book(&books.draft, found), grant->name, books.draft.now);
        bookkeeping_spare_jobs(&books, found, first);
    }
    return bookkeeping_end(&books, STATUS_OK, plan, error);
}
