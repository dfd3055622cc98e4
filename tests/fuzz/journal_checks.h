/*
 * What holds of any journal: what was read is written back without loss, and its index has the same
 * entries, and the same books whether it is built at once or in two steps.
 */
#ifndef BUDGETTOP_TESTS_FUZZ_JOURNAL_CHECKS_H
#define BUDGETTOP_TESTS_FUZZ_JOURNAL_CHECKS_H

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "journal/changelog.h"
#include "journal/index/index.h"
#include "journal/index/packed.h"
#include "money/books/movements.h"

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void require_same_entries(const struct journal_entries *left,
                                 const struct journal_entries *right)
{
    require(left->count == right->count);
    for (size_t i = 0; i < left->count; i++) {
        const struct journal_entry *one = &left->items[i];
        const struct journal_entry *other = &right->items[i];
        require(one->change_count == other->change_count && one->outcome == other->outcome &&
                one->postings.count == other->postings.count);
        for (size_t j = 0; j < one->change_count; j++)
            require(one->changes[j].new_minutes == other->changes[j].new_minutes);
        for (size_t j = 0; j < one->postings.count; j++)
            require(one->postings.items[j].kind == other->postings.items[j].kind &&
                    one->postings.items[j].used_minutes == other->postings.items[j].used_minutes);
    }
}

static void check_writing(const struct journal_entries *read)
{
    struct buffer text = {0};
    struct journal_entries again = {0};
    for (size_t i = 0; i < read->count; i++) {
        entry_format_intent(&read->items[i], &text);
        entry_format_outcome(&read->items[i], &text);
    }
    entries_parse(&again, buffer_text(&text), text.length);
    /* A price can be too long to write exactly; journal_add_intent refuses such an entry. */
    if (again.count == read->count)
        require_same_entries(read, &again);
    buffer_free(&text);
    entries_free(&again);
}

static void pack_book(void *packed, const struct book *book)
{
    packed_add(packed, &schema_book, book);
}

/* Whatever was posted can be replayed for a statement. */
static void replay(struct index *index, const char *holder, struct time_range range)
{
    struct arena arena = {0};
    struct book_past past;
    index_book_past(index, "lab", holder, range, &past, &arena);
    struct movements movements = movements_of(&past, holder, range);
    movements_free(&movements);
    (void)index_month(index, "lab", range.starts, NULL, &arena);
    arena_free(&arena);
}

/* Indexes the text up to `pause`, and then the rest. Gives the books of the cluster lab. */
static struct buffer check_index(const struct buffer *text, size_t pause,
                                 const struct journal_entries *read)
{
    struct error error;
    require(index_load_sqlite(&error) == STATUS_OK);
    struct index *index = index_open(NULL);
    struct journal_bytes bytes = {.memory = text, .descriptor = -1, .length = pause};
    require(index_catch_up(index, &bytes, &error) == STATUS_OK);
    bytes.length = text->length;
    require(index_matches(index, &bytes) && index_catch_up(index, &bytes, &error) == STATUS_OK);

    struct journal_entries selected = {0};
    struct buffer books = {0};
    index_select(index, &bytes, &(struct journal_filter){0}, &selected);
    index_each_book(index, "lab", &selected.arena, pack_book, &books);
    for (size_t i = 0; i < read->count; i++) {
        const struct posting *first = read->items[i].postings.items;
        if (read->items[i].postings.count > 0)
            replay(index, first->holder,
                   (struct time_range){first->time - 1, first->time + DAY_SECONDS});
    }
    require(!index_is_broken(index) && selected.damaged_lines == read->damaged_lines &&
            selected.newer_lines == read->newer_lines &&
            entries_next_number(&selected) == entries_next_number(read));
    require_same_entries(read, &selected);
    entries_free(&selected);
    index_close(index);
    return books;
}

static void check_journal(const struct buffer *text)
{
    const size_t size = text->length;
    struct journal_entries read = {0};
    entries_parse(&read, buffer_text(text), size);
    struct config *config = config_new();
    struct changelog log = changelog_merge(&read, NULL, config, NULL);
    for (size_t i = 0; i < log.count; i++)
        change_brief_text(&log.rows[i].change);
    changelog_free(&log);
    config_free(config);
    check_writing(&read);

    const char *middle = memchr(buffer_text(text) + size / 2, '\n', size - size / 2);
    struct buffer at_once = check_index(text, 0, &read);
    struct buffer in_steps = check_index(text, middle ? (size_t)(middle - text->bytes) : 0, &read);
    require(at_once.length == in_steps.length &&
            memcmp(buffer_text(&at_once), buffer_text(&in_steps), at_once.length) == 0);
    buffer_free(&at_once);
    buffer_free(&in_steps);
    entries_free(&read);
}

#endif
