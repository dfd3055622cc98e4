#include "money/outlook.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "money/books/calendar.h"
#include "money/books/follow.h"

#define YEAR_SECONDS (366 * DAY_SECONDS)
#define TEN_YEARS_SECONDS (3653 * DAY_SECONDS)
#define MOST_TURNS 1000

/* So that a counter in seconds holds it, whatever a book says. */
static const double most_minutes = 1e17;

struct walk {
    struct outlook *outlook;
    const struct book *book;
    struct holder holder; /* with the one counter below, as it will be */
    struct counter counter;
    double minutes_per_second;
    int64_t time;
};

bool balance_has_grants(const struct balance *balance)
{
    return balance->book &&
           balance->totals.named[GRANT_LIVE] + balance->totals.named[GRANT_FUTURE] > 0;
}

static double minutes_of(const struct book *book, struct ratio value)
{
    return ratio_to_double(ratio_divide(value, ledger_value(book, ratio_whole(1))));
}

static double left_minutes(const struct book *book)
{
    const struct book_totals totals = book_totals(book);
    return minutes_of(book, ratio_add(totals.left, totals.excess));
}

/* Whether one allowance pays for all of the burn in each period, and does not end within a year. */
static bool is_covered(const struct walk *walk)
{
    static const int64_t longest_days[] = {
        [RENEWS_MONTHLY] = 31, [RENEWS_QUARTERLY] = 92, [RENEWS_YEARLY] = 366};
    const struct book *book = walk->book;
    for (size_t i = 1; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        if (grant->state != GRANT_LIVE || grant->terms.every == RENEWS_NEVER ||
            (grant->terms.ends && grant->terms.ends - walk->outlook->present.now < YEAR_SECONDS))
            continue;
        const int64_t longest_seconds = longest_days[grant->terms.every] * DAY_SECONDS;
        if (minutes_of(book, grant->left) >
                walk->minutes_per_second * (double)(grant->period_ends - walk->time) &&
            minutes_of(book, ratio_multiply(grant->terms.amount, book->safety)) >
                walk->minutes_per_second * (double)longest_seconds)
            return true;
    }
    return false;
}

/* Slurm starts no job once the money is gone, so the burn stops there. */
static void burn_until(struct walk *walk, int64_t moment)
{
    const double left = fmax(0, left_minutes(walk->book));
    const double wanted = walk->minutes_per_second * (double)(moment - walk->time);
    if (wanted > left && left >= 1 && !walk->outlook->runs_out_at && !walk->outlook->ends_at)
        walk->outlook->runs_out_at = walk->time + llround(left / walk->minutes_per_second);
    walk->counter.used_seconds += 60 * (uint64_t)fmin(fmin(wanted, left), most_minutes);
    walk->time = moment;
}

static void note_turn(struct walk *walk, const struct posting *posting, size_t first_turn)
{
    struct outlook *outlook = walk->outlook;
    struct turn *last =
        outlook->turn_count > first_turn ? &outlook->turns[outlook->turn_count - 1] : NULL;
    const bool continues =
        last && last->time == posting->time && text_equal(last->grant, posting->grant);
    struct turn turn = {.kind = TURN_START, .time = posting->time, .grant = posting->grant};

    if (posting->kind == POSTING_END)
        turn.kind = posting->period_ends ? TURN_RENEWAL : TURN_END;
    if (posting->kind == POSTING_LAPSE && continues)
        last->lapsing_minutes = minutes_of(walk->book, posting->amount);
    else if (posting->kind == POSTING_END || (posting->kind == POSTING_START && !continues))
        *APPEND(outlook->turns, outlook->turn_count) = turn;
}

/* False if no grant had a date to pass. */
static bool pass_dates(struct walk *walk)
{
    struct outlook *outlook = walk->outlook;
    struct draft *draft = &outlook->future;
    const size_t first_turn = outlook->turn_count;
    draft->count = 0;
    draft->now = walk->time;
    calendar_catch_up(draft, &walk->holder, (struct usage_split){0});
    for (size_t i = 0; i < draft->count; i++)
        note_turn(walk, &draft->postings[i], first_turn);

    const double left = left_minutes(walk->book);
    for (size_t i = first_turn; i < outlook->turn_count; i++) {
        outlook->turns[i].left_minutes = left;
        if (outlook->turns[i].kind == TURN_END && left < 1 && !outlook->runs_out_at &&
            !outlook->ends_at)
            outlook->ends_at = outlook->turns[i].time;
    }
    return outlook->turn_count > first_turn;
}

static void walk_dates(struct walk *walk, int64_t until)
{
    const struct outlook *outlook = walk->outlook;
    const int64_t last_moment = walk->time + TEN_YEARS_SECONDS;
    while (outlook->turn_count < MOST_TURNS) {
        const int64_t event = book_next_event(walk->book);
        const int64_t moment = event ? signed_larger(event, walk->time) : last_moment;
        if (moment > until && is_covered(walk))
            return;
        burn_until(walk, signed_smaller(moment, last_moment));
        if (moment >= last_moment || !pass_dates(walk) ||
            (moment >= until && (outlook->runs_out_at || outlook->ends_at)))
            return;
    }
}

struct outlook outlook_of(const struct priced_snapshot *priced, const struct balance *balance,
                          double minutes_per_second, int64_t until)
{
    const struct holder *holder = balance->holder;
    struct outlook outlook = {.present = draft_begin(priced->snapshot, priced->config),
                              .future = draft_begin(priced->snapshot, priced->config)};
    follow_slurm(&outlook.present, holder, "");
    outlook.book = draft_book(&outlook.present, holder);

    /* What Slurm has counted since a date that is due belongs to the time after that date. */
    const int64_t event = book_next_event(outlook.book);
    const bool is_due = event && event <= outlook.present.now;
    const struct rate rate = config_rate(priced->config, priced->snapshot, holder);
    if (!is_due || !book_has_rate(balance->book, &rate) ||
        balance->book->limit_minutes != outlook.book->limit_minutes)
        ledger_adopt(&outlook.future.ledger, outlook.book);

    struct walk walk = {
        .outlook = &outlook,
        .book = draft_book(&outlook.future, holder),
        .holder = *holder,
        .counter = holder_counter(holder, outlook.book->tres),
        .minutes_per_second = minutes_per_second,
        .time = outlook.present.now,
    };
    walk.holder.counters = (struct counter_list){&walk.counter, 1};

    const struct zone_scope zone = zone_enter(event ? priced->config->timezone : NULL);
    walk_dates(&walk, until);
    zone_leave(zone);
    return outlook;
}

void outlook_free(struct outlook *outlook)
{
    free(outlook->turns);
    draft_free(&outlook->future);
    draft_free(&outlook->present);
    *outlook = (struct outlook){0};
}

const struct turn *outlook_first_lapse(const struct outlook *outlook, const char *grant)
{
    for (size_t i = 0; i < outlook->turn_count; i++) {
        const struct turn *turn = &outlook->turns[i];
        if (turn->lapsing_minutes >= 1 && text_equal(turn->grant, grant))
            return turn;
    }
    return NULL;
}

const struct turn *outlook_chief_lapse(const struct outlook *outlook, int64_t until)
{
    const struct turn *first = NULL;
    for (size_t i = 0; i < outlook->turn_count && (!until || outlook->turns[i].time <= until);
         i++) {
        const struct turn *turn = &outlook->turns[i];
        if (turn->lapsing_minutes < 1)
            continue;
        if (turn->kind == TURN_END && (!first || turn->lapsing_minutes > first->lapsing_minutes))
            return turn;
        first = first ? first : turn;
    }
    return first;
}

struct period grants_period(const struct book *book)
{
    struct period period = {0};
    for (size_t i = 1; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        if (grant->state != GRANT_LIVE || !grant->period_ends)
            continue;
        period.starts = period.ends ? signed_smaller(period.starts, grant->period_starts)
                                    : grant->period_starts;
        period.ends = signed_larger(period.ends, grant->period_ends);
    }
    return period;
}

double grants_even_share(const struct book *book, struct period otherwise, int64_t moment)
{
    double whole = 0;
    double used = 0;
    for (size_t i = 0; i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        const double size = ratio_to_double(ratio_add(grant->spent, grant->left));
        const struct period period = grant->period_ends
                                         ? (struct period){grant->period_starts, grant->period_ends}
                                         : otherwise;
        if (grant->state != GRANT_LIVE || !(size > 0))
            continue;
        whole += size;
        if (period.starts && period.starts < period.ends)
            used += size * fmax(0, fmin(1, (double)(moment - period.starts) /
                                               (double)(period.ends - period.starts)));
        else
            used += fmin(size, ratio_to_double(grant->spent));
    }
    return whole > 0 ? used / whole : 0;
}
