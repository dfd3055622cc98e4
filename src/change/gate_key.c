/* --id: whether the journal has this change already. */
#include <inttypes.h>

#include "change/gate.h"

static enum status check_keyed_entry(const struct journal_entry *entry,
                                     const struct gate_order *order, struct gate_receipt *receipt,
                                     struct error *error)
{
    const char *key = order->key;
    if (*entry->command && order->command && !text_equal_caseless(entry->command, order->command))
        return fail(error, "--id %s was used for another change: entry %" PRIu64 ", %s", key,
                    entry->number, entry->command);
    if (entry->outcome != OUTCOME_APPLIED)
        return fail_uncertain(
            error, "--id %s is entry %" PRIu64 ", whose outcome is %s; it is not repeated", key,
            entry->number, outcome_word(entry->outcome));
    receipt->entry = entry->number;
    receipt->was_repeat = true;
    return STATUS_OK;
}

enum status gate_check_key(const char *cluster, const struct gate_order *order,
                           struct gate_receipt *receipt, struct error *error)
{
    if (!order->key || !*order->key)
        return STATUS_OK;
    const struct journal_filter filter = {.cluster = cluster, .key = order->key};
    struct journal_entries entries = {0};
    enum status status = journal_select(order->journal, &filter, &entries, error);
    const struct journal_entry *entry = entries_find_key(&entries, cluster, order->key);
    if (status == STATUS_OK && entry)
        status = check_keyed_entry(entry, order, receipt, error);
    entries_free(&entries);
    return status;
}
