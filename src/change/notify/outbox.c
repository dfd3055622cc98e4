#include "change/notify/outbox.h"

#include <stdlib.h>
#include <string.h>

#include "base/email.h"
#include "money/books/notices.h"

struct outbox outbox_begin(const struct priced_snapshot *priced, struct journal *journal)
{
    return (struct outbox){.priced = priced, .journal = journal, .addresses = {.journal = journal}};
}

void outbox_free(struct outbox *outbox)
{
    for (size_t i = 0; i < outbox->count; i++) {
        free(outbox->letters[i].items);
        free(outbox->letters[i].postings);
    }
    free(outbox->letters);
    free(outbox->over);
    address_book_free(&outbox->addresses);
    name_index_free(&outbox->by_address);
    arena_free(&outbox->arena);
    *outbox = (struct outbox){0};
}

bool outbox_keeps_record(const struct outbox *outbox)
{
    return outbox->over_count > 0 || (outbox->count > 0 && outbox->letters->posting_count > 0);
}

static void add_configured(const struct outbox *outbox, const struct holder *holder,
                           struct buffer *list)
{
    email_add_each(list,
                   config_contact(outbox->priced->config, outbox->priced->snapshot, holder).email);
}

void outbox_add_grant_addresses(struct outbox *outbox, const struct holder *holder,
                                const struct grant *grant, struct buffer *list)
{
    if (grant->terms.email_entry)
        email_add_each(list, address_of_grant(&outbox->addresses, holder->name, grant));
    else
        add_configured(outbox, holder, list);
}

void outbox_add_addresses(struct outbox *outbox, const struct holder *holder, struct buffer *list)
{
    const struct holder *keeper = budget_holder_of(outbox->priced->snapshot, holder);
    const struct book *book = holder_book(keeper);
    bool has_live_grant = false;
    for (size_t i = 1; book_is_open(book) && i < book->grants.count; i++) {
        if (book->grants.items[i].state == GRANT_LIVE) {
            outbox_add_grant_addresses(outbox, keeper, &book->grants.items[i], list);
            has_live_grant = true;
        }
    }
    if (!has_live_grant || ratio_sign(book->grants.items->awarded) > 0)
        add_configured(outbox, holder, list);
}

bool outbox_was_mailed(struct outbox *outbox, const struct holder *holder,
                       const struct notice *notice, const char *address)
{
    const struct book *book = holder_book(holder);
    const struct notice *kept = book ? notice_find(book->notices, notice) : NULL;
    return kept && address_was_mailed(&outbox->addresses, holder->name, kept, address);
}

struct letter *outbox_add_item(struct outbox *outbox, const char *address, size_t item)
{
    const char *key = text_lower(arena_copy(&outbox->arena, address, strlen(address) + 1, 1));
    int32_t position = name_index_get(&outbox->by_address, key);
    if (position == NO_INDEX) {
        position = (int32_t)outbox->count;
        name_index_put(&outbox->by_address, key, position);
        APPEND(outbox->letters, outbox->count)->mail.to = arena_text(&outbox->arena, address);
    }
    struct letter *letter = &outbox->letters[position];
    *APPEND(letter->items, letter->item_count) = item;
    return letter;
}

void outbox_add_notice(struct outbox *outbox, struct letter *letter, const struct holder *holder,
                       struct notice notice)
{
    if (letter->posting_count == 0 ||
        !text_equal(letter->postings[letter->posting_count - 1].holder, holder->name)) {
        struct posting *begun = APPEND(letter->postings, letter->posting_count);
        *begun = posting_blank(POSTING_NOTICE, holder->name);
        begun->text = letter->mail.to;
    }
    notice_list_add(&letter->postings[letter->posting_count - 1].notices, &notice, &outbox->arena);
}
