#include "journal/changelog.h"

#include <stdlib.h>

#include "base/clock.h"
#include "money/books/summary.h"

#define NO_TRANSACTION SIZE_MAX

/* A change that is in Slurm's log and not in the journal. */
struct slurm_only_row {
    size_t transaction;
    struct changelog_row row;
};

struct merger {
    const struct journal_entries *entries;
    const struct config *config;
    const struct snapshot *snapshot;
    struct cross_check check;
    struct slurm_only_row *slurm_only;
    size_t slurm_only_count;
};

static bool is_of_cluster(const struct merger *merger, const struct journal_entry *entry)
{
    return !merger->snapshot || text_equal(entry->cluster, merger->snapshot->cluster.name);
}

static void add_slurm_only_row(struct merger *merger, const struct logged_change *logged,
                               size_t position, const char *tres)
{
    const struct transaction *made = logged->transaction;
    const struct transaction *previous = logged->previous;
    const struct holder *holder = snapshot_find_holder(merger->snapshot, made->holder);
    struct change change = change_blank(WRITE_LIMIT, made->holder);
    change.rate = config_rate_of_tres(merger->config, merger->snapshot, holder, tres);
    const struct rate then =
        config_rate_then(merger->config, merger->snapshot, holder, date_day_number(made->time));
    const struct book *book = holder ? holder_book(holder) : NULL;
    const bool is_booked = book && book->is_in_use && book->opened_at <= made->time &&
                           text_equal(book->tres, change.rate.tres);
    if (text_equal(then.tres, change.rate.tres))
        change.rate = then;
    change.new_minutes = logged_limit_minutes(made->limits, change.rate.tres);
    change.old_minutes =
        previous ? logged_limit_minutes(previous->limits, change.rate.tres) : UNLIMITED;
    if (previous && change.old_minutes == change.new_minutes)
        return;
    *APPEND(merger->slurm_only, merger->slurm_only_count) = (struct slurm_only_row){
        position,
        {.time = made->time,
         .user = made->actor,
         .change = change,
         .books = is_booked ? "the whole limit, with any past periods" : NULL,
         .has_old_value = previous,
         .outcome = OUTCOME_APPLIED},
    };
}

static void add_unjournalled(struct merger *merger, const struct logged_change *logged,
                             size_t position)
{
    struct tres_list limits = logged->transaction->limits;
    for (size_t i = 0; i < limits.count; i++)
        add_slurm_only_row(merger, logged, position, limits.items[i].tres);
    for (size_t i = 0; logged->previous && i < logged->previous->limits.count; i++) {
        const char *tres = logged->previous->limits.items[i].tres;
        if (logged_limit_minutes(limits, tres) == UNLIMITED)
            add_slurm_only_row(merger, logged, position, tres);
    }
    if (!logged->previous && limits.count == 0 && !logged->transaction->adds_row)
        add_slurm_only_row(merger, logged, position, NULL);
}

static size_t first_transaction_of(const struct merger *merger, size_t entry)
{
    size_t first = NO_TRANSACTION;
    for (size_t i = 0; i < merger->entries->items[entry].change_count; i++) {
        const struct logged_change *logged = merger->check.verdicts[entry][i].logged;
        if (logged && (size_t)(logged - merger->check.logged) < first)
            first = (size_t)(logged - merger->check.logged);
    }
    return first;
}

static bool comes_before(const struct slurm_only_row *slurm_only, const struct journal_entry *entry,
                         size_t first_transaction)
{
    return first_transaction != NO_TRANSACTION ? slurm_only->transaction < first_transaction
                                               : slurm_only->row.time <= entry->time;
}

/* A plain raise says it all in its figures. */
static struct posting_summaries
summarise_books(const struct merger *merger, const struct journal_entry *entry, struct arena *arena)
{
    if (entry->action < CHANGE_GRANT && entry->action != CHANGE_UNDO)
        return (struct posting_summaries){0};
    return postings_summarise(entry->postings, merger->config, merger->snapshot, arena);
}

/* Gives each summary to its holder's first row from `first` on, or else a row of its own. */
static void add_books(const struct merger *merger, const struct journal_entry *entry,
                      uint64_t undone_by, size_t first, struct changelog *log)
{
    struct posting_summaries summaries = summarise_books(merger, entry, &log->arena);
    bool *is_told = memory_new(summaries.count + 1, sizeof *is_told);
    for (size_t i = first; i < log->count; i++) {
        const int32_t at = name_index_get(&summaries.by_holder, log->rows[i].change.holder);
        if (at != NO_INDEX && !is_told[at]) {
            log->rows[i].books = summaries.items[at].text;
            is_told[at] = true;
        }
    }
    const enum outcome outcome =
        entry->outcome == OUTCOME_PARTIAL ? OUTCOME_APPLIED : entry->outcome;
    for (size_t i = 0; i < summaries.count; i++) {
        if (is_told[i])
            continue;
        *APPEND(log->rows, log->count) = (struct changelog_row){
            .entry = entry,
            .time = entry->time,
            .user = entry->user,
            .change = change_blank(WRITE_SETTING, summaries.items[i].holder),
            .books = summaries.items[i].text,
            .undone_by = outcome != OUTCOME_FAILED ? undone_by : 0,
            .outcome = outcome,
        };
    }
    free(is_told);
    posting_summaries_free(&summaries);
}

static void add_entry(const struct merger *merger, size_t position, uint64_t undone_by,
                      struct changelog *log)
{
    const struct cross_check *check = &merger->check;
    const struct journal_entry *entry = &merger->entries->items[position];
    const struct journal_entry *undo = entries_find(merger->entries, undone_by);
    bool is_undone = undo && cross_check_first_dispute(check, undo) == undo->change_count;
    for (size_t i = 0; i < entry->change_count; i++) {
        enum outcome outcome = entry_change_outcome(entry, i);
        const char *dispute = cross_check_disputes(check, entry, i)
                                  ? cross_check_explain(check, entry, i, &log->arena)
                                  : NULL;
        *APPEND(log->rows, log->count) = (struct changelog_row){
            .entry = entry,
            .time = entry->time,
            .user = entry->user,
            .change = entry->changes[i],
            .has_old_value = true,
            .undone_by = is_undone && outcome != OUTCOME_FAILED ? undone_by : 0,
            .outcome = outcome,
            .is_confirmed = check->verdicts[position][i].agreement == AGREEMENT_CONFIRMED,
            .dispute = dispute,
        };
    }
    add_books(merger, entry, is_undone ? undone_by : 0, log->count - entry->change_count, log);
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
        size_t first_transaction = first_transaction_of(merger, i);
        while (next < merger->slurm_only_count &&
               comes_before(&merger->slurm_only[next], entry, first_transaction))
            *APPEND(log.rows, log.count) = merger->slurm_only[next++].row;
        add_entry(merger, i, undone_by[i], &log);
    }
    while (next < merger->slurm_only_count)
        *APPEND(log.rows, log.count) = merger->slurm_only[next++].row;
    free(undone_by);
    return log;
}

struct changelog changelog_merge(const struct journal_entries *entries,
                                 const struct transaction_log *transactions,
                                 const struct config *config, const struct snapshot *snapshot)
{
    struct merger merger = {.entries = entries, .config = config, .snapshot = snapshot};
    merger.check = snapshot ? cross_check_of(entries, snapshot->cluster.name, transactions)
                            : cross_check_of(entries, "", &(struct transaction_log){0});
    for (size_t i = 0; snapshot && i < transactions->count; i++) {
        if (!merger.check.logged[i].is_journalled && *transactions->entries[i].holder)
            add_unjournalled(&merger, &merger.check.logged[i], i);
    }
    struct changelog log = interleave(&merger);
    cross_check_free(&merger.check);
    free(merger.slurm_only);
    return log;
}

void changelog_free(struct changelog *log)
{
    free(log->rows);
    arena_free(&log->arena);
    *log = (struct changelog){0};
}

bool changelog_row_happened(const struct changelog_row *row)
{
    return row->outcome == OUTCOME_APPLIED && !row->dispute;
}

const char *changelog_action_word(const struct changelog_row *row)
{
    return row->entry ? change_action_word(row->entry->action) : "slurm";
}

const char *changelog_kind_word(const struct changelog_row *row)
{
    const bool is_books_alone = row->change.kind == WRITE_SETTING && !*row->change.setting;
    return is_books_alone ? "books" : change_kind_word(row->change.kind);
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
    bool is_part = row->entry && row->entry->parts;
    if (row->dispute)
        return "DISPUTED";
    if (row->undone_by)
        return "undone";
    if (is_part && row->outcome == OUTCOME_APPLIED)
        return "LANDED";
    return is_part && row->outcome == OUTCOME_FAILED ? "NOT LANDED" : texts[row->outcome];
}
