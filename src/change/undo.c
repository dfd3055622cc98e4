#include "change/undo.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "change/books/plans.h"
#include "journal/cross_check.h"

#define FIRST_LOOK_ENTRIES 16

/* Skips routine entries, undos and the entries that they cancel, so that repeated undos walk back.
 */
static const struct journal_entry *newest_undoable_entry(const struct journal_entries *entries,
                                                         const uint64_t *undone_by,
                                                         const char *cluster)
{
    for (size_t i = entries->count; i-- > 0;) {
        const struct journal_entry *entry = &entries->items[i];
        bool cancels = entry->outcome == OUTCOME_APPLIED && entries_find(entries, entry->undoes);
        if (!cancels && !undone_by[i] && !change_action_is_routine(entry->action) &&
            entry->outcome != OUTCOME_FAILED && text_equal(entry->cluster, cluster))
            return entry;
    }
    return NULL;
}

enum status undo_read_entries(const struct journal *journal, const char *cluster, uint64_t number,
                              struct journal_entries *entries, struct error *error)
{
    if (number && number < ENTRY_FIRST_OWN_NUMBER && journal_is_own(journal))
        return fail(error,
                    "entry %" PRIu64 " is in the site's journal, which you cannot write; your own "
                    "are numbered from %d",
                    number, ENTRY_FIRST_OWN_NUMBER);
    if (number)
        return journal_select(journal, &(struct journal_filter){.number = number}, entries, error);

    /* The newest few nearly always have one that is still in force. */
    for (size_t newest = FIRST_LOOK_ENTRIES;; newest *= FIRST_LOOK_ENTRIES) {
        const struct journal_filter filter = {
            .cluster = cluster, .newest = newest, .skips_routine = true};
        if (journal_select(journal, &filter, entries, error) != STATUS_OK)
            return STATUS_FAILED;
        uint64_t *undone_by = entries_undone_by(entries);
        const struct journal_entry *found = newest_undoable_entry(entries, undone_by, cluster);
        free(undone_by);
        if ((found && !found->undoes) || entries->count < newest)
            return STATUS_OK;
        entries_free(entries);
    }
}

static enum status check_entry(const struct journal_entry *entry, const char *cluster,
                               struct error *error)
{
    if (!text_equal(entry->cluster, cluster))
        return fail(error, "it was made on the cluster %s, and this is %s", entry->cluster,
                    cluster);
    if (entry->outcome == OUTCOME_FAILED)
        return fail(error, "it failed, and changed nothing");
    if (entry->action == CHANGE_SYNC)
        return fail(error, "sync only did what was due; change the grant or the budget instead");
    if (entry->action == CHANGE_CLOSE)
        return fail(error, "a closed month never changes; put it right with charge or refund");
    if (entry->action == CHANGE_NOTIFY)
        return fail(error, "it only notes that mail was sent");
    if (entry->action == CHANGE_NODECAY)
        return fail(error,
                    "jobs have a new QOS by it; the manual's page on decay has the way back");
    if (entry->change_count == 0 && entry->outcome != OUTCOME_APPLIED)
        return fail(error, "its outcome is %s", outcome_word(entry->outcome));
    for (size_t i = 0; i < entry->change_count; i++) {
        enum outcome outcome = entry_change_outcome(entry, i);
        if (outcome != OUTCOME_APPLIED && outcome != OUTCOME_FAILED)
            return fail(error,
                        "its outcome is %s; look at the budgets, and set them as they should be",
                        outcome_word(entry->outcome));
        if (entry->changes[i].kind == WRITE_USAGE_RESET && outcome == OUTCOME_APPLIED)
            return fail(error, "it reset the usage of %s, which Slurm cannot restore",
                        entry->changes[i].holder);
    }
    return STATUS_OK;
}

static struct short_text limit_text(const struct rate *rate, uint64_t minutes)
{
    if (minutes == UNLIMITED)
        return change_budget_text(rate, minutes);
    return text_short("%s (%s min)", change_budget_text(rate, minutes).text,
                      text_grouped(minutes).text);
}

/* A change that was not applied must still have its old value: a lost request can arrive late. */
static enum status undo_limit(struct plan *plan, const struct priced_snapshot *priced,
                              const struct change *change, bool was_applied, struct error *error)
{
    struct balance balance;
    if (plan_find_balance(plan, priced, change->holder, change->rate.tres, &balance, error) !=
            STATUS_OK ||
        plan_check_balance(plan, &balance, error) != STATUS_OK)
        return STATUS_FAILED;
    uint64_t expected_minutes = was_applied ? change->new_minutes : change->old_minutes;
    if (balance.limit_minutes != expected_minutes)
        return fail(error, "the limit of %s has changed since, from %s to %s", change->holder,
                    limit_text(&balance.rate, expected_minutes).text,
                    limit_text(&balance.rate, balance.limit_minutes).text);
    return plan_add_limit(plan, &balance, change->old_minutes, error);
}

static enum status undo_weights(struct plan *plan, const struct change *change, struct error *error)
{
    const struct partition *partition = snapshot_find_partition(plan->snapshot, change->holder);
    if (partition && !text_equal(partition->billing_weights, change->new_text))
        return fail(error, "the weights of %s have changed since, to \"%s\"", change->holder,
                    partition->billing_weights);
    return plan_add_weights(plan, change->holder, change->old_text, error);
}

static enum status undo_changes(const struct priced_snapshot *priced,
                                const struct journal_entry *entry, struct plan **plan,
                                struct error *error)
{
    struct plan *draft = plan_begin(priced, CHANGE_UNDO);
    enum status status = STATUS_OK;
    for (size_t i = 0; i < entry->change_count && status == STATUS_OK; i++) {
        const struct change *change = &entry->changes[i];
        bool was_applied = entry_change_outcome(entry, i) == OUTCOME_APPLIED;
        if (change->kind == WRITE_WEIGHTS)
            status = undo_weights(draft, change, error);
        else if (change->kind == WRITE_LIMIT)
            status = undo_limit(draft, priced, change, was_applied, error);
    }
    return plan_end(draft, status, plan);
}

/* Where the books are in use, the old limit no longer stands for the old money. */
static bool is_undone_in_money(const struct snapshot *snapshot, const struct journal_entry *entry)
{
    for (size_t i = 0; i < entry->change_count; i++) {
        const struct change *change = &entry->changes[i];
        const struct holder *holder = snapshot_find_holder(snapshot, change->holder);
        const struct book *book = holder ? holder_book(holder) : NULL;
        if (change->kind == WRITE_SETTING ||
            (change->kind == WRITE_LIMIT && book && book_is_open(book) && book->is_in_use &&
             text_equal(book->tres, change->rate.tres)))
            return true;
    }
    return entry->action >= CHANGE_GRANT || entry->change_count == 0;
}

static void name_entry(struct plan *plan, const struct journal_entry *entry)
{
    plan->undoes = entry->number;
    plan_add_note(plan, LINE_PLAIN, "Takes back %sentry %" PRIu64 ": %s by %s at %s%s%s",
                  entry->parts ? "what landed of " : "", entry->number,
                  change_action_word(entry->action), entry_author(entry),
                  date_time_text(entry->time).text, *entry->reason ? ", for: " : "", entry->reason);
}

enum status plan_undo(const struct priced_snapshot *priced, const struct journal_entries *entries,
                      uint64_t number, struct plan **plan, struct error *error)
{
    const char *cluster = priced->snapshot->cluster.name;
    uint64_t *undone_by = entries_undone_by(entries);
    const struct journal_entry *entry =
        number ? entries_find(entries, number) : newest_undoable_entry(entries, undone_by, cluster);
    uint64_t undo = entry ? undone_by[entry - entries->items] : 0;
    free(undone_by);
    if (undo)
        return fail(error, "entry %" PRIu64 " was undone already, by entry %" PRIu64, number, undo);
    if (!entry && number)
        return fail(error, "the journal has no entry %" PRIu64, number);
    if (!entry)
        return fail(error, "there is nothing to undo: the journal has no change in force on %s",
                    cluster);
    enum status status = check_entry(entry, cluster, error);
    if (status == STATUS_OK && !entry->is_own && is_undone_in_money(priced->snapshot, entry))
        status = plan_opposite((struct books_inputs){priced, NULL}, entry, plan, error);
    else if (status == STATUS_OK)
        status = undo_changes(priced, entry, plan, error);
    if (status != STATUS_OK)
        return fail_within(error, "entry %" PRIu64 " cannot be undone", entry->number);
    name_entry(*plan, entry);
    return STATUS_OK;
}

static enum status check_against_log(struct source *source, const struct journal_entries *entries,
                                     const struct plan *plan, struct error *error)
{
    const struct journal_entry *entry = entries_find(entries, plan->undoes);
    if (!entry)
        return fail(error, "the journal no longer has entry %" PRIu64, plan->undoes);

    struct transaction_log log = {0};
    struct error unread;
    int64_t since = cross_check_since(plan->snapshot->cluster.taken_at, entry->time);
    if (source_transactions(source, since, &log, &unread) != STATUS_OK)
        transaction_log_free(&log);
    struct cross_check check = cross_check_of(entries, entry->cluster, &log);
    size_t position = cross_check_first_dispute(&check, entry);
    enum status status = STATUS_OK;
    if (position < entry->change_count)
        status = fail(error,
                      "entry %" PRIu64 " cannot be undone, since its change to %s is disputed: %s; "
                      "see budgettop log, and set the budget as it should be",
                      entry->number, entry->changes[position].holder,
                      cross_check_explain(&check, entry, position, &check.arena));
    cross_check_free(&check);
    transaction_log_free(&log);
    return status;
}

/* One transaction confirms one entry, so those of about the same time are checked with it. */
enum status undo_check_with_slurm(struct source *source, const struct journal *journal,
                                  const struct plan *plan, struct error *error)
{
    struct journal_filter filter = {.number = plan->undoes};
    struct journal_entries entries = {0};
    enum status status = journal_select(journal, &filter, &entries, error);
    const struct journal_entry *entry = entries_find(&entries, plan->undoes);
    const bool has_changes = !entry || entry->change_count > 0;
    if (status == STATUS_OK && entry && has_changes) {
        filter = (struct journal_filter){.since = entry->time - DAY_SECONDS,
                                         .until = entry->time + DAY_SECONDS,
                                         .skips_readings = true};
        entries_free(&entries);
        status = journal_select(journal, &filter, &entries, error);
    }
    if (status == STATUS_OK && has_changes)
        status = check_against_log(source, &entries, plan, error);
    entries_free(&entries);
    return status;
}
