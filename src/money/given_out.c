#include "money/given_out.h"

struct balance balance_to_divide(const struct priced_snapshot *priced, const struct holder *account,
                                 const char *tres)
{
    const struct balance own = balance_of(priced, account, tres);
    if (own.kept_in)
        return balance_of(priced, own.kept_in, NULL);
    /* Whoever cannot read the books still sees which QOS has the budget. */
    const bool lacks_books = *priced->snapshot->cluster.books_problem != '\0';
    return own.is_own_tres && lacks_books ? balance_shown(priced, &own) : own;
}

struct ratio balance_budget_minutes(const struct balance *balance)
{
    return ratio_divide(balance_budget(balance), rate_budget(&balance->rate, ratio_whole(1)));
}

/* Few rows have books in use, and the others are spared the cost of a balance. */
static struct ratio budget_minutes(const struct priced_snapshot *priced,
                                   const struct holder *holder, const char *tres,
                                   const struct budget_edit *edits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (edits[i].holder == holder && text_equal(edits[i].tres, tres))
            return edits[i].minutes;
    }
    const struct book *book = holder_book(holder);
    if (book && book->is_in_use) {
        const struct balance balance = balance_of(priced, holder, tres);
        return balance_budget_minutes(&balance);
    }
    const uint64_t limit_minutes = holder_counter(holder, tres).limit_minutes;
    return limit_minutes == UNLIMITED ? RATIO_NONE : ratio_whole(limit_minutes);
}

struct given_out given_out_after(const struct priced_snapshot *priced, const struct holder *account,
                                 const char *tres, const struct budget_edit *edits, size_t count)
{
    const struct snapshot *snapshot = priced->snapshot;
    const struct balance whole = balance_to_divide(priced, account, tres);
    const struct given_out none = {.rate = whole.rate};
    if (account->key.kind != HOLDER_ACCOUNT || whole.holder->limits != KNOWLEDGE_KNOWN ||
        !(snapshot->cluster.parts & PART_USERS))
        return none;

    struct given_out given = none;
    struct ratio minutes = budget_minutes(priced, whole.holder, whole.rate.tres, edits, count);
    const struct holder *const end = snapshot->holders + account->subtree_end;
    for (const struct holder *below = account + 1; below < end && ratio_is_valid(minutes);) {
        if (below->limits != KNOWLEDGE_KNOWN)
            return none;
        const struct holder *keeper = budget_holder_of(snapshot, below);
        struct ratio part = budget_minutes(priced, keeper, whole.rate.tres, edits, count);
        if (!ratio_is_valid(part) && keeper != below)
            part = budget_minutes(priced, below, whole.rate.tres, edits, count);
        if (!ratio_is_valid(part)) {
            below++;
            continue;
        }
        minutes = ratio_subtract(minutes, part);
        given.budget_count++;
        below = snapshot->holders + below->subtree_end;
    }
    given.rest = rate_budget(&whole.rate, minutes);
    return given;
}

struct given_out given_out_of(const struct priced_snapshot *priced, const struct holder *account,
                              const char *tres)
{
    return given_out_after(priced, account, tres, NULL, 0);
}

struct short_text given_out_text(const struct given_out *given)
{
    if (!ratio_is_valid(given->rest))
        return (struct short_text){""};
    if (ratio_sign(given->rest) < 0)
        return text_short("over-promised by %s",
                          rate_text(&given->rate, ratio_negate(given->rest)).text);
    return text_short("%s not yet given out", rate_text(&given->rate, given->rest).text);
}

const char *given_out_sentence(const struct given_out *given, const char *account,
                               struct arena *arena)
{
    return arena_format(arena, "%s %s %s", account, ratio_sign(given->rest) < 0 ? "is" : "has",
                        given_out_text(given).text);
}
