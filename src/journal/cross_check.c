#include "journal/cross_check.h"

#include <stdlib.h>

#include "base/clock.h"

/* A journalled change of a limit, for which Slurm's log should have a transaction. */
struct claim {
    const struct journal_entry *entry;
    const struct change *change;
    struct verdict *verdict;
    int32_t next; /* of the same holder */
};

enum old_value {
    OLD_EQUAL,
    OLD_NOT_LOGGED,
    OLD_DIFFERENT,
};

/* How well a claim must agree with a transaction, the surest way first. */
static const struct fit {
    int64_t skew_seconds;
    enum old_value worst_old_value;
    enum agreement agreement;
} fits[] = {
    {0, OLD_EQUAL, AGREEMENT_CONFIRMED},
    {CROSS_CHECK_SKEW_SECONDS, OLD_EQUAL, AGREEMENT_CONFIRMED},
    {0, OLD_NOT_LOGGED, AGREEMENT_CONFIRMED},
    {CROSS_CHECK_SKEW_SECONDS, OLD_NOT_LOGGED, AGREEMENT_CONFIRMED},
    {0, OLD_NOT_LOGGED, AGREEMENT_OTHER_USER},
    {0, OLD_DIFFERENT, AGREEMENT_OTHER_OLD_VALUE},
    {CROSS_CHECK_SKEW_SECONDS, OLD_NOT_LOGGED, AGREEMENT_OTHER_USER},
    {CROSS_CHECK_SKEW_SECONDS, OLD_DIFFERENT, AGREEMENT_OTHER_OLD_VALUE},
};

struct matcher {
    const struct transaction_log *log;
    struct logged_change *logged;
    const struct journal_entry **taker; /* by the position of a transaction; NULL if it is free */
    bool *is_of_lost_row;               /* likewise: its row has been deleted since, or is hidden */
    struct claim *claims;               /* in the journal's order */
    size_t claim_count;
    struct name_index first_claim;
};

static void gather_claims(struct matcher *matcher, struct cross_check *check, const char *cluster)
{
    for (size_t i = 0; i < check->entries->count; i++) {
        const struct journal_entry *entry = &check->entries->items[i];
        check->verdicts[i] = arena_new(&check->arena, entry->change_count, sizeof(struct verdict));
        for (size_t j = 0; j < entry->change_count && text_equal(entry->cluster, cluster); j++) {
            if (entry->changes[j].kind == WRITE_LIMIT &&
                entry_change_outcome(entry, j) != OUTCOME_FAILED)
                *APPEND(matcher->claims, matcher->claim_count) =
                    (struct claim){entry, &entry->changes[j], &check->verdicts[i][j], NO_INDEX};
        }
    }
}

/* Each holder's chain has the writes that were read back before the others, each from its oldest.
 */
static void chain_claims(struct matcher *matcher)
{
    for (int is_read_back = 0; is_read_back <= 1; is_read_back++) {
        for (size_t i = matcher->claim_count; i-- > 0;) {
            struct claim *claim = &matcher->claims[i];
            const struct journal_entry *entry = claim->entry;
            if ((entry->outcome == OUTCOME_APPLIED && !entry->is_settled) != is_read_back)
                continue;
            claim->next = name_index_get(&matcher->first_claim, claim->change->holder);
            name_index_put(&matcher->first_claim, claim->change->holder, (int32_t)i);
        }
    }
}

/* Slurm logs a row by its id, and gives the id of a deleted row to the next one that is added. */
static void link_transactions(struct matcher *matcher)
{
    const struct transaction_log *log = matcher->log;
    struct name_index latest = {0};
    struct name_index added_later = {0};
    for (size_t i = 0; i < log->count; i++) {
        int32_t previous = name_index_get(&latest, log->entries[i].holder);
        matcher->logged[i].transaction = &log->entries[i];
        matcher->logged[i].previous = previous == NO_INDEX ? NULL : &log->entries[previous];
        name_index_put(&latest, log->entries[i].holder, (int32_t)i);
    }
    for (size_t i = log->count; i-- > 0;) {
        const char *holder = log->entries[i].holder;
        matcher->is_of_lost_row[i] = !*holder || name_index_get(&added_later, holder) != NO_INDEX;
        if (log->entries[i].adds_row)
            name_index_put(&added_later, holder, 0);
    }
    name_index_free(&latest);
    name_index_free(&added_later);
}

static bool leaves_new_value_in_time(const struct claim *claim, const struct transaction *made,
                                     int64_t skew_seconds)
{
    const struct journal_entry *entry = claim->entry;
    return made->time >= entry->time - skew_seconds &&
           (entry->outcome == OUTCOME_UNKNOWN ||
            made->time <= entry->outcome_time + skew_seconds) &&
           !made->adds_row &&
           change_limit_in(made->limits, claim->change->rate.tres) == claim->change->new_minutes;
}

static bool has_same_user(const struct claim *claim, const struct transaction *made)
{
    return text_equal_caseless(claim->entry->user, made->actor);
}

static bool claim_fits(const struct claim *claim, const struct logged_change *logged,
                       struct fit fit)
{
    if (claim->verdict->logged ||
        !leaves_new_value_in_time(claim, logged->transaction, fit.skew_seconds) ||
        (fit.agreement == AGREEMENT_CONFIRMED && !has_same_user(claim, logged->transaction)))
        return false;
    if (!logged->previous)
        return fit.worst_old_value >= OLD_NOT_LOGGED;
    uint64_t before = change_limit_in(logged->previous->limits, claim->change->rate.tres);
    return before == claim->change->old_minutes ||
           (fit.worst_old_value == OLD_DIFFERENT && before != claim->change->new_minutes);
}

/* An entry that changes several limits of a row does so in one transaction. */
static bool may_take(const struct matcher *matcher, size_t position, const struct claim *claim)
{
    return !matcher->taker[position] || matcher->taker[position] == claim->entry;
}

static void find_claims(struct matcher *matcher, size_t position, struct fit fit)
{
    struct logged_change *logged = &matcher->logged[position];
    int32_t at = name_index_get(&matcher->first_claim, logged->transaction->holder);
    for (; at != NO_INDEX && matcher->claims; at = matcher->claims[at].next) {
        struct claim *claim = &matcher->claims[at];
        if (!may_take(matcher, position, claim) || !claim_fits(claim, logged, fit))
            continue;
        /* A simulation's log, or an old recording's, makes no promise, and disputes nothing. */
        bool can_judge = matcher->log->complete_since != 0;
        *claim->verdict = (struct verdict){can_judge ? fit.agreement : AGREEMENT_UNCHECKED, logged};
        logged->is_journalled = !can_judge || fit.agreement == AGREEMENT_CONFIRMED;
        matcher->taker[position] = claim->entry;
    }
}

/* Such a transaction has no name or a wrong one, so it can excuse a claim but not confirm it. */
static bool take_one_of_a_lost_row(struct matcher *matcher, const struct claim *claim)
{
    for (size_t i = 0; i < matcher->log->count; i++) {
        const struct transaction *made = &matcher->log->entries[i];
        if (matcher->is_of_lost_row[i] && may_take(matcher, i, claim) &&
            has_same_user(claim, made) &&
            leaves_new_value_in_time(claim, made, CROSS_CHECK_SKEW_SECONDS)) {
            matcher->taker[i] = claim->entry;
            return true;
        }
    }
    return false;
}

/*
 * The journal is only appended to, so what follows an entry that the log covers is covered too,
 * whatever time it gives.
 */
static void judge_unmatched(struct matcher *matcher)
{
    int64_t complete_since = matcher->log->complete_since;
    const struct journal_entry *first_covered = NULL;
    for (size_t i = 0; i < matcher->claim_count && complete_since != 0; i++) {
        const struct claim *claim = &matcher->claims[i];
        const struct logged_change *logged = claim->verdict->logged;
        if (logged && !first_covered && logged->transaction->time >= complete_since)
            first_covered = claim->entry;
        bool is_covered =
            claim->entry->time >= complete_since || (first_covered && claim->entry > first_covered);
        if (!logged && is_covered && !take_one_of_a_lost_row(matcher, claim))
            claim->verdict->agreement = AGREEMENT_NOT_LOGGED;
    }
}

struct cross_check cross_check_of(const struct journal_entries *entries, const char *cluster,
                                  const struct transaction_log *log)
{
    struct cross_check check = {.entries = entries};
    check.verdicts =
        (struct verdict **)arena_new(&check.arena, entries->count + 1, sizeof(struct verdict *));
    check.logged = arena_new(&check.arena, log->count + 1, sizeof *check.logged);
    struct matcher matcher = {.log = log, .logged = check.logged};
    matcher.taker = (const struct journal_entry **)arena_new(&check.arena, log->count + 1,
                                                             sizeof(struct journal_entry *));
    matcher.is_of_lost_row = arena_new(&check.arena, log->count + 1, sizeof(bool));
    gather_claims(&matcher, &check, cluster);
    chain_claims(&matcher);
    link_transactions(&matcher);
    for (size_t fit = 0; fit < COUNT_OF(fits); fit++) {
        for (size_t i = 0; i < log->count; i++)
            find_claims(&matcher, i, fits[fit]);
    }
    judge_unmatched(&matcher);
    free(matcher.claims);
    name_index_free(&matcher.first_claim);
    return check;
}

void cross_check_free(struct cross_check *check)
{
    arena_free(&check->arena);
    *check = (struct cross_check){0};
}

bool cross_check_disputes(const struct cross_check *check, const struct journal_entry *entry,
                          size_t position)
{
    enum agreement agreement = check->verdicts[entry - check->entries->items][position].agreement;
    return entry_change_outcome(entry, position) == OUTCOME_APPLIED &&
           agreement != AGREEMENT_UNCHECKED && agreement != AGREEMENT_CONFIRMED;
}

size_t cross_check_first_dispute(const struct cross_check *check, const struct journal_entry *entry)
{
    size_t position = 0;
    while (position < entry->change_count && !cross_check_disputes(check, entry, position))
        position++;
    return position;
}

const char *cross_check_explain(const struct cross_check *check, const struct journal_entry *entry,
                                size_t position, struct arena *arena)
{
    const struct verdict *verdict = &check->verdicts[entry - check->entries->items][position];
    if (!verdict->logged)
        return "Slurm's log has no such change";
    const char *actor = verdict->logged->transaction->actor;
    if (verdict->agreement == AGREEMENT_OTHER_USER)
        return arena_format(arena, "Slurm's log has it made by %s", actor);
    const struct rate *rate = &entry->changes[position].rate;
    uint64_t before = change_limit_in(verdict->logged->previous->limits, rate->tres);
    return arena_format(arena, "Slurm's log has it changed from %s, by %s",
                        change_budget_text(rate, before).text, actor);
}

int64_t cross_check_since(int64_t now, int64_t time)
{
    int64_t usual = date_midnight(now, -CROSS_CHECK_USUAL_DAYS);
    int64_t needed = time > CROSS_CHECK_SKEW_SECONDS ? time - CROSS_CHECK_SKEW_SECONDS : 0;
    return needed < usual ? needed : usual;
}
