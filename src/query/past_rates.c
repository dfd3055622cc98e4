#include "query/past_rates.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/counts.h"
#include "base/zone.h"
#include "money/books/past_charge.h"
#include "rules/usage.h"

struct holder_rates {
    struct span_list spans;
    const struct rate_spell *spells; /* oldest first; the last never ends */
};

struct past_rates {
    const struct snapshot *snapshot;
    const struct config *config;
    const struct journal *journal;
    const struct holder_rates **by_holder; /* by position; NULL until it is asked for */
    struct arena arena;
};

struct spell_list {
    struct rate_spell *items;
    size_t count;
};

struct past_rates *past_rates_new(const struct priced_snapshot *priced,
                                  const struct journal *journal)
{
    struct past_rates *rates = memory_new(1, sizeof *rates);
    *rates = (struct past_rates){priced->snapshot, priced->config, journal, NULL, {0}};
    rates->by_holder = (const struct holder_rates **)arena_new(
        &rates->arena, priced->snapshot->holder_count + 1, sizeof *rates->by_holder);
    return rates;
}

void past_rates_free(struct past_rates *rates)
{
    if (rates)
        arena_free(&rates->arena);
    free(rates);
}

static void begin_spell(struct spell_list *list, int64_t starts, struct rate rate)
{
    struct rate_spell *last = list->count > 0 ? &list->items[list->count - 1] : NULL;
    if (last && rate_equal(&last->rate, &rate))
        return;
    if (last)
        last->ends = starts;
    *APPEND(list->items, list->count) = (struct rate_spell){rate, INT64_MAX};
}

static void add_configured_spells(const struct past_rates *rates, const struct holder *holder,
                                  int64_t until, struct spell_list *list)
{
    const struct config *config = rates->config;
    begin_spell(list, 0, config_rate_then(config, rates->snapshot, holder, 0));
    if (!config->has_dated_prices)
        return;
    const struct zone_scope zone = zone_enter(config->timezone);
    for (uint32_t day = config_next_price_day(config, 0); day;
         day = config_next_price_day(config, day)) {
        int64_t starts = 0;
        struct error never;
        if (date_parse(date_day_number_text(day).text, &starts, NULL, &never) == STATUS_OK &&
            starts < until)
            begin_spell(list, starts, config_rate_then(config, rates->snapshot, holder, day));
    }
    zone_leave(zone);
}

/* Time that the books charged in hours takes the price that it has been given since. */
static void add_booked_spells(const struct book *book, struct span_list spans, struct rate rate,
                              struct spell_list *list)
{
    int64_t starts = book->opened_at;
    for (size_t i = 0; spans.items && i < spans.count; i++) {
        const struct charge_span *span = &spans.items[i];
        if (ratio_sign(span->amount) <= 0 || !ratio_is_valid(span->price))
            continue;
        rate.price = span->price;
        begin_spell(list, starts == book->opened_at ? starts : span->starts, rate);
        starts = book->read_at;
    }
    rate.price = book->price;
    if (ratio_is_valid(book->price))
        begin_spell(list, starts, rate);
}

static const struct holder_rates *rates_of(struct past_rates *rates, const struct holder *holder)
{
    const struct holder_rates **slot =
        &rates->by_holder[snapshot_position(rates->snapshot, holder)];
    if (*slot)
        return *slot;

    struct holder_rates *found = arena_new(&rates->arena, 1, sizeof *found);
    const struct book *book = holder_book(holder);
    const struct rate rate = config_rate(rates->config, rates->snapshot, holder);
    struct charge_span *spans = NULL;
    struct spell_list list = {0};
    struct error unreadable;
    const bool has_books = book_is_open(book);
    if (has_books)
        (void)journal_spans(rates->journal, rates->snapshot->cluster.name, holder->name, &spans,
                            &found->spans.count, &rates->arena, &unreadable);
    found->spans.items = spans;

    const bool is_booked = has_books && rate_has_price(&rate) && ratio_is_valid(book->price) &&
                           text_equal(book->tres, rate.tres);
    add_configured_spells(rates, holder, is_booked ? book->opened_at : INT64_MAX, &list);
    if (is_booked)
        add_booked_spells(book, found->spans, rate, &list);
    found->spells = arena_copy(&rates->arena, list.items, list.count, sizeof *list.items);
    free(list.items);
    return *slot = found;
}

struct rate_spell past_rate_at(struct past_rates *rates, const struct holder *holder,
                               int64_t moment)
{
    const struct rate_spell *spell = rates_of(rates, holder)->spells;
    while (spell->ends <= moment)
        spell++;
    return *spell;
}

static int64_t end_of(const struct past_rates *rates, const struct job_run *run)
{
    return run->end_time ? run->end_time : rates->snapshot->cluster.taken_at;
}

struct ratio past_usage_factor(struct past_rates *rates, const struct job_run *run)
{
    const struct holder *qos = snapshot_find_qos(rates->snapshot, run->qos);
    if (!qos)
        return ratio_whole(1);
    const char *tres = past_rate_at(rates, qos, run->start_time).rate.tres;
    const double minutes = (double)tres_list_count(run->allocated, tres) *
                           (double)(end_of(rates, run) - run->start_time) / 60;
    return ratio_from_double(past_charge_factor(rates_of(rates, qos)->spans, run->start_time,
                                                minutes, usage_factor_of_qos(qos))
                                 .factor);
}

struct run_cost past_run_cost(struct past_rates *rates, const struct job_run *run)
{
    const struct holder *account = snapshot_find_holder(rates->snapshot, run->account);
    const struct holder *payer =
        account ? budget_holder_of(rates->snapshot, account) : rates->snapshot->holders;
    const int64_t ends = end_of(rates, run);
    struct run_cost cost = {past_rate_at(rates, payer, ends - 1).rate, ratio_whole(0),
                            ratio_whole(0)};
    if (!run->start_time || ends <= run->start_time)
        return cost;

    const struct ratio minutes_a_second =
        ratio_multiply(ratio_of(tres_list_count(run->allocated, cost.rate.tres), MINUTE_SECONDS),
                       past_usage_factor(rates, run));
    cost.minutes = ratio_multiply(minutes_a_second, ratio_whole(ends - run->start_time));
    if (past_rate_at(rates, payer, run->start_time).ends >= ends) {
        cost.value = rate_value(&cost.rate, cost.minutes);
        return cost;
    }
    for (int64_t starts = run->start_time; starts < ends;) {
        const struct rate_spell spell = past_rate_at(rates, payer, starts);
        const int64_t seconds = signed_smaller(spell.ends, ends) - starts;
        const bool is_alike = rate_has_price(&spell.rate) == rate_has_price(&cost.rate);
        cost.value = ratio_add(cost.value,
                               rate_value(is_alike ? &spell.rate : &cost.rate,
                                          ratio_multiply(minutes_a_second, ratio_whole(seconds))));
        starts += seconds;
    }
    return cost;
}
