#include "change/rebase.h"

bool rebase_on_request(struct plan *plan, const struct write_request *request)
{
    bool is_lowered_further = false;
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct write_item *item = &request->items[i];
        struct change *change = &plan->changes[i];
        if (change->kind != WRITE_LIMIT)
            continue;
        if (item->new_minutes < change->new_minutes && item->new_minutes < item->old_minutes)
            is_lowered_further = true;
        change->old_minutes = item->old_minutes;
        change->new_minutes = item->new_minutes;
    }
    return is_lowered_further;
}

enum status rebase_on_fresh_limits(struct plan *plan, const struct snapshot *fresh,
                                   struct write_request *request, struct error *error)
{
    for (size_t i = 0; i < plan->change_count; i++) {
        const struct change *change = &plan->changes[i];
        struct write_item *item = &request->items[i];
        const struct holder *holder = snapshot_find_holder(fresh, change->holder);
        uint64_t fresh_minutes = holder_counter(holder, item->tres).limit_minutes;
        /* A percentage of another value is another amount, so it cannot simply be added. */
        item->is_relative = plan->amount.unit != AMOUNT_PERCENT;
        if (plan->action == CHANGE_MOVE || ratio_is_valid(change->old_budget)) {
            if (write_item_compare_limit(item, fresh_minutes, error) != STATUS_OK)
                return STATUS_FAILED;
            continue;
        }
        item->old_minutes = fresh_minutes;
        if (plan_new_limit(plan->action, &change->rate, item->old_minutes, plan->amount,
                           &item->new_minutes, error) != STATUS_OK)
            return fail_within(error, "%s", change->holder);
    }
    rebase_on_request(plan, request);
    return STATUS_OK;
}

enum status rebase_check_move(const struct plan *plan, const struct snapshot *fresh,
                              struct error *error)
{
    if (plan->action != CHANGE_MOVE)
        return STATUS_OK;
    const struct change *from = &plan->changes[0];
    const struct holder *holder = snapshot_find_holder(fresh, from->holder);
    if (from->new_minutes >= holder_counter(holder, from->rate.tres).used_seconds / 60)
        return STATUS_OK;
    return fail(error, "by now that is more than %s has left", from->holder);
}
