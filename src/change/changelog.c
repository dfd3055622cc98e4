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
                       const struct transaction *logged, const struct transaction *previous)
{
    const struct journal_entry *entry = &merger->entries->items[claim->entry];
    const struct change *change = claim->change;
    const char *tres = change->rate.tres;
    if (claim->is_matched || change_limit_in(logged->limits, tres) != change->new_minutes)
        return false;
    uint64_t before = previous ? change_limit_in(previous->limits, tres) : change->old_minutes;
    if (before == change->new_minutes)
        return false;
    int64_t slack = before == change->old_minutes ? SKEW_SECONDS : 0;
    return logged->time >= entry->time - slack &&
           (entry->outcome == OUTCOME_UNKNOWN || logged->time <= entry->outcome_time + slack);
}

/* The journalled change that made this transaction, or NULL. */
static const struct change *match(struct merger *merger, size_t position,
                                  const struct transaction *logged,
                                  const struct transaction *previous)
{
    int32_t at = name_index_get(&merger->first_claim, logged->holder);
    for (; at != NO_INDEX && merger->claims; at = merger->claims[at].next) {
        struct claim *claim = &merger->claims[at];
        if (!claim_fits(merger, claim, logged, previous))
            continue;
        claim->is_matched = true;
        if (merger->transaction_of_entry[claim->entry] == UNPLACED)
            merger->transaction_of_entry[claim->entry] = position;
        return claim->change;
    }
    return NULL;
}

static void add_outside(struct merger *merger, size_t position, const struct transaction *logged,
                        const struct transaction *previous, const char *tres)
{
    const struct holder *holder = snapshot_find_holder(merger->snapshot, logged->holder);
    struct change change = change_blank(WRITE_LIMIT, logged->holder);
    change.rate = config_rate_of_tres(merger->config, merger->snapshot, holder, tres);
    change.new_minutes = change_limit_in(logged->limits, change.rate.tres);
    change.old_minutes = previous ? change_limit_in(previous->limits, change.rate.tres) : UNLIMITED;
    if (previous && change.old_minutes == change.new_minutes)
        return;
    *APPEND(merger->outside, merger->outside_count) = (struct outside_row){
        position,
        {.time = logged->time, .user = logged->actor, .change = change, .has_old_value = previous},
    };
}

/* A transaction lists all of a row's limits; the one before tells which of them changed. */
static void explain_transaction(struct merger *merger, size_t position,
                                const struct transaction *logged,
                                const struct transaction *previous)
{
    if (match(merger, position, logged, previous))
        return;
    for (size_t i = 0; i < logged->limits.count; i++)
        add_outside(merger, position, logged, previous, logged->limits.items[i].tres);
    for (size_t i = 0; previous && i < previous->limits.count; i++) {
        const char *tres = previous->limits.items[i].tres;
        if (change_limit_in(logged->limits, tres) == UNLIMITED)
            add_outside(merger, position, logged, previous, tres);
    }
    if (!previous && logged->limits.count == 0)
        add_outside(merger, position, logged, NULL, NULL);
}

static void explain_transactions(struct merger *merger, const struct transaction_log *log)
{
    struct name_index latest = {0};
    for (size_t i = 0; i < log->count; i++) {
        const struct transaction *logged = &log->entries[i];
        int32_t previous = name_index_get(&latest, logged->holder);
        explain_transaction(merger, i, logged,
                            previous == NO_INDEX ? NULL : &log->entries[previous]);
        name_index_put(&latest, logged->holder, (int32_t)i);
    }
    name_index_free(&latest);
}

/* For each entry, the undo that cancels it. An undo that was undone itself cancels nothing. */
static uint64_t *find_undone(const struct journal_entries *entries)
{
    uint64_t *undone_by = memory_new(entries->count + 1, sizeof *undone_by);
    for (size_t i = entries->count; i-- > 0;) {
        const struct journal_entry *entry = &entries->items[i];
        const struct journal_entry *undone = entries_find(entries, entry->undoes);
        if (undone && entry->outcome == OUTCOME_APPLIED && undone_by[i] == 0)
            undone_by[undone - entries->items] = entry->number;
    }
    return undone_by;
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
    uint64_t *undone_by = find_undone(merger->entries);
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
