#include "change/notify/outbox.h"

#include <stdlib.h>
#include <string.h>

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

void outbox_add_notice(struct outbox *outbox, struct letter *letter, const char *holder,
                       struct notice notice)
{
    /* Statements are all root's, and may be thousands: one list would be copied as often. */
    if (letter->posting_count == 0 || notice.kind == NOTICE_STATEMENT ||
        !text_equal(letter->postings[letter->posting_count - 1].holder, holder)) {
        struct posting *begun = APPEND(letter->postings, letter->posting_count);
        *begun = posting_blank(POSTING_NOTICE, holder);
        begun->text = letter->mail.to;
    }
    notice_list_add(&letter->postings[letter->posting_count - 1].notices, &notice, &outbox->arena);
}
