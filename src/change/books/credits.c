#include "change/books/credits.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"

/* The start of no period of any grant. */
#define NO_PERIOD 1

/* Sums of shares fall a hair short of a whole minute. */
static const double minute_tolerance = 1e-6;

/* Minutes of one TRES for one row. Those of its books are kept apart by who paid, and the price. */
struct credit {
    const char *tres;
    bool is_booked;
    const char *grant; /* NULL if it is not known who paid */
    int64_t period_starts;
    struct ratio price;
    double minutes;
    int64_t ran_until; /* the earliest end of its runs */
    struct credit *next;
};

struct row_credits {
    bool has_books;
    struct ratio opening_price;
    bool is_shut; /* its limit is 0 */
    struct span_list spans;
    struct credit *first;
};

static enum status load_spans(struct credits *credits, const struct holder *holder,
                              struct span_list *list, struct error *error)
{
    const struct ledger *ledger = &credits->books->draft.ledger;
    struct charge_span *stored = NULL;
    size_t stored_count = 0;
    if (journal_spans(credits->journal, credits->books->snapshot->cluster.name, holder->name,
                      &stored, &stored_count, &credits->arena, error) != STATUS_OK)
        return STATUS_FAILED;

    struct charge_span *spans = NULL;
    size_t count = 0;
    for (size_t i = 0; i < stored_count; i++)
        *APPEND(spans, count) = stored[i];
    for (size_t i = 0; i < ledger->span_count; i++) {
        if (text_equal(ledger->spans[i].holder, holder->name))
            *APPEND(spans, count) = ledger->spans[i];
    }
    *list = (struct span_list){arena_copy(&credits->arena, spans, count, sizeof *spans), count};
    free(spans);
    return STATUS_OK;
}

/* The row's steps from `since` on. None if they cannot be read, which load_spans has ruled out. */
static struct book_past past_of(const struct credits *credits, const char *holder, int64_t since,
                                struct arena *arena)
{
    struct book_past past;
    struct error unreadable;
    (void)journal_book_past(credits->journal, credits->books->snapshot->cluster.name, holder,
                            (struct time_range){since, INT64_MAX}, &past, arena, &unreadable);
    return past;
}

/* Usage that no reading has charged was in the counter when the book opened, at the price of then.
 */
static struct ratio opening_price(const struct credits *credits, const struct book *book)
{
    struct arena arena = {0};
    const struct book_past past = past_of(credits, book->holder, book->opened_at, &arena);
    struct ratio price = book->price;
    for (size_t i = 0; i < past.count; i++) {
        if (past.steps[i].posting.kind == POSTING_OPEN)
            price = past.steps[i].posting.price;
    }
    arena_free(&arena);
    return ratio_is_valid(price) == ratio_is_valid(book->price) ? price : book->price;
}

static enum status find_row(struct credits *credits, const struct holder *holder,
                            struct row_credits **found, struct error *error)
{
    struct bookkeeping *books = credits->books;
    const struct snapshot *snapshot = books->snapshot;
    if (!credits->rows)
        credits->rows = arena_new(&credits->arena, snapshot->holder_count, sizeof *credits->rows);
    struct row_credits **slot = &credits->rows[snapshot_position(snapshot, holder)];
    *found = *slot;
    if (*slot)
        return STATUS_OK;

    struct row_credits *row = *found = *slot = arena_new(&credits->arena, 1, sizeof *row);
    const bool is_limited = holder_has_limit(holder);
    struct error cause;
    if (holder->usage != KNOWLEDGE_KNOWN && (is_limited || holder->limits != KNOWLEDGE_KNOWN))
        return follow_check_counter(snapshot, books->priced->config, holder, error);
    if (follow_check_counter(snapshot, books->priced->config, holder, &cause) != STATUS_OK ||
        books_evidence_is_shared(books->evidence, holder)) {
        if (is_limited)
            plan_add_note(books->plan, LINE_WARNING, "The limit of %s stays as it is: %s.",
                          holder->name,
                          books_evidence_is_shared(books->evidence, holder)
                              ? "other clusters share it"
                              : "it keeps no books, so this is for its statement only");
        return load_spans(credits, holder, &row->spans, error);
    }
    if (is_limited && books_evidence_check_sharing(books->evidence, holder, error) != STATUS_OK)
        return STATUS_FAILED;
    row->has_books = is_limited || book_is_open(holder_book(holder));
    if (row->has_books && bookkeeping_touch(books, holder, error) != STATUS_OK)
        return STATUS_FAILED;
    if (row->has_books)
        row->opening_price = opening_price(credits, draft_book(&books->draft, holder));
    return load_spans(credits, holder, &row->spans, error);
}

enum status credits_spans(struct credits *credits, const struct holder *holder,
                          struct span_list *spans, struct error *error)
{
    struct row_credits *row = NULL;
    if (find_row(credits, holder, &row, error) != STATUS_OK)
        return STATUS_FAILED;
    *spans = row->spans;
    return STATUS_OK;
}

static bool is_same_credit(const struct credit *left, const struct credit *right)
{
    return text_equal(left->tres, right->tres) && (left->minutes < 0) == (right->minutes < 0) &&
           ratio_compare(left->price, right->price) == 0 &&
           left->period_starts == right->period_starts &&
           (left->grant && right->grant ? text_equal(left->grant, right->grant)
                                        : left->grant == right->grant);
}

static void add_credit(struct credits *credits, struct row_credits *row, struct credit more)
{
    struct credit **slot = &row->first;
    while (*slot && !is_same_credit(*slot, &more))
        slot = &(*slot)->next;
    if (!*slot) {
        *slot = arena_copy(&credits->arena, &more, 1, sizeof more);
        return;
    }
    (*slot)->minutes += more.minutes;
    (*slot)->ran_until = signed_smaller((*slot)->ran_until, more.ran_until);
}

static double minutes_of(const struct job_run *run, const char *tres, double seconds)
{
    return (double)tres_list_count(run->allocated, tres) * seconds / 60;
}

static struct time_range time_of(const struct job_run *run)
{
    return (struct time_range){run->start_time, run->end_time};
}

static void add_to_book(struct credits *credits, struct row_credits *row,
                        const struct holder *holder, const struct job_run *run, double seconds)
{
    const struct rate rate =
        config_rate_then(credits->books->priced->config, credits->books->snapshot, holder,
                         date_day_number(run->end_time));
    struct credit credit = {
        .tres = rate.tres, .is_booked = true, .price = rate.price, .ran_until = run->end_time};
    const double minutes = credit.minutes = minutes_of(run, rate.tres, seconds);
    size_t count = 0;
    struct paid_part *parts =
        minutes > 0 ? past_charge_parts(row->spans, time_of(run), &count) : NULL;
    /* What no reading has charged was in the counter when the book opened, as undated money. */
    const struct charge_span opening = {.grant = "",
                                        .price = row->has_books ? row->opening_price : rate.price};
    if (count == 0)
        add_credit(credits, row, credit);
    for (size_t i = 0; i < count; i++) {
        const struct charge_span *span = parts[i].span ? parts[i].span : &opening;
        if (ratio_is_valid(span->price) == rate_has_price(&rate))
            credit.price = span->price;
        credit.grant = span->grant;
        credit.period_starts = span->period_starts;
        credit.minutes = minutes * parts[i].share;
        add_credit(credits, row, credit);
    }
    free(parts);
}

/* A limit of 0 is a way to shut a row, so a refund never opens it. */
enum status credits_add_run(struct credits *credits, const struct holder *holder,
                            const struct job_run *run, double seconds, struct error *error)
{
    struct row_credits *row = NULL;
    if (find_row(credits, holder, &row, error) != STATUS_OK)
        return STATUS_FAILED;
    if (!row->has_books)
        return STATUS_OK;

    const char *own_tres = draft_book(&credits->books->draft, holder)->tres;
    if (seconds < 0 || holder_counter(holder, own_tres).limit_minutes != 0)
        add_to_book(credits, row, holder, run, seconds);
    else if (!row->is_shut)
        plan_add_note(credits->books->plan, LINE_WARNING,
                      "%s gets nothing back, as its limit is 0, which a refund never raises.",
                      holder->name);
    row->is_shut = holder_counter(holder, own_tres).limit_minutes == 0;
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (!text_equal(counter->tres, own_tres) && counter->limit_minutes != UNLIMITED &&
            (seconds < 0 || counter->limit_minutes != 0))
            add_credit(credits, row,
                       (struct credit){.tres = counter->tres,
                                       .minutes = minutes_of(run, counter->tres, seconds)});
    }
    return STATUS_OK;
}

enum status credits_value_of_run(struct credits *credits, const struct holder *holder,
                                 const struct job_run *run, double seconds, struct ratio *value,
                                 struct error *error)
{
    struct row_credits *row = NULL;
    if (find_row(credits, holder, &row, error) != STATUS_OK)
        return STATUS_FAILED;
    struct row_credits alone = *row;
    alone.first = NULL;
    add_to_book(credits, &alone, holder, run, seconds);
    *value = ratio_whole(0);
    for (const struct credit *credit = alone.first; credit; credit = credit->next)
        *value = ratio_add(*value, rate_value(&(struct rate){.price = credit->price},
                                              ratio_from_double(credit->minutes)));
    return STATUS_OK;
}

static bool forgives(const struct posting *posting, const struct book *book,
                     const struct grant *grant)
{
    return posting->kind == POSTING_CORRECTION && ratio_sign(posting->amount) > 0 &&
           text_equal(posting->holder, book->holder) && text_equal(posting->grant, grant->name);
}

/* By a renewal that wrote off an overdraft, a first limit, or a reset of the counter. */
static bool was_forgiven(const struct credits *credits, const struct book *book,
                         const struct grant *grant, int64_t since)
{
    const struct draft *draft = &credits->books->draft;
    struct arena arena = {0};
    const struct book_past past = past_of(credits, book->holder, since, &arena);
    bool is_found = false;
    for (size_t i = 0; i < past.count; i++)
        is_found = is_found || (past.steps[i].posting.time >= since &&
                                forgives(&past.steps[i].posting, book, grant));
    for (size_t i = 0; i < draft->count; i++)
        is_found = is_found || forgives(&draft->postings[i], book, grant);
    arena_free(&arena);
    return is_found;
}

static void post_lapsing(struct draft *draft, const struct book *book, const struct grant *grant,
                         int64_t period_starts, struct ratio value)
{
    struct posting lapsing = posting_blank(POSTING_REFUND, book->holder);
    lapsing.grant = grant->name;
    lapsing.period_starts = period_starts;
    lapsing.amount = value;
    lapsing.text = "lapses";
    draft_post(draft, lapsing);
}

/* It returns to the grant that paid. It lapses at once if that period has ended, or if it was
 * forgiven. */
static void post_credit(const struct credits *credits, const struct book *book,
                        const struct credit *credit, wide_int minutes)
{
    struct draft *draft = &credits->books->draft;
    struct ratio value = rate_value(&(struct rate){.price = credit->price}, ratio_whole(minutes));
    const struct grant *grant = credit->grant ? book_find_grant(book, credit->grant) : NULL;
    if (minutes <= 0) {
        draft_spend(draft, POSTING_CHARGE, book, ratio_negate(value));
        return;
    }
    if (grant && (grant->state != GRANT_LIVE || grant->period_starts != credit->period_starts)) {
        post_lapsing(draft, book, grant, credit->period_starts, value);
        return;
    }

    const struct grant *payer = grant ? grant : book->grants.items;
    const struct ratio kept = ratio_larger(payer->spent, ratio_whole(0));
    if (ratio_compare(value, kept) > 0 && was_forgiven(credits, book, payer, credit->ran_until)) {
        post_lapsing(draft, book, payer, NO_PERIOD, ratio_subtract(value, kept));
        value = kept;
    }
    draft_give_back(draft, POSTING_REFUND, book, credit->grant, value);
}

static wide_int whole_minutes(double minutes)
{
    return (wide_int)trunc(minutes + copysign(minute_tolerance, minutes));
}

static enum status post_row(struct credits *credits, const struct holder *holder,
                            const struct row_credits *row, struct error *error)
{
    struct bookkeeping *books = credits->books;
    double booked_minutes = 0;
    for (const struct credit *credit = row->first; credit; credit = credit->next) {
        if (!credit->is_booked) {
            if (bookkeeping_shift_limit(books, holder, credit->tres, whole_minutes(credit->minutes),
                                        error) != STATUS_OK)
                return STATUS_FAILED;
            continue;
        }
        /* Rounded as a running sum, so that a run which several grants paid loses no minute. */
        const wide_int before = whole_minutes(booked_minutes);
        booked_minutes += credit->minutes;
        post_credit(credits, draft_book(&books->draft, holder), credit,
                    whole_minutes(booked_minutes) - before);
    }
    return STATUS_OK;
}

enum status credits_post(struct credits *credits, struct error *error)
{
    const struct snapshot *snapshot = credits->books->snapshot;
    for (size_t i = 0; credits->rows && i < snapshot->holder_count; i++) {
        if (credits->rows[i] &&
            post_row(credits, &snapshot->holders[i], credits->rows[i], error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

void credits_free(struct credits *credits)
{
    arena_free(&credits->arena);
}
