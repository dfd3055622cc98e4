/* Mail addresses. The books name only the entries that have them, since anyone may read books. */
#ifndef BUDGETTOP_JOURNAL_ADDRESSES_H
#define BUDGETTOP_JOURNAL_ADDRESSES_H

#include "journal/journal.h"

/* Zeroed but for `journal`, it is ready. It reads each entry once. Its owner frees it. */
struct address_book {
    const struct journal *journal;
    struct error problem; /* why an entry could not be read; else "" */

    struct name_index by_key; /* private, like the rest */
    const char **addresses;
    size_t count;
    struct arena arena;
};

void address_book_free(struct address_book *book);

/* The grant's own, with commas. "" if it has none, or this user cannot read the journal. */
const char *address_of_grant(struct address_book *book, const char *holder,
                             const struct grant *grant);

/* Whether the holder's book has a notice about the same that went to the address. */
bool address_was_mailed(struct address_book *book, const struct holder *holder,
                        const struct notice *notice, const char *address);

#endif
