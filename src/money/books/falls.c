#include "money/books/falls.h"

#include "money/books/follow.h"

static bool has_reading(const struct holder *holder)
{
    return book_is_open(holder_book(holder)) && holder->usage == KNOWLEDGE_KNOWN;
}

/* The usage of `below` in the TRES of `above`'s book. */
static uint64_t minutes_in(const struct holder *below, const struct holder *above)
{
    const struct book *book = holder_book(below);
    const char *tres = holder_book(above)->tres;
    return text_equal(book->tres, tres) ? book->used_minutes
                                        : holder_counter(below, tres).used_seconds / 60;
}

static void move_usage(const struct snapshot *snapshot, struct fall *falls,
                       const struct holder *moved, const struct holder *parent, int sign)
{
    for (; parent; parent = snapshot_parent(snapshot, parent)) {
        if (has_reading(parent))
            falls[snapshot_position(snapshot, parent)].moved_minutes +=
                sign * (wide_int)minutes_in(moved, parent);
    }
}

static void find_moves(const struct snapshot *snapshot, struct fall *falls)
{
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        const struct book *book = holder_book(holder);
        if (!has_reading(holder) || !*book->parent || !*holder->parent_account ||
            text_equal(book->parent, holder->parent_account))
            continue;
        move_usage(snapshot, falls, holder, snapshot_find_holder(snapshot, book->parent), -1);
        move_usage(snapshot, falls, holder, snapshot_parent(snapshot, holder), 1);
    }
}

/* Where no limit depends on a counter, its loss refills nothing. */
static bool is_under_a_limit(const struct snapshot *snapshot, const struct holder *holder)
{
    while (holder && !holder_has_limit(holder))
        holder = snapshot_parent(snapshot, holder);
    return holder != NULL;
}

/* Children come after their parents, so one pass from the end carries each loss up the tree. */
struct fall *falls_find(const struct snapshot *snapshot)
{
    struct fall *falls = memory_new(snapshot->holder_count + 1, sizeof *falls);
    find_moves(snapshot, falls);

    for (size_t i = snapshot->holder_count; i-- > 0;) {
        const struct holder *holder = &snapshot->holders[i];
        const struct book *book = holder_book(holder);
        struct fall *fall = &falls[i];
        if (has_reading(holder)) {
            const wide_int expected = book->used_minutes + fall->moved_minutes;
            const wide_int found = follow_used_minutes(holder, book);
            if (2 * found < expected && is_under_a_limit(snapshot, holder)) {
                fall->lost = holder;
                fall->lost_minutes = (uint64_t)(expected - found);
            }
        }
        const struct holder *parent = snapshot_parent(snapshot, holder);
        if (!fall->lost || !parent)
            continue;
        falls[holder->parent].lost = fall->lost;
        if (!has_reading(parent) ||
            text_equal(holder_book(parent)->tres, holder_book(fall->lost)->tres))
            falls[holder->parent].lost_minutes += fall->lost_minutes;
    }
    return falls;
}
