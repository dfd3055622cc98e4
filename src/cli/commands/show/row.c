#include "cli/commands/show/row.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "cli/commands/budget_list.h"
#include "cli/commands/optional.h"
#include "money/books/calendar.h"
#include "money/forecast.h"
#include "money/given_out.h"

enum {
    HOUR_DECIMALS = 2,
    PERCENT_DECIMALS = 1,
    FAIR_SHARE_DECIMALS = 6,
    PRICE_DECIMALS = 15,
};

/* A table shows hours where there is no price. Elsewhere these columns hold money or nothing. */
static void put_figure(struct show *show, enum show_column column, const struct rate *rate,
                       struct ratio value, const char *absent)
{
    if (!ratio_is_valid(value))
        listing_absent(show->listing, column, absent);
    else if (rate_has_price(rate))
        listing_money(show->listing, column, rate->currency, value);
    else if (show->is_table)
        listing_text(show->listing, column, rate_text(rate, value).text);
}

static void put_value(struct show *show, enum show_column column, const struct balance *balance,
                      struct ratio (*value_of)(const struct balance *), const char *absent)
{
    if (listing_wants(show->listing, column))
        put_figure(show, column, &balance->rate, value_of(balance), absent);
}

static void put_names(struct show *show, const struct holder *holder)
{
    const struct holder *parent = snapshot_parent(show->snapshot, holder);
    if (show->is_indented)
        buffer_format(&show->scratch, "%*s%s", holder->depth, "", holder->name);
    listing_text(show->listing, HOLDER,
                 show->is_indented ? buffer_text(&show->scratch) : holder->name);
    buffer_truncate(&show->scratch, 0);
    listing_text(show->listing, ACCOUNT, holder->key.account);
    listing_text(show->listing, USER, holder->key.user);
    listing_text(show->listing, PARTITION, holder->key.partition);
    listing_text(show->listing, PARENT, parent ? parent->name : NULL);
}

static void put_budget(struct show *show, const struct balance *balance)
{
    struct listing *listing = show->listing;
    const char *no_limit =
        balance->limit_state == LIMIT_NONE ? "unlimited" : limit_state_word(balance->limit_state);
    const char *no_usage = knowledge_word(balance->usage);
    const char *no_figure = balance->limit_state == LIMIT_SET ? no_usage : no_limit;
    if (balance->limit_state == LIMIT_NONE)
        no_figure = show->is_table ? "-" : "";

    listing_text(listing, LIMIT_STATE, limit_state_word(balance->limit_state));
    if (balance->limit_state == LIMIT_SET) {
        listing_count(listing, LIMIT_MINUTES, balance->limit_minutes);
        listing_number(listing, HOURS, ratio_of(balance->limit_minutes, 60), HOUR_DECIMALS);
    } else {
        listing_absent(listing, LIMIT_MINUTES, no_limit);
        listing_absent(listing, HOURS, no_limit);
    }
    if (balance->usage == KNOWLEDGE_KNOWN)
        listing_count(listing, USED_MINUTES, balance->used_minutes);
    else
        listing_absent(listing, USED_MINUTES, no_usage);

    put_value(show, BUDGET, balance, balance_budget, no_limit);
    put_value(show, SPENT, balance, balance_spent, no_usage);
    put_value(show, LEFT, balance, balance_left, no_figure);
    put_value(show, RESERVE, balance, balance_reserve, "");
    put_value(show, PROMISED, balance, balance_promised,
              balance->usage == KNOWLEDGE_KNOWN ? "unlimited" : no_usage);
    if (show->is_table)
        listing_text(listing, PERCENT, balance_percent_text(balance).text);
    else if (listing_wants(listing, PERCENT))
        listing_number(listing, PERCENT,
                       ratio_round(balance_percent(balance), PERCENT_DECIMALS, ROUND_DOWN),
                       PERCENT_DECIMALS);
}

static void put_rate(struct show *show, const struct rate *rate)
{
    listing_text(show->listing, TRES, rate->tres);
    if (!rate_has_price(rate))
        return;
    if (listing_wants(show->listing, PRICE)) {
        const struct short_text price = show->is_table
                                            ? money_price_text(rate->currency, rate->price)
                                            : ratio_text_trimmed(rate->price, 0, PRICE_DECIMALS);
        listing_figure(show->listing, PRICE, price.text, price.text);
    }
    if (listing_wants(show->listing, SAFETY)) {
        const struct short_text safety = ratio_text_trimmed(rate->safety, 0, PRICE_DECIMALS);
        listing_figure(show->listing, SAFETY, safety.text, safety.text);
    }
}

static struct short_text state_text(const struct balance *balance)
{
    const struct short_text text = balance_state_text(balance);
    const struct holder *qos =
        balance->holder->key.kind == HOLDER_ACCOUNT ? balance->budget_in : NULL;
    if (!qos || balance->kept_in || strstr(text.text, qos->name))
        return text;
    return text_short("%s%sbudget in %s", text.text, *text.text ? "; " : "", qos->name);
}

static void put_state(struct show *show, const struct balance *balance)
{
    struct listing *listing = show->listing;
    listing_text(listing, STATE,
                 show->is_table ? state_text(balance).text
                                : budget_state_word(balance->budget_state));
    listing_text(listing, LIMITED_BY, balance->limited_by ? balance->limited_by->name : NULL);
    listing_text(listing, LIMITING_TRES, balance->limiting_tres);
    const struct short_text restriction = blockage_text(&balance->blockage);
    listing_text(listing, RESTRICTION, null_if_empty(restriction.text));
    listing_text(listing, BUDGET_IN, balance->budget_in ? balance->budget_in->name : NULL);
    put_value(show, BURN, balance, balance_burn_per_hour, "hidden");
    const uint32_t counts[] = {balance->running_jobs, balance->pending_jobs, balance->held_jobs};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (balance->jobs_known)
            listing_count(listing, RUNNING + i, counts[i]);
        else
            listing_absent(listing, RUNNING + i, "hidden");
    }
}

static void put_books(struct show *show, const struct balance *own, const struct balance *shown)
{
    listing_flag(show->listing, ENDED, balance_grants_have_ended(shown));
    listing_text(show->listing, KEPT_IN, own->kept_in ? own->kept_in->name : NULL);
    if (!own->is_own_tres || !listing_wants(show->listing, DUE))
        return;
    const struct short_text due =
        calendar_due_text(show->snapshot, show->priced->config, shown->holder, show->priced->today);
    listing_text(show->listing, DUE, null_if_empty(due.text));
    show->saw_due = show->saw_due || *due.text;
}

/* Unasked, a table has it only where something has been given out. */
static void put_not_given_out(struct show *show, const struct balance *balance)
{
    if (balance->holder->key.kind != HOLDER_ACCOUNT || !listing_wants(show->listing, NOT_GIVEN_OUT))
        return;
    const struct given_out given = given_out_of(show->priced, balance->holder, balance->rate.tres);
    if (ratio_is_valid(given.rest) && (given.budget_count > 0 || !show->is_for_people))
        put_figure(show, NOT_GIVEN_OUT, &given.rate, given.rest, "");
    show->saw_over_promise = show->saw_over_promise || ratio_sign(given.rest) < 0;
}

static void put_forecast(struct show *show, const struct balance *balance)
{
    static const char *const words[] = {
        [FORECAST_NONE] = "unknown", [FORECAST_TOO_LITTLE_HISTORY] = "unknown",
        [FORECAST_LASTS] = "lasts",  [FORECAST_RUNS_OUT] = "runs_out",
        [FORECAST_SPENT] = "spent",  [FORECAST_ENDED] = "ended"};
    const struct forecast forecast =
        forecast_of(show->priced, balance, show->has_burns ? &show->burns : NULL);
    const char *word = balance->limit_state == LIMIT_NONE ? NULL : words[forecast.outcome];
    put_figure(show, PER_DAY, &balance->rate, rate_value(&balance->rate, forecast.minutes_per_day),
               balance->usage == KNOWLEDGE_HIDDEN ? "hidden" : "unknown");
    listing_text(show->listing, FORECAST, word);
    if (forecast.outcome == FORECAST_RUNS_OUT)
        listing_text(show->listing, RUNS_OUT, date_text(forecast.runs_out_at).text);
    else if (word && show->is_table)
        listing_text(show->listing, RUNS_OUT, word);
}

static void put_raw_list(struct show *show, enum show_column column, const struct holder *holder,
                         enum counter_figure figure)
{
    if (!listing_wants(show->listing, column))
        return;
    const enum knowledge knowledge = figure == COUNTER_LIMIT ? holder->limits : holder->usage;
    holder_format_counters(holder, figure, &show->scratch);
    if (knowledge == KNOWLEDGE_KNOWN)
        listing_text(show->listing, column, buffer_text(&show->scratch));
    else
        listing_absent(show->listing, column, knowledge_word(knowledge));
    buffer_truncate(&show->scratch, 0);
}

static void put_raw(struct show *show, const struct holder *holder)
{
    put_raw_list(show, GRP_TRES_MINS, holder, COUNTER_LIMIT);
    put_raw_list(show, GRP_TRES_RAW, holder, COUNTER_USED);
    put_raw_list(show, TRES_RUN_MINS, holder, COUNTER_RUNNING);
    if (listing_wants(show->listing, RAW_USAGE))
        listing_number(show->listing, RAW_USAGE, ratio_from_double(floor(holder->raw_usage)), 0);
    if (listing_wants(show->listing, FAIR_SHARE))
        listing_number(show->listing, FAIR_SHARE, ratio_from_double(holder->fair_share),
                       FAIR_SHARE_DECIMALS);
}

/* Without the TRES column, a holder's further rows could not be told from its first. */
void show_put_row(void *context, const struct balance *balance)
{
    struct show *show = context;
    if (!balance->is_own_tres && !listing_wants(show->listing, TRES))
        return;
    const struct holder *holder = balance->holder;
    if (holder->key.kind == HOLDER_QOS &&
        (show->omits_qos ||
         (show->is_indented && budget_owner_of(show->snapshot, holder) != holder &&
          balance->is_own_tres)))
        return;
    show->saw_hidden =
        show->saw_hidden || holder->usage == KNOWLEDGE_HIDDEN || holder->limits == KNOWLEDGE_HIDDEN;
    show->saw_unknown = show->saw_unknown || holder->usage == KNOWLEDGE_UNKNOWN ||
                        holder->limits == KNOWLEDGE_UNKNOWN;
    put_names(show, holder);
    /* Without `nodecay`, an account's row shows its QOS's figures only where STATE says so. */
    const struct balance shown =
        balance->kept_in || (show->is_table && listing_wants(show->listing, STATE))
            ? balance_shown(show->priced, balance)
            : *balance;
    put_rate(show, &shown.rate);
    put_budget(show, &shown);
    put_state(show, balance->kept_in && balance->budget_state != BUDGET_FROZEN ? &shown : balance);
    put_books(show, balance, &shown);
    put_not_given_out(show, balance);
    if (show->wants_forecast)
        put_forecast(show, &shown);
    put_raw(show, holder);
    listing_end_row(show->listing);
}
