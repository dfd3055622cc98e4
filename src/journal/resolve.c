#include "journal/resolve.h"

#include <inttypes.h>

#include "base/clock.h"
#include "cluster/setting.h"
#include "journal/cross_check.h"
#include "journal/state.h"
#include "rules/permission.h"

#define NAMES_IN_MESSAGE 5

/* What Slurm holds now, and what its log says, of one entry's changes. */
struct evidence {
    const struct snapshot *snapshot;
    struct journal_entries neighbours; /* which may account for a transaction instead */
    struct transaction_log log;
    struct cross_check check;
    const struct verdict *verdicts; /* of the entry's changes */
    struct arena arena;
};

/* Through slurmrestd, a writer that cannot finish restores the rows that it has written. */
static bool was_rolled_back(const struct evidence *evidence, const struct journal_entry *entry,
                            const struct change *change, const struct logged_change *logged)
{
    for (const struct logged_change *later = logged + 1;
         later < evidence->check.logged + evidence->log.count; later++) {
        const struct transaction *made = later->transaction;
        if (later->previous == logged->transaction)
            return made->time <= entry->outcome_time &&
                   logged_limit_minutes(made->limits, change->rate.tres) == change->old_minutes;
    }
    return false;
}

/* Slurm's log is believed over the stored limit, which may have been changed again. */
static enum outcome outcome_of_limit(const struct evidence *evidence,
                                     const struct journal_entry *entry, size_t position,
                                     uint64_t stored_minutes)
{
    const struct change *change = &entry->changes[position];
    struct verdict verdict = evidence->verdicts[position];
    /* Logged before the intent: either the clocks differ, or it is an earlier change like this one.
     */
    if (verdict.logged && verdict.logged->transaction->time < entry->time)
        verdict.agreement = AGREEMENT_UNCHECKED;
    if (verdict.logged && verdict.agreement == AGREEMENT_CONFIRMED)
        return was_rolled_back(evidence, entry, change, verdict.logged) ? OUTCOME_FAILED
                                                                        : OUTCOME_APPLIED;
    /* If something else wrote the new value, "failed" would invite a rerun, so it is undetermined.
     */
    if (verdict.agreement != AGREEMENT_UNCHECKED)
        return verdict.logged || stored_minutes == change->new_minutes ? OUTCOME_UNDETERMINED
                                                                       : OUTCOME_FAILED;
    if (stored_minutes == change->new_minutes)
        return OUTCOME_APPLIED;
    return stored_minutes == change->old_minutes ? OUTCOME_FAILED : OUTCOME_UNDETERMINED;
}

static enum outcome outcome_of_text(const struct change *change, const char *stored_text)
{
    if (change->job_id && text_equal(stored_text, SETTING_JOB_GONE))
        return OUTCOME_UNKNOWN;
    if (text_equal(stored_text, change->new_text))
        return OUTCOME_APPLIED;
    return text_equal(stored_text, change->old_text) ? OUTCOME_FAILED : OUTCOME_UNDETERMINED;
}

/* Slurm logs no reset. A counter that has fallen shows one, unless decay could explain that. */
static enum outcome outcome_of_reset(const struct evidence *evidence,
                                     const struct journal_entry *entry, const struct change *change)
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

/* A QOS that the entry was to add is missing because none of it was written. */
static enum outcome outcome_without_row(const struct journal_entry *entry, const char *holder)
{
    for (size_t i = 0; i < entry->change_count; i++) {
        const struct change *change = &entry->changes[i];
        if (text_equal(change->setting, SETTING_NAME) && text_equal(change->holder, holder))
            return OUTCOME_FAILED;
    }
    return OUTCOME_UNDETERMINED;
}

/* Parts that are OUTCOME_UNKNOWN have no say. With no parts, the entry is only its postings. */
static enum outcome combine_outcomes(const enum outcome *parts, size_t count)
{
    size_t counts[OUTCOME_UNDETERMINED + 1] = {0};
    for (size_t i = 0; i < count; i++)
        counts[parts[i]]++;
    if (counts[OUTCOME_APPLIED] > 0 && counts[OUTCOME_FAILED] > 0)
        return OUTCOME_PARTIAL;
    if (counts[OUTCOME_FAILED] > 0)
        return OUTCOME_FAILED;
    return counts[OUTCOME_UNDETERMINED] > 0 ? OUTCOME_UNDETERMINED : OUTCOME_APPLIED;
}

static bool has_stored_value(const struct snapshot *snapshot, const struct change *change)
{
    return change->kind != WRITE_USAGE_RESET && still_exists(snapshot, change);
}

static bool changes_a_limit(const struct journal_entry *entry)
{
    for (size_t i = 0; i < entry->change_count; i++) {
        if (entry->changes[i].kind == WRITE_LIMIT)
            return true;
    }
    return false;
}

static void read_slurms_log(struct source *source, const struct journal *journal,
                            const struct journal_entries *entries,
                            const struct journal_entry *entry, struct evidence *evidence)
{
    const int64_t since = entry->time - CROSS_CHECK_SKEW_SECONDS;
    const struct journal_filter filter = cross_check_filter(entry->cluster, since);
    struct error ignored;
    if (source_transactions(source, since, &evidence->log, &ignored) != STATUS_OK)
        transaction_log_free(&evidence->log);
    if (journal_select(journal, &filter, &evidence->neighbours, &ignored) == STATUS_OK) {
        const struct journal_entry *same = entries_find(&evidence->neighbours, entry->number);
        if (same && same->time == entry->time && same->change_count == entry->change_count) {
            entries = &evidence->neighbours;
            entry = same;
        }
    }
    evidence->check = cross_check_of(entries, entry->cluster, &evidence->log);
    evidence->verdicts = evidence->check.verdicts[entry - entries->items];
}

/* Fills `parts` with the outcome of each change. */
static enum status find_change_outcomes(struct source *source, const struct journal *journal,
                                        struct evidence *evidence,
                                        const struct journal_entries *entries,
                                        const struct journal_entry *entry, enum outcome *parts,
                                        struct error *error)
{
    const struct snapshot *snapshot = evidence->snapshot;
    struct change *stored = arena_new(&evidence->arena, entry->change_count, sizeof *stored);
    size_t count = 0;
    for (size_t i = 0; i < entry->change_count; i++) {
        if (has_stored_value(snapshot, &entry->changes[i]))
            stored[count++] = entry->changes[i];
    }
    struct write_request request = change_request(stored, count, snapshot, &evidence->arena);
    if (count > 0 && source_stored_values(source, &request, &evidence->arena, error) != STATUS_OK)
        return STATUS_FAILED;
    if (changes_a_limit(entry))
        read_slurms_log(source, journal, entries, entry, evidence);

    const struct write_item *found = request.items;
    for (size_t i = 0; i < entry->change_count; i++) {
        const struct change *change = &entry->changes[i];
        if (!still_exists(snapshot, change))
            parts[i] = outcome_without_row(entry, change->holder);
        else if (change->kind == WRITE_USAGE_RESET)
            parts[i] = outcome_of_reset(evidence, entry, change);
        else if (change->kind == WRITE_LIMIT)
            parts[i] = outcome_of_limit(evidence, entry, i, found++->old_minutes);
        else
            parts[i] = outcome_of_text(change, found++->old_text);
    }
    return STATUS_OK;
}

static const char *partial_text(const struct journal_entry *entry, struct arena *arena)
{
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < entry->change_count; i++) {
        const struct change *change = &entry->changes[i];
        if (entry_change_outcome(entry, i) != OUTCOME_APPLIED || ++count > NAMES_IN_MESSAGE)
            continue;
        buffer_separate(&names, ", ");
        buffer_format(&names, "%s (%s)", change->holder, change_brief_text(change).text);
    }
    if (count > NAMES_IN_MESSAGE)
        buffer_format(&names, " and %zu more", count - NAMES_IN_MESSAGE);
    const char *text = arena_format(arena, "Slurm has only a part of it: %s", buffer_text(&names));
    buffer_free(&names);
    return text;
}

static const char *outcome_text(const struct journal_entry *entry, struct arena *arena)
{
    if (entry->outcome == OUTCOME_APPLIED)
        return entry->change_count > 0 ? "Slurm has it" : "the books have it";
    if (entry->outcome == OUTCOME_FAILED)
        return "it did not reach Slurm";
    return entry->outcome == OUTCOME_PARTIAL ? partial_text(entry, arena)
                                             : "Slurm no longer shows whether it was applied";
}

static enum status resolve_entry(struct source *source, struct journal *journal,
                                 const struct snapshot *snapshot, struct journal_entries *entries,
                                 struct journal_entry *entry, struct buffer *summary,
                                 struct error *error)
{
    struct evidence evidence = {.snapshot = snapshot};
    enum outcome *parts = arena_new(&entries->arena, entry->change_count, sizeof *parts);
    enum status status =
        find_change_outcomes(source, journal, &evidence, entries, entry, parts, error);
    cross_check_free(&evidence.check);
    entries_free(&evidence.neighbours);
    transaction_log_free(&evidence.log);
    arena_free(&evidence.arena);
    if (status != STATUS_OK)
        return fail_within(error, "the outcome of journal entry %" PRIu64 " is still unknown",
                           entry->number);
    entry->outcome = combine_outcomes(parts, entry->change_count);
    /* A write passes over a job that no longer waits. */
    for (size_t i = 0; i < entry->change_count; i++)
        parts[i] = parts[i] == OUTCOME_UNKNOWN ? OUTCOME_FAILED : parts[i];
    entry->parts = entry->outcome == OUTCOME_PARTIAL ? parts : NULL;
    entry->outcome_time = clock_now();
    entry->is_resolved_later = true;
    const char *text = outcome_text(entry, &entries->arena);
    entry->message = entry->outcome == OUTCOME_APPLIED ? "" : text;
    buffer_separate(summary, "; ");
    buffer_format(
        summary, "entry %" PRIu64 " (%s %s) was interrupted: %s", entry->number,
        change_action_word(entry->action),
        entry->change_count > 0 ? entry->changes[0].holder : entry->postings.items[0].holder, text);
    return journal_add_outcome(journal, entry, error);
}

/* Reading a row's stored value needs the right to change it; and a hidden row looks deleted. */
static bool viewer_may_resolve(const struct snapshot *snapshot, const struct journal_entry *entry)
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

enum status journal_resolve_entries(struct source *source, struct journal *journal,
                                    const struct snapshot *snapshot,
                                    struct journal_entries *entries, struct buffer *summary,
                                    struct error *error)
{
    enum status status = STATUS_OK;
    for (size_t i = 0; i < entries->count; i++) {
        struct journal_entry *entry = &entries->items[i];
        if (entry->outcome == OUTCOME_UNKNOWN &&
            text_equal(entry->cluster, snapshot->cluster.name) &&
            viewer_may_resolve(snapshot, entry) &&
            resolve_entry(source, journal, snapshot, entries, entry, summary, error) != STATUS_OK)
            status = STATUS_FAILED;
    }
    return status;
}

static bool has_unknown_outcome(const struct journal_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i].outcome == OUTCOME_UNKNOWN)
            return true;
    }
    return false;
}

static const struct journal_filter unresolved = {.is_unresolved = true};

/* The journal is read again: an unknown outcome may have been a colleague's write under way. */
static enum status resolve_with_lock(struct source *source, struct journal *journal,
                                     struct buffer *summary, struct error *error)
{
    struct journal_entries entries = {0};
    struct snapshot *snapshot = NULL;
    struct read_request request = {.parts = PART_ACCOUNTS | PART_USERS | PART_PARTITIONS |
                                            PART_POLICY | PART_VIEWER};
    enum status status = journal_select(journal, &unresolved, &entries, error);
    if (status == STATUS_OK && has_unknown_outcome(&entries))
        status = source_read(source, &request, &snapshot, error);
    if (status == STATUS_OK && snapshot)
        status = journal_resolve_entries(source, journal, snapshot, &entries, summary, error);
    snapshot_release(snapshot);
    entries_free(&entries);
    return status;
}

enum status journal_resolve_task(struct source *source, void *site, struct buffer *answer,
                                 struct error *error)
{
    struct journal *own = journal_own_in_use(site);
    struct journal *journal = own ? own : site;
    struct journal_entries entries = {0};
    struct error ignored;
    bool has_work = journal_check(journal, &ignored) == STATUS_OK &&
                    journal_select(journal, &unresolved, &entries, &ignored) == STATUS_OK &&
                    has_unknown_outcome(&entries);
    entries_free(&entries);
    if (!has_work) {
        journal_keep_index(journal);
        return STATUS_OK;
    }
    if (journal_lock(journal, error) != STATUS_OK)
        return STATUS_FAILED;
    enum status status = resolve_with_lock(source, journal, answer, error);
    journal_unlock(journal);
    return status;
}
