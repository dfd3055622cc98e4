#include "recording/book_check.h"

/* The end of the year 9999, as in the journal. */
#define LATEST_TIME INT64_C(253402300799)
/* Sync is never a century late, and each month that it is late takes a step. */
#define LONGEST_DELAY_SECONDS (INT64_C(100) * 366 * 86400)

static bool is_time(int64_t moment)
{
    return moment >= 0 && moment <= LATEST_TIME;
}

static bool is_amount(struct ratio value)
{
    return ratio_is_valid(value) && ratio_sign(value) >= 0;
}

static bool is_sound_grant(const struct grant *grant, int64_t earliest)
{
    const struct grant_terms *terms = &grant->terms;
    const bool renews = terms->every != RENEWS_NEVER;
    return is_amount(terms->amount) && is_amount(terms->carry) && ratio_is_valid(grant->awarded) &&
           ratio_is_valid(grant->spent) && ratio_is_valid(grant->left) &&
           ratio_is_valid(grant->excess) && ratio_is_valid(grant->lapsed) &&
           is_time(terms->starts) && is_time(terms->ends) && is_time(grant->period_starts) &&
           is_time(grant->period_ends) &&
           (!renews || grant->state == GRANT_ENDED || grant->period_ends > earliest);
}

static bool are_sound_grants(const struct book *book, int64_t earliest)
{
    struct name_index names = {0};
    struct arena lowered = {0};
    bool is_sound = !*book->grants.items->name && book->grants.items->state == GRANT_LIVE;
    for (size_t i = 0; is_sound && i < book->grants.count; i++) {
        const struct grant *grant = &book->grants.items[i];
        const char *name = text_lower((char *)arena_format(&lowered, "-%s", grant->name));
        is_sound = is_sound_grant(grant, earliest) && name_index_get(&names, name) == NO_INDEX;
        name_index_put(&names, name, 0);
    }
    name_index_free(&names);
    arena_free(&lowered);
    return is_sound;
}

/* An account and its QOS name each other, unless one of them has gone. */
static bool is_sound_link(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    const struct holder *keeper = snapshot_find_holder(snapshot, book->kept_in);
    const struct holder *owner = snapshot_find_holder(snapshot, book->stands_for);
    return (!keeper || (holder->key.kind == HOLDER_ACCOUNT && keeper->key.kind == HOLDER_QOS)) &&
           (!owner || (holder->key.kind == HOLDER_QOS && owner->key.kind == HOLDER_ACCOUNT));
}

static bool is_sound(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    const int64_t now = snapshot->cluster.taken_at;
    if (!is_time(now) || !is_time(book->freeze.since) || !is_time(book->synced_at) ||
        !is_sound_link(snapshot, holder))
        return false;
    if (!book_is_open(book))
        return book->grants.count == 0;
    return is_time(book->read_at) && book->read_at > now - LONGEST_DELAY_SECONDS &&
           ratio_sign(book->safety) > 0 &&
           (!ratio_is_valid(book->price) || ratio_sign(book->price) > 0) &&
           are_sound_grants(book, now - LONGEST_DELAY_SECONDS);
}

void book_check_snapshot(struct snapshot *snapshot)
{
    bool is_damaged = false;
    for (size_t i = 0; i < snapshot->holder_count && !is_damaged; i++)
        is_damaged =
            holder_book(&snapshot->holders[i]) && !is_sound(snapshot, &snapshot->holders[i]);
    if (!is_damaged)
        return;
    for (size_t i = 0; i < snapshot->holder_count; i++)
        snapshot->holders[i].book = (struct book_slot){0};
    snapshot->cluster.books_problem = "the recording's books are damaged";
}
