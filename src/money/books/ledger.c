#include "money/books/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "base/counts.h"
#include "cluster/tres.h"
#include "config/rate.h"
#include "money/books/notices.h"

static const struct field span_fields[] = {
    FIELD(charge_span, holder),        FIELD(charge_span, starts),
    FIELD(charge_span, first_read_at), FIELD(charge_span, grant),
    FIELD(charge_span, period_starts), FIELD(charge_span, amount),
    FIELD(charge_span, price),         FIELD(charge_span, usage_factor),
};

const struct schema schema_charge_span = SCHEMA_OF(charge_span, span_fields);

const struct book *ledger_find(const struct ledger *ledger, const char *holder)
{
    const int32_t position = name_index_get(&ledger->by_holder, holder);
    return position == NO_INDEX ? NULL : ledger->books[position];
}

static struct book *book_of(struct ledger *ledger, const char *holder)
{
    const int32_t position = name_index_get(&ledger->by_holder, holder);
    if (position != NO_INDEX)
        return ledger->books[position];

    struct book *book = schema_clear(&schema_book, arena_new(&ledger->arena, 1, sizeof *book));
    book->holder = arena_text(&ledger->arena, holder);
    name_index_put(&ledger->by_holder, book->holder, (int32_t)ledger->count);
    *APPEND(ledger->books, ledger->count) = book;
    return book;
}

void ledger_adopt(struct ledger *ledger, const struct book *book)
{
    struct book *copy = book_of(ledger, book->holder);
    *copy = *book;
    schema_adopt(&schema_book, copy, &ledger->arena);
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->books);
    free(ledger->spans);
    name_index_free(&ledger->by_holder);
    arena_free(&ledger->arena);
    *ledger = (struct ledger){0};
}

struct ratio ledger_value(const struct book *book, struct ratio minutes)
{
    return rate_value(&(struct rate){.price = book->price}, minutes);
}

static void add(struct ratio *sum, struct ratio amount)
{
    *sum = ratio_add(*sum, amount);
}

static void take(struct ratio *sum, struct ratio amount)
{
    *sum = ratio_subtract(*sum, amount);
}

static void spend(struct grant *grant, struct ratio amount)
{
    add(&grant->spent, amount);
    take(&grant->left, amount);
}

/* An allowance's excess is of an earlier period, so it is no part of what this one has spent. */
static void spend_excess(struct grant *grant, struct ratio amount)
{
    take(&grant->excess, amount);
    if (grant->state == GRANT_ENDED)
        add(&grant->spent, amount);
}

bool grant_ends_before(const struct grant *grant, const struct grant *other)
{
    return grant->period_ends && (!other->period_ends || grant->period_ends < other->period_ends);
}

struct grant *ledger_next_payer(const struct book *book)
{
    struct grant *undated = book->grants.items;
    struct grant *payer = undated;
    for (struct grant *grant = undated + 1; grant < undated + book->grants.count; grant++) {
        if (grant->state == GRANT_LIVE && ratio_sign(grant->left) > 0 &&
            (payer == undated || grant_ends_before(grant, payer)))
            payer = grant;
    }
    return payer;
}

/* What one grant paid of a charge. */
struct payment {
    struct grant *grant;
    int64_t period_starts; /* 0 if it was paid from excess */
    struct ratio amount;
};

/* Pays as much of `amount` as the next in line can. */
static struct payment pay_part(struct book *book, struct ratio amount)
{
    struct grant *undated = book->grants.items;
    for (struct grant *grant = undated; grant < undated + book->grants.count; grant++) {
        if (ratio_sign(grant->excess) > 0) {
            amount = ratio_smaller(amount, grant->excess);
            spend_excess(grant, amount);
            return (struct payment){grant, grant->state == GRANT_ENDED ? grant->period_starts : 0,
                                    amount};
        }
    }
    struct grant *payer = ledger_next_payer(book);
    if (payer != undated)
        amount = ratio_smaller(amount, payer->left);
    spend(payer, amount);
    return (struct payment){payer, payer->period_starts, amount};
}

/* Only the undated money is ever overdrawn, and only while no grant has anything left. */
static void settle_overdrafts(struct book *book)
{
    struct grant *undated = book->grants.items;
    for (struct grant *grant = undated + 1; grant < undated + book->grants.count; grant++) {
        if (ratio_sign(grant->left) < 0) {
            spend(undated, ratio_negate(grant->left));
            spend(grant, grant->left);
        }
    }
    if (ratio_sign(undated->left) >= 0)
        return;
    struct ratio owed = ratio_negate(undated->left);
    spend(undated, undated->left);
    while (ratio_sign(owed) > 0)
        take(&owed, pay_part(book, owed).amount);
}

static void begin_span(struct ledger *ledger, const struct book *book, int64_t read_at,
                       struct payment payment)
{
    *APPEND(ledger->spans, ledger->span_count) = (struct charge_span){
        book->holder,          book->read_at,  read_at,     payment.grant->name,
        payment.period_starts, payment.amount, book->price, book->usage_factor,
    };
}

static void post_reading(struct ledger *ledger, struct book *book, const struct posting *posting)
{
    const struct ratio charge =
        ledger_value(book, ratio_whole((wide_int)posting->used_minutes - book->used_minutes));
    for (struct ratio owed = charge; ratio_sign(owed) > 0;) {
        const struct payment payment = pay_part(book, owed);
        const bool is_whole = ratio_compare(payment.amount, charge) == 0;
        if (!is_whole || payment.period_starts != book->payer_period_starts ||
            !text_equal(payment.grant->name, book->payer))
            begin_span(ledger, book, posting->time, payment);
        book->payer = payment.grant->name;
        book->payer_period_starts = is_whole ? payment.period_starts : -1;
        take(&owed, payment.amount);
    }
    book->used_minutes = posting->used_minutes;
    book->read_at = posting->time;
}

static void post_rate(struct ledger *ledger, struct book *book, const struct posting *posting)
{
    book->has_posted_price = true;
    book->price_from = posting->price_from;
    book->tres = arena_text(&ledger->arena, posting->tres);
    book->currency = arena_text(&ledger->arena, posting->currency);
    book->price = posting->price;
    book->safety = ratio_sign(posting->safety) > 0 ? posting->safety : ratio_whole(1);
    book->payer_period_starts = -1;
}

static struct grant *add_grant(struct ledger *ledger, struct book *book, const char *name)
{
    struct grant *grants = arena_new(&ledger->arena, book->grants.count + 1, sizeof *grants);
    for (size_t i = 0; i < book->grants.count; i++)
        grants[i] = book->grants.items[i];
    book->grants.items = grants;

    struct grant *grant = schema_clear(&schema_grant, &grants[book->grants.count++]);
    grant->name = arena_text(&ledger->arena, name);
    grant->state = *name ? GRANT_FUTURE : GRANT_LIVE;
    return grant;
}

static void award(const struct book *book, struct grant *grant, struct ratio amount)
{
    add(&grant->awarded, amount);
    add(&grant->left, ratio_multiply(amount, book->safety));
}

static void post_opening(struct ledger *ledger, struct book *book, const struct posting *posting)
{
    post_rate(ledger, book, posting);
    book->opened_at = book->opened_at ? book->opened_at : posting->time;
    book->is_in_use = false;
    book->read_at = posting->time;
    book->used_minutes = posting->used_minutes;
    book->limit_minutes = posting->limit_minutes;
    book->parent = arena_text(&ledger->arena, posting->text);
    book->grants.count = 0;

    struct grant *undated = add_grant(ledger, book, "");
    if (book->limit_minutes != UNLIMITED)
        award(book, undated,
              ratio_divide(ledger_value(book, ratio_whole(book->limit_minutes)), book->safety));
    spend(undated, ledger_value(book, ratio_whole(book->used_minutes)));
}

static void post_terms(struct ledger *ledger, struct book *book, const struct posting *posting,
                       uint64_t entry)
{
    struct grant *grant = book_find_grant(book, posting->grant);
    if (grant)
        grant->was_changed = true;
    else
        grant = add_grant(ledger, book, posting->grant);
    grant->terms = posting->terms;
    grant->terms.code = arena_text(&ledger->arena, posting->terms.code);
    if (*posting->text)
        grant->terms.email_entry = entry;
    grant->period_starts = posting->period_starts;
    grant->period_ends = posting->period_ends;
}

static void post_refund(struct grant *grant, const struct posting *posting)
{
    const bool is_this_period = posting->period_starts == grant->period_starts;
    if (is_this_period)
        take(&grant->spent, posting->amount);
    add(is_this_period && grant->state == GRANT_LIVE ? &grant->left : &grant->lapsed,
        posting->amount);
}

static void post_start(const struct book *book, struct grant *grant, const struct posting *posting)
{
    grant->state = GRANT_LIVE;
    grant->period_starts = posting->period_starts;
    grant->period_ends = posting->period_ends;
    grant->awarded = grant->spent = ratio_whole(0);
    take(&grant->excess, posting->amount);
    award(book, grant, ratio_add(grant->terms.amount, ratio_divide(posting->amount, book->safety)));
}

static void post_end(struct grant *grant, const struct posting *posting)
{
    add(&grant->excess, grant->left);
    grant->left = ratio_whole(0);
    grant->period_ends = posting->time;
    if (!posting->period_ends)
        grant->state = GRANT_ENDED;
}

static void post_reopening(struct grant *grant, const struct posting *posting)
{
    grant->state = GRANT_LIVE;
    take(&grant->lapsed, posting->amount);
    add(&grant->left, ratio_add(posting->amount, grant->excess));
    grant->excess = ratio_whole(0);
}

static void cancel(struct book *book, struct grant *grant)
{
    spend(book->grants.items, grant->spent);
    book->grants.count--;
    memmove(grant, grant + 1,
            (size_t)(book->grants.items + book->grants.count - grant) * sizeof *grant);
}

static void post_to_grant(struct book *book, struct grant *grant, const struct posting *posting)
{
    const enum posting_kind kind = posting->kind;
    const bool is_named = grant != book->grants.items;
    if (kind == POSTING_DEPOSIT || kind == POSTING_ADJUSTMENT) {
        award(book, grant, posting->amount);
    } else if (kind == POSTING_CHARGE) {
        spend(grant, posting->amount);
    } else if (kind == POSTING_REFUND || kind == POSTING_CORRECTION) {
        post_refund(grant, posting);
    } else if (kind == POSTING_LAPSE) {
        take(&grant->excess, posting->amount);
        add(&grant->lapsed, posting->amount);
    } else if (is_named && kind == POSTING_START) {
        post_start(book, grant, posting);
    } else if (is_named && kind == POSTING_END) {
        post_end(grant, posting);
    } else if (is_named && kind == POSTING_REOPEN) {
        post_reopening(grant, posting);
    } else if (is_named && kind == POSTING_CANCEL) {
        cancel(book, grant);
    }
}

static void post_factor(struct ledger *ledger, struct book *book, const struct posting *posting)
{
    book->usage_factor = ratio_to_double(posting->amount);
    book->payer_period_starts = -1;
    begin_span(ledger, book, posting->time,
               (struct payment){book->grants.items, 0, ratio_whole(0)});
}

static void post_to_open_book(struct ledger *ledger, struct book *book,
                              const struct posting *posting, uint64_t entry)
{
    struct grant *grant = NULL;
    switch (posting->kind) {
    case POSTING_READING:
        post_reading(ledger, book, posting);
        return;
    case POSTING_COUNTER:
        book->used_minutes = posting->used_minutes;
        book->parent = arena_text(&ledger->arena, posting->text);
        return;
    case POSTING_LIMIT:
        book->limit_minutes = posting->limit_minutes;
        return;
    case POSTING_FACTOR:
        post_factor(ledger, book, posting);
        return;
    case POSTING_TERMS:
        if (*posting->grant)
            post_terms(ledger, book, posting, entry);
        return;
    default:
        grant = book_find_grant(book, posting->grant);
        if (grant)
            post_to_grant(book, grant, posting);
        settle_overdrafts(book);
    }
}

static void post_kept_in(struct ledger *ledger, struct book *account, const struct posting *posting,
                         uint64_t entry)
{
    if (*account->kept_in)
        book_of(ledger, account->kept_in)->stands_for = "";
    account->kept_in = arena_text(&ledger->arena, posting->text);
    if (!*posting->text)
        return;
    struct book *qos = book_of(ledger, posting->text);
    qos->stands_for = account->holder;
    qos->entry = entry;
}

/* After one of these, Slurm's limit and counter no longer give the budget and what is spent. */
static bool puts_books_in_use(const struct book *book, const struct posting *posting)
{
    switch (posting->kind) {
    case POSTING_TERMS:
    case POSTING_CHARGE:
    case POSTING_REFUND:
    case POSTING_LAPSE:
        return true;
    case POSTING_DEPOSIT:
        return *posting->text;
    case POSTING_PRICE:
        return ratio_compare(posting->price, book->price) != 0;
    case POSTING_COUNTER:
        return !posting->is_due;
    default:
        return false;
    }
}

void ledger_post(struct ledger *ledger, const struct posting *posting, uint64_t entry)
{
    /* An account of a closed month has a book at least, by which it is known once it is removed. */
    struct book *book = book_of(ledger, posting->holder);
    if (posting->kind == POSTING_MONTH)
        return;
    if (posting->kind == POSTING_NOTICE) {
        notices_post(book, posting, entry, &ledger->arena);
        return;
    }
    book->entry = entry;
    if (book_is_open(book) && puts_books_in_use(book, posting))
        book->is_in_use = true;

    switch (posting->kind) {
    case POSTING_OPEN:
        post_opening(ledger, book, posting);
        return;
    case POSTING_PRICE:
        post_rate(ledger, book, posting);
        return;
    case POSTING_FREEZE:
        book->freeze = (struct freeze){posting->time, arena_text(&ledger->arena, posting->text),
                                       posting->is_due, posting->limit_minutes};
        return;
    case POSTING_THAW:
        book->freeze = ((const struct book *)schema_book.blank)->freeze;
        return;
    case POSTING_KEPT_IN:
        post_kept_in(ledger, book, posting, entry);
        return;
    case POSTING_SYNC:
        book->synced_at = posting->time;
        return;
    case POSTING_CLOSE:
        book->closed_until = signed_larger(book->closed_until, posting->period_ends);
        return;
    default:
        if (book_is_open(book))
            post_to_open_book(ledger, book, posting, entry);
    }
}
