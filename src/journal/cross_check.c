#include "journal/cross_check.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/counts.h"

/* A journalled change of a limit, for which Slurm's log should have a transaction. */
struct journal_change {
    const struct journal_entry *entry;
    const struct change *change;
    struct verdict *verdict;
};

/* One holder's changes: the writes that were read back, by their time, and then the others. */
struct holder_changes {
    const struct journal_change *read_back;
    const struct journal_change *others;
    const struct journal_change *end;
    int64_t longest_seconds; /* of the first kind, from intent to outcome */
};

enum old_value {
    OLD_EQUAL,
    OLD_NOT_LOGGED,
    OLD_DIFFERENT,
};

/* How closely a change must match a transaction. The rules are tried in order, strictest first. */
static const struct match_rule {
    int64_t skew_seconds;
    enum old_value worst_old_value;
    enum agreement agreement;
} match_rules[] = {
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
    const struct journal_entry **matched_entry; /* by transaction; NULL if it is unmatched */
    const struct transaction **of_deleted_rows; /* or of hidden ones; by time */
    size_t deleted_count;
    struct journal_change *changes; /* in the journal's order */
    size_t change_count;
    struct holder_changes *holders;
    size_t holder_count;
    struct name_index holders_by_name;
};

static void gather_changes(struct matcher *matcher, struct cross_check *check, const char *cluster)
{
    for (size_t i = 0; i < check->entries->count; i++) {
        const struct journal_entry *entry = &check->entries->items[i];
        check->verdicts[i] = arena_new(&check->arena, entry->change_count, sizeof(struct verdict));
        for (size_t j = 0; j < entry->change_count && text_equal(entry->cluster, cluster); j++) {
            if (entry->changes[j].kind == WRITE_LIMIT &&
                entry_change_outcome(entry, j) != OUTCOME_FAILED)
                *APPEND(matcher->changes, matcher->change_count) =
                    (struct journal_change){entry, &entry->changes[j], &check->verdicts[i][j]};
        }
    }
}

static bool was_read_back(const struct journal_entry *entry)
{
    return entry->outcome == OUTCOME_APPLIED && !entry->is_resolved_later;
}

static int by_holder_and_time(const void *left_item, const void *right_item)
{
    const struct journal_change *left = left_item;
    const struct journal_change *right = right_item;
    const int order = strcmp(left->change->holder, right->change->holder);
    if (order != 0)
        return order;
    if (was_read_back(left->entry) != was_read_back(right->entry))
        return was_read_back(left->entry) ? -1 : 1;
    if (left->entry->time != right->entry->time)
        return left->entry->time < right->entry->time ? -1 : 1;
    if (left->entry != right->entry)
        return left->entry < right->entry ? -1 : 1;
    return (left->change > right->change) - (left->change < right->change);
}

static void group_by_holder(struct matcher *matcher, struct arena *arena)
{
    struct journal_change *sorted =
        arena_copy(arena, matcher->changes, matcher->change_count, sizeof *sorted);
    qsort(sorted, matcher->change_count, sizeof *sorted, by_holder_and_time);
    struct holder_changes *group = NULL;
    for (const struct journal_change *item = sorted; item < sorted + matcher->change_count;
         item++) {
        if (!group || !text_equal(group->read_back->change->holder, item->change->holder)) {
            name_index_put(&matcher->holders_by_name, item->change->holder,
                           (int32_t)matcher->holder_count);
            group = APPEND(matcher->holders, matcher->holder_count);
            group->read_back = group->others = item;
        }
        group->end = item + 1;
        if (!was_read_back(item->entry))
            continue;
        group->others = item + 1;
        group->longest_seconds =
            signed_larger(group->longest_seconds, item->entry->outcome_time - item->entry->time);
    }
}

static int by_time(const void *left_slot, const void *right_slot)
{
    const struct transaction *left = *(const struct transaction *const *)left_slot;
    const struct transaction *right = *(const struct transaction *const *)right_slot;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left > right) - (left < right);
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
        if (!*holder || name_index_get(&added_later, holder) != NO_INDEX)
            matcher->of_deleted_rows[matcher->deleted_count++] = &log->entries[i];
        if (log->entries[i].adds_row)
            name_index_put(&added_later, holder, 0);
    }
    qsort((void *)matcher->of_deleted_rows, matcher->deleted_count, sizeof(struct transaction *),
          by_time);
    name_index_free(&latest);
    name_index_free(&added_later);
}

static bool is_too_late(const struct journal_entry *entry, const struct transaction *made,
                        int64_t skew_seconds)
{
    return entry->outcome != OUTCOME_UNKNOWN && made->time > entry->outcome_time + skew_seconds;
}

static bool leaves_new_value_in_time(const struct journal_change *item,
                                     const struct transaction *made, int64_t skew_seconds)
{
    const struct journal_entry *entry = item->entry;
    return made->time >= entry->time - skew_seconds && !is_too_late(entry, made, skew_seconds) &&
           !made->adds_row &&
           logged_limit_minutes(made->limits, item->change->rate.tres) == item->change->new_minutes;
}

static bool has_same_user(const struct journal_change *item, const struct transaction *made)
{
    return text_equal_caseless(item->entry->user, made->actor);
}

static bool change_matches(const struct journal_change *item, const struct logged_change *logged,
                           struct match_rule rule)
{
    if (item->verdict->logged ||
        !leaves_new_value_in_time(item, logged->transaction, rule.skew_seconds) ||
        (rule.agreement == AGREEMENT_CONFIRMED && !has_same_user(item, logged->transaction)))
        return false;
    if (!logged->previous)
        return rule.worst_old_value >= OLD_NOT_LOGGED;
    uint64_t before = logged_limit_minutes(logged->previous->limits, item->change->rate.tres);
    return before == item->change->old_minutes ||
           (rule.worst_old_value == OLD_DIFFERENT && before != item->change->new_minutes);
}

/* An entry that changes several limits of a row does so in one transaction. */
static bool is_available_to(const struct matcher *matcher, size_t position,
                            const struct journal_change *item)
{
    return !matcher->matched_entry[position] || matcher->matched_entry[position] == item->entry;
}

static void match_change(struct matcher *matcher, size_t position,
                         const struct journal_change *item, struct match_rule rule)
{
    struct logged_change *logged = &matcher->logged[position];
    if (!is_available_to(matcher, position, item) || !change_matches(item, logged, rule))
        return;
    /* A simulation's log, or an old recording's, may be incomplete, so it disputes nothing. */
    bool is_log_complete = matcher->log->complete_since != 0;
    *item->verdict =
        (struct verdict){is_log_complete ? rule.agreement : AGREEMENT_UNCHECKED, logged};
    logged->is_journalled = !is_log_complete || rule.agreement == AGREEMENT_CONFIRMED;
    matcher->matched_entry[position] = item->entry;
}

static const struct journal_change *first_read_back_since(const struct holder_changes *group,
                                                          int64_t time)
{
    const struct journal_change *first = group->read_back;
    for (const struct journal_change *end = group->others; first < end;) {
        const struct journal_change *middle = first + (end - first) / 2;
        if (middle->entry->time < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void match_transaction(struct matcher *matcher, size_t position, struct match_rule rule)
{
    const struct transaction *made = matcher->logged[position].transaction;
    const int32_t at = name_index_get(&matcher->holders_by_name, made->holder);
    if (at == NO_INDEX || !matcher->holders)
        return;
    const struct holder_changes *group = &matcher->holders[at];
    const struct journal_change *item =
        first_read_back_since(group, made->time - rule.skew_seconds - group->longest_seconds);
    for (; item < group->others && item->entry->time <= made->time + rule.skew_seconds; item++)
        match_change(matcher, position, item, rule);
    for (item = group->others; item < group->end; item++)
        match_change(matcher, position, item, rule);
}

static size_t first_of_deleted_rows_since(const struct matcher *matcher, int64_t time)
{
    size_t first = 0;
    for (size_t end = matcher->deleted_count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (matcher->of_deleted_rows[middle]->time < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Such a transaction has no name or a wrong one, so it avoids a dispute but confirms nothing. */
static bool match_deleted_row(struct matcher *matcher, const struct journal_change *item)
{
    const struct journal_entry *entry = item->entry;
    for (size_t i = first_of_deleted_rows_since(matcher, entry->time - CROSS_CHECK_SKEW_SECONDS);
         i < matcher->deleted_count; i++) {
        const struct transaction *made = matcher->of_deleted_rows[i];
        const size_t position = (size_t)(made - matcher->log->entries);
        if (is_too_late(entry, made, CROSS_CHECK_SKEW_SECONDS))
            break;
        if (is_available_to(matcher, position, item) && has_same_user(item, made) &&
            leaves_new_value_in_time(item, made, CROSS_CHECK_SKEW_SECONDS)) {
            matcher->matched_entry[position] = entry;
            return true;
        }
    }
    return false;
}

/*
 * The journal is only appended to, so what follows an entry that the log covers is covered too,
 * whatever time it gives.
 */
static void mark_unlogged(struct matcher *matcher)
{
    int64_t complete_since = matcher->log->complete_since;
    const struct journal_entry *first_covered = NULL;
    for (size_t i = 0; i < matcher->change_count && complete_since != 0; i++) {
        const struct journal_change *item = &matcher->changes[i];
        const struct logged_change *logged = item->verdict->logged;
        if (logged && !first_covered && logged->transaction->time >= complete_since)
            first_covered = item->entry;
        bool is_covered =
            item->entry->time >= complete_since || (first_covered && item->entry > first_covered);
        if (!logged && is_covered && !match_deleted_row(matcher, item))
            item->verdict->agreement = AGREEMENT_NOT_LOGGED;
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
    matcher.matched_entry = (const struct journal_entry **)arena_new(
        &check.arena, log->count + 1, sizeof(struct journal_entry *));
    matcher.of_deleted_rows = (const struct transaction **)arena_new(&check.arena, log->count + 1,
                                                                     sizeof(struct transaction *));
    gather_changes(&matcher, &check, cluster);
    group_by_holder(&matcher, &check.arena);
    link_transactions(&matcher);
    for (size_t rule = 0; rule < COUNT_OF(match_rules); rule++) {
        for (size_t i = 0; i < log->count; i++)
            match_transaction(&matcher, i, match_rules[rule]);
    }
    mark_unlogged(&matcher);
    free(matcher.changes);
    free(matcher.holders);
    name_index_free(&matcher.holders_by_name);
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
    uint64_t before = logged_limit_minutes(verdict->logged->previous->limits, rate->tres);
    return arena_format(arena, "Slurm's log has it changed from %s, by %s",
                        change_budget_text(rate, before).text, actor);
}

int64_t cross_check_since(int64_t now, int64_t time)
{
    int64_t usual = date_midnight(now, -CROSS_CHECK_USUAL_DAYS);
    int64_t needed = time > CROSS_CHECK_SKEW_SECONDS ? time - CROSS_CHECK_SKEW_SECONDS : 0;
    return needed < usual ? needed : usual;
}

struct journal_filter cross_check_filter(const char *cluster, int64_t since)
{
    return (struct journal_filter){.cluster = cluster,
                                   .since = since - CROSS_CHECK_WRITE_SECONDS,
                                   .has_backdated = true,
                                   .skips_readings = true};
}
