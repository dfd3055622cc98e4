/* The plan that starts a new funding period. */
#include <stdlib.h>
#include <string.h>

#include "change/import/apply.h"

#define NAMES_IN_NOTE 8

struct period_amounts {
    struct requested_limit *items;
    size_t count;
};

static enum status add_amount(struct plan *plan, const struct balance *balance,
                              struct period_amounts *amounts, struct error *error)
{
    struct requested_limit amount = {.balance = *balance};
    if (plan_check_balance(plan, balance, error) != STATUS_OK)
        return STATUS_FAILED;
    if (rate_minutes(&balance->rate, plan_amount_of(balance, plan->amount), balance->limit_minutes,
                     &amount.minutes, error) != STATUS_OK)
        return fail_within(error, "%s", balance->holder->name);
    *APPEND(amounts->items, amounts->count) = amount;
    return STATUS_OK;
}

static enum status add_typed_amounts(struct plan *plan, const struct priced_snapshot *priced,
                                     const struct rollover *rollover,
                                     struct period_amounts *amounts, struct error *error)
{
    struct balance top;
    if (amount_parse(rollover->amount, &priced->config->currency, &plan->amount, error) !=
            STATUS_OK ||
        plan_find_balance(plan, priced, rollover->holder, rollover->tres, &top, error) != STATUS_OK)
        return STATUS_FAILED;
    /* The holder that was typed, even if it has no budget of its own. */
    if (rollover->resets_usage)
        plan->reset_name = top.holder->name;
    if (!rollover->is_subtree)
        return add_amount(plan, &top, amounts, error);

    const struct holder *end = priced->snapshot->holders + top.holder->subtree_end;
    for (const struct holder *holder = top.holder; holder < end; holder++) {
        struct balance balance = balance_of(priced, holder, rollover->tres ? top.rate.tres : NULL);
        if (balance.limit_state != LIMIT_NONE &&
            add_amount(plan, &balance, amounts, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    if (amounts->count == 0)
        return fail(error, "there is no budget at or under %s", top.holder->name);
    return STATUS_OK;
}

static enum status add_new_period(struct plan *plan, const struct requested_limit *amount,
                                  struct ratio carry, bool resets_usage, struct error *error)
{
    const struct balance *balance = &amount->balance;
    if (amount->minutes == UNLIMITED)
        return plan_add_limit(plan, balance, UNLIMITED, error);
    if (balance->usage != KNOWLEDGE_KNOWN)
        return fail(error, "the usage of %s is %s, so its period cannot be closed",
                    balance->holder->name, knowledge_word(balance->usage));
    bool has_left =
        balance->limit_state == LIMIT_SET && balance->limit_minutes > balance->used_minutes;
    struct ratio left = ratio_whole(has_left ? balance->limit_minutes - balance->used_minutes : 0);
    struct ratio start = ratio_whole(resets_usage ? 0 : balance->used_minutes);
    struct ratio total =
        ratio_add(ratio_add(start, ratio_whole(amount->minutes)), ratio_multiply(left, carry));
    uint64_t minutes = 0;
    if (!ratio_to_count(total, ROUND_DOWN, &minutes) || minutes > LIMIT_MAX_MINUTES)
        return fail(error, "the limit of %s would be too large for Slurm to count up to",
                    balance->holder->name);
    return plan_add_limit(plan, balance, minutes, error);
}

static void add_name(struct buffer *names, size_t *count, const char *name, const char *tres)
{
    if (++*count > NAMES_IN_NOTE)
        return;
    buffer_separate(names, ", ");
    buffer_add_text(names, name);
    if (tres)
        buffer_format(names, " (%s)", tres);
}

static void note_names(struct plan *plan, const char *start, struct buffer *names, size_t count)
{
    if (count > NAMES_IN_NOTE)
        buffer_format(names, " and %zu more", count - NAMES_IN_NOTE);
    if (count > 0)
        plan_add_note(plan, LINE_WARNING, "%s: %s.", start, buffer_text(names));
    buffer_free(names);
}

/* Warns of limits outside the rollover whose usage the reset lowers too. */
static void note_other_limits_reset(struct plan *plan, const char *const *rolled_tres,
                                    const bool *is_reset)
{
    const struct snapshot *snapshot = plan->snapshot;
    struct buffer below = {0};
    struct buffer above = {0};
    size_t below_count = 0;
    size_t above_count = 0;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        size_t inside = (size_t)holder->subtree_end - i;
        if (!is_reset[i] && holder_has_limit(holder) && memchr(&is_reset[i], true, inside))
            add_name(&above, &above_count, holder->name, NULL);
        for (size_t j = 0; is_reset[i] && j < holder->counters.count; j++) {
            const struct counter *counter = &holder->counters.items[j];
            if (counter->limit_minutes != UNLIMITED &&
                !(rolled_tres[i] && text_equal(rolled_tres[i], counter->tres)))
                add_name(&below, &below_count, holder->name, counter->tres);
        }
    }
    note_names(plan, "These limits stay, and start again from zero", &below, below_count);
    note_names(plan, "These budgets above get the usage back", &above, above_count);
}

/* A reset of an account includes all that is under it, so only the topmost holders need one. */
static enum status add_resets(struct plan *plan, const struct period_amounts *amounts,
                              struct error *error)
{
    const struct snapshot *snapshot = plan->snapshot;
    const char **rolled_tres = memory_new(snapshot->holder_count, sizeof *rolled_tres);
    bool *is_reset = memory_new(snapshot->holder_count, sizeof *is_reset);
    for (size_t i = 0; i < amounts->count; i++) {
        const struct balance *balance = &amounts->items[i].balance;
        rolled_tres[snapshot_position(snapshot, balance->holder)] = balance->rate.tres;
    }
    enum status status = STATUS_OK;
    bool has_association = false;
    for (size_t i = 0; i < snapshot->holder_count && status == STATUS_OK; i++) {
        if (!rolled_tres[i] || is_reset[i])
            continue;
        status = plan_add_usage_reset(plan, &snapshot->holders[i], error);
        has_association = has_association || snapshot->holders[i].key.kind != HOLDER_QOS;
        memset(&is_reset[i], true, (size_t)snapshot->holders[i].subtree_end - i);
    }
    plan_add_note(plan, LINE_DANGER,
                  "Usage is reset to zero, for every TRES%s. That cannot be undone; the journal "
                  "keeps the old counters.",
                  has_association ? " and for all users and sub-accounts" : "");
    plan_add_note(plan, LINE_WARNING,
                  "%sWhat running jobs used in the last minutes counts in the new period.",
                  has_association ? "A reset also takes the usage off every ancestor and zeroes "
                                    "it for fair share. "
                                  : "");
    note_other_limits_reset(plan, rolled_tres, is_reset);
    free(rolled_tres);
    free(is_reset);
    return status;
}

enum status plan_rollover(const struct priced_snapshot *priced, const struct rollover *rollover,
                          struct plan **plan, struct error *error)
{
    struct plan *draft = plan_begin(priced, CHANGE_ROLLOVER);
    struct period_amounts amounts = {0};
    struct ratio carry = ratio_whole(0);
    enum status status =
        amount_parse_share(rollover->carry ? rollover->carry : "0", "--carry", &carry, error);
    if (status == STATUS_OK && rollover->file)
        status = budget_file_requested_limits(draft, priced, rollover->file, rollover->tres,
                                              &amounts.items, &amounts.count, error);
    else if (status == STATUS_OK)
        status = add_typed_amounts(draft, priced, rollover, &amounts, error);
    for (size_t i = 0; i < amounts.count && status == STATUS_OK; i++)
        status = add_new_period(draft, &amounts.items[i], carry, rollover->resets_usage, error);

    plan_add_note(draft, LINE_PLAIN, "New limit: %sthe new period's amount + %s%% of what is left.",
                  rollover->resets_usage ? "" : "usage so far + ",
                  ratio_text_trimmed(ratio_multiply(carry, ratio_whole(100)), 0, 4).text);
    if (!rollover->file && draft->amount.unit == AMOUNT_PERCENT)
        plan_add_note(draft, LINE_WARNING,
                      "The percentage is of the whole limit. After an earlier rollover that is "
                      "more than one period's amount.");
    if (status == STATUS_OK && rollover->resets_usage && amounts.count > 0)
        status = add_resets(draft, &amounts, error);
    free(amounts.items);
    return plan_end(draft, status, plan);
}
