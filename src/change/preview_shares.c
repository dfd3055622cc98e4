#include "change/preview_shares.h"

#include "money/given_out.h"

/* A plan that touches more is no dividing of a budget, and gets no such line. */
#define MOST_ACCOUNTS 3

struct divided {
    struct {
        const struct holder *account;
        const char *tres;
    } items[MOST_ACCOUNTS + 1];
    size_t count;
};

/* Those that the plan over-promises further have a warning already. */
static void note_account(const struct plan *plan, struct divided *divided,
                         const struct holder *account, const char *tres)
{
    for (size_t i = 0; i < divided->count; i++) {
        if (divided->items[i].account == account && text_equal(divided->items[i].tres, tres))
            return;
    }
    for (size_t i = 0; i < plan->effect.overcommitment_count; i++) {
        if (plan->effect.overcommitments[i].parent == account)
            return;
    }
    if (divided->count <= MOST_ACCOUNTS) {
        divided->items[divided->count].account = account;
        divided->items[divided->count++].tres = tres;
    }
}

static bool has_limit(const struct snapshot *snapshot, const struct holder *holder,
                      const char *tres)
{
    return holder_counter(budget_holder_of(snapshot, holder), tres).limit_minutes != UNLIMITED;
}

/* The row itself if it has given some out, and the nearest above it that has a budget. */
static void note_accounts_of(const struct plan *plan, struct divided *divided,
                             const struct holder *changed, const char *tres)
{
    const struct snapshot *snapshot = plan->snapshot;
    const struct holder *row = budget_owner_of(snapshot, changed);
    if (effect_promised_below(snapshot, snapshot_position(snapshot, row), tres) > 0)
        note_account(plan, divided, row, tres);
    const struct holder *above = snapshot_parent(snapshot, row);
    while (above && !has_limit(snapshot, above, tres))
        above = snapshot_parent(snapshot, above);
    if (above)
        note_account(plan, divided, above, tres);
}

void preview_add_given_out(struct page *page, const struct plan *plan)
{
    struct budget_edit *edits = arena_new(&page->arena, plan->change_count, sizeof *edits);
    size_t count = 0;
    struct divided divided = {0};
    for (size_t i = 0; i < plan->change_count && divided.count <= MOST_ACCOUNTS; i++) {
        const struct change *change = &plan->changes[i];
        const struct holder *holder = snapshot_find_holder(plan->snapshot, change->holder);
        if (change->kind != WRITE_LIMIT || !holder)
            continue;
        edits[count++] = (struct budget_edit){
            holder, change->rate.tres,
            ratio_divide(change_new_budget(change), rate_budget(&change->rate, ratio_whole(1)))};
        note_accounts_of(plan, &divided, holder, change->rate.tres);
    }
    if (divided.count == 0 || divided.count > MOST_ACCOUNTS)
        return;

    struct priced_snapshot *priced = priced_snapshot_new(plan->snapshot, plan->config);
    for (size_t i = 0; i < divided.count; i++) {
        const struct holder *account = divided.items[i].account;
        const struct given_out given =
            given_out_after(priced, account, divided.items[i].tres, edits, count);
        if (ratio_is_valid(given.rest))
            page_line(page, ratio_sign(given.rest) < 0 ? LINE_WARNING : LINE_PLAIN,
                      page_text(page, "Afterwards %s.",
                                given_out_sentence(&given, account->name, &page->arena)));
    }
    priced_snapshot_free(priced);
}
