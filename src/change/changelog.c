#include "change/changelog.h"

#include <stdlib.h>

/* Between this host's clock and slurmdbd's. */
#define SKEW_SECONDS 60
#define UNPLACED SIZE_MAX

/* A journalled change of a limit, for which Slurm's log should have a transaction. */
struct claim {
    size_t entry;
    const struct change *change;
    int32_t next; /* of the same holder */
    bool is_matched;
};

/* How well a claim must agree with a transaction, the surest way first. */
static const struct fit {
    int64_t skew_seconds;
    bool needs_old_value;
} fits[] = {{0, true}, {0, false}, {SKEW_SECONDS, true}, {SKEW_SECONDS, false}};

/* A transaction lists all of a row's limits; the one before tells which of them changed. */
struct logged_change {
    const struct transaction *transaction;
    const struct transaction *previous; /* of the same holder; NULL if the log has none */
    bool is_claimed;
};

struct outside_row {
    size_t transaction;
    struct changelog_row row;
};

struct merger {
    const struct journal_entries *entries;
    const struct config *config;
    const struct snapshot *snapshot;
    struct claim *claims;
    size_t claim_count;
    struct name_index first_claim;
    size_t *transaction_of_entry;
    struct outside_row *outside;
    size_t outside_count;
};

static bool is_of_cluster(const struct merger *merger, const struct journal_entry *entry)
{
    return !merger->snapshot || text_equal(entry->cluster, merger->snapshot->cluster.name);
}

/* Newest first, so that each holder's chain runs from its oldest. */
static void gather_claims(struct merger *merger)
{
    for (size_t i = merger->entries->count; i-- > 0;) {
        const struct journal_entry *entry = &merger->entries->items[i];
        merger->transaction_of_entry[i] = UNPLACED;
        if (entry->outcome == OUTCOME_FAILED || !is_of_cluster(merger, entry))
            continue;
        for (size_t j = 0; j < entry->change_count; j++) {
            const struct change *change = &entry->changes[j];
            if (change->kind != WRITE_LIMIT)
                continue;
            int32_t next = name_index_get(&merger->first_claim, change->holder);
            name_index_put(&merger->first_claim, change->holder, (int32_t)merger->claim_count);
            *APPEND(merger->claims, merger->claim_count) = (struct claim){i, change, next, false};
        }
    }
}

static bool claim_fits(const struct merger *merger, const struct claim *claim,
                       const struct logged_change *logged, struct fit fit)
{
    const struct journal_entry *entry = &merger->entries->items[claim->entry];
    const struct change *change = claim->change;
    const char *tres = change->rate.tres;
    int64_t time = logged->transaction->time;
    if (claim->is_matched || time < entry->time - fit.skew_seconds ||
        (entry->outcome != OUTCOME_UNKNOWN && time > entry->outcome_time + fit.skew_seconds) ||
        change_limit_in(logged->transaction->limits, tres) != change->new_minutes)
        return false;
    if (!logged->previous)
        return !fit.needs_old_value;
    uint64_t before = change_limit_in(logged->previous->limits, tres);
    /* They can differ: a row that is deleted and added again loses its limits unlogged. */
    return before == change->old_minutes ||
           (!fit.needs_old_value && fit.skew_seconds == 0 && before != change->new_minutes);
}

static void find_claim(struct merger *merger, struct logged_change *logged, size_t position,
                       struct fit fit)
{
    int32_t at = name_index_get(&merger->first_claim, logged->transaction->holder);
    for (; at != NO_INDEX && merger->claims && !logged->is_claimed; at = merger->claims[at].next) {
        struct claim *claim = &merger->claims[at];
        if (!claim_fits(merger, claim, logged, fit))
            continue;
        claim->is_matched = logged->is_claimed = true;
        if (position < merger->transaction_of_entry[claim->entry])
            merger->transaction_of_entry[claim->entry] = position;
    }
}

static void add_outside(struct merger *merger, const struct logged_change *logged, size_t position,
                        const char *tres)
{
    const struct transaction *made = logged->transaction;
    const struct transaction *previous = logged->previous;
    const struct holder *holder = snapshot_find_holder(merger->snapshot, made->holder);
    struct change change = change_blank(WRITE_LIMIT, made->holder);
    change.rate = config_rate_of_tres(merger->config, merger->snapshot, holder, tres);
    change.new_minutes = change_limit_in(made->limits, change.rate.tres);
    change.old_minutes = previous ? change_limit_in(previous->limits, change.rate.tres) : UNLIMITED;
    if (previous && change.old_minutes == change.new_minutes)
        return;
    *APPEND(merger->outside, merger->outside_count) = (struct outside_row){
        position,
        {.time = made->time, .user = made->actor, .change = change, .has_old_value = previous},
    };
}

static void add_unclaimed(struct merger *merger, const struct logged_change *logged,
                          size_t position)
{
    struct tres_list limits = logged->transaction->limits;
    for (size_t i = 0; i < limits.count; i++)
        add_outside(merger, logged, position, limits.items[i].tres);
    for (size_t i = 0; logged->previous && i < logged->previous->limits.count; i++) {
        const char *tres = logged->previous->limits.items[i].tres;
        if (change_limit_in(limits, tres) == UNLIMITED)
            add_outside(merger, logged, position, tres);
    }
    if (!logged->previous && limits.count == 0)
        add_outside(merger, logged, position, NULL);
}

static void explain_transactions(struct merger *merger, const struct transaction_log *log)
{
    struct logged_change *logged = memory_new(log->count + 1, sizeof *logged);
    struct name_index latest = {0};
    for (size_t i = 0; i < log->count; i++) {
        int32_t previous = name_index_get(&latest, log->entries[i].holder);
        logged[i].transaction = &log->entries[i];
        logged[i].previous = previous == NO_INDEX ? NULL : &log->entries[previous];
        name_index_put(&latest, log->entries[i].holder, (int32_t)i);
    }
    for (size_t fit = 0; fit < COUNT_OF(fits); fit++) {
        for (size_t i = 0; i < log->count; i++)
            find_claim(merger, &logged[i], i, fits[fit]);
    }
    for (size_t i = 0; i < log->count; i++) {
        if (!logged[i].is_claimed)
            add_unclaimed(merger, &logged[i], i);
    }
    name_index_free(&latest);
    free(logged);
}

static bool comes_before(const struct merger *merger, const struct outside_row *outside,
                         size_t entry)
{
    size_t transaction = merger->transaction_of_entry[entry];
    return transaction != UNPLACED ? outside->transaction < transaction
                                   : outside->row.time <= merger->entries->items[entry].time;
}

static struct changelog interleave(const struct merger *merger)
{
    struct changelog log = {0};
    uint64_t *undone_by = entries_undone_by(merger->entries);
    size_t next = 0;
    for (size_t i = 0; i < merger->entries->count; i++) {
        const struct journal_entry *entry = &merger->entries->items[i];
        if (!is_of_cluster(merger, entry))
            continue;
        while (next < merger->outside_count && comes_before(merger, &merger->outside[next], i))
            *APPEND(log.rows, log.count) = merger->outside[next++].row;
        for (size_t j = 0; j < entry->change_count; j++)
            *APPEND(log.rows, log.count) = (struct changelog_row){
                entry, entry->time, entry->user, entry->changes[j], true, undone_by[i]};
    }
    while (next < merger->outside_count)
        *APPEND(log.rows, log.count) = merger->outside[next++].row;
    free(undone_by);
    return log;
}

struct changelog changelog_merge(const struct journal_entries *entries,
                                 const struct transaction_log *transactions,
                                 const struct config *config, const struct snapshot *snapshot)
{
    struct merger merger = {.entries = entries, .config = config, .snapshot = snapshot};
    merger.transaction_of_entry = memory_new(entries->count + 1, sizeof(size_t));
    gather_claims(&merger);
    if (snapshot)
        explain_transactions(&merger, transactions);
    struct changelog log = interleave(&merger);
    free(merger.claims);
    free(merger.transaction_of_entry);
    free(merger.outside);
    name_index_free(&merger.first_claim);
    return log;
}

void changelog_free(struct changelog *log)
{
    free(log->rows);
    *log = (struct changelog){0};
}

const char *changelog_action_word(const struct changelog_row *row)
{
    return row->entry ? change_action_word(row->entry->action) : "slurm";
}

struct short_text changelog_who_text(const struct changelog_row *row)
{
    if (row->entry && *row->entry->sudo_user)
        return text_short("%s as %s", row->entry->sudo_user, row->user);
    return text_short("%s", row->user);
}

const char *changelog_state_text(const struct changelog_row *row)
{
    static const char *const texts[] = {"UNKNOWN", "", "FAILED", "PARTIAL", "UNDETERMINED"};
    if (row->undone_by)
        return "undone";
    return row->entry ? texts[row->entry->outcome] : "";
}
