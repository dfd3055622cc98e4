#include "money/books/notices.h"

#include <string.h>

static void *with_one_more(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *longer = arena_new(arena, count + 1, size);
    return count > 0 ? memcpy(longer, items, count * size) : longer;
}

struct notice *notice_list_add(struct notice_list *notices, const struct notice *notice,
                               struct arena *arena)
{
    notices->items = with_one_more(arena, notices->items, notices->count, sizeof *notice);
    notices->items[notices->count] = *notice;
    return &notices->items[notices->count++];
}

static void remember(struct notice_list *notices, const struct notice *mailed, uint64_t entry,
                     struct arena *arena)
{
    struct notice *kept = notice_find(*notices, mailed);
    if (!kept) {
        kept = notice_list_add(notices, mailed, arena);
        kept->entry_count = 0;
        schema_adopt(&schema_notice, kept, arena);
    }
    kept->spent = mailed->spent;
    kept->limit_minutes = mailed->limit_minutes;
    kept->period_starts = mailed->period_starts;
    if (kept->entry_count > 0 && kept->entries[kept->entry_count - 1] == entry)
        return;
    uint64_t *entries = with_one_more(arena, kept->entries, kept->entry_count, sizeof entry);
    entries[kept->entry_count++] = entry;
    kept->entries = entries;
}

static void forget(struct notice_list *notices, const struct notice *over)
{
    struct notice *kept = notice_find(*notices, over);
    if (kept)
        *kept = notices->items[--notices->count];
}

void notices_post(struct book *book, const struct posting *posting, uint64_t entry,
                  struct arena *arena)
{
    for (size_t i = 0; i < posting->notices.count; i++) {
        const struct notice *notice = &posting->notices.items[i];
        if (notice->is_over)
            forget(&book->notices, notice);
        else
            remember(&book->notices, notice, entry, arena);
        if (!notice->is_over && notice->kind != NOTICE_STATEMENT)
            book->warned_at = posting->time;
    }
}
