#include "change/plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "money/books/calendar.h"
#include "rules/permission.h"

struct plan *plan_begin(const struct priced_snapshot *priced, enum change_action action)
{
    struct plan *plan = memory_new(1, sizeof *plan);
    plan->action = action;
    plan->snapshot = snapshot_retain(priced->snapshot);
    plan->config = priced->config;
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    effect_free(&plan->effect);
    snapshot_release(plan->snapshot);
    free(plan->changes);
    free(plan->postings);
    free(plan->book_rows);
    free(plan->job_rows);
    free(plan->kept);
    free(plan->notes);
    arena_free(&plan->arena);
    free(plan);
}

void plan_add_note(struct plan *plan, enum line_style style, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = memory_format_list(format, values);
    va_end(values);
    *APPEND(plan->notes, plan->note_count) =
        (struct plan_line){style, arena_text(&plan->arena, text)};
    free(text);
}

/* The cluster's own spelling of a typed TRES. */
static enum status find_tres(const struct snapshot *snapshot, const char *typed,
                             struct arena *arena, const char **tres, struct error *error)
{
    const char *names = snapshot->cluster.tres_names;
    for (const char *name = names; *name; name += *name == ',') {
        size_t length = strcspn(name, ",");
        if (length == strlen(typed) && strncasecmp(name, typed, length) == 0) {
            *tres = arena_format(arena, "%.*s", (int)length, name);
            return STATUS_OK;
        }
        name += length;
    }
    if (*names)
        return fail(error, "this cluster does not track the TRES \"%s\"; it has %s", typed, names);
    *tres = arena_text(arena, typed);
    return STATUS_OK;
}

enum status plan_find_balance(struct plan *plan, const struct priced_snapshot *priced,
                              const char *holder, const char *tres, struct balance *balance,
                              struct error *error)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *found = NULL;
    if (snapshot_resolve_holder(snapshot, holder, &found, error) != STATUS_OK)
        return STATUS_FAILED;
    const struct holder *keeper = budget_holder_of(snapshot, found);
    if (!tres || text_equal_caseless(tres, config_rate(priced->config, snapshot, keeper).tres))
        found = keeper;
    if (!tres)
        tres = config_rate(priced->config, snapshot, found).tres;
    if (find_tres(snapshot, tres, &plan->arena, &tres, error) != STATUS_OK)
        return STATUS_FAILED;
    *balance = balance_of(priced, found, tres);
    return STATUS_OK;
}

enum status plan_check_balance(const struct plan *plan, const struct balance *balance,
                               struct error *error)
{
    const char *name = balance->holder->name;
    if (permission_check_limit(plan->snapshot, balance->holder, error) != STATUS_OK)
        return STATUS_FAILED;
    if (balance->limit_state == LIMIT_HIDDEN)
        return fail(error, "Slurm hides the limits of %s from you (PrivateData)", name);
    if (balance->limit_state == LIMIT_UNKNOWN)
        return fail(error, "the limits of %s are not known: %s", name,
                    plan->snapshot->cluster.unknown_reason);
    return STATUS_OK;
}

enum status plan_new_limit(enum change_action action, const struct rate *rate, uint64_t old_minutes,
                           struct amount amount, uint64_t *new_minutes, struct error *error)
{
    if (action == CHANGE_CLEAR) {
        *new_minutes = UNLIMITED;
        return STATUS_OK;
    }
    if (action == CHANGE_SET) {
        if (amount.unit == AMOUNT_PERCENT)
            return fail(error, "this takes money, hours or minutes, not a percentage");
        *new_minutes = old_minutes;
        if (old_minutes != UNLIMITED && rate_displays_as(rate, old_minutes, amount))
            return STATUS_OK;
        return rate_minutes(rate, amount, old_minutes, new_minutes, error);
    }

    if (old_minutes == UNLIMITED)
        return fail(error, "it has no %s limit to %s; set a budget first", rate->tres,
                    change_action_word(action));
    uint64_t minutes = 0;
    if (rate_minutes(rate, amount, old_minutes, &minutes, error) != STATUS_OK)
        return STATUS_FAILED;
    if (minutes == 0)
        return fail(error, "that amount is less than one %s-minute, Slurm's smallest step",
                    rate->tres);
    if (action == CHANGE_LOWER && minutes > old_minutes) {
        if (!rate_displays_as(rate, old_minutes, amount))
            return fail(error, "that is more than its whole budget of %s",
                        change_budget_text(rate, old_minutes).text);
        minutes = old_minutes;
    }
    if (action == CHANGE_RAISE && old_minutes > LIMIT_MAX_MINUTES - minutes)
        return fail(error, "the limit would be too large for Slurm to count up to");
    *new_minutes = action == CHANGE_LOWER ? old_minutes - minutes : old_minutes + minutes;
    return STATUS_OK;
}

enum status plan_limit_for_budget(const struct balance *balance, struct amount amount,
                                  uint64_t *new_minutes, struct ratio *new_budget,
                                  struct error *error)
{
    const struct rate *rate = &balance->rate;
    const struct book_totals *totals = &balance->totals;
    if (amount.unit == AMOUNT_PERCENT)
        return plan_new_limit(CHANGE_SET, rate, UNLIMITED, amount, new_minutes, error);
    if (rate_amount_value(rate, amount, new_budget, error) != STATUS_OK)
        return STATUS_FAILED;
    *new_minutes = balance->limit_minutes;
    const struct ratio shown = ratio_round(totals->budget, rate_decimals(rate), ROUND_NEAREST);
    if (balance->limit_state == LIMIT_SET && ratio_compare(shown, *new_budget) == 0)
        return STATUS_OK;

    const struct ratio more =
        ratio_multiply(ratio_subtract(*new_budget, totals->budget), rate->safety);
    const struct ratio left = ratio_add(ratio_add(totals->left, totals->excess), more);
    const struct ratio limit = ratio_add(ratio_whole(balance->used_minutes),
                                         ratio_divide(left, rate_value(rate, ratio_whole(1))));
    if (!ratio_to_count(limit, ROUND_DOWN, new_minutes) || *new_minutes > LIMIT_MAX_MINUTES)
        return fail(error, "with what it has spent, that would need a limit %s",
                    ratio_sign(limit) < 0 ? "below 0" : "too large for Slurm to count up to");
    return STATUS_OK;
}

struct amount plan_amount_of(const struct balance *balance, struct amount amount)
{
    if (!balance->book || balance->limit_state != LIMIT_SET || amount.unit != AMOUNT_PERCENT)
        return amount;
    const struct ratio minutes =
        ratio_divide(balance->totals.budget, rate_budget(&balance->rate, ratio_whole(1)));
    return (struct amount){AMOUNT_MINUTES,
                           ratio_multiply(minutes, ratio_divide(amount.value, ratio_whole(100)))};
}

enum status plan_add_limit(struct plan *plan, const struct balance *balance, uint64_t new_minutes,
                           struct error *error)
{
    const size_t *named = balance->totals.named;
    if (new_minutes == UNLIMITED && balance->limit_state == LIMIT_SET &&
        named[GRANT_LIVE] + named[GRANT_FUTURE] > 0)
        return fail(error,
                    "%s has a grant that is live or still to come, so its limit must stay; see "
                    "budgettop grant, and end that first",
                    balance->holder->name);
    struct ratio new_budget = RATIO_NONE;
    if (balance->book && new_minutes != UNLIMITED) {
        const struct book_totals *totals = &balance->totals;
        const struct ratio more =
            balance->limit_state == LIMIT_SET
                ? rate_value(&balance->rate,
                             ratio_whole((wide_int)new_minutes - balance->limit_minutes))
                : ratio_subtract(rate_value(&balance->rate, ratio_whole((wide_int)new_minutes -
                                                                        balance->used_minutes)),
                                 totals->left);
        new_budget = ratio_larger(
            ratio_whole(0), ratio_add(totals->budget, ratio_divide(more, balance->rate.safety)));
    }
    return plan_add_budget(plan, balance, new_minutes, new_budget, error);
}

/* Money that is due to lapse must not be moved, nor counted in a new budget. The books' own plans
 * see to it first. */
static enum status check_nothing_is_due(const struct plan *plan, const struct balance *balance,
                                        struct error *error)
{
    const int64_t event = balance->book ? book_next_event(balance->book) : 0;
    if (plan->title || plan->action == CHANGE_RAISE || !event ||
        event > plan->snapshot->cluster.taken_at)
        return STATUS_OK;
    return fail(error, "in %s, %s; run budgettop sync first",
                budget_owner_of(plan->snapshot, balance->holder)->name,
                calendar_due_text(plan->snapshot, plan->config, balance->holder, 0).text);
}

enum status plan_add_budget(struct plan *plan, const struct balance *balance, uint64_t new_minutes,
                            struct ratio new_budget, struct error *error)
{
    bool is_seen = balance->limit_state == LIMIT_SET || balance->limit_state == LIMIT_NONE;
    struct change change = change_blank(WRITE_LIMIT, balance->holder->name);
    change.rate = balance->rate;
    change.rate.tres = arena_text(&plan->arena, balance->rate.tres);
    change.old_minutes = balance->limit_minutes;
    change.new_minutes = new_minutes;
    change.old_budget = balance->book ? balance_budget(balance) : RATIO_NONE;
    change.new_budget = new_budget;
    if (is_seen && new_minutes == balance->limit_minutes) {
        *APPEND(plan->kept, plan->kept_count) = change;
        plan->unchanged_count++;
        return STATUS_OK;
    }
    if (plan_check_balance(plan, balance, error) != STATUS_OK ||
        check_nothing_is_due(plan, balance, error) != STATUS_OK ||
        (new_minutes > balance->limit_minutes && new_minutes != UNLIMITED &&
         permission_check_raise(plan->snapshot, balance->holder, error) != STATUS_OK))
        return STATUS_FAILED;
    *APPEND(plan->changes, plan->change_count) = change;
    return STATUS_OK;
}

void plan_add_posting(struct plan *plan, struct posting posting)
{
    schema_adopt(&schema_posting, &posting, &plan->arena);
    posting.time = posting.time ? posting.time : plan->snapshot->cluster.taken_at;
    *APPEND(plan->postings, plan->posting_count) = posting;
}

enum status plan_add_usage_reset(struct plan *plan, const struct holder *holder,
                                 struct error *error)
{
    if (permission_check_usage_reset(plan->snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    *APPEND(plan->changes, plan->change_count) = change_blank(WRITE_USAGE_RESET, holder->name);
    if (!plan->reset_name)
        plan->reset_name = holder->name;
    return STATUS_OK;
}

enum status plan_add_weights(struct plan *plan, const char *partition, const char *weights,
                             struct error *error)
{
    const struct partition *found = snapshot_find_partition(plan->snapshot, partition);
    if (!found)
        return fail(error, "there is no partition \"%s\"", partition);
    if (permission_check_weights(plan->snapshot, error) != STATUS_OK)
        return STATUS_FAILED;
    if (text_equal(found->billing_weights, weights)) {
        plan->unchanged_count++;
        return STATUS_OK;
    }
    struct change change = change_blank(WRITE_WEIGHTS, found->name);
    change.old_text = found->billing_weights;
    change.new_text = arena_text(&plan->arena, weights);
    *APPEND(plan->changes, plan->change_count) = change;
    return STATUS_OK;
}

struct effect plan_effect_on(const struct plan *plan, const struct snapshot *snapshot)
{
    struct limit_edit *alterations = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        const struct holder *holder = snapshot_find_holder(snapshot, change->holder);
        if (holder && (change->kind == WRITE_LIMIT || change->kind == WRITE_USAGE_RESET))
            *APPEND(alterations, count) =
                (struct limit_edit){holder, change->kind == WRITE_LIMIT ? change->rate.tres : NULL,
                                    change->new_minutes};
    }
    struct effect effect = effect_of(snapshot, alterations, count);
    free(alterations);
    return effect;
}

enum status plan_end(struct plan *plan, enum status status, struct plan **finished)
{
    if (status != STATUS_OK) {
        plan_free(plan);
        return status;
    }
    plan->effect = plan_effect_on(plan, plan->snapshot);
    *finished = plan;
    return STATUS_OK;
}

bool plan_is_empty(const struct plan *plan)
{
    return plan->change_count + plan->posting_count == 0;
}

bool plan_resets_usage(const struct plan *plan)
{
    return plan->reset_name != NULL;
}

const char *plan_name_to_type(const struct plan *plan)
{
    if (plan_resets_usage(plan) || !effect_is_deadly(&plan->effect))
        return plan->reset_name;
    const char *name = plan->changes[0].holder;
    for (size_t i = 0; i < plan->change_count && !plan->effect.may_kill_hidden; i++) {
        if (text_equal(plan->changes[i].holder, plan->effect.jobs[0].holder->name))
            name = plan->changes[i].holder;
    }
    const struct holder *holder = snapshot_find_holder(plan->snapshot, name);
    return holder ? budget_owner_of(plan->snapshot, holder)->name : name;
}

uint64_t plan_safe_minutes(const struct plan *plan)
{
    if (plan->change_count != 1 || plan->title || !effect_is_deadly(&plan->effect) ||
        plan->effect.may_kill_hidden)
        return UNLIMITED;
    const struct change *change = &plan->changes[0];
    if (change->kind != WRITE_LIMIT)
        return UNLIMITED;
    return effect_lowest_safe_minutes(
        plan->snapshot, snapshot_find_holder(plan->snapshot, change->holder), change->rate.tres);
}

bool plan_safe_amount(const struct plan *plan, struct short_text *amount)
{
    uint64_t minutes = plan_safe_minutes(plan);
    if (minutes == UNLIMITED)
        return false;
    const struct change *change = &plan->changes[0];
    const struct rate *rate = &change->rate;
    struct ratio budget = change_budget(rate, minutes);
    if (ratio_is_valid(change->new_budget))
        budget = ratio_add(change->new_budget,
                           ratio_subtract(budget, change_budget(rate, change->new_minutes)));
    if (!rate_has_price(rate)) {
        const struct ratio whole =
            ratio_round(ratio_multiply(budget, ratio_whole(60)), 0, ROUND_UP);
        *amount = text_short("%smin", ratio_text(whole, 0).text);
        return true;
    }
    budget = ratio_round(budget, rate->currency->decimals, ROUND_UP);
    *amount = money_plain(rate->currency, budget);
    return ratio_is_valid(budget);
}
