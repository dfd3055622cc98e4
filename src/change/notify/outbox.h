/* The mails of one run: one for each address, with what the journal notes once it has gone. */
#ifndef BUDGETTOP_CHANGE_NOTIFY_OUTBOX_H
#define BUDGETTOP_CHANGE_NOTIFY_OUTBOX_H

#include "journal/addresses.h"
#include "money/priced_snapshot.h"
#include "output/mail.h"

enum letter_state {
    LETTER_DUE,
    LETTER_SENT,
    LETTER_FAILED,
};

/* Its texts are in the outbox's arena, or borrowed from the snapshot. */
struct letter {
    struct mail mail;
    size_t *items; /* what it is about: positions in a list of its writer's */
    size_t item_count;
    struct posting *postings;
    size_t posting_count;
    enum letter_state state;
    const char *problem; /* why it failed */
};

/* Its owner calls outbox_free, which allows a zeroed one. */
struct outbox {
    const struct priced_snapshot *priced; /* borrowed, like the journal */
    struct journal *journal;
    struct address_book addresses;
    struct letter *letters;
    size_t count;
    struct posting *over; /* notices that may be mailed again */
    size_t over_count;
    struct name_index by_address;
    struct arena arena;
};

struct outbox outbox_begin(const struct priced_snapshot *priced, struct journal *journal);
void outbox_free(struct outbox *outbox);

/* Whether sending it adds to the journal. */
bool outbox_keeps_record(const struct outbox *outbox);

/* Adds the item to the address's letter, which is begun if there is none. */
struct letter *outbox_add_item(struct outbox *outbox, const char *address, size_t item);
/* Has the journal note this in the holder's book, once the letter has gone. */
void outbox_add_notice(struct outbox *outbox, struct letter *letter, const char *holder,
                       struct notice notice);

#endif
