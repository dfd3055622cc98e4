#include "change/settle.h"

#include <inttypes.h>

#include "base/clock.h"
#include "change/permission.h"

/* What Slurm holds now, and what its log says, of one entry's changes. */
struct evidence {
    const struct snapshot *snapshot;
    struct transaction_log log;
    bool has_log;
    struct arena arena;
};

/* Whether Slurm logged this very limit after the intent: it may have been changed again since. */
static bool was_logged(const struct evidence *evidence, const struct journal_entry *entry,
                       const struct change *change)
{
    for (size_t i = 0; i < evidence->log.count; i++) {
        const struct transaction *logged = &evidence->log.entries[i];
        if (logged->time >= entry->time && text_equal(logged->holder, change->holder) &&
            change_limit_in(logged->limits, change->rate.tres) == change->new_minutes)
            return true;
    }
    return false;
}

static enum outcome judge_limit(const struct evidence *evidence, const struct journal_entry *entry,
                                const struct change *change, uint64_t stored_minutes)
{
    if (stored_minutes == change->new_minutes)
        return OUTCOME_APPLIED;
    if (stored_minutes == change->old_minutes && !evidence->has_log)
        return OUTCOME_FAILED;
    if (!evidence->has_log)
        return OUTCOME_UNDETERMINED;
    return was_logged(evidence, entry, change) ? OUTCOME_APPLIED : OUTCOME_FAILED;
}

/* Slurm logs no reset. A counter that has fallen shows one, unless decay could explain that. */
static enum outcome judge_reset(const struct evidence *evidence, const struct journal_entry *entry,
                                const struct change *change)
{
    const struct snapshot *snapshot = evidence->snapshot;
    const struct holder *holder = snapshot_find_holder(snapshot, change->holder);
    int64_t half_life = snapshot->policy.decay_half_life_seconds;
    int64_t age_seconds = snapshot->cluster.taken_at - entry->time;
    if (holder->usage != KNOWLEDGE_KNOWN || !snapshot->policy.is_known ||
        (half_life > 0 && age_seconds > half_life / 2))
        return OUTCOME_UNDETERMINED;
    bool had_usage = false;
    bool is_untouched = true;
    for (size_t i = 0; i < entry->counter_count; i++) {
        const struct saved_counter *saved = &entry->counters[i];
        if (!text_equal(saved->holder, change->holder))
            continue;
        uint64_t used_seconds = holder_counter(holder, saved->tres).used_seconds;
        if (used_seconds < (half_life > 0 ? saved->used_seconds / 2 : saved->used_seconds))
            return OUTCOME_APPLIED;
        had_usage = true;
        is_untouched = is_untouched && used_seconds <= saved->used_seconds;
    }
    return had_usage && is_untouched ? OUTCOME_FAILED : OUTCOME_UNDETERMINED;
}

static bool still_exists(const struct snapshot *snapshot, const struct change *change)
{
    if (change->kind == WRITE_WEIGHTS)
        return snapshot_find_partition(snapshot, change->holder) != NULL;
    return snapshot_find_holder(snapshot, change->holder) != NULL;
}

static enum outcome combine(const size_t tally[])
{
    if (tally[OUTCOME_APPLIED] > 0 && tally[OUTCOME_FAILED] > 0)
        return OUTCOME_PARTIAL;
    if (tally[OUTCOME_FAILED] > 0)
        return OUTCOME_FAILED;
    return tally[OUTCOME_UNDETERMINED] > 0 ? OUTCOME_UNDETERMINED : OUTCOME_APPLIED;
}

static enum status find_outcome(struct source *source, struct evidence *evidence,
                                struct journal_entry *entry, struct error *error)
{
    size_t tally[OUTCOME_UNDETERMINED + 1] = {0};
    struct change *stored = arena_new(&evidence->arena, entry->change_count, sizeof *stored);
    size_t count = 0;
    for (size_t i = 0; i < entry->change_count; i++) {
        const struct change *change = &entry->changes[i];
        if (!still_exists(evidence->snapshot, change))
            tally[OUTCOME_UNDETERMINED]++;
        else if (change->kind == WRITE_USAGE_RESET)
            tally[judge_reset(evidence, entry, change)]++;
        else
            stored[count++] = *change;
    }

    struct write_request request =
        change_request(stored, count, evidence->snapshot, &evidence->arena);
    if (count > 0 && source_stored_values(source, &request, &evidence->arena, error) != STATUS_OK)
        return STATUS_FAILED;
    struct error ignored;
    evidence->has_log =
        source_transactions(source, entry->time - 1, &evidence->log, &ignored) == STATUS_OK;

    for (size_t i = 0; i < count; i++) {
        const struct write_item *found = &request.items[i];
        if (stored[i].kind == WRITE_LIMIT)
            tally[judge_limit(evidence, entry, &stored[i], found->old_minutes)]++;
        else if (text_equal(found->old_weights, stored[i].new_weights))
            tally[OUTCOME_APPLIED]++;
        else if (text_equal(found->old_weights, stored[i].old_weights))
            tally[OUTCOME_FAILED]++;
        else
            tally[OUTCOME_UNDETERMINED]++;
    }
    entry->outcome = combine(tally);
    return STATUS_OK;
}

static const char *finding_text(enum outcome outcome)
{
    if (outcome == OUTCOME_APPLIED)
        return "Slurm has it";
    if (outcome == OUTCOME_FAILED)
        return "it did not reach Slurm";
    return outcome == OUTCOME_PARTIAL ? "Slurm has only a part of it"
                                      : "Slurm no longer shows whether it was applied";
}

static enum status settle_entry(struct source *source, struct journal *journal,
                                const struct snapshot *snapshot, struct journal_entry *entry,
                                struct buffer *news, struct error *error)
{
    struct evidence evidence = {.snapshot = snapshot};
    enum status status = find_outcome(source, &evidence, entry, error);
    transaction_log_free(&evidence.log);
    arena_free(&evidence.arena);
    if (status != STATUS_OK)
        return fail_within(error, "the outcome of journal entry %" PRIu64 " is still unknown",
                           entry->number);
    entry->outcome_time = clock_now();
    entry->is_settled = true;
    entry->message = entry->outcome == OUTCOME_APPLIED ? "" : finding_text(entry->outcome);
    buffer_separate(news, "; ");
    buffer_format(news, "entry %" PRIu64 " (%s %s) was interrupted: %s", entry->number,
                  change_action_word(entry->action), entry->changes[0].holder,
                  finding_text(entry->outcome));
    return journal_add_outcome(journal, entry, error);
}

/* Reading a row safely takes the right to change it, and a hidden row looks like a deleted one. */
static bool is_viewer_fit_to_judge(const struct snapshot *snapshot,
                                   const struct journal_entry *entry)
{
    enum role role = snapshot->viewer.role;
    struct error ignored;
    for (size_t i = 0; i < entry->change_count; i++) {
        if (entry->changes[i].kind == WRITE_WEIGHTS)
            continue;
        const struct holder *holder = snapshot_find_holder(snapshot, entry->changes[i].holder);
        if (holder ? permission_check_limit(snapshot, holder, &ignored) != STATUS_OK
                   : role == ROLE_USER || role == ROLE_COORDINATOR)
            return false;
    }
    return true;
}

enum status settle_entries(struct source *source, struct journal *journal,
                           const struct snapshot *snapshot, struct journal_entries *entries,
                           struct buffer *news, struct error *error)
{
    enum status status = STATUS_OK;
    for (size_t i = 0; i < entries->count; i++) {
        struct journal_entry *entry = &entries->items[i];
        if (entry->outcome == OUTCOME_UNKNOWN &&
            text_equal(entry->cluster, snapshot->cluster.name) &&
            is_viewer_fit_to_judge(snapshot, entry) &&
            settle_entry(source, journal, snapshot, entry, news, error) != STATUS_OK)
            status = STATUS_FAILED;
    }
    return status;
}

static bool has_open_entry(const struct journal_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i].outcome == OUTCOME_UNKNOWN)
            return true;
    }
    return false;
}

/* An entry that was open may have been a colleague's write under way, so it is read again. */
static enum status settle_locked(struct source *source, struct journal *journal,
                                 struct buffer *news, struct error *error)
{
    struct journal_entries entries = {0};
    struct snapshot *snapshot = NULL;
    struct read_request request = {.parts = PART_ACCOUNTS | PART_USERS | PART_PARTITIONS |
                                            PART_POLICY | PART_VIEWER};
    enum status status = journal_read(journal, &entries, error);
    if (status == STATUS_OK && has_open_entry(&entries))
        status = source_read(source, &request, &snapshot, error);
    if (status == STATUS_OK && snapshot)
        status = settle_entries(source, journal, snapshot, &entries, news, error);
    snapshot_release(snapshot);
    entries_free(&entries);
    return status;
}

enum status settle_task(struct source *source, void *journal, struct buffer *answer,
                        struct error *error)
{
    struct journal_entries entries = {0};
    struct error ignored;
    bool has_work = journal_check(journal, &ignored) == STATUS_OK &&
                    journal_read(journal, &entries, &ignored) == STATUS_OK &&
                    has_open_entry(&entries);
    entries_free(&entries);
    if (!has_work)
        return STATUS_OK;
    if (journal_lock(journal, error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = settle_locked(source, journal, answer, error);
    journal_unlock(journal);
    return status;
}
