#include "change/notify/warnings.h"

#include <stdlib.h>
#include <string.h>

#include "change/notify/recipients.h"
#include "change/notify/wording.h"
#include "money/books/notices.h"

bool warnings_have_addresses(const struct priced_snapshot *priced)
{
    const struct config *config = priced->config;
    bool has_any = *config->money.email;
    for (size_t i = 0; i < config->section_count; i++)
        has_any = has_any || *config->sections[i].email;
    for (size_t i = 0; i < priced->snapshot->holder_count && !has_any; i++) {
        const struct book *book = holder_book(&priced->snapshot->holders[i]);
        for (size_t j = 0; book && j < book->grants.count; j++)
            has_any = has_any || book->grants.items[j].terms.email_entry;
    }
    return has_any;
}

bool warnings_have_begun(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct book *book = holder_book(&snapshot->holders[i]);
        if (book && book->warned_at)
            return true;
    }
    return false;
}

static void note_what_is_over(struct outbox *outbox, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    struct posting posting = posting_blank(POSTING_NOTICE, holder->name);
    for (size_t i = 0; book && i < book->notices.count; i++) {
        struct notice notice = book->notices.items[i];
        notice.is_over = true;
        notice.entry_count = 0;
        if (notice_is_over(outbox->priced, &notice))
            notice_list_add(&posting.notices, &notice, &outbox->arena);
    }
    if (posting.notices.count > 0)
        *APPEND(outbox->over, outbox->over_count) = posting;
}

static bool has_had(struct outbox *outbox, const struct alert *alert, const char *address)
{
    const struct book *book = holder_book(alert->owner);
    const struct notice *kept = book ? notice_find(book->notices, &alert->notice) : NULL;
    return kept && !notice_is_over(outbox->priced, kept) &&
           address_was_mailed(&outbox->addresses, alert->owner, kept, address);
}

/* The percentages under it count as told, so that a small top-up does not bring them up. */
static void add_notices(struct outbox *outbox, struct letter *letter, const struct alert *alert)
{
    const struct percentages levels = outbox->priced->config->notify.percent;
    struct notice lower = alert->notice;
    for (size_t i = 0; i < levels.count && ratio_compare(levels.items[i], alert->notice.share) < 0;
         i++) {
        lower.share = levels.items[i];
        outbox_add_notice(outbox, letter, alert->owner->name, lower);
    }
    outbox_add_notice(outbox, letter, alert->owner->name, alert->notice);
}

static void address_alert(struct outbox *outbox, const struct alerts *alerts, size_t position)
{
    const struct alert *alert = &alerts->items[position];
    const struct holder *limiting = alert->balance.holder;
    struct buffer addresses = {0};
    struct buffer told_otherwise = {0};
    if (alert->grant)
        recipients_of_grant(&outbox->addresses, outbox->priced, limiting, alert->grant, &addresses);
    else
        recipients_of_budget(&outbox->addresses, outbox->priced, alert->owner, NULL, &addresses);
    if (alert_is_of_another(outbox->priced->snapshot, alert) &&
        alerts_watch(outbox->priced, &alert->balance))
        recipients_of_budget(&outbox->addresses, outbox->priced, limiting, NULL, &told_otherwise);

    for (char *rest = addresses.bytes; rest;) {
        const char *address = strsep(&rest, ",");
        if (!text_list_has(buffer_text(&told_otherwise), address) &&
            !has_had(outbox, alert, address))
            add_notices(outbox, outbox_add_item(outbox, address, position), alert);
    }
    buffer_free(&told_otherwise);
    buffer_free(&addresses);
}

enum status warnings_write(struct outbox *outbox, const struct burn_index *burns,
                           struct error *error)
{
    const struct snapshot *snapshot = outbox->priced->snapshot;
    if (*snapshot->cluster.books_problem)
        return fail(error, "the books cannot be read: %s", snapshot->cluster.books_problem);
    for (size_t i = 0; i < snapshot->holder_count; i++)
        note_what_is_over(outbox, &snapshot->holders[i]);

    const struct alerts alerts = alerts_find(outbox->priced, burns);
    for (size_t i = 0; i < alerts.count; i++)
        address_alert(outbox, &alerts, i);
    for (size_t i = 0; i < outbox->count; i++)
        wording_write_warning(outbox, &outbox->letters[i], &alerts);
    free(alerts.items);
    return STATUS_OK;
}
