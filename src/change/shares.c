#include "change/shares.h"

#include <stdlib.h>

#include "money/given_out.h"

static enum status find_parent(const struct priced_snapshot *priced, const struct balance *balance,
                               struct balance *parent, struct error *error)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *row = budget_owner_of(snapshot, balance->holder);
    const struct holder *above = snapshot_parent(snapshot, row);
    if (!above && (row->key.kind == HOLDER_QOS || holder_is_root(row)))
        return fail(error, "it has no parent whose budget it could share; give an amount");
    if (!above)
        return fail(error, "Slurm does not show you its parent (PrivateData); give an amount");

    const char *tres = balance->rate.tres;
    *parent = balance_to_divide(priced, above, tres);
    if (parent->limit_state == LIMIT_SET)
        return STATUS_OK;
    if (parent->limit_state != LIMIT_NONE)
        return fail(error, "the budget of its parent %s is %s; give an amount", above->name,
                    parent->limit_state == LIMIT_HIDDEN ? "hidden from you (PrivateData)"
                                                        : "not known");
    for (size_t i = 0; i < above->counters.count; i++) {
        const struct counter *other = &above->counters.items[i];
        if (other->limit_minutes != UNLIMITED)
            return fail(
                error, "its parent %s has no %s limit, but one on %s; give an amount, or --tres %s",
                above->name, tres, other->tres, other->tres);
    }
    return fail(error,
                "its parent %s has no budget to split or take a percentage of; give an amount",
                above->name);
}

/* The gate refuses the plan if the limit that it was worked out from has changed. */
static void quote_parent(struct plan *plan, const struct balance *parent)
{
    for (size_t i = 0; i < plan->kept_count; i++) {
        if (plan->kept[i].holder == parent->holder->name)
            return;
    }
    struct change quoted = change_blank(WRITE_LIMIT, parent->holder->name);
    quoted.rate = parent->rate;
    quoted.old_minutes = quoted.new_minutes = parent->limit_minutes;
    *APPEND(plan->kept, plan->kept_count) = quoted;
    plan_add_note(plan, LINE_PLAIN, "%s%% of the budget of %s, which is %s.",
                  ratio_text_trimmed(plan->amount.value, 0, 2).text,
                  budget_owner_of(plan->snapshot, parent->holder)->name,
                  rate_text(&parent->rate, balance_budget(parent)).text);
}

/* At another price it is a share of the minutes, since those are what the parent is charged. */
enum status share_of_parent(struct plan *plan, const struct priced_snapshot *priced,
                            const struct balance *balance, struct amount *amount,
                            struct error *error)
{
    struct balance parent;
    if (find_parent(priced, balance, &parent, error) != STATUS_OK)
        return STATUS_FAILED;
    const struct ratio share = ratio_divide(plan->amount.value, ratio_whole(100));
    const bool is_money = rate_has_price(&parent.rate) && rate_equal(&parent.rate, &balance->rate);
    *amount = (struct amount){is_money ? AMOUNT_MONEY : AMOUNT_MINUTES,
                              ratio_multiply(share, is_money ? balance_budget(&parent)
                                                             : balance_budget_minutes(&parent))};
    quote_parent(plan, &parent);
    return STATUS_OK;
}

/* Adds an edit that takes the holder's budget away, and checks that it has the others' parent. */
static enum status take_back(const struct priced_snapshot *priced, const char *name, bool is_first,
                             struct balance *parent, struct budget_edit *edit, struct error *error)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *holder = NULL;
    struct balance its_parent;
    if (snapshot_resolve_holder(snapshot, name, &holder, error) != STATUS_OK)
        return STATUS_FAILED;
    const struct balance balance = balance_to_divide(priced, holder, NULL);
    if (find_parent(priced, &balance, &its_parent, error) != STATUS_OK)
        return fail_within(error, "%s", name);
    if (!is_first && (its_parent.holder != parent->holder ||
                      !text_equal(its_parent.rate.tres, parent->rate.tres)))
        return fail(error, "these do not share one parent's budget; give an amount");
    *parent = its_parent;
    *edit = (struct budget_edit){balance.holder, balance.rate.tres, ratio_whole(0)};
    return STATUS_OK;
}

enum status share_available(const struct priced_snapshot *priced, const char *const *holders,
                            size_t holder_count, struct balance *parent, struct amount *amount,
                            struct error *error)
{
    struct budget_edit *edits = memory_new(holder_count, sizeof *edits);
    enum status status = STATUS_OK;
    for (size_t i = 0; i < holder_count && status == STATUS_OK; i++)
        status = take_back(priced, holders[i], i == 0, parent, &edits[i], error);
    if (status == STATUS_OK) {
        const struct holder *account = budget_owner_of(priced->snapshot, parent->holder);
        const struct given_out given =
            given_out_after(priced, account, parent->rate.tres, edits, holder_count);
        *amount = (struct amount){
            AMOUNT_MINUTES, ratio_divide(given.rest, rate_budget(&given.rate, ratio_whole(1)))};
        if (!ratio_is_valid(given.rest))
            status =
                fail(error, "not every budget under %s is known; give an amount", account->name);
        else if (ratio_sign(given.rest) <= 0)
            status =
                fail(error, "%s has given all it has to others; give an amount", account->name);
    }
    free(edits);
    return status;
}
