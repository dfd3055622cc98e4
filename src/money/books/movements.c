#include "money/books/movements.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "money/books/figures.h"

struct replay {
    struct movements *found;
    const char *holder;
    int64_t ends;
    struct book_step step; /* the one that is being posted */
    struct ratio balance;  /* after every movement so far, whatever its moment */
    int64_t latest_moment;
    bool has_limit_at_start;
    bool has_limit_at_end;

    /* Within one entry. */
    enum movement_kind adjustment;
    bool lacked_limit;
    bool is_beginning;
};

static const struct book *book_now(const struct replay *replay)
{
    return ledger_find(&replay->found->whole_past, replay->holder);
}

static bool has_limit(const struct book *book)
{
    return book && book_is_open(book) && book->limit_minutes != UNLIMITED;
}

static struct ratio left_under(const struct book *book, struct ratio limit_minutes)
{
    return has_limit(book)
               ? ledger_value(book, ratio_subtract(limit_minutes, ratio_whole(book->used_minutes)))
               : ratio_whole(0);
}

static struct ratio left_in_slurm(const struct book *book)
{
    return left_under(book, ratio_whole(book ? book->limit_minutes : 0));
}

static struct ratio money_in(const struct book *book)
{
    const struct book_totals totals = book_totals(book);
    return ratio_add(totals.left, totals.excess);
}

static void add_item(struct replay *replay, enum movement_kind kind, const char *grant,
                     struct ratio amount)
{
    const struct book_step *step = &replay->step;
    struct movements *found = replay->found;
    *APPEND(found->items, found->count) = (struct movement){kind,
                                                            amount,
                                                            step->since,
                                                            step->moment,
                                                            step->entry,
                                                            step->business,
                                                            grant,
                                                            step->posting.text,
                                                            step->posting.is_due,
                                                            step->posting.is_estimate};
}

static void move(struct replay *replay, enum movement_kind kind, const char *grant,
                 struct ratio amount)
{
    struct movements *found = replay->found;
    if (ratio_sign(amount) == 0 || replay->is_beginning)
        return;
    replay->balance = ratio_add(replay->balance, amount);
    if (replay->step.moment >= replay->ends)
        return;
    found->closing = ratio_add(found->closing, amount);
    if (replay->step.moment < found->starts)
        found->opening = ratio_add(found->opening, amount);
    else
        add_item(replay, kind, grant, amount);
}

/* Books whatever else it takes to come to `left`. A step can be backdated to before the limit came
 * or went, but this cannot. */
static void settle(struct replay *replay, struct ratio left)
{
    const struct book_step step = replay->step;
    const bool is_rounding = has_limit(book_now(replay)) && !replay->lacked_limit;
    if (!is_rounding)
        replay->step.since = replay->step.moment = replay->latest_moment;
    move(replay, is_rounding ? MOVED_BY_ROUNDING : MOVED_BY_NO_LIMIT, "",
         ratio_subtract(left, replay->balance));
    replay->step = step;
    replay->lacked_limit = !has_limit(book_now(replay));
}

/* What came before was in no books, or in another unit, so only the jobs that it names still hold.
 */
static void begin(struct replay *replay)
{
    struct movements *found = replay->found;
    const struct book *book = book_now(replay);
    replay->is_beginning = false;
    replay->lacked_limit = !has_limit(book);
    replay->balance = left_in_slurm(book);
    if (replay->step.moment >= replay->ends)
        return;
    found->opening = found->closing = replay->balance;
    found->starts = signed_larger(found->starts, replay->step.moment);
    found->has_balance = replay->has_limit_at_start = replay->has_limit_at_end = has_limit(book);
    found->first_parent = book->parent;

    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        if (found->items[i].kind == MOVED_NOTHING_FOR_JOB)
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
}

static void post(struct replay *replay)
{
    const struct book_step *step = &replay->step;
    struct movements *found = replay->found;
    ledger_post(&found->whole_past, &step->posting, step->entry);
    replay->latest_moment = signed_larger(replay->latest_moment, step->moment);
    replay->lacked_limit = replay->lacked_limit || !has_limit(book_now(replay));
    if (step->moment >= replay->ends)
        return;
    ledger_post(&found->up_to_end, &step->posting, step->entry);
    const struct book *book = book_now(replay);
    if (step->moment < found->starts)
        found->first_parent = book->parent;
    if (step->posting.kind != POSTING_LIMIT && step->posting.kind != POSTING_OPEN)
        return;
    replay->has_limit_at_end = has_limit(book);
    if (step->moment < found->starts)
        found->has_balance = replay->has_limit_at_start = has_limit(book);
    found->has_balance = found->has_balance || has_limit(book);
}

static struct ratio money_of(const struct grant *grant)
{
    return ratio_add(grant->left, grant->excess);
}

static void post_usage(struct replay *replay)
{
    const struct book *book = book_now(replay);
    struct ratio *before = memory_new(book->grants.count, sizeof *before);
    for (size_t i = 0; i < book->grants.count; i++)
        before[i] = money_of(&book->grants.items[i]);
    post(replay);
    for (size_t i = 0; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        move(replay, MOVED_BY_USAGE, grant->name, ratio_subtract(money_of(grant), before[i]));
    }
    free(before);
    if (!has_limit(book))
        settle(replay, ratio_whole(0));
}

/* A reading that reaches over either end of the time is cut there, at a whole minute. */
static void post_reading(struct replay *replay)
{
    const struct book_step whole = replay->step;
    const uint64_t first_minutes = book_now(replay)->used_minutes;
    const wide_int minutes = (wide_int)whole.posting.used_minutes - first_minutes;
    const int64_t cuts[] = {replay->found->starts, replay->ends};
    if (minutes == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        if (cuts[i] <= replay->step.since || cuts[i] > whole.moment)
            continue;
        replay->step.moment = cuts[i] - 1;
        replay->step.posting.used_minutes =
            (uint64_t)(first_minutes +
                       minutes * (cuts[i] - whole.since) / (whole.moment + 1 - whole.since));
        post_usage(replay);
        replay->step = whole;
        replay->step.since = cuts[i];
    }
    post_usage(replay);
}

static void move_with_reserve(struct replay *replay, enum movement_kind kind, struct ratio amount)
{
    const struct ratio awarded = ratio_divide(amount, book_now(replay)->safety);
    move(replay, kind, replay->step.posting.grant, awarded);
    move(replay, MOVED_BY_RESERVE, replay->step.posting.grant, ratio_subtract(amount, awarded));
}

static void explain(struct replay *replay, struct ratio amount)
{
    const struct posting *posting = &replay->step.posting;
    const struct book *book = book_now(replay);
    const enum posting_kind kind = posting->kind;
    if (kind == POSTING_REFUND) {
        move(replay, MOVED_BY_REFUND, posting->grant, posting->amount);
        move(replay, MOVED_BY_LAPSE, posting->grant, ratio_subtract(amount, posting->amount));
    } else if (kind == POSTING_DEPOSIT && *posting->text) {
        move(replay, MOVED_BY_REFUND, posting->grant, amount);
    } else if (kind == POSTING_DEPOSIT || kind == POSTING_CANCEL || kind == POSTING_START) {
        move_with_reserve(replay, kind == POSTING_START ? MOVED_BY_START : MOVED_BY_DEPOSIT,
                          amount);
    } else if (kind == POSTING_CHARGE) {
        move(replay, MOVED_BY_CHARGE, posting->grant, amount);
    } else if (kind == POSTING_LAPSE || kind == POSTING_REOPEN) {
        move(replay, MOVED_BY_LAPSE, posting->grant, amount);
    } else if (has_limit(book)) {
        const bool is_write_off = kind == POSTING_CORRECTION && replay->adjustment == MOVED_BY_EDIT;
        move(replay, is_write_off ? MOVED_BY_WRITE_OFF : replay->adjustment, posting->grant,
             amount);
    }

    /* Sync may write the new limit days later, but the balance is in whole minutes from now. */
    if (posting->is_due && (kind == POSTING_LAPSE || kind == POSTING_START))
        settle(replay, left_under(book, book_wanted_limit(book)));
}

/* An adjustment does not say what it is for, but the postings before it in its entry do. */
static enum movement_kind next_adjustment(enum movement_kind last, enum posting_kind kind)
{
    if (last == MOVED_BY_RATE || kind == POSTING_OPEN || kind == POSTING_PRICE)
        return MOVED_BY_RATE;
    if (kind == POSTING_COUNTER)
        return MOVED_BY_COUNTER;
    return kind == POSTING_LIMIT || kind == POSTING_END ? MOVED_BY_EDIT : last;
}

static void take_step(struct replay *replay)
{
    const struct posting *posting = &replay->step.posting;
    const struct book *book = book_now(replay);
    const bool is_rate = posting->kind == POSTING_OPEN || posting->kind == POSTING_PRICE;
    if (posting->kind == POSTING_JOB) {
        if (replay->step.moment >= replay->found->starts && replay->step.moment < replay->ends)
            add_item(replay, MOVED_NOTHING_FOR_JOB, "", posting->amount);
    } else if (!book_is_open(book) || (is_rate && !text_equal(posting->currency, book->currency))) {
        post(replay);
        replay->is_beginning = true;
        if (posting->kind == POSTING_OPEN)
            begin(replay);
    } else if (posting->kind == POSTING_READING) {
        post_reading(replay);
    } else {
        const struct ratio before = money_in(book);
        replay->adjustment = next_adjustment(replay->adjustment, posting->kind);
        post(replay);
        explain(replay, ratio_subtract(money_in(book), before));
    }
}

/* One that a timely sync made is off by minutes at most, which is nothing to tell of. */
static bool is_late_estimate(const struct book_past *past, size_t position)
{
    const struct book_step *step = &past->steps[position];
    for (size_t i = position + 1;
         step->posting.is_estimate && i < past->count && past->steps[i].entry == step->entry; i++) {
        if (past->steps[i].posting.kind == POSTING_READING &&
            past->steps[i].moment > step->moment + HOUR_SECONDS)
            return true;
    }
    return false;
}

static void end_entry(struct replay *replay)
{
    if (replay->is_beginning && book_is_open(book_now(replay)))
        begin(replay);
    settle(replay, left_in_slurm(book_now(replay)));
    replay->is_beginning = false;
    replay->adjustment = MOVED_BY_EDIT;
}

/* Usage that was backdated to a time without a limit has left a balance there. */
static void clear_ends_without_limit(struct replay *replay)
{
    struct movements *found = replay->found;
    replay->step = (struct book_step){posting_blank(POSTING_LIMIT, replay->holder), 0,
                                      JOBS_UNTOUCHED, found->starts, found->starts};
    if (!replay->has_limit_at_start && ratio_sign(found->opening) != 0) {
        add_item(replay, MOVED_BY_NO_LIMIT, "", found->opening);
        found->opening = ratio_whole(0);
    }
    if (!replay->has_limit_at_end && ratio_sign(found->closing) != 0) {
        add_item(replay, MOVED_BY_NO_LIMIT, "", ratio_negate(found->closing));
        found->closing = ratio_whole(0);
    }
}

struct movements movements_of(const struct book_past *past, const char *holder,
                              struct time_range range)
{
    struct movements found = {.starts = range.starts,
                              .opening = ratio_whole(0),
                              .closing = ratio_whole(0),
                              .first_parent = ""};
    struct replay replay = {.found = &found,
                            .holder = holder,
                            .ends = range.ends,
                            .balance = ratio_whole(0),
                            .adjustment = MOVED_BY_EDIT};
    if (book_is_open(past->before)) {
        /* The demo's books begin with no postings behind them. */
        replay.latest_moment = replay.step.moment = past->before->read_at;
        ledger_adopt(&found.whole_past, past->before);
        if (replay.step.moment < range.ends)
            ledger_adopt(&found.up_to_end, past->before);
        begin(&replay);
    }
    for (size_t i = 0; i < past->count; i++) {
        replay.step = past->steps[i];
        replay.step.posting.is_estimate = is_late_estimate(past, i);
        take_step(&replay);
        if (i + 1 == past->count || past->steps[i + 1].entry != replay.step.entry)
            end_entry(&replay);
    }
    clear_ends_without_limit(&replay);
    const struct book *book = ledger_find(&found.up_to_end, holder);
    found.book = book_is_open(book) ? book : NULL;
    return found;
}

void movements_free(struct movements *movements)
{
    free(movements->items);
    ledger_free(&movements->whole_past);
    ledger_free(&movements->up_to_end);
    *movements = (struct movements){0};
}

struct ratio movements_usage(const struct movements *movements, const char *grant)
{
    struct ratio paid = ratio_whole(0);
    for (size_t i = 0; i < movements->count; i++) {
        const struct movement *movement = &movements->items[i];
        if (movement->kind == MOVED_BY_USAGE && (!grant || text_equal(movement->grant, grant)))
            paid = ratio_subtract(paid, movement->amount);
    }
    return paid;
}
