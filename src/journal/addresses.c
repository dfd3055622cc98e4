#include "journal/addresses.h"

#include <inttypes.h>
#include <stdlib.h>

void address_book_free(struct address_book *book)
{
    name_index_free(&book->by_key);
    free(book->addresses);
    arena_free(&book->arena);
    *book = (struct address_book){.journal = book->journal};
}

static char *grant_key(uint64_t entry, const char *holder, const char *grant)
{
    return memory_format("%" PRIu64 "\n%s\n%s", entry, holder, grant);
}

static char *notice_key(uint64_t entry, const char *holder, const struct notice *notice,
                        const char *address)
{
    return text_lower(memory_format("%" PRIu64 "\n%s\n%s\n%s\n%s\n%s\n%s\n%" PRId64 "\n%s", entry,
                                    holder, notice_kind_words[notice->kind], notice->holder,
                                    notice->tres, notice->grant,
                                    ratio_text_exact(notice->share).text, notice->date, address));
}

/* Frees the key, as does the next. */
static void put(struct address_book *book, char *key, const char *address)
{
    name_index_put(&book->by_key, arena_text(&book->arena, key), (int32_t)book->count);
    *APPEND(book->addresses, book->count) = arena_text(&book->arena, address);
    free(key);
}

static const char *get(const struct address_book *book, char *key)
{
    const int32_t position = name_index_get(&book->by_key, key);
    free(key);
    return position == NO_INDEX ? NULL : book->addresses[position];
}

static void read_entry(struct address_book *book, uint64_t number)
{
    if (number == 0 || get(book, grant_key(number, "", "")))
        return;
    put(book, grant_key(number, "", ""), "");

    struct journal_entries entries = {0};
    struct error problem;
    if (journal_select(book->journal, &(struct journal_filter){.number = number}, &entries,
                       &problem) != STATUS_OK)
        book->problem = problem;
    const struct journal_entry *entry = entries_find(&entries, number);
    for (size_t i = 0; entry && i < entry->postings.count; i++) {
        const struct posting *posting = &entry->postings.items[i];
        if (posting->kind == POSTING_TERMS && *posting->text)
            put(book, grant_key(number, posting->holder, posting->grant), posting->text);
        for (size_t j = 0; j < posting->notices.count; j++)
            put(book,
                notice_key(number, posting->holder, &posting->notices.items[j], posting->text), "");
    }
    entries_free(&entries);
}

const char *address_of_grant(struct address_book *book, const char *holder,
                             const struct grant *grant)
{
    read_entry(book, grant->terms.email_entry);
    const char *address = get(book, grant_key(grant->terms.email_entry, holder, grant->name));
    return address ? address : "";
}

bool address_was_mailed(struct address_book *book, const struct holder *holder,
                        const struct notice *notice, const char *address)
{
    const struct notice *kept =
        holder_book(holder) ? notice_find(holder_book(holder)->notices, notice) : NULL;
    for (size_t i = 0; kept && i < kept->entry_count; i++) {
        read_entry(book, kept->entries[i]);
        if (get(book, notice_key(kept->entries[i], holder->name, notice, address)))
            return true;
    }
    return false;
}
