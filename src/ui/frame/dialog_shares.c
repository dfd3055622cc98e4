#include "ui/frame/dialog_shares.h"

#include "change/shares.h"
#include "money/given_out.h"

const struct holder *dialog_add_parent_line(struct dialog *dialog,
                                            const struct priced_snapshot *priced,
                                            const struct balance *balance)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct holder *parent =
        snapshot_parent(snapshot, budget_owner_of(snapshot, balance->holder));
    const struct given_out given =
        parent ? given_out_of(priced, parent, balance->rate.tres) : (struct given_out){0};
    if (!parent || !ratio_is_valid(given.rest))
        return NULL;
    dialog_add_line(dialog, ratio_sign(given.rest) < 0 ? LINE_WARNING : LINE_DIM,
                    given_out_sentence(&given, parent->name, &dialog->arena));
    return parent;
}

void dialog_add_split_line(struct dialog *dialog, const struct priced_snapshot *priced)
{
    struct balance whole;
    struct amount available;
    struct error unused;
    if (share_available(priced, dialog->holders, dialog->holder_count, &whole, &available,
                        &unused) == STATUS_OK)
        dialog_add_line(
            dialog, LINE_PLAIN,
            arena_format(&dialog->arena, "Enter alone splits %s, all that others do not have.",
                         rate_text(&whole.rate, rate_budget(&whole.rate, available.value)).text));
}
